//! Data for only those parts of a grid that are visited.

use super::{Cell, Window};

/// One `T` for each square of `SIDE` x `SIDE` cells, made on first use.
pub(crate) struct Blocks<T, const SIDE: i32> {
    width: u32,
    height: u32,
    columns: u32,
    /// One more than each block's place in `made`, or 0.
    places: Vec<u32>,
    made: Vec<T>,
}

impl<T, const SIDE: i32> Blocks<T, SIDE> {
    /// For a grid that starts at cell (0, 0).
    pub fn new(grid: Window) -> Self {
        let (width, height) = (grid.width() as u32, grid.height() as u32);
        let (columns, rows) = (width.div_ceil(SIDE as u32), height.div_ceil(SIDE as u32));
        Self { width, height, columns, places: vec![0; (columns * rows) as usize], made: Vec::new() }
    }

    /// The block of a cell, unless that is off the grid, and the cell's row-major index in the block's window.
    /// The window is a whole square, even where that overhangs the grid.
    #[inline]
    pub fn get(&mut self, cell: Cell, make: impl FnOnce(Window) -> T) -> Option<(&mut T, usize)> {
        let (x, y, side) = (cell.x as u32, cell.y as u32, SIDE as u32);
        if x >= self.width || y >= self.height {
            return None;
        }
        let square = (y / side * self.columns + x / side) as usize;
        if self.places[square] == 0 {
            self.add(square, cell, make);
        }
        Some((&mut self.made[self.places[square] as usize - 1], (y % side * side + x % side) as usize))
    }

    #[cold]
    fn add(&mut self, square: usize, cell: Cell, make: impl FnOnce(Window) -> T) {
        self.made.push(make(Window::new(Cell::new(cell.x / SIDE * SIDE, cell.y / SIDE * SIDE), SIDE, SIDE)));
        self.places[square] = self.made.len() as u32;
    }
}
