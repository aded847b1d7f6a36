//! Where a robot can get to from a point, and the passages that decide it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use super::basins::{Basins, Saddle};
use super::context::Context;
use super::escape::Escape;
use super::leg::Failed;
use super::outcome::{Failure, Note, PlanError};
use super::request::{Request, Stop};
use super::{PlanOptions, Planner, diagnose, tour};
use crate::costmap::{CostView, Costs, MAX_REACH, UNKNOWN};
use crate::map::{Cell, CellSet, Point};
use crate::search::{Flood, Limits, NoRoute, Query};
use crate::settings::Planning;

/// A passage with this many metres to spare decides nothing.
const AMPLE_MARGIN: f64 = 0.5;
/// A gap under this many metres, and under half of the robot's width, is a crack and no passage.
const CRACK: f64 = 0.3;
/// The floor must get so many metres wider on both sides, or every bump in a corridor's wall would be a passage.
const WIDENING: f64 = 0.2;
/// The square metres of standing room that must lie on both sides.
const LEAST_AREA: f64 = 0.1;

/// The floor that a robot can get to, and the rest. Floor is the known cells that it can stand in.
///
/// A polygon or a car is judged by its width, and by a plan through each of the passages.
#[derive(Clone, Debug, PartialEq)]
pub struct Reach {
    /// Where the robot starts.
    pub start: Point,
    /// The floor that it can get to.
    pub reachable: CellSet,
    /// The floor that it cannot get to.
    pub unreachable: CellSet,
    /// The area of `reachable`, in square metres.
    pub reachable_area: f64,
    /// The area of `unreachable`, in square metres.
    pub unreachable_area: f64,
    /// The width that it needs, with its padding, in metres.
    pub robot_width: f64,
    /// The tightest first. Of more than [`Reach::MAX_PASSAGES`], those nearest to the robot's width.
    pub passages: Vec<Passage>,
    /// Says so if the robot first has to get out of the start.
    pub notes: Vec<Note>,
}

/// The narrowest point of the widest way to some part of the floor.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    /// In the map's frame.
    pub at: Point,
    /// Twice the metres from there to a wall, as explanations measure it.
    pub width: f64,
    /// The width less the robot's.
    pub margin: f64,
    /// Whether the robot gets to both sides.
    pub passes: bool,
    /// Why it does not, if the width is not the reason.
    pub obstacle: Option<String>,
}

impl Reach {
    /// The most passages that are listed.
    pub const MAX_PASSAGES: usize = 50;

    /// The areas and the robot's width, in one line.
    pub fn summary(&self) -> String {
        let Self { start, reachable_area, unreachable_area, robot_width, .. } = self;
        format!(
            "From {start}, a robot {robot_width:.2} m wide reaches {reachable_area:.1} m² of floor; \
             {unreachable_area:.1} m² is out of reach"
        )
    }
}

/// The summary, and a numbered line for each passage.
impl fmt::Display for Reach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary())?;
        self.notes.iter().try_for_each(|note| write!(f, "\nNote: {note}"))?;
        if self.passages.is_empty() {
            f.write_str("\nNo passage is near the robot's width")?;
        }
        self.passages.iter().zip(1..).try_for_each(|(passage, number)| write!(f, "\n{number:>3}  {passage}"))
    }
}

impl fmt::Display for Passage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { at, width, margin, .. }, verdict) = (self, if self.passes { "passes" } else { "fails" });
        write!(f, "{verdict:<6}  width {width:.2} m  margin {margin:+.3} m  at {at}")?;
        self.obstacle.iter().try_for_each(|obstacle| write!(f, ": {obstacle}"))
    }
}

impl Planner {
    /// Finds what the robot can get to from `start`.
    ///
    /// # Errors
    /// As for a plan from there, if the settings are bad or the robot cannot start.
    pub fn reach(&self, costs: impl Costs, start: impl Into<Stop>) -> Result<Reach, PlanError> {
        self.reach_unless(costs, start, &|| false)
    }

