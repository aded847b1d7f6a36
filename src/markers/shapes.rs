//! Flat shapes as triangles. Each is made of quadrilaterals whose corners run counter-clockwise.

use std::f64::consts::TAU;

use super::Figure;
use crate::map::{self, GridPoint, Point, Vector, Window};

const CIRCLE_SEGMENTS: u32 = 24;
/// In metres.
const WIDEST_OUTLINE: f64 = 0.07;

pub(super) type Quadrilateral = [Point; 4];

pub(super) fn figure(parts: impl IntoIterator<Item = Quadrilateral>) -> Figure {
    let corners: Vec<_> = parts.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect();
    if corners.is_empty() { Figure::Nothing } else { Figure::Triangles(corners) }
}

pub(super) fn corners(Window { min, end }: Window) -> [GridPoint; 4] {
    [(min.x, min.y), (end.x, min.y), (end.x, end.y), (min.x, end.y)].map(|(x, y)| GridPoint::new(x.into(), y.into()))
}

/// Rectangles of cells, in metres from the grid's corner.
pub(super) fn tiles(rectangles: &[Window], resolution: f64) -> Figure {
    figure(rectangles.iter().map(|&cells| corners(cells).map(|at| Point::new(at.x * resolution, at.y * resolution))))
}

/// Each line overshoots by half its width, so that two join without a notch.
pub(super) fn strokes(lines: impl Iterator<Item = (Point, Point)>, width: f64) -> impl Iterator<Item = Quadrilateral> {
    lines.filter_map(move |(a, b)| {
        let ahead = (b - a).try_normalize(0.0)? * width / 2.0;
        let left = Vector::new(-ahead.y, ahead.x);
        Some([a + (-ahead - left), b + (ahead - left), b + (ahead + left), a + (left - ahead)])
    })
}

pub(super) fn rectangle(half_size: Vector) -> Quadrilateral {
    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| Point::new(x * half_size.x, y * half_size.y))
}

pub(super) fn ring(inner: f64, outer: f64) -> Figure {
    let point = |radius: f64, step: u32| {
        let (sin, cos) = (TAU * f64::from(step) / f64::from(CIRCLE_SEGMENTS)).sin_cos();
        Point::new(cos * radius, sin * radius)
    };
    let segment = |step| [point(inner, step), point(outer, step), point(outer, step + 1), point(inner, step + 1)];
    figure((0..CIRCLE_SEGMENTS).map(segment))
}

/// A robot's outline, with an arrowhead at its origin that reaches `size` ahead.
pub(super) fn robot(outline: &[Point], size: f64) -> Figure {
    let arrowhead = [(1.0, 0.0), (-0.65, 0.65), (-0.3, 0.0), (-0.65, -0.65)];
    let arrowhead = arrowhead.map(|(x, y)| Point::new(x * size, y * size));
    figure(strokes(map::edges(outline), (size / 4.0).min(WIDEST_OUTLINE)).chain([arrowhead]))
}
