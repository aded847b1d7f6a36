//! From one pose to another: rounds of the search over poses, each told by the last where not to look.
//!
//! A search that floods a building in three dimensions takes seconds. So when one stalls, the place is blocked in the
//! 2D costs, and the next round gets a new guide in a fraction of a millisecond.

use super::guide::{Guide, anchor};
use super::lane::Lane;
use super::model::Model;
use super::search::{Effort, Ending, Search};
use super::shorten::shorten;
use super::track::Track;
use super::tree::{End, FINEST, Node};
use super::way_out::WayOut;
use crate::collision::Frame;
use crate::costmap::{CostView, INSCRIBED};
use crate::map::{Cell, Window};
use crate::path;
use crate::search::{FREE_STEP, NoRoute, Query, Route, Source, StepCosts, TileSearch, UNREACHED};
use crate::settings::Reversing;

/// How much dearer than the best 2D route the guide's cells are at first, in turning radii.
const FIRST_SLACK: f64 = 10.0;
/// Places that may turn out impassable before the search goes back to the first of them, and insists.
const MOST_DEAD_ENDS: usize = 24;
/// The least that a metre backwards counts for if it is only to leave, so that it stops as soon as it can.
const LEAVING_PENALTY: f64 = 4.0;
/// A goal is deep in a narrow place if its way out is more than so many reaches long.
const DEEP: f64 = 4.0;
/// On a route shorter than so many metres, free floor weighs this much. A swing out into the open would otherwise be
/// cheaper than a short shunt beside the wall.
const SHORT_TRIP: f64 = 6.0;
const SHORT_TRIP_WEIGHT: f64 = 3.5;

/// A pose that a path may begin or end in, with the cost of choosing it.
pub type Choice = (Frame, f64);

/// Why there is no manoeuvre.
#[derive(Clone, Copy, Debug)]
pub enum Stuck {
    /// Not even the largest circle in the body gets through.
    Disconnected,
    AtStart(Frame),
    AtGoal(Frame),
    /// With the pose that came nearest to the goal.
    OnTheWay(Frame),
    Stopped(NoRoute),
}

impl From<NoRoute> for Stuck {
    fn from(reason: NoRoute) -> Self {
        Self::Stopped(reason)
    }
}

/// What the searches keep between requests, and what the last one looked at.
#[derive(Debug, Default)]
pub struct Searches {
    pub guide: TileSearch,
    /// The cells under the last search's poses, each with whether it was expanded.
    pub cells: Vec<(Cell, bool)>,
    /// The length of the last manoeuvre's 2D route, which no path can undercut by much. 0 if it is not known.
    pub route_length: f64,
}

#[derive(Clone, Copy)]
pub struct Manoeuvre<'a> {
    pub model: Model<'a>,
    pub steps: StepCosts,
    pub reversing: Reversing,
    /// The likeliest first.
    pub starts: &'a [Choice],
    pub goals: &'a [Choice],
    /// Whether to give up early on a goal that is hard to get into, since another may stand in for it.
    pub has_alternatives: bool,
}

impl Manoeuvre<'_> {
    pub fn plan(self, searches: &mut Searches) -> Result<Track, Stuck> {
        searches.cells.clear();
        searches.route_length = 0.0;
        Rounds::new(self)?.run(searches)
    }
}

fn roots(choices: &[Choice], may_reverse: bool) -> Vec<Node> {
    choices.iter().map(|&(frame, cost)| Node::root(frame, cost, may_reverse)).collect()
}

/// What a round that found nothing has seen.
struct Stall {
    /// The pose that came nearest to the goal, and a cell a body's length further along the guide.
    foremost: Frame,
    beyond: Option<Cell>,
    has_had_room: bool,
}

/// How a goal can be got into.
#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Open,
    /// Only from within a dead end, which the robot may be in.
    FromWithin,
    Impossible,
}

struct Rounds<'a> {
    task: Manoeuvre<'a>,
    start: WayOut,
    goal: WayOut,
    entry: Entry,
    /// The start's way out, if the search is to begin at its end.
    lead_in: Track,
    /// Whether the guide leads to the end of the goal's way out, rather than to the goal.
    aims_at_exit: bool,
    slack: f64,
    /// The costs with the dead ends blocked, if there are any.
    blocked: Vec<u8>,
    dead_ends: Vec<Cell>,
    effort: Effort,
}

