//! Whether a path can still be driven.

use super::escape::Escape;
use crate::costmap::{CostView, INSCRIBED, LETHAL};
use crate::map::{Cell, Pose};
use crate::path::cells_along;
use crate::settings::Settings;

/// The indices of the poses that are off the map or in collision, or that cannot be reached from the pose before.
///
/// Unknown cells count as free, as in Nav2. A path may begin in collision, as one that escapes does,
/// provided that it gets out within an escape's reach and never steps onto a wall on the way.
pub fn invalid_poses(costs: CostView, poses: &[Pose], settings: &Settings) -> Vec<usize> {
    let geometry = costs.geometry();
    let reach = Escape::reach(settings, geometry) + geometry.resolution();
    let collides = |cell: Cell| matches!(costs.cost(cell), INSCRIBED | LETHAL);
    let cell = |pose: &Pose| geometry.cell_at(pose.position);
    let way_out = poses.iter().take_while(|pose| (pose.position - poses[0].position).norm() <= reach);
    let first_free = way_out.into_iter().position(|pose| cell(pose).is_some_and(|cell| !collides(cell))).unwrap_or(0);

    let is_valid = |index: usize| {
        let (from, to) = (&poses[index.saturating_sub(1)], &poses[index]);
        let (Some(behind), Some(_)) = (cell(from), cell(to)) else { return false };
        let mut entered = cells_along(geometry.to_grid(from.position), geometry.to_grid(to.position));
        if first_free > 0 && index <= first_free {
            costs.cost(behind) == LETHAL || entered.all(|cell| costs.cost(cell) != LETHAL)
        } else {
            !entered.any(collides)
        }
    };
    (0..poses.len()).filter(|&index| !is_valid(index)).collect()
}