    /// The same, but it gives up once `cancelled` says yes.
    ///
    /// # Errors
    /// As for [`Planner::reach`], or [`Failure::Cancelled`].
    pub fn reach_unless(
        &self,
        costs: impl Costs,
        start: impl Into<Stop>,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Reach, PlanError> {
        let (plain, start, scratch) = (costs.view(), start.into(), RefCell::default());
        let zoned = self.with_zones(plain);
        let costs = zoned.view();
        Context::new(costs, &self.settings, &scratch, cancelled)?;
        // Only whether there is a way matters. A plan to the start itself ends where the robot can first stand.
        let tolerance = Escape::reach(costs).min(100.0);
        let settings = Planning { cost_travel_multiplier: 0.0, tolerance, ..self.settings.clone() };
        let context = Context::new(costs, &settings, &scratch, cancelled)?;
        let mut way_out = tour::plan(&context, &Request::new(start, start), None).map_err(|Failed(error, _)| error)?;
        way_out.notes.retain(|note| matches!(note, Note::Escaped { .. }));
        let home = Cell::containing(costs.geometry().to_grid(way_out.poses[way_out.poses.len() - 1].position));

        let survey =
            Survey { planner: self, plain, context: &context, start, limits: Limits { deadline: None, cancelled } };
        let reach = survey.run(home).map_err(|reason| {
            let cause = if reason == NoRoute::Cancelled { "planning was cancelled" } else { "the ways are too long" };
            Failure::from(reason).because(cause)
        })?;
        Ok(Reach { notes: way_out.notes, ..reach })
    }
}

struct Found {
    passage: Passage,
    cell: Cell,
    /// A wide place on each side, but for the start's.
    peaks: [Option<Cell>; 2],
}

struct Survey<'a> {
    planner: &'a Planner,
    /// The costs without zones, as the planner takes them.
    plain: CostView<'a>,
    context: &'a Context<'a>,
    start: Stop,
    limits: Limits<'a>,
}

