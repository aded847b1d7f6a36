//! Cells, windows of cells, and the link between cells and metres.

use std::fmt;
use std::ops::Range;

use nalgebra::Isometry2;

use super::{GridPoint, GridPose, MapError, Point, Pose, Vector, turn_between};

/// The most cells that a map may have along one side, as in Nav2.
pub const MAX_SIDE: usize = 32_767;
const MIN_RESOLUTION: f64 = 1e-6;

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

/// A grid's size and its place in the world. Always valid: see [`Geometry::new`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geometry {
    width: usize,
    height: usize,
    resolution: f64,
    origin: Pose,
    placement: Isometry2<f64>,
}

impl Geometry {
    /// A grid of cells `resolution` metres wide, with the outer corner of cell (0, 0) at `origin`.
    ///
    /// # Errors
    /// If a side is 0 or over [`MAX_SIDE`], or the resolution or origin is not a usable number.
    pub fn new(width: usize, height: usize, resolution: f64, origin: Pose) -> Result<Self, MapError> {
        let invalid = |cause| Err(MapError::Invalid(cause));
        if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            return invalid(format!("the map is {width} x {height} cells, but a side must have 1 to {MAX_SIDE}"));
        }
        if !(resolution.is_finite() && resolution > MIN_RESOLUTION) {
            return invalid(format!("resolution must be a number above {MIN_RESOLUTION} m, not {resolution}"));
        }
        let (x, y, yaw) = (origin.position.x, origin.position.y, origin.yaw);
        if ![x, y, yaw].iter().all(|value| value.is_finite()) {
            return invalid(format!("origin must be finite, not [{x}, {y}, {yaw}]"));
        }
        Ok(Self { width, height, resolution, origin, placement: Isometry2::new(Vector::new(x, y), yaw) })
    }

    /// The number of columns.
    pub const fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub const fn height(&self) -> usize {
        self.height
    }

    /// A cell's side in metres.
    pub const fn resolution(&self) -> f64 {
        self.resolution
    }

    /// The outer corner of cell (0, 0), facing along row 0.
    pub const fn origin(&self) -> Pose {
        self.origin
    }

    /// All the grid's cells.
    pub const fn window(&self) -> Window {
        Window::new(Cell::new(0, 0), self.width as i32, self.height as i32)
    }

    /// Whether the cell is on the map.
    pub const fn contains(&self, cell: Cell) -> bool {
        (cell.x as usize) < self.width && (cell.y as usize) < self.height
    }

    /// The place in row-major data of a cell on the map.
    pub const fn index(&self, cell: Cell) -> usize {
        cell.y as usize * self.width + cell.x as usize
    }

    /// The place in row-major data of some columns of row `y`.
    pub fn span(&self, y: i32, columns: Range<i32>) -> Range<usize> {
        let first = self.index(Cell::new(columns.start, y));
        first..first + columns.len()
    }

    /// From metres in the map's frame to cells from the grid's corner.
    pub fn to_grid(&self, world: Point) -> GridPoint {
        self.placement.inverse_transform_point(&[world.x, world.y].into()) / self.resolution
    }

    /// From cells from the grid's corner to metres in the map's frame.
    pub fn to_world(&self, grid: GridPoint) -> Point {
        let world = self.placement * (grid * self.resolution);
        Point::new(world.x, world.y)
    }

    /// From a heading in the map's frame to one measured from the grid's rows.
    pub fn yaw_to_grid(&self, yaw: f64) -> f64 {
        turn_between(self.origin.yaw, yaw)
    }

    /// [`Self::to_grid`] with the heading.
    pub fn pose_to_grid(&self, world: Pose) -> GridPose {
        GridPose { position: self.to_grid(world.position), yaw: self.yaw_to_grid(world.yaw) }
    }

    /// [`Self::to_world`] with the heading, which comes out within half a turn of 0.
    #[inline]
    pub fn pose_to_world(&self, grid: GridPose) -> Pose {
        Pose { position: self.to_world(grid.position), yaw: turn_between(-self.origin.yaw, grid.yaw) }
    }

    /// The cell under a position in metres, if that is on the map.
    pub fn cell_at(&self, world: Point) -> Option<Cell> {
        let grid = self.to_grid(world);
        Some(Cell::containing(grid)).filter(|&cell| grid.x >= 0.0 && grid.y >= 0.0 && self.contains(cell))
    }

    /// A cell's centre in metres.
    pub fn centre(&self, cell: Cell) -> Point {
        self.to_world(cell.centre())
    }
}

/// The map's bounds, for messages.
impl fmt::Display for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let far = self.to_world(GridPoint::new(self.width as f64, self.height as f64));
        write!(f, "{:.3} to {far:.3}", self.origin.position)?;
        if self.origin.yaw != 0.0 {
            write!(f, ", turned by {:.3} rad", self.origin.yaw)?;
        }
        Ok(())
    }
}
