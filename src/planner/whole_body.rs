//! Planning one leg for a polygon robot: as for its inscribed circle, and then mended where the body collides.

use super::explain::Impasse;
use super::leg::{Course, Leg, Stop, no_route};
use super::steadiness::OldRoute;
use super::{Failure, Note, PlanError, Planner, Scene};
use crate::body::{self, Body, End, Kernel, Repairer, Stuck};
use crate::map::{Point, Pose};
use crate::search::{NoRoute, TileSearch};

/// What planning for a body keeps between requests.
#[derive(Debug, Default)]
pub(super) struct BodyMemory {
    kernel: Kernel,
    guide: TileSearch,
}

impl Planner {
    pub(super) fn plan_for_body(
        &mut self,
        scene: &Scene,
        body: &Body,
        stops: [Stop; 2],
        old_route: Option<&OldRoute>,
    ) -> Result<Leg, PlanError> {
        let mut memory = self.body_memory.take().unwrap_or_default();
        let BodyMemory { kernel, guide } = &mut *memory;
        let mut repairer =
            Repairer { body, ground: &scene.ground, settings: scene.settings, limits: scene.limits, kernel, guide };
        let leg = self.escape_and_drive(scene, &mut repairer, stops, old_route);
        self.body_memory = Some(memory);
        leg
    }

    fn escape_and_drive(
        &mut self,
        scene: &Scene,
        repairer: &mut Repairer,
        [from, to]: [Stop; 2],
        old_route: Option<&OldRoute>,
    ) -> Result<Leg, PlanError> {
        let resolution = scene.costs.geometry().resolution();
        let mut leg = if repairer.body.fits(from.end) {
            self.drive(scene, repairer, [from, to], old_route)?
        } else {
            let track = repairer.body.way_out(from.end).ok_or_else(|| {
                let start = from.describe(scene);
                Failure::StartOccupied.because(format!(
                    "at {start} the robot's body is on an obstacle, and any way out would make that worse"
                ))
            })?;
            let out = track[track.len() - 1];
            let mut leg = self.drive(scene, repairer, [Stop { end: out.into(), ..from }, to], old_route)?;
            let way_out = repairer.spaced(&track);
            leg.poses.splice(..0, way_out[..way_out.len() - 1].iter().copied());
            let distance = (out.position - from.end.position).norm() * resolution;
            leg.notes.insert(0, Note::Escaped { from: from.obstruction(scene), distance });
            leg
        };
        let backwards = leg.poses.windows(2).filter(|pair| body::reverses(pair[0], pair[1]));
        let distance = backwards.map(crate::path::length).sum::<f64>() * resolution;
        leg.notes.extend((distance > 0.0).then_some(Note::Reverses(distance)));
        Ok(leg)
    }

    /// Plans from a start that the body fits.
    fn drive(
        &mut self,
        scene: &Scene,
        repairer: &mut Repairer,
        [from, to]: [Stop; 2],
        old_route: Option<&OldRoute>,
    ) -> Result<Leg, PlanError> {
        let body = repairer.body;
        let at = |position: Point| End { position, ..to.end };
        let arrival = |course: &Course| at(course.points[course.points.len() - 1]);
        let mut course = self.plan_course(scene, [from, to], old_route, &mut |position| body.fits(at(position)))?;
        let mut poses = repairer.as_it_is(from.end, &course.points, arrival(&course));

        let end = arrival(&course);
        if poses.is_none() && !repairer.has_way_in(end, from.end.position) {
            let mut suits = |position| body.fits(at(position)) && repairer.has_way_in(at(position), from.end.position);
            course = match self.plan_course(scene, [from, to], old_route, &mut suits) {
                Err(error) if error.failure == Failure::GoalOccupied => {
                    let at = Pose { position: end.position, yaw: end.yaw.unwrap_or_default() };
                    return Err(self.give_up(scene, [from, to], &Stuck { reason: NoRoute::Disconnected, at }));
                }
                other => other?,
            };
            poses = repairer.as_it_is(from.end, &course.points, arrival(&course));
        }
        let poses = poses.map_or_else(|| repairer.repair(from.end, &course.points, arrival(&course)), Ok);
        let poses = poses.map_err(|stuck| self.give_up(scene, [from, to], &stuck))?;
        Ok(Leg { poses, route: course.route, notes: course.notes })
    }

    fn give_up(&mut self, scene: &Scene, stops: [Stop; 2], stuck: &Stuck) -> PlanError {
        if stuck.reason == NoRoute::Disconnected {
            let pose = scene.costs.geometry().pose_to_world(stuck.at);
            (self.impasse, self.body_poses) = (Some(Impasse::Body(pose)), Some((scene.settings.clone(), vec![pose])));
        }
        no_route(scene, stops, stuck.reason)
    }
}

/// Drops the turns on the spot at a path's ends that a controller makes unasked: from the robot's own
/// heading by the shorter way, and into the goal's where no wall is near.
pub(super) fn drop_implied_turns(body: &Body, poses: &mut Vec<Pose>) {
    if matches!(poses[..], [first, second, ..] if !body::moves(first, second)) {
        poses.remove(0);
    }
    if let [.., before, arrival, last] = poses[..]
        && !body::moves(arrival, last)
        && body::moves(before, arrival)
        && [before, last].iter().all(|pose| body.is_in_the_open(pose.position))
    {
        poses.remove(poses.len() - 2);
    }
}
