//! Planning one leg for a polygon robot: as for its inscribed circle, and then mended where the body collides.

use super::context::{Context, GridStop, no_route};
use super::explain::Impasse;
use super::leg::{CentreLine, Failed, Leg, centre_line};
use super::outcome::{Failure, Note};
use super::steadiness::OldRoute;
use crate::body::{self, Body, End, Repairer, Stuck};
use crate::map::{GridPoint, GridPose};
use crate::search::NoRoute;

pub(super) fn for_polygon(
    context: &Context,
    body: &Body,
    stops: [GridStop; 2],
    old_route: Option<&OldRoute>,
) -> Result<Leg, Failed> {
    let mut memory = context.scratch.borrow_mut().body.take().unwrap_or_default();
    let (Context { surface, settings, limits, .. }, (kernel, guide)) = (context, &mut *memory);
    let leg = escape_and_drive(
        context,
        &mut Repairer { body, surface, settings, limits: *limits, kernel, guide },
        stops,
        old_route,
    );
    context.scratch.borrow_mut().body = Some(memory);
    leg
}

fn escape_and_drive(
    context: &Context,
    repairer: &mut Repairer,
    [from, to]: [GridStop; 2],
    old_route: Option<&OldRoute>,
) -> Result<Leg, Failed> {
    let resolution = context.costs.geometry().resolution();
    let mut leg = if repairer.body.fits(from.end) {
        drive(context, repairer, [from, to], old_route)?
    } else {
        let track = repairer.body.way_out(from.end).ok_or_else(|| {
            let start = from.describe(context);
            Failure::StartOccupied.because(format!(
                "at {start} the robot's body is on an obstacle, and any way out would make that worse"
            ))
        })?;
        let out = track[track.len() - 1];
        let mut leg = drive(context, repairer, [GridStop { end: out.into(), ..from }, to], old_route)?;
        let way_out = repairer.spaced(&track);
        leg.poses.splice(..0, way_out[..way_out.len() - 1].iter().copied());
        let distance = (out.position - from.end.position).norm() * resolution;
        leg.notes.insert(0, Note::Escaped { from: from.obstruction(context), distance });
        leg
    };
    let backwards = leg.poses.windows(2).filter(|pair| body::reverses(pair[0], pair[1]));
    let distance = backwards.map(crate::path::grid_length).sum::<f64>() * resolution;
    leg.notes.extend((distance > 0.0).then_some(Note::Reverses(distance)));
    Ok(leg)
}

/// Plans from a start that the body fits.
fn drive(
    context: &Context,
    repairer: &mut Repairer,
    [from, to]: [GridStop; 2],
    old_route: Option<&OldRoute>,
) -> Result<Leg, Failed> {
    let body = repairer.body;
    let at = |position: GridPoint| End { position, ..to.end };
    let arrival = |line: &CentreLine| at(line.points[line.points.len() - 1]);
    let mut line = centre_line(context, [from, to], old_route, &mut |position| body.fits(at(position)))?;
    let mut poses = repairer.as_it_is(from.end, &line.points, arrival(&line));

    let end = arrival(&line);
    if poses.is_none() && !repairer.has_way_in(end, from.end.position) {
        let mut suits = |position| body.fits(at(position)) && repairer.has_way_in(at(position), from.end.position);
        line = match centre_line(context, [from, to], old_route, &mut suits) {
            Err(Failed(error, _)) if error.failure == Failure::GoalOccupied => {
                let at = GridPose { position: end.position, yaw: end.yaw.unwrap_or_default() };
                return Err(give_up(context, [from, to], &Stuck { reason: NoRoute::Disconnected, at }));
            }
            other => other?,
        };
        poses = repairer.as_it_is(from.end, &line.points, arrival(&line));
    }
    let poses = poses.map_or_else(|| repairer.repair(from.end, &line.points, arrival(&line)), Ok);
    let poses = poses.map_err(|stuck| give_up(context, [from, to], &stuck))?;
    Ok(Leg { poses, route: line.route, notes: line.notes })
}

fn give_up(context: &Context, stops: [GridStop; 2], stuck: &Stuck) -> Failed {
    let impasse = Impasse::Body(context.costs.geometry().pose_to_world(stuck.at));
    Failed(no_route(context, stops, stuck.reason), (stuck.reason == NoRoute::Disconnected).then_some(impasse))
}

/// Drops the turns on the spot at a path's ends that a controller makes unasked: from the robot's own
/// heading by the shorter way, and into the goal's where no wall is near.
pub(super) fn drop_implied_turns(body: &Body, poses: &mut Vec<GridPose>) {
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
