//! From a route of cells to a path that drives well, and measures of such paths.
//!
//! Every stage of smoothing takes a polyline that touches no blocked cell and gives another, so whatever it cannot
//! improve stays as it was.

mod corners;
mod measures;
mod one_way;
mod raster;
mod relax;
mod resample;
mod side;
mod straighten;
mod surface;

use std::f64::consts::PI;

pub use measures::{MAX_CLEARANCE, backward_stretches, clearance, grid_length, length};
pub use one_way::{against_the_flow, is_lawful};
pub(crate) use raster::cell_under;
pub use raster::{cells_along, cells_in_order};
pub use resample::resample;
pub use side::keep_to;
pub use surface::{CostSurface, Fits};

use crate::costmap::CostCurve;
use crate::map::{Cell, Geometry, GridPoint, GridPose, Vector};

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

/// A route's cells between exact ends. An end's own cell is left out if the body `fits` the way past its centre.
pub fn polyline(
    start: GridPoint,
    route: &[Cell],
    goal: GridPoint,
    fits: impl Fn(GridPoint, GridPoint) -> bool,
) -> Vec<GridPoint> {
    let mut points: Vec<_> = [start].into_iter().chain(route.iter().map(|cell| cell.centre())).chain([goal]).collect();
    if fits(points[points.len() - 3], goal) {
        points.remove(points.len() - 2);
    }
    if points.len() > 2 && fits(start, points[2]) {
        points.remove(1);
    }
    points.dedup_by(|next, kept| (*next - *kept).amax() < SAME_POINT);
    points
}

/// Poses that drive straight along a polyline, and turn on the spot at its corners.
pub fn turning_at_corners(points: &[GridPoint]) -> Vec<GridPose> {
    let run = |pair: &[GridPoint]| {
        let yaw = (pair[1].y - pair[0].y).atan2(pair[1].x - pair[0].x);
        [pair[0], pair[1]].map(|position| GridPose { position, yaw })
    };
    let mut poses: Vec<_> = points.windows(2).flat_map(run).collect();
    poses.dedup();
    poses
}

/// Smooths a route that has a point in each of its cells and touches no blocked one.
/// The ends stay, and the points come evenly spaced.
pub fn smooth(surface: &CostSurface, route: &[GridPoint], fits: Fits) -> Vec<GridPoint> {
    let [first, .., last] = *route else { return route.to_vec() };
    let surface = &surface.along(route);

    // Graded costs nearly always keep a path off walls, so checking every stage is then left for a second try.
    let is_clear = |a, b| surface.is_clear(a, b, fits);
    let unchecked =
        surface.costs.curve().is_none_or(CostCurve::is_graded).then(|| smooth_where(surface, route, |_, _| true));
    let mut points = unchecked
        .filter(|points| points.windows(2).all(|pair| is_clear(pair[0], pair[1])))
        .unwrap_or_else(|| smooth_where(surface, route, is_clear));
    let end = points.len() - 1;
    (points[0], points[end]) = (first, last);
    points
}

fn smooth_where(
    surface: &CostSurface,
    route: &[GridPoint],
    is_clear: impl Fn(GridPoint, GridPoint) -> bool + Copy,
) -> Vec<GridPoint> {
    let geometry = surface.costs.geometry();
    let spacing = (CONTROL_SPACING / geometry.resolution()).max(1.0);
    // A route's mean step is about a sixth longer than a cell.
    let mut points = every_nth(route, (spacing * 0.85).round() as usize, is_clear);
    let end = points.len() - 1;
    (points[0], points[end]) = (surface.outside_margin(points[0]), surface.outside_margin(points[end]));
    // Short cuts overshoot the corner that ends them; those from the other end take up the slack.
    for is_reversed in [false, true] {
        let is_clear = |a, b| if is_reversed { is_clear(b, a) } else { is_clear(a, b) };
        points = straighten::straighten(surface, &points, is_clear);
        points.reverse();
        points = resample(&points, spacing, |a, b| is_clear(b, a));
    }
    points = relax::relax(surface, &points, is_clear);
    resample(&corners::round(&points, is_clear), pose_spacing(geometry), is_clear)
}

/// Every `nth` point of a polyline and its last, with those between wherever the chord is not clear.
fn every_nth(points: &[GridPoint], nth: usize, is_clear: impl Fn(GridPoint, GridPoint) -> bool) -> Vec<GridPoint> {
    let mut kept = Vec::with_capacity(points.len() / nth + 2);
    kept.push(points[0]);
    for stretch in points[1..].chunks(nth) {
        let end = stretch[stretch.len() - 1];
        if is_clear(kept[kept.len() - 1], end) { kept.push(end) } else { kept.extend(stretch) }
    }
    kept
}

/// Poses that face along a polyline. A lone point faces along the x axis.
pub fn facing_ahead(positions: &[GridPoint]) -> Vec<GridPose> {
    let (mut last_tangent, mut yaw) = (Vector::x(), 0.0);
    let pose = |(index, &position): (usize, &GridPoint)| {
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
        GridPose { position, yaw }
    };
    positions.iter().enumerate().map(pose).collect()
}
