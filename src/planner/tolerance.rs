//! Standing in for a goal where the robot cannot stand.

use std::cmp::Reverse;

use super::context::Context;
use crate::map::{Cell, GridPoint, Window};

/// The radius, in cells, of the first disc to be searched.
const FIRST_RADIUS: f64 = 16.0;

/// The passable cells within the tolerance of a goal, in rings of growing size, so that a wide tolerance costs
/// nothing until it is needed. Each ring ends with the cell nearest the goal or, of two as near, nearer the start.
pub(super) fn rings<'a>(
    context: &'a Context,
    goal: GridPoint,
    start: GridPoint,
) -> impl Iterator<Item = Vec<Cell>> + 'a {
    let geometry = context.costs.geometry();
    let tolerance = context.settings.tolerance / geometry.resolution() * (1.0 + 1e-6);
    let limit = tolerance.min((geometry.width() + geometry.height()) as f64);
    let next = move |&(_, outer): &(f64, f64)| (outer < limit).then_some((outer, limit.min(2.0 * outer)));
    std::iter::successors(Some((-1.0, limit.min(FIRST_RADIUS))), next).map(move |(inner, outer)| {
        let window = Window::around([Cell::containing(goal)]).grown(outer as i32 + 1).intersection(geometry.window());
        let in_ring = |cell: Cell| {
            let distance = (cell.centre() - goal).norm();
            inner < distance && distance <= outer
        };
        let mut ring: Vec<_> =
            window.cells().filter(|&cell| context.surface.is_passable(cell) && in_ring(cell)).collect();
        // Rounded, so that noise in the goal's position does not break a tie.
        let distance = |cell: &Cell, point: GridPoint| ((cell.centre() - point).norm() * 1e3 + 0.5) as u32;
        ring.sort_by_cached_key(|cell| Reverse((distance(cell, goal), distance(cell, start))));
        ring
    })
}
