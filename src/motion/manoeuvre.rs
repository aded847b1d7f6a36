//! From one pose to another: rounds of the search over poses, each told by the last where not to look.
//!
//! A search that floods a building in three dimensions takes seconds. So when one stalls, the place is closed to the
//! 2D search, and the next round gets a new guide in a fraction of a millisecond.

use super::guide::{Guide, anchor};
use super::lane::Lane;
use super::model::Model;
use super::search::{Effort, Ending, Search};
use super::shorten::shorten;
use super::track::Track;
use super::tree::{End, Node};
use super::way_in::{Entry, WayIn};
use super::way_out::{PATIENCE, WayOut};
use crate::collision::Frame;
use crate::map::Cell;
use crate::path;
use crate::search::{Disc, FREE_STEP, NoRoute, Query, Route, Source, StepCosts, TileSearch, UNREACHED};
use crate::settings::Reversing;

/// How much dearer than the best 2D route the guide's cells are, in turning radii: at first, and as the search strays.
const SLACKS: [f64; 3] = [10.0, 80.0, f64::INFINITY];
/// Places that may turn out impassable before the search goes back to the first of them, and insists.
const MOST_DEAD_ENDS: usize = 24;
/// The least that a metre backwards counts for if it is only to leave, so that it stops as soon as it can.
const LEAVING_PENALTY: f64 = 4.0;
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
    /// The length of the last manoeuvre's 2D route, which no path to a goal nearby can undercut by much.
    /// 0 if it is not known.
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
    /// How far from the goal others may stand in for it.
    pub tolerance: f64,
    /// That of the first round.
    pub effort: Effort,
}

impl Manoeuvre<'_> {
    pub fn plan(self, searches: &mut Searches) -> Result<Track, Stuck> {
        searches.cells.clear();
        searches.route_length = 0.0;
        Rounds::new(self)?.run(searches)
    }
}

pub fn roots(choices: &[Choice], may_reverse: bool) -> Vec<Node> {
    choices.iter().map(|&(frame, cost)| Node::root(frame, cost, may_reverse)).collect()
}

/// What a round that found nothing has seen.
struct Stall {
    /// The pose that came nearest to the goal, and a cell a body's length further along the guide.
    foremost: Frame,
    beyond: Option<Cell>,
    has_had_room: bool,
}

struct Rounds<'a> {
    task: Manoeuvre<'a>,
    start: WayOut,
    goal: WayIn,
    /// The start's way out, if the search is to begin at its end.
    lead_in: Track,
    /// The guide's, and those that are left to try.
    slacks: &'static [f64],
    dead_ends: Vec<Disc>,
    effort: Effort,
    /// Whether this round searches in full round its foremost pose.
    is_focused: bool,
}

impl<'a> Rounds<'a> {
    /// Looks at both ends.
    fn new(mut task: Manoeuvre<'a>) -> Result<Self, NoRoute> {
        let anywhere = task.reversing == Reversing::Anywhere;
        if (task.model.ends[1] - task.model.ends[0]).norm() < SHORT_TRIP * task.model.metre {
            task.model.least_weight = SHORT_TRIP_WEIGHT;
        }
        let mut start = WayOut::new(&task.model, End::Start, roots(task.starts, anywhere), 1);
        let backs_out = task.reversing == Reversing::ToLeave && start.is_sealed(&task.model, PATIENCE)?;
        if backs_out {
            task.model.backs_out = true;
            task.model.reverse_penalty = task.model.reverse_penalty.max(LEAVING_PENALTY);
            start = WayOut::new(&task.model, End::Start, roots(task.starts, true), 1);
        }
        Ok(Self {
            goal: WayIn::new(&task)?,
            slacks: &SLACKS,
            effort: task.effort,
            is_focused: false,
            lead_in: Vec::new(),
            dead_ends: Vec::new(),
            task,
            start,
        })
    }

    fn run(mut self, searches: &mut Searches) -> Result<Track, Stuck> {
        let anywhere = self.task.reversing == Reversing::Anywhere;
        loop {
            match self.search(searches) {
                Err(Stuck::Disconnected | Stuck::AtStart(_) | Stuck::AtGoal(_))
                    if !self.dead_ends.is_empty() && self.goal.entry != Entry::Impossible =>
                {
                    self.insist();
                }
                Err(stuck) => return Err(stuck),
                Ok((Ending::Found(track), _)) => {
                    self.lead_in.pop();
                    return Ok(shorten(&self.task.model, &[self.lead_in, track].concat(), anywhere)?);
                }
                Ok((Ending::Strayed, _)) => self.slacks = &self.slacks[1..],
                Ok((Ending::Stalled, stall)) if self.learn(&stall)? => {}
                Ok((Ending::Stalled | Ending::Exhausted, stall)) => return Err(self.verdict(&stall)),
            }
        }
    }

