//! Planning from one place of a request to the next.

use super::escape::Escape;
use super::explain::{Gap, Impasse};
use super::outcome::At;
use super::steadiness::{self, OldRoute};
use super::{Failure, Note, Obstruction, Place, PlanError, Planner, Scene, tolerance};
use crate::body::End;
use crate::costmap::{LETHAL, Terrain};
use crate::map::{Cell, Point, Pose};
use crate::path;
use crate::search::{FREE_STEP, NoRoute, Query, Route, Source, UNREACHED};

/// One of a request's places, in cells.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub place: Place,
    pub end: End,
}

/// The way between two stops for the robot's inscribed circle.
pub(super) struct Course {
    /// In cells, both ends included.
    pub points: Vec<Point>,
    pub route: Route,
    pub notes: Vec<Note>,
}

/// The path between two stops.
pub(super) struct Leg {
    /// In cells, both ends included.
    pub poses: Vec<Pose>,
    pub route: Route,
    pub notes: Vec<Note>,
}

/// Whether a goal may be at a point of a passable cell.
type Suits<'a> = &'a mut dyn FnMut(Point) -> bool;

impl Planner {
    /// Plans one leg. `old_route` is an earlier one that it should keep to if it can.
    pub(super) fn plan_leg(
        &mut self,
        scene: &Scene,
        [from, to]: [Stop; 2],
        old_route: Option<&OldRoute>,
    ) -> Result<Leg, PlanError> {
        if let Some(body) = &scene.body {
            return self.plan_for_body(scene, body, [from, to], old_route);
        }
        let Course { points, route, notes } = self.plan_course(scene, [from, to], old_route, &mut |_| true)?;
        let mut poses = path::facing_ahead(&points);
        let last = poses.len() - 1;
        poses[last].yaw = to.end.yaw.or(from.end.yaw.filter(|_| last == 0)).unwrap_or(poses[last].yaw);
        Ok(Leg { poses, route, notes })
    }

    pub(super) fn plan_course(
        &mut self,
        scene: &Scene,
        stops: [Stop; 2],
        old_route: Option<&OldRoute>,
        suits: Suits,
    ) -> Result<Course, PlanError> {
        let geometry = scene.costs.geometry();
        let [start, goal] = stops.map(|stop| stop.end.position);

        let escape = (!scene.ground.is_passable(Cell::containing(start))).then(|| Escape::new(scene, start));
        let sources =
            escape.as_ref().map_or_else(|| vec![Cell::containing(start).into()], |escape| escape.exits.clone());
        if sources.is_empty() {
            let (start, reach) = (stops[0].blocked(scene), Escape::reach(scene.settings, geometry));
            return Err(Failure::StartOccupied.because(format!("{start}, with no safe way out within {reach:.2} m")));
        }

        let mut notes = Vec::new();
        // First, so that the search whose trace remains is the real one.
        let kept = old_route.and_then(|old| self.resume(scene, old, &sources));
        let (mut route, end) = self.route_to(scene, &sources, stops, suits)?;
        if let Some(kept) = kept {
            route = steadiness::choose(scene, kept, route, &mut notes);
        }
        check_length(route.cells.len() as f64 * geometry.resolution())?;
        let exit = route.cells[0];
        route.cost -= sources.iter().find(|source| source.cell == exit).map_or(0, |source| source.cost);

        let mut points = vec![start];
        if let Some(escape) = escape {
            points = escape.way_to(scene, exit);
            notes.push(Note::Escaped {
                from: stops[0].obstruction(scene),
                distance: (exit.centre() - start).norm() * geometry.resolution(),
            });
        }
        if end != goal {
            let distance = (end - goal).norm() * geometry.resolution();
            notes.push(Note::Moved {
                place: stops[1].place,
                from: stops[1].obstruction(scene),
                to: geometry.to_world(end),
                distance,
            });
        }

        let between = route.cells[..route.cells.len() - 1].iter().skip(1).map(|cell| cell.centre());
        let mut drive: Vec<_> = points.last().copied().into_iter().chain(between).chain([end]).collect();
        drive.dedup_by(|next, kept| (*next - *kept).amax() < path::SAME_POINT);
        if scene.settings.smooth {
            points = path::resample(&points, path::pose_spacing(geometry), |_, _| false);
            drive = path::smooth(&scene.ground, &drive);
        }
        points.extend(&drive[1..]);
        Ok(Course { points, route, notes })
    }

