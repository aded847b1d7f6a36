//! Covers sets of cells with few rectangles.

use std::collections::HashMap;

use crate::map::{Cell, CellSet, Run, Window};

/// Covers each set with disjoint rectangles, at most `limit` for all sets together.
///
/// The cover is exact if that fits. Otherwise it is of the smallest square blocks that fit, where
/// one cell fills its block, so that a thin ring of cells stays visible.
pub(super) fn cover<const N: usize>(sets: [&CellSet; N], limit: usize) -> [Vec<Window>; N] {
    let mut block = 1;
    loop {
        let covers = sets.map(|set| merge(set, block, limit));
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

#[cfg(test)]
mod tests {
    use super::*;

    fn random_set(random: &mut fastrand::Rng) -> CellSet {
        let corner = Cell::new(random.i32(0..40), random.i32(0..40));
        let mut set = CellSet::new(Window::new(corner, random.i32(1..150), random.i32(1..70)));
        let density = random.f64();
        set.window().cells().filter(|_| random.f64() < density).for_each(|cell| set.insert(cell));
        set
    }

    fn sorted(cells: impl Iterator<Item = Cell>) -> Vec<Cell> {
        let mut cells: Vec<_> = cells.collect();
        cells.sort();
        cells
    }

    #[test]
    fn a_cover_within_the_limit_has_each_cell_once_and_no_other() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let set = random_set(&mut random);
            let [rectangles] = cover([&set], usize::MAX);
            assert_eq!(sorted(rectangles.into_iter().flat_map(Window::cells)), sorted(set.cells()));
        }
    }

    #[test]
    fn a_coarse_cover_keeps_to_the_limit_and_loses_no_cell() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..50 {
            let sets = [random_set(&mut random), random_set(&mut random)];
            let covers = cover(sets.each_ref(), 20);
            assert!(covers.iter().flatten().count() <= 20);
            for (set, rectangles) in sets.iter().zip(covers) {
                assert!(set.cells().all(|cell| rectangles.iter().filter(|one| one.contains(cell)).count() == 1));
                assert!(rectangles.iter().all(|&one| one.intersection(set.window()) == one));
            }
        }
    }

    #[test]
    fn a_solid_block_is_one_rectangle() {
        let mut set = CellSet::new(Window::new(Cell::new(3, 5), 200, 100));
        set.window().cells().for_each(|cell| set.insert(cell));
        assert_eq!(cover([&set], 10), [[set.window()]]);
    }
}
