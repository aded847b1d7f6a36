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
mod whole_body;
mod widest;

use std::time::Instant;

pub use explain::Explanation;
use explain::Impasse;
use leg::{Leg, Stop};
pub use nav2_codes::Nav2Code;
pub use outcome::{Failure, Note, Obstruction, Place, Plan, PlanError};
pub use request::{Endpoint, MAX_WAYPOINTS, Request};
use steadiness::Tours;
pub use validity::invalid_poses;
use whole_body::BodyMemory;

use crate::body::{self, Body, End};
use crate::costmap::{CostView, MAX_REACH, UNKNOWN};
use crate::map::{Geometry, Point, Pose};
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
    tours: Tours,
    body_memory: Option<Box<BodyMemory>>,
    /// For a polygon robot, the last path or the pose at which it was stuck.
    body_poses: Option<(Settings, Vec<Pose>)>,
}

/// What all steps of one request work on.
struct Scene<'a> {
    costs: CostView<'a>,
    settings: &'a Settings,
    steps: StepCosts,
    method: Method,
    ground: Ground<'a>,
    /// `None` for a round robot.
    body: Option<Body<'a>>,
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
        self.tours = Tours::default();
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
        (self.searched, self.impasse, self.body_poses) = (false, None, None);
        let geometry = costs.geometry();
        settings.validate().map_err(|error| Failure::BadInput.because(error))?;
        request.check(geometry)?;
        let scene = Scene {
            costs,
            settings,
            method: Method::new(settings),
            steps: StepCosts::new(settings),
            ground: Ground::new(costs, settings),
            body: Body::new(costs, settings).map(Body::for_planning),
            limits: Limits::within(settings.max_planning_time, cancelled),
        };
        if let Some(reach) = scene.body.as_ref().map(Body::reach).filter(|&reach| reach > f64::from(MAX_REACH)) {
            return Err(Failure::BadInput
                .because(format!("the footprint reaches {reach:.0} cells from its origin; the limit is {MAX_REACH}")));
        }
        let legs = self.plan_legs(&scene, request)?;

        let (mut poses, mut notes, mut cost) = (Vec::new(), Vec::new(), 0.0);
        for leg in legs {
            poses.pop();
            poses.extend(leg.poses);
            notes.extend(leg.notes);
            cost += f64::from(leg.route.cost);
        }
        if let Some(body) = &scene.body {
            whole_body::drop_implied_turns(body, &mut poses);
        }
        notes.extend(scene.method.caveat().map(Note::MayNotBeCheapest));
        let unknown = unknown_length(costs, &poses);
        notes.extend((unknown > 0.0).then_some(Note::CrossesUnknown(unknown)));
        to_world(geometry, &mut poses, request, settings);
        self.body_poses = scene.body.is_some().then(|| (settings.clone(), poses.clone()));
        let grid_cost = cost / f64::from(FREE_STEP) * geometry.resolution();
        Ok(Plan { poses, grid_cost, notes, planning_time: began.elapsed() })
    }

    fn plan_legs(&mut self, scene: &Scene, request: &Request) -> Result<Vec<Leg>, PlanError> {
        let geometry = scene.costs.geometry();
        let stop = |(place, Endpoint { position, yaw })| {
            let yaw = yaw.filter(|_| place == Place::Start || !scene.settings.use_final_approach_orientation);
            Stop {
                place,
                end: End { position: geometry.to_grid(position), yaw: yaw.map(|yaw| geometry.yaw_to_grid(yaw)) },
            }
        };
        let stops: Vec<_> = request.places().map(stop).collect();
        let (mut legs, mut cells) = (Vec::<Leg>::new(), 0);
        for pair in stops.windows(2) {
            let arrival = legs.last().and_then(|leg| leg.poses.last());
            let (from, to) = (Stop { end: arrival.map_or(pair[0].end, |&pose| pose.into()), ..pair[0] }, pair[1]);
            let old_route = self.tours.recall(geometry, from.end.position, to.end.position);
            // Whoever picks another search wants to see its own route.
            let is_steady = scene.settings.algorithm == Algorithm::Astar;
            let leg = self.plan_leg(scene, [from, to], old_route.as_ref().filter(|_| is_steady))?;
            if is_steady {
                self.tours.remember(scene.costs, to.end.position, &leg.route);
            }
            cells += leg.route.cells.len() - 1;
            leg::check_length(cells as f64 * geometry.resolution())?;
            legs.push(leg);
        }
        Ok(legs)
    }

    /// Why the last request, on these same costs, found no path. `None` after any other outcome, or if cancelled.
    ///
    /// It can take longer than planning did, up to `max_planning_time`, so answer the request first.
    pub fn explain(&self, costs: CostView, cancelled: &dyn Fn() -> bool) -> Option<Explanation> {
        self.impasse.as_ref()?.explain(costs, cancelled)
    }

    /// The open and closed cells of the last request's last search, on these same costs.
    pub fn trace(&self, costs: CostView) -> Trace {
        self.trace_at(costs, 1.0)
    }

    /// That search's cells when it had got this far, from 0 to 1, for a replay.
    pub fn trace_at(&self, costs: CostView, progress: f64) -> Trace {
        if self.searched { self.search.trace(costs, progress) } else { Trace::default() }
    }

    /// The outlines of a polygon robot, in the map's frame, where the last path is near walls or where it was stuck.
    pub fn outlines(&self, costs: CostView) -> Vec<Vec<Point>> {
        self.body_poses.as_ref().map(|(settings, poses)| body::tight_spots(costs, settings, poses)).unwrap_or_default()
    }

    /// How many tiles the last `astar` search touched: a measure of its work that does not depend on the machine.
    pub fn tiles_touched(&self) -> usize {
        if self.searched { self.search.tiles_touched() } else { 0 }
    }
}

/// From cells to the map's frame. The ends get the request's own numbers, free of any rounding on the way.
fn to_world(geometry: &Geometry, poses: &mut [Pose], request: &Request, settings: &Settings) {
    let restore = |poses: &mut dyn Iterator<Item = &mut Pose>, exact: Point| {
        let is_there = |pose: &&mut Pose| (pose.position - exact).amax() < path::SAME_POINT * geometry.resolution();
        poses.take_while(is_there).for_each(|pose| pose.position = exact);
    };
    for pose in &mut *poses {
        *pose = geometry.pose_to_world(*pose);
    }
    restore(&mut poses.iter_mut(), request.start.position);
    restore(&mut poses.iter_mut().rev(), request.goal.position);
    if let (Some(last), Some(yaw), false) =
        (poses.last_mut(), request.goal.yaw, settings.use_final_approach_orientation)
    {
        last.yaw = yaw;
    }
}

/// The metres of a path, given in cells, that are in unknown ones.
fn unknown_length(costs: CostView, poses: &[Pose]) -> f64 {
    let is_unknown = |point: Point| costs.cost(path::cell_under(point)) == UNKNOWN;
    // A pose may lie on the very corner of a cell that the path does not enter.
    let crosses =
        |pair: &&[Pose]| is_unknown(pair[1].position) && is_unknown(pair[0].position.lerp(&pair[1].position, 0.999));
    poses.windows(2).filter(crosses).map(path::length).sum::<f64>() * costs.geometry().resolution()
}