    pub(super) fn search(&mut self, scene: &Scene, sources: &[Source], goal: Cell) -> Result<Route, NoRoute> {
        self.searched = true;
        self.search.search(
            scene.costs,
            &Query { steps: scene.steps, sources: sources.to_vec(), goal },
            &scene.method,
            scene.limits,
        )
    }

    /// The route to a stop or, if the robot cannot stand there, to the nearest cell that it can reach, and where that ends.
    fn route_to(
        &mut self,
        scene: &Scene,
        sources: &[Source],
        stops: [Stop; 2],
        suits: Suits,
    ) -> Result<(Route, Point), PlanError> {
        let [start, goal] = stops.map(|stop| stop.end.position);
        let fail = |reason| no_route(scene, stops, reason);
        let is_exact = scene.ground.is_passable(Cell::containing(goal)) && suits(goal);
        let nearby = (!is_exact).then(|| tolerance::rings(scene, goal, start)).into_iter().flatten();
        let mut out_of_reach = Vec::new();
        for mut goals in is_exact.then(|| vec![Cell::containing(goal)]).into_iter().chain(nearby) {
            let mut searched = !out_of_reach.is_empty();
            loop {
                scene.limits.check().map_err(fail)?;
                if std::mem::take(&mut searched) {
                    out_of_reach.extend(&goals);
                    self.search.drop_unreachable(scene.costs, &mut goals);
                }
                let Some(cell) = goals.pop() else { break };
                let end = if is_exact { goal } else { cell.centre() };
                if is_exact || suits(end) {
                    match self.search(scene, sources, cell) {
                        Err(NoRoute::Disconnected) => out_of_reach.push(cell),
                        found => return found.map(|route| (route, end)).map_err(fail),
                    }
                    searched = true;
                }
            }
        }
        if out_of_reach.is_empty() {
            let (goal, tolerance) = (stops[1].blocked(scene), scene.settings.tolerance);
            return Err(Failure::GoalOccupied
                .because(format!("{goal}, and the robot fits nowhere within the tolerance of {tolerance} m")));
        }
        let ends =
            [(stops[0].place, sources.iter().map(|source| source.cell).collect()), (stops[1].place, out_of_reach)];
        self.impasse = Some(Impasse::Circle(Box::new(Gap { ends, settings: scene.settings.clone() })));
        Err(fail(NoRoute::Disconnected))
    }
}

impl Stop {
    pub fn describe(&self, scene: &Scene) -> String {
        format!("{} {}", self.place, At(scene.costs.geometry().to_world(self.end.position)))
    }

    /// Why the robot cannot stand here, given that it cannot.
    pub fn obstruction(&self, scene: &Scene) -> Obstruction {
        let cell = Cell::containing(self.end.position);
        match scene.costs.terrain(cell) {
            _ if scene.ground.is_passable(cell) => Obstruction::TooTight,
            Terrain::Unknown if !scene.settings.allow_unknown || scene.costs.cost(cell) == LETHAL => {
                Obstruction::Unknown
            }
            Terrain::Floor | Terrain::Unknown => Obstruction::InflatedZone,
            Terrain::Keepout => Obstruction::Keepout,
            Terrain::Wall => Obstruction::Wall,
        }
    }

    fn blocked(&self, scene: &Scene) -> String {
        format!("{} is {}", self.describe(scene), self.obstruction(scene))
    }
}

/// Refuses a path whose poses would fill the memory, as on a map whose resolution is in the wrong unit.
pub(super) fn check_length(metres: f64) -> Result<(), PlanError> {
    const LONGEST: f64 = 100_000.0;
    if metres <= LONGEST {
        return Ok(());
    }
    Err(Failure::BadInput.because(format!("the path would be about {metres:.0} m long; the limit is {LONGEST} m")))
}

pub(super) fn no_route(scene: &Scene, stops: [Stop; 2], reason: NoRoute) -> PlanError {
    let [from, to] = stops.map(|stop| stop.describe(scene));
    Failure::from(reason).because(match reason {
        NoRoute::Disconnected => format!("there is no path from {from} to {to}"),
        NoRoute::TooCostly => format!(
            "any path from {from} to {to} is too costly to count: over {:.0} m of free travel; lower cost_travel_multiplier",
            f64::from(UNREACHED / FREE_STEP) * scene.costs.geometry().resolution()
        ),
        NoRoute::TimedOut => {
            format!("found no path from {from} to {to} within max_planning_time, {} s", scene.settings.max_planning_time)
        }
        NoRoute::Cancelled => "planning was cancelled".to_owned(),
    })
}
