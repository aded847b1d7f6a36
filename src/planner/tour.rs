//! Planning a request's legs in turn, and joining them into one plan.

use super::context::{Context, GridStop};
use super::leg::{self, Failed, Leg};
use super::outcome::{Failure, Note, Place, Plan};
use super::request::{Request, Stop};
use super::steadiness::RouteMemory;
use super::whole_body;
use crate::body::{Body, End};
use crate::costmap::{CostView, MAX_REACH, UNKNOWN};
use crate::map::{Geometry, GridPoint, GridPose, Point, Pose};
use crate::path;
use crate::search::FREE_STEP;
use crate::settings::{Algorithm, Planning};

pub(super) fn plan(context: &Context, request: &Request, memory: Option<&mut RouteMemory>) -> Result<Plan, Failed> {
    let (costs, settings, geometry) = (context.costs, context.settings, context.costs.geometry());
    request.check(geometry)?;
    let body = Body::new(costs, settings).map(Body::for_planning);
    if let Some(reach) = body.as_ref().map(Body::reach).filter(|&reach| reach > f64::from(MAX_REACH)) {
        let cause = format!("the footprint reaches {reach:.0} cells from its origin; the limit is {MAX_REACH}");
        return Err(Failure::BadInput.because(cause).into());
    }
    // Whoever picks another search wants to see its own route.
    let mut memory = memory.filter(|_| settings.algorithm == Algorithm::Astar);

    let on_grid = |(place, Stop { position, yaw })| {
        let yaw = yaw.filter(|_| place == Place::Start || !settings.use_final_approach_orientation);
        GridStop {
            place,
            end: End { position: geometry.to_grid(position), yaw: yaw.map(|yaw| geometry.yaw_to_grid(yaw)) },
        }
    };
    let stops: Vec<_> = request.places().map(on_grid).collect();
    let (mut poses, mut notes, mut cost, mut cells) = (Vec::<GridPose>::new(), Vec::new(), 0.0, 0);
    for pair in stops.windows(2) {
        let (from, to) = (GridStop { end: poses.pop().map_or(pair[0].end, End::from), ..pair[0] }, pair[1]);
        let old_route = memory.as_mut().and_then(|memory| memory.recall(geometry, from.end.position, to.end.position));
        let leg: Leg = match &body {
            Some(body) => whole_body::for_polygon(context, body, [from, to], old_route.as_ref())?,
            None => leg::for_circle(context, [from, to], old_route.as_ref())?,
        };
        if let Some(memory) = &mut memory {
            memory.remember(costs, to.end.position, &leg.route);
        }
        (cost, cells) = (cost + f64::from(leg.route.cost), cells + leg.route.cells.len() - 1);
        leg::check_length(cells as f64 * geometry.resolution())?;
        poses.extend(leg.poses);
        notes.extend(leg.notes);
    }

    if let Some(body) = &body {
        whole_body::drop_implied_turns(body, &mut poses);
    }
    notes.extend(context.method.caveat().map(Note::MayNotBeCheapest));
    notes.extend(Some(unknown_length(costs, &poses)).filter(|&metres| metres > 0.0).map(Note::CrossesUnknown));
    let grid_cost = cost / f64::from(FREE_STEP) * geometry.resolution();
    Ok(Plan { poses: to_world(geometry, &poses, request, settings), grid_cost, notes })
}

/// From cells to the map's frame. The ends get the request's own numbers, free of any rounding on the way.
fn to_world(geometry: &Geometry, poses: &[GridPose], request: &Request, settings: &Planning) -> Vec<Pose> {
    let restore = |poses: &mut dyn Iterator<Item = &mut Pose>, exact: Point| {
        let is_there = |pose: &&mut Pose| (pose.position - exact).amax() < path::SAME_POINT * geometry.resolution();
        poses.take_while(is_there).for_each(|pose| pose.position = exact);
    };
    let mut poses: Vec<_> = poses.iter().map(|&pose| geometry.pose_to_world(pose)).collect();
    restore(&mut poses.iter_mut(), request.start.position);
    restore(&mut poses.iter_mut().rev(), request.goal.position);
    if let (Some(last), Some(yaw), false) =
        (poses.last_mut(), request.goal.yaw, settings.use_final_approach_orientation)
    {
        last.yaw = yaw;
    }
    poses
}

/// The metres of a path that are in unknown ones.
fn unknown_length(costs: CostView, poses: &[GridPose]) -> f64 {
    let is_unknown = |point: GridPoint| costs.cost(path::cell_under(point)) == UNKNOWN;
    // A pose may lie on the very corner of a cell that the path does not enter.
    let crosses = |pair: &&[GridPose]| {
        is_unknown(pair[1].position) && is_unknown(pair[0].position.lerp(&pair[1].position, 0.999))
    };
    poses.windows(2).filter(crosses).map(path::grid_length).sum::<f64>() * costs.geometry().resolution()
}
