//! A little plane geometry.

use std::f64::consts::{PI, TAU};

use super::Point;

/// The point of the segment from `a` to `b` that is nearest to `point`.
#[inline]
pub fn closest_on_segment(point: Point, a: Point, b: Point) -> Point {
    let along = b - a;
    a + along * ((point - a).dot(&along) / along.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// From a point to the segment between `a` and `b`.
#[inline]
pub fn squared_distance(point: Point, a: Point, b: Point) -> f64 {
    (closest_on_segment(point, a, b) - point).norm_squared()
}

/// How far a polyline strays from the segment between its ends.
pub fn bow(points: impl DoubleEndedIterator<Item = Point> + Clone) -> f64 {
    let Some((first, last)) = points.clone().next().zip(points.clone().next_back()) else { return 0.0 };
    points.map(|point| squared_distance(point, first, last)).fold(0.0, f64::max).sqrt()
}

/// The lowest and the highest coordinates of some points.
pub fn bounds(points: impl IntoIterator<Item = Point>) -> (Point, Point) {
    let nothing = (Point::from([f64::INFINITY; 2]), Point::from([f64::NEG_INFINITY; 2]));
    points.into_iter().fold(nothing, |(low, high), point| (low.inf(&point), high.sup(&point)))
}

/// The two ends of each of a polygon's sides.
#[inline]
pub(crate) fn edges(polygon: &[Point]) -> impl Iterator<Item = (Point, Point)> + Clone {
    polygon.iter().copied().zip(polygon.iter().skip(1).chain(polygon.first()).copied())
}

/// Whether a ray from the point crosses the polygon's outline an odd number of times.
#[inline]
pub(crate) fn encloses(polygon: &[Point], point: Point) -> bool {
    let crosses = |(a, b): &(Point, Point)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    edges(polygon).filter(crosses).count() % 2 == 1
}

/// The shorter turn from one heading to another, in radians.
#[inline]
pub fn turn_between(from: f64, to: f64) -> f64 {
    let turn = to - from;
    if turn.abs() <= PI { turn } else { wrapped(turn) }
}

/// A call of its own, or the compiler works out the remainder whether it is needed or not.
#[inline(never)]
fn wrapped(turn: f64) -> f64 {
    (turn + PI).rem_euclid(TAU) - PI
}

/// The distance along a polyline to each of its points.
pub fn distances_along(points: impl IntoIterator<Item = Point>) -> Vec<f64> {
    let (mut sum, mut last) = (0.0, None);
    let advance = |point: Point| {
        sum += last.replace(point).map_or(0.0, |last: Point| (point - last).norm());
        sum
    };
    points.into_iter().map(advance).collect()
}
