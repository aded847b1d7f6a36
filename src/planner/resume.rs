//! Replanning for a polygon robot under way. It goes on with the path that it has, unless there is cause to change.

use super::leg::{Failed, Leg};
use super::outcome::{Note, Obstruction};
use super::rejoin::{Rejoined, locate, rejoin};
use super::stand_ins::StandIns;
use super::validity::{polygon_hits, polygon_way_out};
use super::vehicle::{self, Vehicle};
use crate::collision::Frame;
use crate::map::{Cell, GridPose, Pose, turn_between};
use crate::motion::anchor;
use crate::motion::track::Gear;
use crate::path::{self, cell_under};
use crate::search::FREE_STEP;
use crate::settings::Reversing;

/// What another path must save at the least, and what a stop counts for, in metres of free travel. Each change of mind
/// then brings the robot nearer to the end of its trip.
const LEAST_SAVING: f64 = 0.5;
const STOP_COST: f64 = 1.0;
/// Where a path has become dearer, the margin applies to a stretch of so many metres rather than to the whole.
const DEARER_STRETCH: f64 = 4.0;
/// A moved goal is chosen afresh once the body fits so many metres nearer to the true one.
const MORE_ROOM: f64 = 0.1;

/// A polygon robot's path, as it was planned.
#[derive(Clone, Debug)]
pub(super) struct OldPath {
    /// Each with the cost that its cell had.
    pub poses: Vec<(Pose, u8)>,
    /// Why the goal was moved, and the metres from it to the nearest pose that fitted.
    moved: Option<(Obstruction, f64)>,
    grazes: bool,
    /// How many metres dearer it was than the best 2D route.
    excess: f64,
    /// The metres that the body had travelled since the plan before.
    advance: f64,
}

/// The rest of an old path.
struct Kept {
    leg: Leg,
    intended: Vec<GridPose>,
    advance: f64,
    is_dearer: bool,
    /// Whether something has come so near that it would graze.
    is_crowded: bool,
}

pub(super) fn replan(vehicle: &Vehicle, old: Option<&OldPath>) -> Result<(Leg, OldPath), Failed> {
    let (metre, margin) = (vehicle.model.metre, vehicle.context.settings.route_switch_margin);
    let Some((old, kept)) = old.and_then(|old| Some((old, resume(vehicle, old)?))) else {
        return vehicle::plan(vehicle).map(|leg| remembered(vehicle, leg, None, 0.0, 0.0));
    };
    let whole = if kept.is_dearer { kept.leg.cost.min(DEARER_STRETCH * metre) } else { kept.leg.cost };
    let needed = (margin * whole).max(LEAST_SAVING * metre);
    // Unless a short cut has opened, a new search would find nothing that the last one did not.
    let excess = cheapest_route(vehicle, &kept.leg.poses).map_or(0.0, |cost| kept.leg.cost - cost);
    if kept.is_crowded || excess > old.excess * metre + needed {
        let is_better = |other: &Leg| {
            let is_no_longer = kept.is_dearer || path::grid_length(&other.poses) <= path::grid_length(&kept.leg.poses);
            let ends_as_near = miss(vehicle, other) <= miss(vehicle, &kept.leg) + path::SAME_POINT;
            is_no_longer && ends_as_near && effort(vehicle, other) + needed < effort(vehicle, &kept.leg)
        };
        if let Some(other) = vehicle::plan(vehicle).ok().filter(|other| kept.is_crowded || is_better(other)) {
            return Ok(remembered(vehicle, other, None, 0.0, kept.advance));
        }
        return Ok(remembered(vehicle, kept.leg, Some(&kept.intended), excess, kept.advance));
    }
    Ok(remembered(vehicle, kept.leg, Some(&kept.intended), excess.min(old.excess * metre), kept.advance))
}

fn remembered(vehicle: &Vehicle, leg: Leg, intended: Option<&[GridPose]>, excess: f64, advance: f64) -> (Leg, OldPath) {
    let (costs, metre) = (vehicle.context.costs, vehicle.model.metre);
    let with_cost = |&pose: &GridPose| (costs.geometry().pose_to_world(pose), costs.cost(cell_under(pose.position)));
    let path = OldPath {
        poses: intended.unwrap_or(&leg.poses).iter().map(with_cost).collect(),
        moved: leg.moved().map(|reason| (reason, nearest_fit(vehicle))),
        grazes: leg.notes.iter().any(|note| matches!(note, Note::Grazes { .. } | Note::Escaped { .. })),
        excess: excess / metre,
        advance: advance / metre,
    };
    (leg, path)
}