    fn search(&mut self, searches: &mut Searches) -> Result<(Ending, Stall), Stuck> {
        let (mut model, anywhere) = (self.task.model, self.task.reversing == Reversing::Anywhere);
        let costs = model.body.costs;
        let starts = match self.lead_in.last() {
            Some(&exit) => roots(&[(exit, 0.0)], anywhere),
            None => roots(self.task.starts, anywhere || model.backs_out),
        };
        let route = self.route(&starts, &mut searches.guide)?;
        searches.cells.clear();
        if self.goal.entry == Entry::Impossible {
            searches.cells.extend(self.goal.way.tree.cells());
            return Err(Stuck::AtGoal(self.task.goals[0].0));
        }

        let centres: Vec<_> = route.cells.iter().rev().map(|cell| cell.centre()).collect();
        let centre_line = path::facing_ahead(&path::smooth(model.surface, &centres, &|_, _| true));
        let length = path::grid_length(&centre_line);
        let bars_all_goals = |end: &Disc| {
            (end.centre.centre() - model.ends[1]).norm() > self.task.tolerance + end.radius + 2.0 * model.body.reach()
        };
        if self.goal.aim().is_none() && self.dead_ends.iter().all(bars_all_goals) {
            searches.route_length = length;
        }
        if length > 1.2 * SHORT_TRIP * model.metre {
            (model.least_weight, self.task.model.least_weight) = (1.0, 1.0);
        }
        let lanes = Lane::along(&model, &centre_line, path::pose_spacing(costs.geometry()));
        let at_start = f64::from(route.cost) / f64::from(FREE_STEP);
        let (field, scale) = (searches.guide.field(costs), (model.least_weight * length / at_start.max(1.0)).max(1.0));
        let guide = Guide::new(field, costs.geometry().window(), at_start, scale, self.slacks.len() > 1);
        let mut search = Search::new(&model, guide, lanes, &mut self.goal.way);
        let ending = search.run(&starts, self.effort, self.is_focused || self.effort == Effort::Insistent)?;

        let foremost = search.tree.nodes[search.foremost].frame;
        let has_failed = !matches!(ending, Ending::Found(_));
        let beyond = has_failed
            .then(|| search.guide.downhill(foremost.to_grid(model.incentre), model.body.reach() as usize + 2));
        let stall = Stall { foremost, beyond: beyond.flatten(), has_had_room: search.first_room.is_some() };
        searches.cells.extend(search.tree.cells());
        searches.cells.extend(self.goal.way.tree.cells());
        Ok((ending, stall))
    }

    /// The cheapest 2D route from where the guide leads back to the start, which leaves the costs round it in `search`.
    fn route(&self, starts: &[Node], search: &mut TileSearch) -> Result<Route, Stuck> {
        let Manoeuvre { model, steps, goals, .. } = &self.task;
        let exit = self.goal.aim().map(|exit| [(exit, 0.0)]);
        let source = |&(frame, cost): &Choice| {
            Some(Source {
                cell: anchor(model, steps, &self.dead_ends, frame)?,
                cost: (cost * f64::from(FREE_STEP)).min(f64::from(UNREACHED / 2)) as u32,
            })
        };
        let start = starts
            .iter()
            .find_map(|start| anchor(model, steps, &self.dead_ends, start.frame))
            .ok_or(Stuck::AtStart(starts[0].frame))?;
        let mut sources: Vec<_> = exit.as_ref().map_or(*goals, |exit| exit).iter().filter_map(source).collect();
        sources.sort_by_key(|source| (source.cell, source.cost));
        sources.dedup_by_key(|source| source.cell);
        sources.sort_by_key(|source| source.cost);
        if sources.is_empty() {
            return Err(Stuck::AtGoal(goals[0].0));
        }
        let radii = if self.goal.entry == Entry::Impossible { 0.0 } else { self.slacks[0] };
        let slack = (radii * model.drive.radius() * f64::from(FREE_STEP)) as u32;
        let query = Query { steps: steps.reversed(), sources, goal: start };
        let route = search.search_around(model.body.costs, &query, &self.dead_ends, slack, model.limits);
        route.map_err(|reason| if reason == NoRoute::Disconnected { Stuck::Disconnected } else { reason.into() })
    }

    fn is_at_goal(&self, frame: Frame) -> bool {
        (frame.position - self.task.goals[0].0.position).norm() < 2.0 * self.task.model.body.reach()
    }

    /// Changes something for the next round, unless nothing is left to try.
    fn learn(&mut self, stall: &Stall) -> Result<bool, NoRoute> {
        let model = self.task.model;
        if self.goal.look_further(&self.task)? {
            return Ok(true);
        }
        let is_still_at_start = !stall.has_had_room && self.lead_in.is_empty();
        let is_sealed_in = is_still_at_start && self.start.is_sealed(&model, PATIENCE)?;
        let may_block = !is_sealed_in && self.goal.entry == Entry::Open && self.dead_ends.len() < MOST_DEAD_ENDS;
        if let Some(exit) = self.start.exit.filter(|_| is_still_at_start) {
            self.lead_in = self.start.tree.branch(exit).into_iter().rev().collect();
        } else if self.goal.aim_further_back(&self.task, stall.foremost)? {
            return Ok(true);
        } else if self.effort == Effort::Insistent && !self.dead_ends.is_empty() {
            self.insist();
        } else if self.effort == Effort::Insistent || (self.effort == Effort::Hasty && self.is_at_goal(stall.foremost))
        {
            return Ok(false);
        } else if let Some(centre) = stall.beyond.filter(|_| may_block) {
            // A closer look often gets through, which saves a detour. A cautious path would rather go round.
            self.is_focused = !self.is_focused && model.caution <= 1.0;
            self.dead_ends.extend((!self.is_focused).then_some(Disc { centre, radius: model.inradius.max(2.0) }));
        } else {
            self.insist();
        }
        Ok(true)
    }

    /// Blocking may have been hasty, so it tries again with much more patience: at the last dead end, and then at the first.
    fn insist(&mut self) {
        let kept = if self.effort == Effort::Insistent { 0 } else { self.dead_ends.len().saturating_sub(1) };
        self.dead_ends.truncate(kept);
        self.effort = Effort::Insistent;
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
