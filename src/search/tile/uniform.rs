//! Crossing a tile whose cells all cost the same, in closed form.

use fearless_simd::{Simd, prelude::*, u32x16};

use super::store::{SIDE, STRIDE, Tile};
use crate::map::Cell;

/// The vector 0, 1, ... 15.
#[inline(always)]
fn lanes<S: Simd>(simd: S) -> u32x16<S> {
    u32x16::load_array(simd, const { [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] })
}

/// The costs between the cells of an edge and another cell, if every step on the way costs as given.
#[inline(always)]
pub fn distances<S: Simd>(simd: S, (straight, diagonal): (u32, u32), tile: Tile, edge: usize, cell: Cell) -> u32x16<S> {
    let first = tile.edge_cell(edge, 0);
    let offset = [first.x - cell.x, first.y - cell.y];
    let along = (lanes(simd).cast_signed() + offset[edge / 2]).unsigned_abs();
    let across = offset[(edge / 2) ^ 1].unsigned_abs();
    along.max(across) * straight + along.min(across) * (diagonal - straight)
}

/// The cost of all the tile's cells, if they are alike.
#[inline(always)]
pub fn common_cost(bytes: &[[u8; SIDE]; SIDE]) -> Option<u8> {
    let first = bytes[0][0];
    (bytes.as_flattened().iter().fold(0, |differs, cost| differs | (cost ^ first)) == 0).then_some(first)
}

/// Lowers the other three `edges` to what routes from edge `from` cost.
///
/// The `entry` costs must already allow for steps along their own edge, as a settled tile's do.
#[inline(always)]
pub fn cross<S: Simd>(
    simd: S,
    (straight, diagonal): (u32, u32),
    from: usize,
    entry: u32x16<S>,
    edges: &mut [u32x16<S>; 4],
) {
    // A route of n steps, m of them diagonal, costs n * straight + m * (diagonal - straight).
    let sideways = lanes(simd) * (diagonal - straight);
    let sideways_back = sideways.reverse();
    let inwards = lanes(simd) * straight;
    let (rising, falling) = (entry + sideways, entry + sideways_back);

    let opposite = (least_up_to(falling) - sideways_back).min(least_from(rising) - sideways) + STRIDE as u32 * straight;
    edges[from ^ 1] = edges[from ^ 1].min(opposite);

    // To reach a side at depth n, it never pays to enter more than n cells from that side.
    let sides = [least_up_to(rising) + inwards, least_from(falling).reverse() + inwards];
    for (end, by_depth) in sides.into_iter().enumerate() {
        let side = ((from & 2) ^ 2) + end;
        edges[side] = edges[side].min(if from & 1 == 0 { by_depth } else { by_depth.reverse() });
    }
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
