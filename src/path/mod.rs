//! From a route of cells to a path that drives well, and measures of such paths.
//!
//! Points are in cells from the grid's corner. Every stage of smoothing takes a
//! polyline that touches no blocked cell and gives another, so whatever it cannot improve stays as it was.

mod corners;
mod ground;
mod measures;
mod raster;
mod relax;
mod resample;
mod straighten;

use std::f64::consts::PI;

pub use ground::Ground;
pub use measures::{MAX_CLEARANCE, clearance, length};
pub(crate) use raster::cell_under;
pub use raster::cells_along;
pub use resample::resample;
pub(crate) use straighten::furthest;

use crate::map::{Geometry, Point, Pose, Vector};

/// The greatest distance between the poses of a smoothed path, in metres.
pub const POSE_SPACING: f64 = 0.05;
/// The distance between the points that smoothing moves, in metres.
const CONTROL_SPACING: f64 = 0.3;
/// Closer points than this, in cells, are the same point.
pub const SAME_POINT: f64 = 1e-5;

/// [`POSE_SPACING`] in cells, a shade less so that rounding cannot exceed it.
pub fn pose_spacing(geometry: &Geometry) -> f64 {
    POSE_SPACING * (1.0 - 1e-9) / geometry.resolution()
}

/// Smooths a route that has a point in each of its cells and touches no blocked one.
/// The ends stay, and the points come evenly spaced.
pub fn smooth(ground: &Ground, route: &[Point]) -> Vec<Point> {
    let [first, .., last] = *route else { return route.to_vec() };
    let ground = &ground.along(route);

    // Costs nearly always keep a path off walls, so checking every stage is left for a second try.
    let is_clear = |a, b| ground.is_clear(a, b);
    let mut points = smooth_where(ground, route, |_, _| true);
    if !points.windows(2).all(|pair| is_clear(pair[0], pair[1])) {
        points = smooth_where(ground, route, is_clear);
    }
    let end = points.len() - 1;
    (points[0], points[end]) = (first, last);
    points
}

fn smooth_where(ground: &Ground, route: &[Point], is_clear: impl Fn(Point, Point) -> bool + Copy) -> Vec<Point> {
    let geometry = ground.costs.geometry();
    let spacing = (CONTROL_SPACING / geometry.resolution()).max(1.0);
    // A route's mean step is about a sixth longer than a cell.
    let mut points = every_nth(route, (spacing * 0.85).round() as usize, is_clear);
    let end = points.len() - 1;
    (points[0], points[end]) = (ground.outside_margin(points[0]), ground.outside_margin(points[end]));
    // Short cuts overshoot the corner that ends them; those from the other end take up the slack.
    for _ in 0..2 {
        points = straighten::straighten(ground, &points, is_clear);
        points.reverse();
        points = resample(&points, spacing, is_clear);
    }
    points = relax::relax(ground, &points, is_clear);
    resample(&corners::round(&points, is_clear), pose_spacing(geometry), is_clear)
}

/// Every `nth` point of a polyline and its last, with those between wherever the chord is not clear.
fn every_nth(points: &[Point], nth: usize, is_clear: impl Fn(Point, Point) -> bool) -> Vec<Point> {
    let mut kept = Vec::with_capacity(points.len() / nth + 2);
    kept.push(points[0]);
    for stretch in points[1..].chunks(nth) {
        let end = stretch[stretch.len() - 1];
        if is_clear(kept[kept.len() - 1], end) { kept.push(end) } else { kept.extend(stretch) }
    }
    kept
}

/// Poses that face along a polyline. A lone point faces along the x axis.
pub fn facing_ahead(positions: &[Point]) -> Vec<Pose> {
    let (mut last_tangent, mut yaw) = (Vector::x(), 0.0);
    let pose = |(index, &position): (usize, &Point)| {
        let (behind, ahead) =
            (position - positions[index.saturating_sub(1)], *positions.get(index + 1).unwrap_or(&position) - position);
        // Where the path doubles back, the two directions would cancel.
        let tangent = if behind.dot(&ahead) < 0.0 { ahead } else { behind + ahead };
        // `atan2` is slow, and most of a smooth path turns so little that a short series is as exact.
        let (across, along) = (last_tangent.perp(&tangent), last_tangent.dot(&tangent));
        if across.abs() > 1e-10 * along {
            let (slope, squared) = (across / along, (across / along).powi(2));
            yaw += slope * (1.0 - squared * (1.0 / 3.0 - squared * (1.0 / 5.0 - squared / 7.0)));
            if across.abs() > 0.03 * along || yaw.abs() > PI {
                yaw = tangent.y.atan2(tangent.x);
            }
            last_tangent = tangent;
        }
        Pose { position, yaw }
    };
    positions.iter().enumerate().map(pose).collect()
}
