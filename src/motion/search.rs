//! One search over poses, from the start along the guide to wherever it can join the tree that grows from the goal.

use rustc_hash::{FxHashMap, FxHashSet};

use super::guide::Guide;
use super::lane::{Lane, RUN_UP, SPACING};
use super::model::Model;
use super::track::{Gear, Track};
use super::tree::{End, FINEST, Node, Tree, Turn, TurnKind, place_and_heading};
use super::way_out::WayOut;
use crate::collision::Frame;
use crate::search::NoRoute;

/// Trusting the guide this much too far saves most of the expansions.
const HEURISTIC_WEIGHT: f64 = 1.25;
/// The furthest that one curve to the goal's tree reaches, in turning radii.
const LONGEST_JOIN: f64 = 5.0;
/// Expansions that look for a better path once there is one: always, and if that is over three times as dear as its 2D route.
const AFTERTHOUGHTS: [usize; 2] = [20, 120];
/// How much earlier, in turning radii, a pose has its turn for being lined up with a narrow place.
const PASSAGE_LEAD: f64 = 12.0;
/// After so many expansions without progress, the foremost pose gets a lead of so many turning radii. A dear door would
/// otherwise have the whole room before it searched.
const PROMOTION: (usize, f64) = (150, 4.0);
/// Expansions off the guide's costs after which those must reach further.
const MOST_STRAYS: usize = 200;
/// How much dearer, in turning radii, than its first way out a robot may go on reversing to leave.
const LEAVING_SLACK: f64 = 4.0;
/// One that drives forwards from its start by a turning radius and so many reaches has left.
const LEAVING_RANGE: f64 = 2.0;

/// How long a search goes on without coming nearer to the goal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// As usual on the way, but briefly at the goal, since another may stand in for that.
    Hasty,
    Usual,
    /// Long, and in full round the foremost pose.
    Insistent,
}

pub enum Ending {
    Found(Track),
    /// No pose is left to try.
    Exhausted,
    /// It has left the cells that the guide knows.
    Strayed,
    /// It has long come no nearer to the goal.
    Stalled,
}

/// A node of the goal's tree that curves aim at.
struct Target {
    index: usize,
    frame: Frame,
    /// Its cost, and more for each curve that has missed it.
    handicap: f64,
    weight: f64,
}

pub struct Search<'a, 'b> {
    model: &'a Model<'a>,
    pub tree: Tree,
    pub guide: Guide<'b>,
    lanes: Vec<Lane>,
    /// The lane and the index on it of the nodes that are on one.
    on_lanes: FxHashMap<usize, (usize, usize)>,
    goal: &'a mut WayOut,
    targets: Vec<Target>,
    /// The coarse bins that hold a target, and how many of the goal's nodes have been looked at for them.
    target_bins: (FxHashSet<u64>, usize),
    /// Targets that have not yet had a try of their own, and the nodes that they try from: roots and those on lanes.
    untried: Vec<usize>,
    vantages: Vec<usize>,
    best: Option<(f64, Track)>,
    /// The node that has come nearest to the goal.
    pub foremost: usize,
    /// The cost of the first node with room to turn round.
    pub first_room: Option<f64>,
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(model: &'a Model<'a>, guide: Guide<'b>, lanes: Vec<Lane>, goal: &'a mut WayOut) -> Self {
        let (on_lanes, targets, target_bins, untried, vantages) = Default::default();
        let tree = Tree::new(model, End::Start, FINEST);
        Self {
            model,
            tree,
            guide,
            lanes,
            on_lanes,
            goal,
            targets,
            target_bins,
            untried,
            vantages,
            best: None,
            foremost: 0,
            first_room: None,
        }
    }

    pub fn run(&mut self, roots: &[Node], effort: Effort, is_focused: bool) -> Result<Ending, NoRoute> {
        for root in roots {
            let estimate =
                estimate(self.model, &mut self.guide, &root.frame).unwrap_or(self.guide.at_start * HEURISTIC_WEIGHT);
            self.vantages.push(self.tree.add(Node { estimate, ..root.clone() }));
        }
        let (mut count, mut idle, mut strays, mut afterthoughts, mut record) = (0, 0, 0, 0, f64::INFINITY);
        while let Some(turn) = self.tree.pop() {
            if count % 8 == 0 {
                self.model.limits.check()?;
            }
            (count, idle) = (count + 1, idle + 1);
            let Node { frame, cost, estimate, .. } = self.tree.nodes[turn.index];
            if estimate < self.tree.nodes[self.foremost].estimate {
                (self.foremost, self.tree.focus) = (turn.index, is_focused.then_some(frame.position));
            }
            if estimate < record - self.model.drive.radius() {
                (record, idle) = (estimate, 0);
            }
            if let Some((best, _)) = self.best {
                afterthoughts += 1;
                if best <= cost + estimate
                    || afterthoughts > AFTERTHOUGHTS[usize::from(best > 3.0 * self.guide.at_start)]
                {
                    break;
                }
            } else if idle == PROMOTION.0 {
                self.tree.promote(self.foremost, PROMOTION.1);
            } else if idle > self.patience(effort) {
                return Ok(Ending::Stalled);
            } else if strays > MOST_STRAYS {
                return Ok(Ending::Strayed);
            }
            self.expand(turn);
            strays += usize::from(self.guide.falls_short_of(frame.to_grid(self.model.incentre)));
        }
        Ok(self.best.take().map_or(Ending::Exhausted, |(_, track)| Ending::Found(track)))
    }

