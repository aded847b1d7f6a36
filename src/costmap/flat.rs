//! Which squares of a costmap have one cost all over. The search crosses those without reading their cells.

use super::LETHAL;
use crate::map::{Cell, Geometry, Window};

/// Cells along the side of a square.
pub const SQUARE_SIDE: usize = 16;
/// Neighbouring squares share their edge cells.
pub const SQUARE_STRIDE: i32 = SQUARE_SIDE as i32 - 1;

/// The one cost that all of a square's cells have, or [`SquareCost::MIXED`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SquareCost(pub(crate) u8);

impl SquareCost {
    /// Its cells differ, or some are off the map. A solid wall counts as this too: neither can be crossed in one step.
    pub const MIXED: Self = Self(LETHAL);
}

/// The cost of the square in this column and row.
#[inline(always)]
pub(super) fn common_cost(geometry: &Geometry, costs: &[u8], column: i32, row: i32) -> SquareCost {
    let corner = Cell::new(column * SQUARE_STRIDE, row * SQUARE_STRIDE);
    if !geometry.contains(corner.offset((SQUARE_STRIDE, SQUARE_STRIDE))) {
        return SquareCost::MIXED;
    }
    let (costs, mut differences) = (&costs[geometry.index(corner)..], [0; SQUARE_SIDE]);
    for y in 0..SQUARE_SIDE {
        for (difference, cost) in differences.iter_mut().zip(&costs[y * geometry.width()..][..SQUARE_SIDE]) {
            *difference |= cost ^ costs[0];
        }
    }
    std::hint::select_unpredictable(differences == [0; SQUARE_SIDE], SquareCost(costs[0]), SquareCost::MIXED)
}

/// [`common_cost`] for every square. Looking it up saves 16 cache misses.
#[derive(Clone, Debug, Default)]
pub(super) struct FlatSquares {
    squares: Window,
    costs: Vec<SquareCost>,
}

impl FlatSquares {
    /// Looks again at the squares that hold any cell of a window. That must be the whole map if its size has changed.
    pub fn update(&mut self, geometry: &Geometry, costs: &[u8], changed: Window) {
        let square = |cell: Cell| Cell::new(cell.x / SQUARE_STRIDE, cell.y / SQUARE_STRIDE);
        let holding =
            |window: Window| Window::around([window.min, window.end].map(|cell| square(cell.offset((-1, -1)))));
        self.squares = holding(geometry.window());
        self.costs.resize(self.squares.area(), SquareCost::MIXED);
        for square in holding(changed).cells() {
            self.costs[self.squares.index(square)] = common_cost(geometry, costs, square.x, square.y);
        }
    }

    #[inline]
    pub fn get(&self, column: i32, row: i32) -> SquareCost {
        self.costs[self.squares.index(Cell::new(column, row))]
    }
}
