//! The wall cells near the robot, merged into rectangles when they are first needed.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};

use super::rectangle::Rectangle;
use crate::costmap::{CostView, INSCRIBED, LETHAL, Terrain, UNKNOWN};
use crate::map::{Blocks, Cell, GridPoint, Vector, Window, set_bits};

/// A row of a block is one word of bits.
const BLOCK: i32 = u32::BITS as i32;

/// Rectangles that are tested together, one in each byte of a word.
const GROUP: usize = 8;
const BYTES: u64 = u64::MAX / 255;

pub struct Walls {
    unknown_is_wall: bool,
    /// Each block's part of `groups`.
    blocks: Blocks<Range<u32>, BLOCK>,
    groups: Vec<Group>,
}

/// The sides of some rectangles, in cells from their block's corner.
#[derive(Clone, Copy)]
struct Group {
    left: [u8; GROUP],
    bottom: [u8; GROUP],
    right: [u8; GROUP],
    top: [u8; GROUP],
}

impl Group {
    /// No area reaches its rectangles.
    const EMPTY: Self = Self { left: [BLOCK as u8 + 1; _], bottom: [0; _], right: [0; _], top: [0; _] };

    /// The indices of those that overlap or touch an area.
    #[inline]
    fn touching(&self, [left, bottom, right, top]: [u64; 4]) -> impl Iterator<Item = usize> + use<> {
        // A byte keeps its top bit unless the other is greater.
        let at_least = |a: u64, b: u64| (a | (0x80 * BYTES)) - b;
        let word = u64::from_le_bytes;
        let across = at_least(right, word(self.left)) & at_least(word(self.right), left);
        let along = at_least(top, word(self.bottom)) & at_least(word(self.top), bottom);
        set_bits(across & along & (0x80 * BYTES)).map(|bit| bit / 8)
    }

    #[inline]
    fn rectangle(&self, index: usize, corner: Cell) -> Rectangle {
        let low = Vector::new(self.left[index].into(), self.bottom[index].into());
        let half = (Vector::new(self.right[index].into(), self.top[index].into()) - low) / 2.0;
        Rectangle { centre: GridPoint::new(corner.x.into(), corner.y.into()) + low + half, half }
    }
}

impl Walls {
    pub fn new(costs: CostView, unknown_is_wall: bool) -> Self {
        Self { unknown_is_wall, blocks: Blocks::new(costs.geometry().window()), groups: Vec::new() }
    }

    /// Adds the walls that overlap an area to `found`.
    #[inline]
    pub fn collect(&mut self, costs: CostView, area: &Rectangle, found: &mut Vec<Rectangle>) {
        let Self { unknown_is_wall, blocks, groups } = self;
        // Truncating is flooring wherever it matters, which is on the map.
        let [low, high] =
            [area.centre - area.half, area.centre + area.half].map(|at| Cell::new(at.x as i32, at.y as i32));
        let end = costs.geometry().window().end;
        let span = |low: i32, high: i32, end: i32| low.max(0) / BLOCK..high.min(end - 1) / BLOCK + 1;
        for row in span(low.y, high.y, end.y) {
            for column in span(low.x, high.x, end.x) {
                let read = |block| {
                    let first = groups.len() as u32;
                    merge(dispatch!(Level::new(), simd => read_block(simd, costs, *unknown_is_wall, block)), groups);
                    first..groups.len() as u32
                };
                let corner = Cell::new(column * BLOCK, row * BLOCK);
                let Some((part, _)) = blocks.get(corner, read).filter(|(part, _)| part.start < part.end) else {
                    continue;
                };
                let each_byte = |side: i32, origin: i32| side.saturating_sub(origin).clamp(0, BLOCK) as u64 * BYTES;
                let sides = [
                    each_byte(low.x, corner.x - 1),
                    each_byte(low.y, corner.y - 1),
                    each_byte(high.x, corner.x),
                    each_byte(high.y, corner.y),
                ];
                for group in &groups[part.start as usize..part.end as usize] {
                    for index in group.touching(sides) {
                        found.push(group.rectangle(index, corner));
                    }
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
fn merge(mut rows: [u32; BLOCK as usize], groups: &mut Vec<Group>) {
    let (first, mut count) = (groups.len(), 0);
    for y in 0..rows.len() {
        while rows[y] != 0 {
            let x = rows[y].trailing_zeros();
            let width = (rows[y] >> x).trailing_ones();
            let run = (u32::MAX >> (u32::BITS - width)) << x;
            let height = rows[y..].iter_mut().take_while(|row| **row & run == run).map(|row| *row &= !run).count();
            groups.resize(first + count / GROUP + 1, Group::EMPTY);
            let (group, index) = (&mut groups[first + count / GROUP], count % GROUP);
            (group.left[index], group.right[index]) = (x as u8, (x + width) as u8);
            (group.bottom[index], group.top[index]) = (y as u8, (y + height) as u8);
            count += 1;
        }
    }
}
