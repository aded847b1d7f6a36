//! Planning from one place of a request to the next.

use super::escape::Escape;
use super::explain::Impasse;
use super::outcome::{At, unfit};
use super::steadiness::{self, OldRoute};
use super::{Failure, Note, Place, PlanError, Planner, Scene, tolerance};
use crate::map::{Cell, Point};
use crate::path;
use crate::search::{FREE_STEP, NoRoute, Query, Route, Source, UNREACHED};

/// A place and its position in cells.
pub(super) type Stop = (Place, Point);

/// The path between two stops.
pub(super) struct Leg {
    /// In cells, both ends included.
    pub points: Vec<Point>,
    pub route: Route,
    /// Whether it ends somewhere else than it was asked to.
    pub moved: bool,
}

impl Planner {
    /// Plans one leg. `old_route` is an earlier one that it should keep to if it can.
    pub(super) fn plan_leg(
        &mut self,
        scene: &Scene,
        [from, to]: [Stop; 2],
        old_route: Option<&OldRoute>,
        notes: &mut Vec<Note>,
    ) -> Result<Leg, PlanError> {
        let geometry = scene.costs.geometry();
        let (start, goal) = (Cell::containing(from.1), Cell::containing(to.1));
        let escape = (!scene.ground.is_passable(start)).then(|| Escape::new(scene, from.1));
        let sources = escape.as_ref().map_or_else(|| vec![start.into()], |escape| escape.exits.clone());
        if sources.is_empty() {
            let reach = Escape::reach(scene.settings, geometry);
            return Err(Failure::StartOccupied
                .because(format!("{}, with no safe way out within {reach:.2} m", blocked(scene, from))));
        }

        // First, so that the search whose trace remains is the real one.
        let kept = old_route.and_then(|old| self.resume(scene, old, &sources, to.1));
        let mut route = self.route_to(scene, &sources, [from, to])?;
        if let Some(kept) = kept {
            route = steadiness::choose(scene, kept, route, notes);
        }
        let (exit, end) = (route.cells[0], route.cells[route.cells.len() - 1]);
        route.cost -= sources.iter().find(|source| source.cell == exit).map_or(0, |source| source.cost);

        let mut points = vec![from.1];
        if let Some(escape) = escape {
            points = escape.way_to(scene, exit);
            let distance = (exit.centre() - from.1).norm() * geometry.resolution();
            notes.push(Note::Escaped { from: scene.costs.terrain(start), distance });
        }
        let moved = end != goal;
        if moved {
            let distance = (end.centre() - to.1).norm() * geometry.resolution();
            notes.push(Note::Moved {
                place: to.0,
                from: scene.costs.terrain(goal),
                to: geometry.centre(end),
                distance,
            });
        }

        let mut drive: Vec<_> = route.cells.iter().map(|cell| cell.centre()).collect();
        drive.pop();
        drive.splice(..drive.len().min(1), points.last().copied());
        drive.push(if moved { end.centre() } else { to.1 });
        drive.dedup_by(|next, kept| (*next - *kept).amax() < path::SAME_POINT);
        if scene.settings.smooth {
            points = path::resample(&points, path::pose_spacing(geometry), |_, _| false);
            drive = path::smooth(&scene.ground, &drive);
        }
        points.extend(&drive[1..]);
        Ok(Leg { points, route, moved })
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

    /// The route to a stop or, if the robot cannot stand there, to the nearest cell that it can reach.
    fn route_to(&mut self, scene: &Scene, sources: &[Source], [from, to]: [Stop; 2]) -> Result<Route, PlanError> {
        let goal = Cell::containing(to.1);
        let exact = scene.ground.is_passable(goal).then(|| vec![goal]);
        let nearby = exact.is_none().then(|| tolerance::rings(scene, to.1));
        let mut tried = Vec::new();
        for mut goals in exact.into_iter().chain(nearby.into_iter().flatten()) {
            scene.limits.check().map_err(|reason| no_route(scene, [from, to], reason))?;
            let mut shown_unreachable = !tried.is_empty();
            tried.extend_from_slice(&goals);
            loop {
                if shown_unreachable {
                    self.search.drop_unreachable(scene.costs, &mut goals);
                }
                let Some(index) = tolerance::nearest(&goals, to.1, from.1) else { break };
                match self.search(scene, sources, goals.swap_remove(index)) {
                    Err(NoRoute::Disconnected) => shown_unreachable = true,
                    found => return found.map_err(|reason| no_route(scene, [from, to], reason)),
                }
            }
        }
        if tried.is_empty() {
            let tolerance = scene.settings.tolerance;
            let message =
                format!("{}, and the robot fits nowhere within the tolerance of {tolerance} m", blocked(scene, to));
            return Err(Failure::GoalOccupied.because(message));
        }
        let starts = sources.iter().map(|source| source.cell).collect();
        self.impasse = Some(Impasse { ends: [(from.0, starts), (to.0, tried)], settings: scene.settings.clone() });
        Err(no_route(scene, [from, to], NoRoute::Disconnected))
    }
}

fn describe(scene: &Scene, (place, point): Stop) -> String {
    format!("{place} {}", At(scene.costs.geometry().to_world(point)))
}

fn blocked(scene: &Scene, stop: Stop) -> String {
    format!("{} is {}", describe(scene, stop), unfit(scene.costs.terrain(Cell::containing(stop.1))))
}

fn no_route(scene: &Scene, stops: [Stop; 2], reason: NoRoute) -> PlanError {
    let [from, to] = stops.map(|stop| describe(scene, stop));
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