/// The way back onto an old path and along it, if that still serves.
fn resume(vehicle: &Vehicle, old: &OldPath) -> Option<Kept> {
    let (Vehicle { context, model, stops: [from, to], .. }, costs) = (vehicle, vehicle.context.costs);
    let mut poses: Vec<_> = old.poses.iter().map(|&(pose, _)| costs.geometry().pose_to_grid(pose)).collect();
    let end = poses.last_mut()?;
    end.yaw = to.yaw.unwrap_or(end.yaw);
    if let Some((_, fit)) = old.moved {
        let (now, distance) = (nearest_fit(vehicle), (end.position - to.position).norm() / model.metre);
        let has_more_room = fit > 0.0 && (now == 0.0 || now < fit - MORE_ROOM);
        (!has_more_room && distance <= context.settings.tolerance + 1e-6).then_some(())?;
    } else {
        ((end.position - to.position).norm() < 1e-3 * model.metre).then_some(())?;
    }

    let robot = GridPose { position: from.position, yaw: from.yaw? };
    let progress = locate(model, &poses, robot, old.advance * model.metre)?;
    let (Rejoined { poses: rest, intended, own }, first_free) =
        rejoin(model, &poses, robot, &progress).find_map(|way| {
            let first_free = polygon_way_out(model.body, &way.poses)?;
            polygon_hits(model.body, &way.poses)
                .last()
                .is_none_or(|&last| last < first_free)
                .then_some((way, first_free))
        })?;

    path::against_the_flow(costs, &rest).iter().all(|&index| index < first_free).then_some(())?;

    let first_own = poses.len() - own;
    let ahead = &poses[first_own..];
    let is_dearer =
        ahead.iter().zip(&old.poses[first_own..]).any(|(pose, old)| costs.cost(cell_under(pose.position)) > old.1);
    let is_crowded = !old.grazes && model.body.contacts(ahead, model.body.padding).next().is_some();
    let first_free = first_free.min(rest.len() - 1);
    let mut leg = vehicle.leg(rest, first_free, old.moved.map(|moved| moved.0));
    let reverses = intended.windows(2).any(|pair| Gear::between(pair[0], pair[1]) == Gear::Backward);
    leg.notes.retain(|note| reverses || !matches!(note, Note::Reverses(_)));
    let kept = Kept { leg, intended, advance: progress.travel, is_dearer, is_crowded };
    (!reverses || context.settings.reversing != Reversing::Never).then_some(kept)
}

/// The metres from the goal to the nearest pose at which the body fits.
fn nearest_fit(vehicle: &Vehicle) -> f64 {
    let Vehicle { context, model, stops: [_, goal], .. } = vehicle;
    if !vehicle.stances(*goal).is_empty() {
        return 0.0;
    }
    StandIns::new(context, *model, *goal).nearest().ok().flatten().map_or(f64::INFINITY, |cells| cells / model.metre)
}

/// The cost of the best 2D route between a path's ends.
fn cheapest_route(vehicle: &Vehicle, poses: &[GridPose]) -> Option<f64> {
    let Vehicle { context, model, steps, .. } = vehicle;
    let cell = |pose: &GridPose| -> Option<Cell> { anchor(model, steps, &[], Frame::from(*pose)) };
    let route = context.search(*steps, &[cell(poses.first()?)?.into()], cell(poses.last()?)?).ok()?;
    Some(f64::from(route.cost) / f64::from(FREE_STEP))
}

fn miss(vehicle: &Vehicle, leg: &Leg) -> f64 {
    (leg.poses[leg.poses.len() - 1].position - vehicle.stops[1].position).norm()
}

/// A leg's cost with its stops and turns, which is the same measure from any start.
fn effort(vehicle: &Vehicle, leg: &Leg) -> f64 {
    let gears: Vec<_> = leg.poses.windows(2).map(|pair| Gear::between(pair[0], pair[1])).collect();
    let stops = gears.windows(2).filter(|pair| pair[0] != pair[1]).count() as f64;
    let turning: f64 = leg.poses.windows(2).map(|pair| turn_between(pair[0].yaw, pair[1].yaw).abs()).sum();
    leg.cost + stops * STOP_COST * vehicle.model.metre + turning * vehicle.model.drive.radius() / 2.0
}
