//! Data for only those parts of a grid that are visited.

use super::{Cell, Window};

/// One `T` for each square of `SIDE` x `SIDE` cells, made on first use.
pub(crate) struct Blocks<T, const SIDE: i32> {
    grid: Window,
    columns: usize,
    /// One more than each block's place in `made`, or 0.
    places: Vec<u32>,
    made: Vec<T>,
}

impl<T, const SIDE: i32> Blocks<T, SIDE> {
    /// For a grid that starts at cell (0, 0).
    pub fn new(grid: Window) -> Self {
        let columns = grid.width().div_ceil(SIDE as usize);
        Self { grid, columns, places: vec![0; columns * grid.height().div_ceil(SIDE as usize)], made: Vec::new() }
    }

    /// The block of a cell, unless that is off the grid, and the cell's row-major index in the block's window.
    #[inline]
    pub fn get(&mut self, cell: Cell, make: impl FnOnce(Window) -> T) -> Option<(&mut T, usize)> {
        if !self.grid.contains(cell) {
            return None;
        }
        let (column, row) = (cell.x / SIDE, cell.y / SIDE);
        let window = Window::new(Cell::new(column * SIDE, row * SIDE), SIDE, SIDE).intersection(self.grid);
        let place = &mut self.places[row as usize * self.columns + column as usize];
        if *place == 0 {
            self.made.push(make(window));
            *place = self.made.len() as u32;
        }
        Some((&mut self.made[*place as usize - 1], window.index(cell)))
    }
}
