//! Whether a polygon gets along a path behind a controller that looks only at its positions, as Nav2's stock ones do.
//!
//! Such a controller cuts corners, always turns the shorter way, and stops short of the goal to turn to its heading.

use std::f64::consts::FRAC_PI_4;

use crate::collision::Frame;
use crate::map::{GridPose, turn_between};
use crate::motion::{Model, track};

/// Those of Nav2's stock pure pursuit and goal checker, in metres.
pub(super) const LOOKAHEAD: f64 = 0.6;
const GOAL_TOLERANCE: f64 = 0.25;
/// Its goal checker accepts a heading that is so many radians off.
const YAW_TOLERANCE: f64 = 0.25;
/// The metres that the body moves between two looks at the walls, and by which it may overlap one.
const STRIDE: f64 = 0.06;
const OVERLAP: f64 = 0.005;
/// The controller strays up to so many metres from the path, and only where that turns by more than so many radians.
const STRAYING: f64 = 0.3;
const BEND: f64 = 0.1;
/// The poses in a lookahead.
const STRETCH: usize = 12;

/// The index of the pose at which the robot would first touch a wall. It must start with the first pose's heading.
pub(super) fn first_mishap(model: &Model, poses: &[GridPose]) -> Option<usize> {
    let (body, straying, last) = (model.body, STRAYING * model.metre, poses.len() - 1);
    let is_risky = |&first: &usize| {
        let stretch = &poses[first..=(first + STRETCH).min(last)];
        let turning: f64 = stretch.windows(2).map(|pair| turn_between(pair[0].yaw, pair[1].yaw).abs()).sum();
        let wide = body.reach() + 2.0 * straying;
        let is_cramped = |pose: &GridPose| !body.keeps_at((*pose).into(), straying);
        turning > BEND
            && body.clearance(stretch[stretch.len() / 2].position, wide) < wide
            && (turning > FRAC_PI_4 || stretch.iter().step_by(STRETCH / 2).any(is_cramped))
    };
    let risky: Vec<_> = (0..last).step_by(STRETCH).filter(is_risky).collect();
    risky.chunk_by(|a, b| b - a <= 5 * STRETCH).find_map(|place| {
        pursue(model, poses, place[0].saturating_sub(2 * STRETCH), place[place.len() - 1] + 3 * STRETCH)
    })
}

/// Drives from the pose with one index until it has passed that with another, or has arrived.
pub(super) fn pursue(model: &Model, poses: &[GridPose], mut index: usize, until: usize) -> Option<usize> {
    let (body, goal, stride) = (model.body, poses[poses.len() - 1], STRIDE * model.metre);
    let (mut robot, spin) = (Frame::from(poses[index]), stride / body.reach());
    for _ in 0..100 * poses.len() {
        let distance = |pose: &GridPose| (pose.position - robot.position).norm();
        let soon = (index..poses.len().min(index + 2 * STRETCH)).rev();
        index = soon.min_by(|&a, &b| distance(&poses[a]).total_cmp(&distance(&poses[b])))?;
        let (length, turn) = if index >= until {
            return None;
        } else if distance(&goal) < GOAL_TOLERANCE * model.metre {
            let turn = turn_between(robot.yaw, goal.yaw);
            (0.0, Some(turn.clamp(-spin, spin)).filter(|_| turn.abs() > YAW_TOLERANCE)?)
        } else {
            let carrot = poses[index..].iter().find(|pose| distance(pose) >= LOOKAHEAD * model.metre).unwrap_or(&goal);
            let way = carrot.position - robot.position;
            let (ahead, aside) = (way.dot(&robot.ahead), way.dot(&robot.left()));
            let curvature = 2.0 * aside / way.norm_squared();
            let length = stride / (1.0 + curvature.abs() * body.reach());
            if aside.abs() > ahead { (0.0, spin.copysign(aside)) } else { (length, length * curvature) }
        };
        robot = track::arc_end(robot, length, turn);
        if !body.keeps_at(robot, -OVERLAP * model.metre) {
            break;
        }
    }
    Some(index)
}
