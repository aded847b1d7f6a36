//! Straight short cuts.

use super::CostSurface;
use crate::map::GridPoint;

/// Replaces stretches of a clear polyline by straight lines that come no nearer to walls on the whole.
///
/// Comparing total costs instead would spend the length saved on a long line on grazing an obstacle.
pub fn straighten(
    surface: &CostSurface,
    points: &[GridPoint],
    is_clear: impl Fn(GridPoint, GridPoint) -> bool,
) -> Vec<GridPoint> {
    let mut extra_cost = vec![0.0];
    extra_cost.extend(points.windows(2).scan(0.0, |sum, pair| {
        *sum += surface.extra_cost(pair[0], pair[1], f64::INFINITY);
        Some(*sum)
    }));
    let mut kept = Vec::with_capacity(points.len());
    kept.push(points[0]);
    let (mut from, last) = (0, points.len() - 1);
    while from < last {
        let is_no_worse = |to: usize| {
            let budget = (extra_cost[to] - extra_cost[from]) * (1.0 + 1e-9);
            // What a line runs into is mostly near its far end.
            surface.extra_cost(points[to], points[from], budget) <= budget
        };
        let is_clear = |to: usize| is_clear(points[from], points[to]);
        // The exact check is the slower one, and seldom fails where the sampled one passed.
        let mut to = furthest(from + 1, last, is_no_worse);
        if to > from + 1 && !is_clear(to) {
            to = furthest(from + 1, to - 1, |to| is_no_worse(to) && is_clear(to));
        }
        kept.push(points[to]);
        from = to;
    }
    kept
}

/// A far index up to `last` that `holds`, or else `good`, by doubling and then halving.
fn furthest(mut good: usize, last: usize, holds: impl Fn(usize) -> bool) -> usize {
    let (mut bad, mut stride) = (last + 1, 1);
    while good + 1 < bad {
        let next = if bad > last { (good + stride).min(last) } else { good.midpoint(bad) };
        if holds(next) {
            (good, stride) = (next, stride * 2);
        } else {
            bad = next;
        }
    }
    good
}