impl<'a> Rounds<'a> {
    /// Looks at both ends.
    fn new(mut task: Manoeuvre<'a>) -> Result<Self, NoRoute> {
        let anywhere = task.reversing == Reversing::Anywhere;
        if (task.model.ends[1] - task.model.ends[0]).norm() < SHORT_TRIP * task.model.metre {
            task.model.least_weight = SHORT_TRIP_WEIGHT;
        }
        let mut start = WayOut::new(&task.model, End::Start, roots(task.starts, anywhere), 1);
        let backs_out = task.reversing == Reversing::ToLeave && start.is_sealed(&task.model)?;
        if backs_out {
            task.model.backs_out = true;
            task.model.reverse_penalty = task.model.reverse_penalty.max(LEAVING_PENALTY);
            start = WayOut::new(&task.model, End::Start, roots(task.starts, true), 1);
        }
        let model = &task.model;
        let mut goal = WayOut::new(model, End::Goal, roots(task.goals, anywhere), FINEST);
        let is_sealed = goal.is_sealed(model)? || (!anywhere && goal.is_cut_off_from_the_open(model));
        let is_like = |a: &Frame, b: &Frame| {
            (a.position - b.position).norm() < model.drive.radius() && a.ahead.dot(&b.ahead) > 0.8
        };
        let is_on_the_way_in =
            goal.tree.nodes.iter().any(|node| task.starts.iter().any(|start| is_like(&node.frame, &start.0)));
        let sealed_entry = if is_on_the_way_in || backs_out { Entry::FromWithin } else { Entry::Impossible };
        Ok(Self {
            entry: if is_sealed { sealed_entry } else { Entry::Open },
            aims_at_exit: !(anywhere || is_on_the_way_in || is_sealed)
                && task.goals.len() == 1
                && goal.depth() > DEEP * model.body.reach(),
            slack: FIRST_SLACK * model.drive.radius() * f64::from(FREE_STEP),
            effort: if task.has_alternatives { Effort::Hasty } else { Effort::Usual },
            lead_in: Vec::new(),
            blocked: Vec::new(),
            dead_ends: Vec::new(),
            task,
            start,
            goal,
        })
    }

    fn run(mut self, searches: &mut Searches) -> Result<Track, Stuck> {
        let anywhere = self.task.reversing == Reversing::Anywhere;
        loop {
            match self.search(searches) {
                Err(Stuck::Disconnected | Stuck::AtStart(_) | Stuck::AtGoal(_)) if !self.blocked.is_empty() => {
                    self.insist();
                }
                Err(stuck) => return Err(stuck),
                Ok((Ending::Found(track), _)) => {
                    self.lead_in.pop();
                    return Ok(shorten(&self.task.model, &[self.lead_in, track].concat(), anywhere)?);
                }
                Ok((Ending::Strayed, _)) => self.slack *= 8.0,
                Ok((Ending::Stalled, stall)) if self.learn(&stall)? => {}
                Ok((Ending::Stalled | Ending::Exhausted, stall)) => return Err(self.verdict(&stall)),
            }
        }
    }

    fn search(&mut self, searches: &mut Searches) -> Result<(Ending, Stall), Stuck> {
        let (mut model, anywhere) = (self.task.model, self.task.reversing == Reversing::Anywhere);
        let real = model.body.costs;
        let costs = if self.blocked.is_empty() { real } else { real.with_costs(&self.blocked) };
        let starts = match self.lead_in.last() {
            Some(&exit) => roots(&[(exit, 0.0)], anywhere),
            None => roots(self.task.starts, anywhere || model.backs_out),
        };
        let route = self.route(costs, &starts, &mut searches.guide)?;
        searches.cells.clear();
        if self.entry == Entry::Impossible {
            searches.cells.extend(self.goal.tree.cells());
            return Err(Stuck::AtGoal(self.task.goals[0].0));
        }

        let centres: Vec<_> = route.cells.iter().rev().map(|cell| cell.centre()).collect();
        let centre_line = path::facing_ahead(&path::smooth(model.surface, &centres, &|_, _| true));
        let length = path::grid_length(&centre_line);
        if searches.route_length == 0.0 && !self.aims_at_exit {
            searches.route_length = length;
        }
        if length > 1.2 * SHORT_TRIP * model.metre {
            (model.least_weight, self.task.model.least_weight) = (1.0, 1.0);
        }
        let lanes = Lane::along(&model, &centre_line, path::pose_spacing(costs.geometry()));
        let at_start = f64::from(route.cost) / f64::from(FREE_STEP);
        let (field, scale) = (searches.guide.field(costs), (model.least_weight * length / at_start.max(1.0)).max(1.0));
        let guide = Guide::new(field, costs.geometry().window(), at_start, scale, self.slack < UNREACHED.into());
        let mut search = Search::new(&model, guide, lanes, &mut self.goal);
        let ending = search.run(&starts, self.effort)?;

        let foremost = search.tree.nodes[search.foremost].frame;
        let has_failed = !matches!(ending, Ending::Found(_));
        let beyond = has_failed
            .then(|| search.guide.downhill(foremost.to_grid(model.incentre), model.body.reach() as usize + 2));
        let stall = Stall { foremost, beyond: beyond.flatten(), has_had_room: search.first_room.is_some() };
        searches.cells.extend(search.tree.cells());
        searches.cells.extend(self.goal.tree.cells());
        Ok((ending, stall))
    }

