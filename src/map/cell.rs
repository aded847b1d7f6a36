//! Cells, and rectangles of them.

use std::ops::Range;

use super::GridPoint;

/// A column and a row, which may lie off the map. Row 0 is at the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Cell {
    /// The steps to the eight neighbours, the four straight ones first.
    pub const STEPS: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

    /// The cell in column `x` and row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The cell that holds a point.
    pub fn containing(point: GridPoint) -> Self {
        Self::new(point.x.floor() as i32, point.y.floor() as i32)
    }

    /// The cell's centre.
    pub fn centre(self) -> GridPoint {
        GridPoint::new(f64::from(self.x) + 0.5, f64::from(self.y) + 0.5)
    }

    /// The cell so many columns and rows away.
    #[must_use]
    pub const fn offset(self, (dx, dy): (i32, i32)) -> Self {
        Self::new(self.x + dx, self.y + dy)
    }
}

/// A rectangle of cells, from `min` up to but not including `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    /// The first column and row.
    pub min: Cell,
    /// One past the last column and row.
    pub end: Cell,
}

impl Window {
    /// The window of `width` by `height` cells that starts at `min`.
    pub const fn new(min: Cell, width: i32, height: i32) -> Self {
        Self { min, end: Cell::new(min.x.saturating_add(width), min.y.saturating_add(height)) }
    }

    /// The smallest window that holds all the cells.
    pub fn around(cells: impl IntoIterator<Item = Cell>) -> Self {
        cells.into_iter().fold(Self::default(), |all, cell| all.union(Self::new(cell, 1, 1)))
    }

    /// The columns.
    pub const fn columns(self) -> Range<i32> {
        self.min.x..self.end.x
    }

    /// The rows.
    pub const fn rows(self) -> Range<i32> {
        self.min.y..self.end.y
    }

    /// The number of columns.
    pub fn width(self) -> usize {
        self.columns().len()
    }

    /// The number of rows.
    pub fn height(self) -> usize {
        self.rows().len()
    }

    /// The number of cells.
    pub fn area(self) -> usize {
        self.width() * self.height()
    }

    /// Whether it holds no cell.
    pub fn is_empty(self) -> bool {
        self.area() == 0
    }

    /// Whether it holds this cell.
    pub fn contains(self, cell: Cell) -> bool {
        self.columns().contains(&cell.x) && self.rows().contains(&cell.y)
    }

    /// A cell's place in row-major data that cover this window, which must hold the cell.
    pub fn index(self, cell: Cell) -> usize {
        (cell.y - self.min.y) as usize * self.width() + (cell.x - self.min.x) as usize
    }

    /// Every cell, in row-major order.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        self.rows().flat_map(move |y| self.columns().map(move |x| Cell::new(x, y)))
    }

    /// This window with a margin all round.
    #[must_use]
    pub fn grown(self, margin: i32) -> Self {
        let shift = |cell: Cell, by| Cell::new(cell.x.saturating_add(by), cell.y.saturating_add(by));
        Self { min: shift(self.min, -margin), end: shift(self.end, margin) }
    }

    /// The cells that both windows hold.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self {
            min: Cell::new(self.min.x.max(other.min.x), self.min.y.max(other.min.y)),
            end: Cell::new(self.end.x.min(other.end.x), self.end.y.min(other.end.y)),
        }
    }

    /// The smallest window that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self {
                min: Cell::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
                end: Cell::new(self.end.x.max(other.end.x), self.end.y.max(other.end.y)),
            },
        }
    }
}
