//! The wall cells near the robot, merged into rectangles when they are first needed.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};

use super::rectangle::Rectangle;
use crate::costmap::{CostView, INSCRIBED, LETHAL, Terrain, UNKNOWN};
use crate::map::{Blocks, Cell, GridPoint, Vector, Window};

/// A row of a block is one word of bits.
const BLOCK: i32 = u32::BITS as i32;

pub struct Walls {
    unknown_is_wall: bool,
    /// Each block's part of `rectangles`.
    blocks: Blocks<Range<u32>, BLOCK>,
    rectangles: Vec<Rectangle>,
}

impl Walls {
    pub fn new(costs: CostView, unknown_is_wall: bool) -> Self {
        Self { unknown_is_wall, blocks: Blocks::new(costs.geometry().window()), rectangles: Vec::new() }
    }

    /// Adds the walls that overlap an area to `found`.
    #[inline]
    pub fn collect(&mut self, costs: CostView, area: &Rectangle, found: &mut Vec<Rectangle>) {
        let Self { unknown_is_wall, blocks, rectangles } = self;
        let (low, high, end) = (area.centre - area.half, area.centre + area.half, costs.geometry().window().end);
        let span = |low: f64, high: f64, end: i32| (low as i32).max(0) / BLOCK..(high as i32).min(end - 1) / BLOCK + 1;
        for row in span(low.y, high.y, end.y) {
            for column in span(low.x, high.x, end.x) {
                let read = |block| {
                    let first = rectangles.len() as u32;
                    let rows = dispatch!(Level::new(), simd => read_block(simd, costs, *unknown_is_wall, block));
                    merge(rows, block.min, rectangles);
                    first..rectangles.len() as u32
                };
                if let Some((part, _)) = blocks.get(Cell::new(column * BLOCK, row * BLOCK), read) {
                    let all = &rectangles[part.start as usize..part.end as usize];
                    found.extend(all.iter().filter(|wall| wall.separation(area) <= 0.0));
                }
            }
        }
    }

    pub fn contains(&self, costs: CostView, cell: Cell) -> bool {
        is_wall(costs, self.unknown_is_wall, cell)
    }
}

fn is_wall(costs: CostView, unknown_is_wall: bool, cell: Cell) -> bool {
    match costs.cost(cell) {
        LETHAL => true,
        // Inflation hides unknown cells beside a wall.
        INSCRIBED | UNKNOWN => unknown_is_wall && costs.terrain(cell) == Terrain::Unknown,
        _ => false,
    }
}

/// One bit for each wall cell of a block.
#[expect(clippy::inline_always, reason = "only inlined code gets the instructions that were dispatched to")]
#[inline(always)]
fn read_block<S: Simd>(simd: S, costs: CostView, unknown_is_wall: bool, block: Window) -> [u32; BLOCK as usize] {
    let (block, mut rows) = (block.intersection(costs.geometry().window()), [0; _]);
    for (bits, y) in rows.iter_mut().zip(block.rows()) {
        let row = &costs.costs()[costs.geometry().span(y, block.columns())];
        *bits = match row.first_chunk::<{ BLOCK as usize }>() {
            Some(row) if !unknown_is_wall => u8x32::from_slice(simd, row).simd_eq(LETHAL).to_bitmask() as u32,
            _ => block
                .columns()
                .rfold(0, |bits, x| bits << 1 | u32::from(is_wall(costs, unknown_is_wall, Cell::new(x, y)))),
        };
    }
    rows
}

/// Covers the bits with rectangles: each run, with as many rows above as hold all of it.
fn merge(mut rows: [u32; BLOCK as usize], corner: Cell, rectangles: &mut Vec<Rectangle>) {
    for y in 0..rows.len() {
        while rows[y] != 0 {
            let x = rows[y].trailing_zeros();
            let width = (rows[y] >> x).trailing_ones();
            let run = (u32::MAX >> (u32::BITS - width)) << x;
            let height = rows[y..].iter_mut().take_while(|row| **row & run == run).map(|row| *row &= !run).count();
            let half = Vector::new(width.into(), height as f64) / 2.0;
            let low = GridPoint::new(f64::from(corner.x) + f64::from(x), f64::from(corner.y) + y as f64);
            rectangles.push(Rectangle { centre: low + half, half });
        }
    }
}