    fn patience(&self, effort: Effort) -> usize {
        let to_goal = self.tree.nodes[self.foremost].frame.position - self.model.ends[1];
        match effort {
            Effort::Hasty if to_goal.norm() < 2.0 * self.model.body.reach() => 300,
            Effort::Hasty | Effort::Usual => 1000,
            Effort::Insistent => 20_000,
        }
    }

    /// A robot that backs out may reverse only until it has room, or has left.
    fn expand(&mut self, turn: Turn) {
        let (model, Node { frame, cost, may_reverse, gear, .. }) = (self.model, &mut self.tree.nodes[turn.index]);
        let range = model.drive.radius() + LEAVING_RANGE * model.body.reach();
        *may_reverse &= !(model.backs_out && *gear == Gear::Forward && (frame.position - model.ends[0]).norm() > range);
        let (frame, is_leaving) = (*frame, *may_reverse && model.backs_out);
        if (is_leaving || self.first_room.is_none()) && model.can_turn_round(frame, 1.0) {
            self.first_room.get_or_insert(*cost);
            *may_reverse &= !is_leaving;
        } else if let Some(first) = self.first_room.filter(|_| is_leaving) {
            *may_reverse = *cost <= first + LEAVING_SLACK * model.drive.radius() * model.weight(&frame);
        }
        if turn.kind != TurnKind::Refinement {
            self.aim_at_goal(turn.index);
            self.take_lanes(turn.index);
        }
        let guide = &mut self.guide;
        self.tree.expand(model, turn, self.tree.price(*model), |parent, frame| {
            let further = || parent.estimate + model.weight(frame) * (frame.position - parent.frame.position).norm();
            estimate(model, guide, frame).unwrap_or_else(further)
        });
    }

    /// Tries a curve to the likeliest target. After a miss, the goal's tree grows and its newest target has a try.
    fn aim_at_goal(&mut self, index: usize) {
        self.take_new_targets();
        let chosen = least(&self.targets, |target, limit| {
            Some(self.guess(index, target, limit - target.handicap)? + target.handicap)
        });
        let Some(chosen) = chosen.filter(|&chosen| !self.connect(index, self.targets[chosen].index)) else {
            return;
        };
        self.targets[chosen].handicap +=
            0.3 * self.model.drive.radius() * self.model.weight(&self.tree.nodes[index].frame);
        if self.first_room.is_some() || self.goal.exit != Some(0) {
            self.goal.grow(self.model);
        }
        // The guide draws the search right up to the goal, but the way in may have to begin further back.
        if let Some(target) = self.untried.pop()
            && let Some(vantage) = least(&self.vantages, |&node, limit| {
                let cost = self.tree.nodes[node].cost;
                Some(self.guess(node, &self.targets[target], limit - cost)? + cost)
            })
        {
            self.connect(self.vantages[vantage], self.targets[target].index);
        }
    }

    /// Roughly what a curve from a node to a target costs, if that is near enough and may cost less than `limit`.
    #[inline]
    fn guess(&self, index: usize, target: &Target, limit: f64) -> Option<f64> {
        let (node, radius) = (&self.tree.nodes[index], self.tree.radius);
        let way = target.frame.position - node.frame.position;
        let is_near = |&squared: &f64| {
            (limit > 0.0)
                & (squared < (LONGEST_JOIN * radius).powi(2))
                & (squared * target.weight.powi(2) < limit * limit)
        };
        let distance = Some(way.norm_squared()).filter(is_near)?.sqrt();
        let alignment = (node.frame.ahead + target.frame.ahead).dot(&way) / distance.max(1e-9);
        let cost = |alignment: f64, factor: f64| factor * distance + 3.0 * radius * (2.0 - alignment).max(0.0).sqrt();
        let backwards = if node.may_reverse { cost(-alignment, self.model.reverse_penalty) } else { f64::INFINITY };
        Some(target.weight * cost(alignment, 1.0).min(backwards))
    }

    /// Whether a curve from a node of this tree to one of the goal's makes the best path so far.
    fn connect(&mut self, index: usize, target: usize) -> bool {
        let (node, end) = (&self.tree.nodes[index], &self.goal.tree.nodes[target]);
        let budget = self.best.as_ref().map_or(f64::INFINITY, |best| best.0) - node.cost - end.cost;
        let may_reverse = node.may_reverse && (end.may_reverse || self.first_room.is_none());
        let Some((curve, price)) = self.model.join(node.frame, end.frame, [node.gear, end.gear], may_reverse, budget)
        else {
            return false;
        };
        let (before, after) = (self.tree.branch(index).into_iter().rev(), self.goal.tree.branch(target));
        let track = before.chain(curve[1..].iter().copied()).chain(after[1..].iter().copied());
        self.best = Some((node.cost + price.cost + end.cost, track.collect()));
        true
    }