    /// The cheapest 2D route from where the guide leads back to the start, which leaves the costs round it in `search`.
    fn route(&self, costs: CostView, starts: &[Node], search: &mut TileSearch) -> Result<Route, Stuck> {
        let Manoeuvre { model, steps, goals, .. } = &self.task;
        let exit = self.goal.exit.filter(|_| self.aims_at_exit).map(|exit| [(self.goal.tree.nodes[exit].frame, 0.0)]);
        let source = |&(frame, cost): &Choice| {
            Some(Source {
                cell: anchor(model, costs, steps, frame)?,
                cost: (cost * f64::from(FREE_STEP)).min(f64::from(UNREACHED / 2)) as u32,
            })
        };
        let start = starts
            .iter()
            .find_map(|start| anchor(model, costs, steps, start.frame))
            .ok_or(Stuck::AtStart(starts[0].frame))?;
        let mut sources: Vec<_> = exit.as_ref().map_or(*goals, |exit| exit).iter().filter_map(source).collect();
        sources.sort_by_key(|source| (source.cell, source.cost));
        sources.dedup_by_key(|source| source.cell);
        sources.sort_by_key(|source| source.cost);
        if sources.is_empty() {
            return Err(Stuck::AtGoal(goals[0].0));
        }
        let slack = if self.entry == Entry::Impossible { 0 } else { self.slack as u32 };
        let route =
            search.search_around(costs, &Query { steps: steps.reversed(), sources, goal: start }, slack, model.limits);
        route.map_err(|reason| if reason == NoRoute::Disconnected { Stuck::Disconnected } else { reason.into() })
    }

    fn is_at_goal(&self, frame: Frame) -> bool {
        (frame.position - self.task.goals[0].0.position).norm() < 2.0 * self.task.model.body.reach()
    }

    /// Changes something for the next round, unless nothing is left to try.
    fn learn(&mut self, stall: &Stall) -> Result<bool, NoRoute> {
        let model = self.task.model;
        let is_still_at_start = !stall.has_had_room && self.lead_in.is_empty() && !self.start.is_sealed(&model)?;
        let is_on_way_in = self
            .goal
            .tree
            .nodes
            .iter()
            .any(|node| (node.frame.position - stall.foremost.position).norm() < model.body.reach());
        if let Some(exit) = self.start.exit.filter(|_| is_still_at_start) {
            self.lead_in = self.start.tree.branch(exit).into_iter().rev().collect();
        } else if is_on_way_in && !self.aims_at_exit && self.goal.depth() > model.drive.radius() {
            self.aims_at_exit = true;
        } else if self.effort == Effort::Insistent && !self.dead_ends.is_empty() {
            self.insist();
        } else if self.effort == Effort::Insistent || (self.effort == Effort::Hasty && self.is_at_goal(stall.foremost))
        {
            return Ok(false);
        } else if let Some(cell) =
            stall.beyond.filter(|_| self.dead_ends.len() < MOST_DEAD_ENDS && self.entry == Entry::Open)
        {
            self.block(cell);
        } else {
            self.insist();
        }
        Ok(true)
    }

    fn block(&mut self, centre: Cell) {
        let (costs, radius) = (self.task.model.body.costs, self.task.model.inradius.max(2.0));
        if self.blocked.is_empty() {
            self.blocked = costs.costs().to_vec();
        }
        self.dead_ends.push(centre);
        let around = Window::around([centre]).grown(radius as i32).intersection(costs.geometry().window());
        for cell in around.cells().filter(|cell| (cell.centre() - centre.centre()).norm() <= radius) {
            self.blocked[costs.geometry().index(cell)] = INSCRIBED;
        }
    }

    /// Blocking may have been hasty, so it tries again with much more patience: at the last dead end, and then at the first.
    fn insist(&mut self) {
        let mut kept = std::mem::take(&mut self.dead_ends);
        kept.truncate(if self.effort == Effort::Insistent { 0 } else { kept.len().saturating_sub(1) });
        (self.blocked, self.effort) = (Vec::new(), Effort::Insistent);
        for cell in kept {
            self.block(cell);
        }
    }

    fn verdict(&self, stall: &Stall) -> Stuck {
        let (start, goal) = (self.task.starts[0].0, self.task.goals[0].0);
        let has_left = stall.has_had_room
            || (stall.foremost.position - start.position).norm() > 2.0 * self.task.model.body.reach();
        match (has_left, self.is_at_goal(stall.foremost)) {
            (false, _) => Stuck::AtStart(start),
            (true, true) => Stuck::AtGoal(goal),
            (true, false) => Stuck::OnTheWay(stall.foremost),
        }
    }
}
