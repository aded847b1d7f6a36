//! How long a path is, and how near it comes to walls.

use crate::costmap::CostView;
use crate::map::{Cell, GridPoint, GridPose, Pose, deviation_from_chord, squared_distance};

/// The distance in metres beyond which [`clearance`] does not look.
pub const MAX_CLEARANCE: f64 = 5.0;
/// Segments whose surroundings are searched together.
const STRETCH: usize = 24;

/// A path's length in metres.
pub fn length(poses: &[Pose]) -> f64 {
    poses.windows(2).fold(0.0, |sum, pair| sum + (pair[1].position - pair[0].position).norm())
}

/// The stretches of a path that are driven backwards.
pub fn backward_stretches(poses: &[Pose]) -> Vec<&[Pose]> {
    let is_backwards = |&index: &usize| {
        let (way, (sin, cos)) = (poses[index].position - poses[index - 1].position, poses[index].yaw.sin_cos());
        way.x * cos + way.y * sin < -0.1 * way.norm()
    };
    let steps: Vec<_> = (1..poses.len()).filter(is_backwards).collect();
    steps.chunk_by(|a, b| a + 1 == *b).map(|steps| &poses[steps[0] - 1..=steps[steps.len() - 1]]).collect()
}

/// A path's length in cells.
pub fn grid_length(poses: &[GridPose]) -> f64 {
    poses.windows(2).fold(0.0, |sum, pair| sum + (pair[1].position - pair[0].position).norm())
}

/// The least distance in metres from a path to the centre of a lethal cell, up to [`MAX_CLEARANCE`].
pub fn clearance(costs: CostView, poses: &[Pose]) -> f64 {
    let geometry = costs.geometry();
    let mut points: Vec<GridPoint> = poses.iter().map(|pose| geometry.to_grid(pose.position)).collect();
    points.extend(points.last().copied());
    let stretches =
        (0..poses.len()).step_by(STRETCH).map(|first| &points[first..(first + STRETCH + 1).min(points.len())]);
    let limit = MAX_CLEARANCE / geometry.resolution();

    // The nearest wall so far bounds every other search, so begin where a cost or a bend says that one is near.
    let nearness = |stretch: &&[GridPoint]| {
        (
            costs.cost(Cell::containing(stretch[0])).wrapping_add(1),
            deviation_from_chord(stretch.iter().copied()).to_bits(),
        )
    };
    let dearest = stretches.clone().max_by_key(nearness);
    let radii = std::iter::successors(Some(16.0), |radius| Some(2.0 * radius)).take_while(|&radius| radius < limit);
    let mut found =
        radii.filter_map(|radius| Some(nearest_wall(costs, dearest?, radius)).filter(|&nearest| nearest < radius));
    let bound = found.next().unwrap_or(limit);
    stretches.fold(bound, |nearest, stretch| nearest_wall(costs, stretch, nearest)) * geometry.resolution()
}

/// The distance from a stretch to the nearest wall, if that is less than `bound`.
fn nearest_wall(costs: CostView, stretch: &[GridPoint], bound: f64) -> f64 {
    let (first, last, deviation) =
        (stretch[0], stretch[stretch.len() - 1], deviation_from_chord(stretch.iter().copied()));
    let (mut least_squared, mut reach) = (bound * bound, bound + deviation);
    costs.walls_around([first, last], reach).map(Cell::centre).for_each(|wall| {
        if squared_distance(wall, first, last) < reach * reach {
            least_squared =
                stretch.windows(2).map(|pair| squared_distance(wall, pair[0], pair[1])).fold(least_squared, f64::min);
            reach = least_squared.sqrt() + deviation;
        }
    });
    if least_squared < bound * bound { least_squared.sqrt() } else { bound }
}