    fn take_new_targets(&mut self) {
        let ((bins, seen), side) = (&mut self.target_bins, SPACING * self.model.drive.radius());
        for &index in &self.goal.closed[std::mem::replace(seen, self.goal.closed.len())..] {
            let Node { frame, cost, parent, .. } = self.goal.tree.nodes[index];
            let bin = place_and_heading(&frame, side, 12);
            if bins.insert(bin) || parent.is_none() {
                self.untried.push(self.targets.len());
                self.targets.push(Target { index, frame, weight: self.model.weight(&frame), handicap: cost });
            }
        }
    }

    /// Follows the lane that a node is on, and tries to join any other that is near.
    fn take_lanes(&mut self, index: usize) {
        let (model, radius) = (self.model, self.model.drive.radius());
        let Node { frame, cost, gear, may_reverse, .. } = self.tree.nodes[index];
        let (spacing, own) = (SPACING * radius, self.on_lanes.get(&index).copied());
        if let Some((number, from)) = own {
            // It may need to leave the lane well before that ends, to line up with what comes next.
            let end = self.lanes[number].ends[from];
            let early =
                |reaches: f64| end.saturating_sub((reaches * model.body.reach().max(radius) / spacing) as usize);
            for to in [0.0, 1.0, 2.0, 3.0, 4.5].map(early).into_iter().filter(|&to| to > from) {
                let lane = &self.lanes[number];
                let (cost, between) = (cost + lane.costs[to] - lane.costs[from], lane.track[from + 1..to].to_vec());
                self.reach_lane(index, (number, to), cost, between, may_reverse);
            }
        }
        for number in 0..self.lanes.len() {
            let (nearest, distance) = self.lanes[number].nearest(frame.position, spacing);
            if distance > 3.0 * radius
                || own.is_some_and(|(own, from)| own == number && self.lanes[own].ends[from] > from)
            {
                continue;
            }
            let ahead = |cells: f64| nearest + (cells / spacing) as usize;
            let aims = if self.lanes[number].is_passage {
                // From beside the door, a long body has to go back to where its nose is still outside.
                let is_beside = nearest > RUN_UP && distance > spacing;
                [if is_beside { RUN_UP - 1 } else { ahead(0.3 * (radius + distance)) }, ahead(radius + 0.5 * distance)]
            } else {
                [radius + distance, 3.0 * radius + 2.0 * distance].map(ahead)
            };
            for to in aims {
                let lane = &self.lanes[number];
                let Some(&target) = lane.track.get(to).filter(|_| lane.ends[to] >= to + 3) else { continue };
                let best_known = (nearest.min(to)..=to)
                    .filter(|&from| lane.ends[from] >= to)
                    .map(|from| lane.reached[from] + lane.costs[to] - lane.costs[from]);
                let budget = best_known.fold(f64::INFINITY, f64::min) - cost - 0.1 * radius;
                if budget > (target.position - frame.position).norm()
                    && let Some((curve, price)) = model.join(frame, target, [gear, Gear::Forward], false, budget)
                {
                    self.reach_lane(
                        index,
                        (number, to),
                        cost + price.cost,
                        curve[1..curve.len() - 1].to_vec(),
                        may_reverse,
                    );
                }
            }
        }
    }

    fn reach_lane(
        &mut self,
        parent: usize,
        (number, to): (usize, usize),
        cost: f64,
        between: Track,
        may_reverse: bool,
    ) {
        let lane = &mut self.lanes[number];
        let frame = lane.track[to];
        if let Some(estimate) = estimate(self.model, &mut self.guide, &frame).filter(|_| cost < lane.reached[to]) {
            lane.reached[to] = cost;
            let node = Node {
                frame,
                cost,
                estimate,
                room: 0.0,
                lead: self.tree.nodes[parent].lead,
                gear: Gear::Forward,
                may_reverse,
                parent: Some(parent),
                between,
            };
            let index = self.tree.add_ahead(node, if lane.is_passage { PASSAGE_LEAD } else { 0.0 });
            self.on_lanes.insert(index, (number, to));
            self.vantages.push(index);
        }
    }
}

#[inline]
fn estimate(model: &Model, guide: &mut Guide, frame: &Frame) -> Option<f64> {
    let least = model.least_weight * (model.ends[1] - frame.position).norm();
    guide.at(frame.to_grid(model.incentre), model.weight(frame)).map(|cost| HEURISTIC_WEIGHT * cost.max(least))
}

/// The index of the item with the least score. `score` is told the least so far, and need not give a higher one.
fn least<T>(items: &[T], score: impl Fn(&T, f64) -> Option<f64>) -> Option<usize> {
    let (mut chosen, mut limit) = (None, f64::INFINITY);
    for (index, item) in items.iter().enumerate() {
        if let Some(score) = score(item, limit).filter(|&score| score < limit) {
            (chosen, limit) = (Some(index), score);
        }
    }
    chosen
}
