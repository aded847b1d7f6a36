//! Which squares of a costmap have one cost all over. The search crosses those without reading their cells.

use super::LETHAL;
use crate::map::{Cell, Geometry, Window};

/// Cells along the side of a square.
pub const SQUARE_SIDE: usize = 16;
/// Neighbouring squares share their edge cells.
pub const SQUARE_STRIDE: i32 = SQUARE_SIDE as i32 - 1;

/// The cost of all the cells of the square in this column and row, if they are alike and on the map. Otherwise lethal.
#[inline]
pub(super) fn common_cost(geometry: &Geometry, costs: &[u8], column: i32, row: i32) -> u8 {
    let corner = Cell::new(column * SQUARE_STRIDE, row * SQUARE_STRIDE);
    if !geometry.contains(corner.offset((SQUARE_STRIDE, SQUARE_STRIDE))) {
        return LETHAL;
    }
    let costs = &costs[geometry.index(corner)..];
    let first = u128::from_ne_bytes([costs[0]; SQUARE_SIDE]);
    let line =
        |y: usize| costs[y * geometry.width()..].first_chunk().map_or(!first, |&bytes| u128::from_ne_bytes(bytes));
    std::hint::select_unpredictable(
        (0..SQUARE_SIDE).fold(0, |differences, y| differences | (line(y) ^ first)) == 0,
        costs[0],
        LETHAL,
    )
}

/// [`common_cost`] for every square. Looking it up saves 16 cache misses.
#[derive(Clone, Debug, Default)]
pub(super) struct FlatSquares {
    squares: Window,
    costs: Vec<u8>,
}

impl FlatSquares {
    /// Looks again at the squares that hold any cell of a window. That must be the whole map if its size has changed.
    pub fn update(&mut self, geometry: &Geometry, costs: &[u8], changed: Window) {
        let square = |cell: Cell| Cell::new(cell.x / SQUARE_STRIDE, cell.y / SQUARE_STRIDE);
        let holding =
            |window: Window| Window::around([window.min, window.end].map(|cell| square(cell.offset((-1, -1)))));
        self.squares = holding(geometry.window());
        self.costs.resize(self.squares.area(), LETHAL);
        for square in holding(changed).cells() {
            self.costs[self.squares.index(square)] = common_cost(geometry, costs, square.x, square.y);
        }
    }

    #[inline]
    pub fn get(&self, column: i32, row: i32) -> u8 {
        self.costs[self.squares.index(Cell::new(column, row))]
    }
}
