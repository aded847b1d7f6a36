//! How long a path is, and how near it comes to walls.

use crate::costmap::CostView;
use crate::map::{Cell, Point, Pose, bounds, closest_on_segment};

/// The distance in metres beyond which [`clearance`] does not look.
pub const MAX_CLEARANCE: f64 = 5.0;
/// Segments whose surroundings are searched together.
const STRETCH: usize = 16;

/// A path's length in metres.
pub fn length(poses: &[Pose]) -> f64 {
    poses.windows(2).fold(0.0, |sum, pair| sum + (pair[1].position - pair[0].position).norm())
}

/// The least distance in metres from a path to the centre of a lethal cell, up to [`MAX_CLEARANCE`].
pub fn clearance(costs: CostView, poses: &[Pose]) -> f64 {
    let geometry = costs.geometry();
    let mut points: Vec<Point> = poses.iter().map(|pose| geometry.to_grid(pose.position)).collect();
    points.extend(points.last().copied());
    let stretches =
        (0..poses.len()).step_by(STRETCH).map(|first| &points[first..(first + STRETCH + 1).min(points.len())]);
    let limit = MAX_CLEARANCE / geometry.resolution();

    // Look nearby first: the nearest wall so far bounds every other search.
    let mut radius = limit.min(8.0);
    loop {
        let nearest = stretches.clone().fold(radius, |nearest, stretch| nearest_wall(costs, stretch, nearest));
        if nearest < radius || radius >= limit {
            return nearest * geometry.resolution();
        }
        radius = limit.min(2.0 * radius);
    }
}

/// The distance from a stretch to the nearest wall, if that is less than `bound`.
fn nearest_wall(costs: CostView, stretch: &[Point], bound: f64) -> f64 {
    let (low, high) = bounds(stretch.iter().copied());
    let least_squared = costs.walls_around([low, high], bound).map(Cell::centre).fold(bound * bound, |least, wall| {
        let squared = |pair: &[Point]| (closest_on_segment(wall, pair[0], pair[1]) - wall).norm_squared();
        let may_be_nearer = (wall - wall.sup(&low).inf(&high)).norm_squared() < least;
        if may_be_nearer { stretch.windows(2).map(squared).fold(least, f64::min) } else { least }
    });
    if least_squared < bound * bound { least_squared.sqrt() } else { bound }
}