impl Survey<'_> {
    fn run(&self, home: Cell) -> Result<Reach, NoRoute> {
        let Context { costs, steps, body, .. } = self.context;
        let (geometry, needed) = (costs.geometry(), costs.robot().half_width());
        let (grid, resolution) = (geometry.window(), geometry.resolution());
        // Clearances are squared distances in cells.
        let squared = |metres: f64| (metres / resolution).powi(2) as u32;
        let blocked = needed.max(costs.robot().blocking_radius(resolution));
        let far = (((blocked + AMPLE_MARGIN.midpoint(WIDENING)) / resolution) as i32 + 2).min(MAX_REACH);
        let clearances = diagnose::wall_distances(self.context, grid, far);
        let least_fit = if body.has_heading { squared(blocked) + 1 } else { 0 };
        let fits = |index: usize| steps.passable(costs.costs()[index]) && clearances[index] >= least_fit;
        let is_floor = |index: usize| costs.costs()[index] != UNKNOWN && fits(index);
        let range = [squared(needed.min(CRACK) / 2.0).max(1), (far * far) as u32];
        let basins = Basins::new(grid, &clearances, range, is_floor, self.limits)?;

        // A polygon's origin may be nearer to a wall than the middle of its body is.
        let wider = |&cell: &Cell| {
            let around = Cell::STEPS.iter().map(|&step| cell.offset(step)).filter(|&next| grid.contains(next));
            let widest = around.max_by_key(|&next| clearances[grid.index(next)]);
            widest
                .filter(|&next| !fits(grid.index(cell)) && clearances[grid.index(next)] > clearances[grid.index(cell)])
        };
        let home = std::iter::successors(Some(home), wider).last().unwrap_or(home);
        let query = Query { steps: *steps, sources: vec![home.into()], goal: home };
        let flooded = Flood::default().reached(*costs, &query, self.limits)?;

        let is_wide_enough = |saddle: &Saddle| saddle.clearance >= least_fit;
        let by_width = basins.joined_to(home, is_wide_enough);
        let is_reached =
            |cell: Cell| flooded.contains(cell) && (!body.has_heading || by_width[basins.of(cell) as usize]);
        let mut passages = self.passages(&basins, home, |cell| fits(grid.index(cell)), is_reached);
        if body.has_heading {
            self.try_driving(&mut passages)?;
        }
        let refused: Vec<_> = passages.iter().filter(|it| !it.passage.passes).map(|it| it.cell).collect();
        let driven = basins.joined_to(home, |saddle| is_wide_enough(saddle) && !refused.contains(&saddle.cell));

        let (mut reachable, mut unreachable) = (CellSet::new(grid), CellSet::new(grid));
        for (index, cell) in grid.cells().enumerate().filter(|&(index, _)| is_floor(index)) {
            let is_reached = flooded.contains(cell) && (!body.has_heading || driven[basins.labels()[index] as usize]);
            if is_reached { &mut reachable } else { &mut unreachable }.insert(cell);
        }
        let [reachable_area, unreachable_area] = [&reachable, &unreachable].map(|set| area(*costs, set.len()));
        Ok(Reach {
            start: self.start.position,
            reachable,
            unreachable,
            reachable_area,
            unreachable_area,
            robot_width: 2.0 * needed,
            passages: passages.into_iter().map(|found| found.passage).collect(),
            notes: Vec::new(),
        })
    }

    /// The saddles that are about as wide as the robot, and have room on both sides and reached floor on one.
    fn passages(
        &self,
        basins: &Basins,
        home: Cell,
        fits: impl Fn(Cell) -> bool,
        is_reached: impl Fn(Cell) -> bool,
    ) -> Vec<Found> {
        let (costs, geometry) = (self.context.costs, self.context.costs.geometry());
        let needed = 2.0 * costs.robot().half_width();
        let across = |clearance: u32| 2.0 * f64::from(clearance).sqrt() * geometry.resolution();
        let passage = |(saddle, home_side): (&Saddle, Option<usize>)| {
            let is_wide_enough = fits(saddle.cell);
            let peaks = [0, 1].map(|side| (home_side != Some(side)).then_some(saddle.sides[side].peak));
            let reached = peaks.map(|peak| peak.is_none_or(|peak| is_wide_enough && is_reached(peak)));
            let widens = saddle.sides.iter().all(|side| across(side.clearance) >= across(saddle.clearance) + WIDENING);
            let has_room = saddle.sides.iter().all(|side| area(costs, side.floor) >= LEAST_AREA);
            if !has_room || !reached.contains(&true) || (is_wide_enough && !widens) {
                return None;
            }
            let width = 2.0 * diagnose::room_at(self.context, saddle.cell, saddle.clearance);
            let width = if is_wide_enough { width.max(needed) } else { width.min(needed) };
            let passes = is_wide_enough && !reached.contains(&false);
            let obstacle = (is_wide_enough && !passes).then(|| "a one-way zone forbids it".to_owned());
            let at = geometry.centre(saddle.cell);
            let passage = Passage { at, width, margin: width - needed, passes, obstacle };
            (passage.margin < AMPLE_MARGIN).then_some(Found { passage, cell: saddle.cell, peaks })
        };
        let mut passages: Vec<_> = basins.saddles.iter().zip(basins.home_sides(home)).filter_map(passage).collect();
        passages.sort_by(|a, b| a.passage.margin.abs().total_cmp(&b.passage.margin.abs()));
        passages.truncate(Reach::MAX_PASSAGES);
        passages.sort_by(|a, b| a.passage.width.total_cmp(&b.passage.width));
        passages
    }

    /// Plans to both sides of each passage that is wide enough, and drops those with neither side in reach.
    fn try_driving(&self, passages: &mut Vec<Found>) -> Result<(), NoRoute> {
        let (costs, cancelled) = (self.plain, self.limits.cancelled);
        // The body may need more room than there is at the peak itself.
        let tolerance = (2.0 * self.context.body.reach() * costs.geometry().resolution()).clamp(0.5, 100.0);
        let planner = self.planner.with_settings(&Planning { tolerance, ..self.planner.settings.clone() });
        let obstacle_before = |cell: Cell| {
            let request = Request::new(self.start, costs.geometry().centre(cell));
            let attempt = planner.plan_with(costs, &request, PlanOptions { memory: None, cancelled: Some(cancelled) });
            let error = attempt.result().err()?;
            Some(attempt.explain_unless(cancelled).map_or_else(|| error.to_string(), |why| why.to_string()))
        };
        let mut tried = HashMap::new();
        passages.retain_mut(|Found { passage, peaks, .. }| {
            if !passage.passes {
                return true;
            }
            let obstacles = peaks
                .map(|peak| peak.and_then(|peak| tried.entry(peak).or_insert_with(|| obstacle_before(peak)).clone()));
            passage.obstacle = obstacles.iter().flatten().next().cloned();
            passage.passes = passage.obstacle.is_none();
            obstacles.contains(&None)
        });
        self.limits.check()
    }
}

/// The square metres of so many cells.
fn area(costs: CostView, cells: usize) -> f64 {
    cells as f64 * costs.geometry().resolution().powi(2)
}
