//! Planning a request's legs in turn, and joining them into one plan.

use super::context::{Context, GridStop};
use super::leg::{Failed, Leg, check_length};
use super::memory::{RouteMemory, Way};
use super::outcome::{Failure, Note, Place, Plan, PlanError};
use super::request::{Request, Stop};
use super::steadiness::OldRoute;
use super::{circle, flow, resume, vehicle};
use crate::collision::Body;
use crate::costmap::{CostView, MAX_REACH, UNKNOWN};
use crate::map::{Geometry, GridPoint, GridPose, Point, Pose};
use crate::path;
use crate::settings::{Algorithm, Planning};

/// The least turning radius but 0, in metres.
const TIGHTEST_CAR: f64 = 0.05;

pub(super) fn plan(context: &Context, request: &Request, memory: Option<&mut RouteMemory>) -> Result<Plan, Failed> {
    let (costs, settings, geometry) = (context.costs, context.settings, context.costs.geometry());
    request.check(geometry)?;
    let reach = context.body.reach() + context.body.padding;
    if reach > f64::from(MAX_REACH) && context.body.has_heading {
        let cause = format!("the footprint reaches {reach:.0} cells from its origin; the limit is {MAX_REACH}");
        return Err(Failure::BadInput.because(cause).into());
    }
    check_drive(settings, geometry)?;
    // Whoever picks another search wants to see its own route.
    let mut memory = memory.filter(|_| settings.algorithm == Algorithm::Astar);
    if let Some(memory) = &mut memory {
        memory.keep_only_for(settings);
    }

    let on_grid = |(place, Stop { position, yaw })| {
        let yaw = yaw.filter(|_| place != Place::Goal || !settings.use_final_approach_orientation);
        GridStop { place, position: geometry.to_grid(position), yaw: yaw.map(|yaw| geometry.yaw_to_grid(yaw)) }
    };
    let stops: Vec<_> = request.places().map(on_grid).collect();
    let (mut legs, mut notes, mut cost, mut length) = (Vec::<Vec<GridPose>>::new(), Vec::new(), 0.0, 0.0);
    for (index, pair) in stops.windows(2).enumerate() {
        let from = legs.last().and_then(|leg| leg.last()).map_or(pair[0], |at| GridStop {
            position: at.position,
            yaw: Some(at.yaw),
            ..pair[0]
        });
        let leg = plan_leg(context, [from, pair[1]], stops.get(index + 2).copied(), memory.as_deref_mut())?;
        cost += leg.cost;
        if stops.len() > 2 {
            length += path::grid_length(&leg.poses);
            check_length(context, length)?;
        }
        legs.push(leg.poses);
        notes.extend(leg.notes);
    }

    let mut poses = flow::join(context, legs, &stops[1..]);
    if context.body.has_heading {
        drop_implied_turns(&context.body, &mut poses);
    }
    notes.extend(context.method.caveat().map(Note::MayNotBeCheapest));
    notes.extend(Some(unknown_length(costs, &poses)).filter(|&metres| metres > 0.0).map(Note::CrossesUnknown));
    let grid_cost = cost * geometry.resolution();
    Ok(Plan { poses: to_world(geometry, &poses, request, settings), grid_cost, notes })
}

fn check_drive(settings: &Planning, geometry: &Geometry) -> Result<(), PlanError> {
    let radius = settings.minimum_turning_radius;
    let side = geometry.width().max(geometry.height()) as f64 * geometry.resolution();
    let cause = if radius > side {
        format!("is more than the map's longer side, {side:.1} m; it is in metres")
    } else if radius > 0.0 && radius < TIGHTEST_CAR {
        format!("is less than {TIGHTEST_CAR} m; set 0 for a robot that turns on the spot")
    } else if radius > 0.0 && settings.allow_sideways {
        "makes the robot car-like, which cannot go with allow_sideways".to_owned()
    } else {
        return Ok(());
    };
    Err(Failure::BadInput.because(format!("a minimum_turning_radius of {radius} m {cause}")))
}

/// `onward` is the stop after these two.
pub(super) fn plan_leg(
    context: &Context,
    stops: [GridStop; 2],
    onward: Option<GridStop>,
    memory: Option<&mut RouteMemory>,
) -> Result<Leg, Failed> {
    let (costs, has_heading) = (context.costs, context.body.has_heading);
    let Some(memory) = memory else {
        return if has_heading {
            vehicle::with(context, stops, onward, vehicle::plan)
        } else {
            Ok(circle::plan(context, stops, None)?.0)
        };
    };
    memory.replan(costs.geometry(), stops, |old| {
        let (leg, way) = if has_heading {
            let old = old.and_then(|old| if let Way::Poses(path) = old { Some(path) } else { None });
            let (leg, path) = vehicle::with(context, stops, onward, |vehicle| resume::replan(vehicle, old))?;
            (leg, Way::Poses(path))
        } else {
            let old = old.and_then(|old| if let Way::Cells(route) = old { Some(route) } else { None });
            let (leg, route) = circle::plan(context, stops, old)?;
            (leg, Way::Cells(OldRoute::new(costs, &route)))
        };
        let end = leg.poses[leg.poses.len() - 1].position;
        Ok((leg, way, end))
    })
}

/// Drops the turns on the spot at a path's ends that a controller makes unasked, where no wall is near.
fn drop_implied_turns(body: &Body, poses: &mut Vec<GridPose>) {
    let is_idle_turn = |a: GridPose, b: GridPose| {
        (a.position - b.position).amax() < path::SAME_POINT && body.is_in_the_open(a.position)
    };
    while matches!(poses[..], [first, second, ..] if is_idle_turn(first, second)) {
        poses.remove(0);
    }
    while matches!(poses[..], [.., before, arrival, last] if is_idle_turn(arrival, last) && body.is_in_the_open(before.position))
    {
        poses.remove(poses.len() - 2);
    }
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

/// The metres of a path that are in unknown cells.
fn unknown_length(costs: CostView, poses: &[GridPose]) -> f64 {
    let is_unknown = |point: GridPoint| costs.cost(path::cell_under(point)) == UNKNOWN;
    // A pose may lie on the very corner of a cell that the path does not enter.
    let crosses = |pair: &&[GridPose]| {
        is_unknown(pair[1].position) && is_unknown(pair[0].position.lerp(&pair[1].position, 0.999))
    };
    poses.windows(2).filter(crosses).map(path::grid_length).sum::<f64>() * costs.geometry().resolution()
}
