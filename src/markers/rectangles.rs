//! Covers sets of cells with few rectangles.

use std::collections::HashMap;

use crate::map::{Cell, CellSet, Run, Window};

/// Covers each set with disjoint rectangles, at most `limit` for all sets together.
///
/// The cover is of the smallest square blocks that fit, but none with a shorter side than is given with the set: 1 asks
/// for an exact cover. One cell fills its block, so that a thin ring of cells stays visible.
pub fn cover<const N: usize>(sets: [(&CellSet, i32); N], limit: usize) -> [Vec<Window>; N] {
    let mut block = 1;
    loop {
        let covers = sets.map(|(set, least)| merge(set, block.max(least), limit));
        if covers.iter().map(Vec::len).sum::<usize>() <= limit.max(N) {
            return covers;
        }
        block *= 2;
    }
}

/// Stacks equal runs of blocks into rectangles of cells. Stops once it has more than `limit`.
fn merge(cells: &CellSet, block: i32, limit: usize) -> Vec<Window> {
    let mut rectangles: Vec<Window> = Vec::new();
    let mut latest_with_columns = HashMap::new();
    for Run { y, columns } in coarsen(cells, block).runs() {
        let strip = Window::new(Cell::new(columns.start * block, y * block), columns.len() as i32 * block, block);
        let strip = strip.intersection(cells.window());
        match latest_with_columns.get(&columns).map(|&index: &usize| &mut rectangles[index]) {
            Some(below) if below.end.y == strip.min.y => below.end.y = strip.end.y,
            _ => {
                latest_with_columns.insert(columns, rectangles.len());
                rectangles.push(strip);
            }
        }
        if rectangles.len() > limit {
            break;
        }
    }
    rectangles
}

/// The blocks, `block` cells a side, that hold any of the cells.
fn coarsen(cells: &CellSet, block: i32) -> CellSet {
    let block_of = |cell: Cell| Cell::new(cell.x.div_euclid(block), cell.y.div_euclid(block));
    let mut blocks = CellSet::new(Window::around([cells.window().min, cells.window().end].map(block_of)));
    for Run { y, columns } in cells.runs() {
        let ends = [columns.start, columns.end - 1].map(|x| block_of(Cell::new(x, y)));
        Window::around(ends).cells().for_each(|block| blocks.insert(block));
    }
    blocks
}
