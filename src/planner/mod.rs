//! From a request to a plan or a named failure. Every interface calls this.

mod escape;
mod explain;
mod leg;
mod nav2_codes;
mod outcome;
mod request;
mod steadiness;
mod tolerance;
mod validity;
mod widest;

use std::time::{Duration, Instant};

pub use explain::Explanation;
use explain::Impasse;
pub use nav2_codes::Nav2Code;
pub use outcome::{Failure, Note, Place, Plan, PlanError};
pub use request::{Endpoint, MAX_WAYPOINTS, Request};
use steadiness::OldRoute;
pub use validity::invalid_poses;

use crate::costmap::{CostView, UNKNOWN};
use crate::map::{Cell, Point, Pose};
use crate::path::{self, Ground};
use crate::search::{AnySearch, FREE_STEP, Limits, Method, StepCosts, Trace};
use crate::settings::{Algorithm, Settings};

/// The planner. Keep one and reuse it: its memory serves the next request.
#[derive(Debug, Default)]
pub struct Planner {
    search: AnySearch,
    /// Whether the last request got as far as a search.
    searched: bool,
    impasse: Option<Impasse>,
    /// One for each leg of the last plan.
    old_routes: Vec<OldRoute>,
}

/// What all steps of one request work on.
struct Scene<'a> {
    costs: CostView<'a>,
    settings: &'a Settings,
    steps: StepCosts,
    method: Method,
    ground: Ground<'a>,
    limits: Limits<'a>,
}

impl Planner {
    /// Plans a path. The same request on the same costs always gives the same one.
    ///
    /// `cancelled` is asked every few microseconds; pass `&|| false` to let it run.
    ///
    /// # Errors
    /// A named failure. After [`Failure::NoValidPath`], [`Planner::explain`] says more.
    pub fn plan(
        &mut self,
        costs: CostView,
        request: &Request,
        settings: &Settings,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Plan, PlanError> {
        self.old_routes.clear();
        self.replan(costs, request, settings, cancelled)
    }

    /// Like [`Planner::plan`], but for a robot under way: if the goal is that of the last plan, it keeps
    /// that route unless it is blocked or another is cheaper by `route_switch_margin`.
    ///
    /// # Errors
    /// As for [`Planner::plan`].
    pub fn replan(
        &mut self,
        costs: CostView,
        request: &Request,
        settings: &Settings,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Plan, PlanError> {
        let began = Instant::now();
        (self.searched, self.impasse) = (false, None);
        let geometry = costs.geometry();
        settings.validate().map_err(|error| Failure::BadInput.because(error))?;
        request.check(geometry)?;
        let limits = Limits { deadline: Some(began + Duration::from_secs_f64(settings.max_planning_time)), cancelled };
        let method = Method::new(settings);
        let scene = Scene {
            costs,
            settings,
            method,
            steps: StepCosts::new(settings),
            ground: Ground::new(costs, settings),
            limits,
        };

        // Whoever picks another search wants to see its own route.
        let is_steady = settings.algorithm == Algorithm::Astar;
        let old_routes: Vec<_> = self.old_routes.drain(..).filter(|_| is_steady).collect();
        let mut points = vec![geometry.to_grid(request.start.position)];
        let (mut notes, mut routes, mut cost, mut moved) = (Vec::new(), Vec::new(), 0.0, false);
        let legs = request.places().zip(request.places().skip(1));
        for (((from, _), (to, end)), legs_after) in legs.zip((0..=request.via.len()).rev()) {
            let stops = [(from, points[points.len() - 1]), (to, geometry.to_grid(end.position))];
            // Waypoints drop out of a request as the robot passes them, so legs are matched from the end.
            let leg = match self.plan_leg(&scene, stops, old_routes.iter().nth_back(legs_after), &mut notes) {
                Ok(leg) => leg,
                Err(error) => {
                    // A passing obstacle is no reason to forget the way.
                    self.old_routes = old_routes;
                    return Err(error);
                }
            };
            points.extend(&leg.points[1..]);
            cost += f64::from(leg.route.cost);
            moved = leg.moved;
            routes.extend(is_steady.then(|| OldRoute::new(costs, stops[1].1, &leg.route)));
        }
        self.old_routes = routes;

        notes.extend(method.caveat().map(Note::MayNotBeCheapest));
        let unknown = unknown_length(costs, &points);
        notes.extend((unknown > 0.0).then_some(Note::CrossesUnknown(unknown)));
        let mut poses = path::poses(geometry, &points);
        set_ends(&mut poses, request, moved, settings);
        let grid_cost = cost / f64::from(FREE_STEP) * geometry.resolution();
        Ok(Plan { poses, grid_cost, notes, planning_time: began.elapsed() })
    }

    /// Why the last request, on these same costs, found no path. `None` after any other outcome, or if cancelled.
    ///
    /// It can take longer than planning did, up to `max_planning_time`, so answer the request first.
    pub fn explain(&self, costs: CostView, cancelled: &dyn Fn() -> bool) -> Option<Explanation> {
        let impasse = self.impasse.as_ref()?;
        let deadline = Instant::now() + Duration::from_secs_f64(impasse.settings.max_planning_time);
        impasse.explain(costs, Limits { deadline: Some(deadline), cancelled }).ok()?
    }

    /// The open and closed cells of the last request's last search, on these same costs.
    pub fn trace(&self, costs: CostView) -> Trace {
        self.trace_at(costs, 1.0)
    }

    /// That search's cells when it had got this far, from 0 to 1, for a replay.
    pub fn trace_at(&self, costs: CostView, progress: f64) -> Trace {
        if self.searched { self.search.trace(costs, progress) } else { Trace::default() }
    }

    /// How many tiles the last `astar` search touched: a measure of its work that does not depend on the machine.
    pub fn tiles_touched(&self) -> usize {
        if self.searched { self.search.tiles_touched() } else { 0 }
    }
}

/// Gives the ends the request's own numbers, free of any rounding through cells, and the goal's heading.
fn set_ends(poses: &mut [Pose], request: &Request, goal_moved: bool, settings: &Settings) {
    let last = poses.len() - 1;
    poses[0].position = request.start.position;
    if !goal_moved {
        poses[last].position = request.goal.position;
    }
    let standing = request.start.yaw.filter(|_| last == 0);
    let wanted = request.goal.yaw.filter(|_| !settings.use_final_approach_orientation);
    poses[last].yaw = wanted.or(standing).unwrap_or(poses[last].yaw);
}

/// The metres of a path that end in unknown cells.
fn unknown_length(costs: CostView, points: &[Point]) -> f64 {
    // Truncating is flooring on the map, and much quicker.
    let is_unknown = |point: Point| costs.cost(Cell::new(point.x as i32, point.y as i32)) == UNKNOWN;
    // A pose may lie on the very corner of a cell that the path does not enter.
    let crossing = points.windows(2).filter(|pair| is_unknown(pair[1]) && is_unknown(pair[0].lerp(&pair[1], 0.999)));
    crossing.map(|pair| (pair[1] - pair[0]).norm()).sum::<f64>() * costs.geometry().resolution()
}
