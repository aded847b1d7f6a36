//! Crossing a tile whose cells all cost the same, in closed form.

use fearless_simd::{Simd, prelude::*, u32x16};

use super::store::{STRIDE, Tile};
use crate::map::Cell;

/// The vector 0, 1, ... 15.
#[inline(always)]
pub fn lanes<S: Simd>(simd: S) -> u32x16<S> {
    u32x16::load_array(simd, const { [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] })
}

/// The costs between the cells of an edge and another cell, if every step on the way costs as given.
#[inline(always)]
pub fn distances<S: Simd>(simd: S, (straight, diagonal): (u32, u32), tile: Tile, edge: usize, cell: Cell) -> u32x16<S> {
    let (first, is_row) = (tile.edge_cell(edge, 0), edge < 2);
    let (dx, dy) = (first.x - cell.x, first.y - cell.y);
    let (along, across) = std::hint::select_unpredictable(is_row, (dx, dy), (dy, dx));
    let (along, across) = ((lanes(simd).cast_signed() + along).unsigned_abs(), across.unsigned_abs());
    along.max(across) * straight + along.min(across) * (diagonal - straight)
}

/// A tile's edges after spreading from those whose bits are set in `entries`.
#[inline(always)]
pub fn cross<S: Simd>(simd: S, steps: (u32, u32), stored: &[u32x16<S>; 4], entries: u8) -> [u32x16<S>; 4] {
    let mut edges = *stored;
    if entries & 0b0001 != 0 {
        cross_from::<S, 0>(simd, steps, stored[0], &mut edges);
    }
    if entries & 0b0010 != 0 {
        cross_from::<S, 1>(simd, steps, stored[1], &mut edges);
    }
    if entries & 0b0100 != 0 {
        cross_from::<S, 2>(simd, steps, stored[2], &mut edges);
    }
    if entries & 0b1000 != 0 {
        cross_from::<S, 3>(simd, steps, stored[3], &mut edges);
    }
    edges
}

/// Lowers the other three `edges` to what routes from edge `FROM` cost.
///
/// The `entry` costs must already allow for steps along their own edge, as a settled tile's do.
#[inline(always)]
fn cross_from<S: Simd, const FROM: usize>(
    simd: S,
    (straight, diagonal): (u32, u32),
    entry: u32x16<S>,
    edges: &mut [u32x16<S>; 4],
) {
    // A route of n steps, m of them diagonal, costs n * straight + m * (diagonal - straight).
    let sideways = lanes(simd) * (diagonal - straight);
    let sideways_back = sideways.reverse();
    let inwards = lanes(simd) * straight;
    let (rising, falling) = (entry + sideways, entry + sideways_back);

    let opposite = (least_up_to(falling) - sideways_back).min(least_from(rising) - sideways) + STRIDE as u32 * straight;
    edges[FROM ^ 1] = edges[FROM ^ 1].min(opposite);

    // To reach a side at depth n, it never pays to enter more than n cells from that side.
    let (low, high) = (least_up_to(rising) + inwards, least_from(falling).reverse() + inwards);
    let (low, high) = if FROM & 1 == 0 { (low, high) } else { (low.reverse(), high.reverse()) };
    let side = (FROM & 2) ^ 2;
    (edges[side], edges[side + 1]) = (edges[side].min(low), edges[side + 1].min(high));
}

/// Each lane's minimum with all before it.
#[inline(always)]
fn least_up_to<S: Simd>(mut costs: u32x16<S>) -> u32x16<S> {
    costs = costs.min(costs.shift_elements_right::<1>(u32::MAX));
    costs = costs.min(costs.shift_elements_right::<2>(u32::MAX));
    costs = costs.min(costs.shift_elements_right::<4>(u32::MAX));
    costs.min(costs.shift_elements_right::<8>(u32::MAX))
}

/// Each lane's minimum with all after it.
#[inline(always)]
fn least_from<S: Simd>(mut costs: u32x16<S>) -> u32x16<S> {
    costs = costs.min(costs.shift_elements_left::<1>(u32::MAX));
    costs = costs.min(costs.shift_elements_left::<2>(u32::MAX));
    costs = costs.min(costs.shift_elements_left::<4>(u32::MAX));
    costs.min(costs.shift_elements_left::<8>(u32::MAX))
}
