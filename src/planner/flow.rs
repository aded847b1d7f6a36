//! Taking the corner out of a path at each waypoint, with a curve that still passes through it.

use super::circle::{grazes, may_follow};
use super::context::{Context, GridStop};
use crate::collision::Frame;
use crate::map::{GridPose, Vector, turn_between};
use crate::motion::track::{self, Gear, Track};
use crate::motion::{ROOM_IN_BENDS, Span};
use crate::path;

/// How far to either side of a waypoint the curve reaches, in metres, as they are tried.
const REACHES: [f64; 4] = [2.0, 1.2, 0.7, 0.4];
/// In radians. Less is no corner, and with more the robot goes back the way it came.
const CORNERS: std::ops::Range<f64> = 0.02..2.6;
/// The curve may cost so many times as much as the corner.
const DEAREST: f64 = 1.3;

/// Joins legs, each of which begins where the last one ends. A car's have no corners.
pub(super) fn join(context: &Context, legs: Vec<Vec<GridPose>>, waypoints: &[GridStop]) -> Vec<GridPose> {
    let (count, mut legs) = (legs.len(), legs.into_iter().enumerate());
    let (mut poses, mut settled) = (legs.next().map_or_else(Vec::new, |(_, leg)| leg), 0);
    for (number, leg) in legs {
        // The other half is for the next waypoint.
        let own = if number + 1 == count { leg.len() } else { leg.len().div_ceil(2) };
        let (yaw, may_bend) =
            (waypoints[number - 1].yaw, context.settings.smooth && context.settings.minimum_turning_radius == 0.0);
        let curve = may_bend.then(|| curve_through(context, [&poses[settled..], &leg[..own]], yaw)).flatten();
        let (before, curve, after) =
            curve.unwrap_or_else(|| (0, vec![GridPose { yaw: yaw.unwrap_or(leg[0].yaw), ..leg[0] }], 0));
        poses.truncate(poses.len() - 1 - before);
        poses.extend(curve);
        settled = poses.len() - 1;
        poses.extend(&leg[after + 1..]);
    }
    poses
}

/// A curve, and how many steps before and after the waypoint it replaces.
fn curve_through(
    context: &Context,
    [before, after]: [&[GridPose]; 2],
    yaw: Option<f64>,
) -> Option<(usize, Vec<GridPose>, usize)> {
    let (geometry, waypoint) = (context.costs.geometry(), after[0].position);
    let rolls = |pair: &[GridPose]| Gear::between(pair[0], pair[1]) == Gear::Forward;
    let yaw_of = |way: Vector| way.y.atan2(way.x);
    let arrival =
        before.windows(2).rfind(|pair| rolls(pair)).map(|pair| yaw_of(pair[1].position - pair[0].position))?;
    let departure =
        after.windows(2).find(|pair| rolls(pair)).map(|pair| yaw_of(pair[1].position - pair[0].position))?;
    let spacing = path::pose_spacing(geometry);
    let reaches =
        REACHES.into_iter().filter(|_| yaw.is_some() || turn_between(arrival, departure).abs() > CORNERS.start);
    reaches.map(|metres| (metres / path::POSE_SPACING) as usize).find_map(|steps| {
        // A path's own ends may hold a turn on the spot.
        let first = (before.len().saturating_sub(steps + 1)..before.len() - 1).find(|&at| rolls(&before[at..]))?;
        let last = (1..after.len().min(steps + 1)).rfind(|&at| rolls(&after[at - 1..]))?;
        let [from, to] = [(before[first], &before[first..]), (after[last], &after[last - 1..])].map(|(pose, step)| {
            let is_round = !context.body.has_heading;
            Frame::new(pose.position, if is_round { yaw_of(step[1].position - step[0].position) } else { pose.yaw })
        });
        let (inwards, outwards) = (waypoint - from.position, to.position - waypoint);
        let turn = Some(turn_between(yaw_of(inwards), yaw_of(outwards))).filter(|turn| turn.abs() < CORNERS.end)?;
        let through = Frame::new(
            waypoint,
            yaw.unwrap_or(yaw_of(inwards) + turn * inwards.norm() / (inwards.norm() + outwards.norm())),
        );
        let mut curve = track::sample(&biarc(from, through)?, spacing);
        curve.extend(&track::sample(&biarc(through, to)?, spacing)[1..]);
        *curve.last_mut()? = after[last];
        let corner = context.surface.cost_along(&before[first..]) + context.surface.cost_along(&after[..=last]);
        let is_good = cramped(context, &curve).is_empty() && context.surface.cost_along(&curve) <= DEAREST * corner;
        is_good.then(|| (before.len() - 1 - first, curve, last))
    })
}

fn biarc(from: Frame, to: Frame) -> Option<Track> {
    Some(track::along(from, &Span::new(&from, &to, false).biarc()?, 1.0, to))
}

/// The indices of the poses of a new curve that the robot has no room to get to, or may not.
pub(super) fn cramped(context: &Context, curve: &[GridPose]) -> Vec<usize> {
    let (body, costs) = (&context.body, context.costs);
    let margin = body.padding + if body.has_heading { ROOM_IN_BENDS / costs.geometry().resolution() } else { 0.0 };
    let is_blocked = |&index: &usize| {
        let (a, b) = (curve[index - 1].position, curve[index].position);
        if body.has_heading {
            body.crosses_wall(a, b) || !path::is_lawful(costs, a, b)
        } else {
            !context.surface.is_clear(a, b, &|a, b| may_follow(context, a, b))
        }
    };
    let contacts = if body.has_heading { body.contacts(curve, margin).collect() } else { grazes(context, curve) };
    (1..curve.len()).filter(is_blocked).chain(contacts).collect()
}
