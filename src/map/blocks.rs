//! Data for only those parts of a grid that are visited.

use super::{Cell, Window};

/// Squares along the side of a page.
const PAGE: u32 = 32;

/// One `T` for each square of `SIDE` x `SIDE` cells, made on first use.
///
/// The squares are listed in pages, also made on first use, so that a short visit to a huge grid stays cheap.
pub(crate) struct Blocks<T, const SIDE: i32> {
    width: u32,
    height: u32,
    page_columns: u32,
    /// Where each page begins in `places`. Unvisited ones share the first, which stays blank.
    pages: Vec<u32>,
    /// One more than each block's place in `made`, or 0.
    places: Vec<u32>,
    made: Vec<T>,
}

impl<T, const SIDE: i32> Blocks<T, SIDE> {
    /// For a grid that starts at cell (0, 0).
    pub fn new(grid: Window) -> Self {
        let (width, height) = (grid.width() as u32, grid.height() as u32);
        let [page_columns, page_rows] = [width, height].map(|cells| cells.div_ceil(SIDE as u32 * PAGE));
        let (pages, places) = (vec![0; (page_columns * page_rows) as usize], vec![0; (PAGE * PAGE) as usize]);
        Self { width, height, page_columns, pages, places, made: Vec::new() }
    }

    /// The block of a cell, unless that is off the grid, and the cell's row-major index in the block's window.
    /// The window is a whole square, even where that overhangs the grid.
    #[inline]
    pub fn get(&mut self, cell: Cell, make: impl FnOnce(Window) -> T) -> Option<(&mut T, usize)> {
        let (x, y, side) = (cell.x as u32, cell.y as u32, SIDE as u32);
        if x >= self.width || y >= self.height {
            return None;
        }
        let (column, row) = (x / side, y / side);
        let (page, on_page) =
            ((row / PAGE * self.page_columns + column / PAGE) as usize, row % PAGE * PAGE + column % PAGE);
        let mut place = self.places[(self.pages[page] + on_page) as usize];
        if place == 0 {
            place = self.add(page, on_page, cell, make);
        }
        Some((&mut self.made[place as usize - 1], (y % side * side + x % side) as usize))
    }

    #[cold]
    fn add(&mut self, page: usize, on_page: u32, cell: Cell, make: impl FnOnce(Window) -> T) -> u32 {
        if self.pages[page] == 0 {
            self.pages[page] = self.places.len() as u32;
            self.places.extend([0; (PAGE * PAGE) as usize]);
        }
        self.made.push(make(Window::new(Cell::new(cell.x / SIDE * SIDE, cell.y / SIDE * SIDE), SIDE, SIDE)));
        self.places[(self.pages[page] + on_page) as usize] = self.made.len() as u32;
        self.made.len() as u32
    }
}
