//! The link between cells and metres.

use std::fmt;
use std::ops::Range;

use nalgebra::Isometry2;

use super::{Cell, GridPoint, GridPose, MapError, Point, Pose, Vector, Window, turn_between};

/// The most cells that a map may have along one side, as in Nav2.
pub const MAX_SIDE: usize = 32_767;
const MIN_RESOLUTION: f64 = 1e-6;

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
