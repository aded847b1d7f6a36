//! The cells under points and segments, which are given in cells and lie within half a million of the origin.

use crate::map::{Cell, GridPoint};

/// The fractional bits of a coordinate in fixed point.
pub const FRACTION_BITS: u32 = 32;

/// The nearest number in fixed point.
///
/// Adding a constant leaves it in the float's low bits. That is several times quicker than a cast, which must saturate.
#[inline]
pub const fn fixed(value: f64) -> i64 {
    const OFFSET: f64 = (3_u64 << (f64::MANTISSA_DIGITS - 2 - FRACTION_BITS)) as f64;
    (value + OFFSET).to_bits().wrapping_sub(OFFSET.to_bits()) as i64
}

/// `f64::floor` is a library call on plain x86-64. Less half a last place, rounding to nearest is rounding down.
#[inline]
const fn floor(value: f64) -> i32 {
    (fixed(value - 0.5 / (1_u64 << FRACTION_BITS) as f64) >> FRACTION_BITS) as i32
}

/// [`Cell::containing`], but quicker.
#[inline]
pub fn cell_under(point: GridPoint) -> Cell {
    Cell::new(floor(point.x), floor(point.y))
}

/// Every cell that a segment enters, row by row. Two cells that meet at a corner do not let it slip between.
pub fn cells_along(a: GridPoint, b: GridPoint) -> impl Iterator<Item = Cell> {
    cells_within(a, b, 0.0)
}

/// The same in the order in which the segment passes their centres.
pub fn cells_in_order(from: GridPoint, to: GridPoint) -> Vec<Cell> {
    let mut cells: Vec<_> = cells_along(from, to).collect();
    let progress = |cell: &Cell| cell.centre().coords.dot(&(to - from));
    cells.sort_by(|a, b| progress(a).total_cmp(&progress(b)));
    cells
}

/// The cells that come within `margin` of a segment. A negative one leaves out cells that it only touches.
#[inline]
pub fn cells_within(a: GridPoint, b: GridPoint, margin: f64) -> impl Iterator<Item = Cell> {
    let (low, high) = if a.y <= b.y { (a, b) } else { (b, a) };
    let (slope, reach) = ((high.x - low.x) / (high.y - low.y), margin.max(0.0));
    (floor(low.y - reach)..floor(high.y + reach) + 1).flat_map(move |y| {
        let (bottom, top) = (f64::from(y) - reach, f64::from(y + 1) + reach);
        let enters = if bottom <= low.y {
            low.x
        } else if bottom < high.y {
            low.x + (bottom - low.y) * slope
        } else {
            high.x
        };
        let leaves = if top >= high.y { high.x } else { low.x + (top - low.y) * slope };
        let (left, right) = if enters < leaves { (enters, leaves) } else { (leaves, enters) };
        let first = floor(left - margin);
        (first..floor(right + margin).max(first) + 1).map(move |x| Cell::new(x, y))
    })
}
