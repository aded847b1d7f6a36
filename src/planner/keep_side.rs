//! Moving a leg over to the robot's side of corridors, wherever the robot can take that.

use super::context::Context;
use super::flow::cramped;
use crate::collision::Sweep;
use crate::map::{GridPose, turn_between};
use crate::motion::track::Gear;
use crate::path;
use crate::settings::Side;

/// The poses before `first_free` lead out of a wall, and stay.
pub(super) fn move_over(context: &Context, poses: Vec<GridPose>, first_free: usize) -> Vec<GridPose> {
    let (settings, geometry) = (context.settings, context.costs.geometry());
    if settings.keep_side == Side::None || !settings.smooth {
        return poses;
    }
    let has_heading = context.body.has_heading;
    let rolls = |index: usize| !has_heading || Gear::between(poses[index - 1], poses[index]) == Gear::Forward;
    let steps: Vec<_> = (first_free + 1..poses.len()).filter(|&index| rolls(index)).collect();
    let (mut moved, mut done) = (Vec::with_capacity(poses.len() + poses.len() / 4), 0);
    for steps in steps.chunk_by(|a, b| a + 1 == *b) {
        let (first, last) = (steps[0] - 1, steps[steps.len() - 1]);
        // The turn at either end of a polygon's path is free in the open.
        let is_free =
            |at: usize| settings.minimum_turning_radius == 0.0 && context.body.is_in_the_open(poses[at].position);
        let holds_ends = has_heading && !(is_free(first) && is_free(last));
        let faults = |run: &[GridPose]| [cramped(context, run), too_sharp(context, run)].concat();
        let Some(run) = path::keep_to(settings.keep_side, &context.surface, &poses[first..=last], holds_ends, faults)
        else {
            continue;
        };
        moved.extend(
            &poses[done..first + usize::from(has_heading && run[0].yaw.to_bits() != poses[first].yaw.to_bits())],
        );
        done = last + usize::from(!has_heading || run[run.len() - 1].yaw.to_bits() == poses[last].yaw.to_bits());
        moved.push(run[0]);
        for pair in run.windows(2) {
            let pieces = ((pair[1].position - pair[0].position).norm() / path::pose_spacing(geometry)).ceil();
            if pieces > 1.0 {
                let step = Sweep::straight(pair[0].into(), pair[1].into());
                moved.extend((1..pieces as u32).map(|piece| step.at(f64::from(piece) / pieces)));
            }
            moved.push(pair[1]);
        }
    }
    moved.extend(&poses[done..]);
    moved
}

/// The indices of the poses that a car cannot turn to.
fn too_sharp(context: &Context, poses: &[GridPose]) -> Vec<usize> {
    let radius = context.settings.minimum_turning_radius / context.costs.geometry().resolution();
    let is_sharp = |&index: &usize| {
        let [from, to] = [poses[index - 1], poses[index]];
        turn_between(from.yaw, to.yaw).abs() * radius > (to.position - from.position).norm()
    };
    (1..poses.len()).filter(|_| radius > 0.0).filter(is_sharp).collect()
}
