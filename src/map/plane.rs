//! A little plane geometry.

use std::f64::consts::{PI, TAU};

use super::GridPoint;

/// The point of the segment from `a` to `b` that is nearest to `point`.
#[inline]
pub fn closest_on_segment(point: GridPoint, a: GridPoint, b: GridPoint) -> GridPoint {
    let along = b - a;
    a + along * ((point - a).dot(&along) / along.norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// From a point to the segment between `a` and `b`.
#[inline]
pub fn squared_distance(point: GridPoint, a: GridPoint, b: GridPoint) -> f64 {
    (closest_on_segment(point, a, b) - point).norm_squared()
}

/// How far a polyline strays from the segment between its ends.
pub fn deviation_from_chord(points: impl DoubleEndedIterator<Item = GridPoint> + Clone) -> f64 {
    let Some((first, last)) = points.clone().next().zip(points.clone().next_back()) else { return 0.0 };
    points.map(|point| squared_distance(point, first, last)).fold(0.0, f64::max).sqrt()
}

/// The lowest and the highest coordinates of some points.
pub fn bounds(points: impl IntoIterator<Item = GridPoint>) -> (GridPoint, GridPoint) {
    let nothing = (GridPoint::from([f64::INFINITY; 2]), GridPoint::from([f64::NEG_INFINITY; 2]));
    points.into_iter().fold(nothing, |(low, high), point| (low.inf(&point), high.sup(&point)))
}

/// The two ends of each of a polygon's sides.
#[inline]
pub fn edges<P: Copy>(polygon: &[P]) -> impl Iterator<Item = (P, P)> + Clone {
    polygon.iter().copied().zip(polygon.iter().skip(1).chain(polygon.first()).copied())
}

/// The area of a polygon whose sides do not cross.
pub fn area(polygon: &[GridPoint]) -> f64 {
    edges(polygon).map(|(a, b)| a.coords.perp(&b.coords)).sum::<f64>().abs() / 2.0
}

/// Whether a ray from the point crosses the polygon's outline an odd number of times.
#[inline]
pub fn encloses(polygon: &[GridPoint], point: GridPoint) -> bool {
    let crosses = |(a, b): &(GridPoint, GridPoint)| {
        (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    edges(polygon).filter(crosses).count() % 2 == 1
}

/// From a point to a polygon's outline. Negative inside.
#[inline]
pub fn signed_distance(polygon: &[GridPoint], point: GridPoint) -> f64 {
    let squared = edges(polygon).map(|(a, b)| squared_distance(point, a, b)).fold(f64::INFINITY, f64::min);
    if encloses(polygon, point) { -squared.sqrt() } else { squared.sqrt() }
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
pub fn distances_along(points: impl IntoIterator<Item = GridPoint>) -> Vec<f64> {
    let (mut sum, mut last) = (0.0, None);
    let advance = |point: GridPoint| {
        sum += last.replace(point).map_or(0.0, |last: GridPoint| (point - last).norm());
        sum
    };
    points.into_iter().map(advance).collect()
}
