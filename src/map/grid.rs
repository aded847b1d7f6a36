//! The occupancy grid.

use super::{Geometry, MapError, Window};

/// Row-major occupancy as in `nav_msgs/OccupancyGrid`: 0 to 100, or -1 for unknown.
#[derive(Clone, Debug, PartialEq)]
pub struct OccupancyGrid {
    geometry: Geometry,
    data: Vec<i8>,
}

impl OccupancyGrid {
    /// The value of a cell that is surely free.
    pub const FREE: i8 = 0;
    /// The value of a cell that is surely occupied.
    pub const OCCUPIED: i8 = 100;
    /// The value of a cell that nobody has seen.
    pub const UNKNOWN: i8 = -1;

    /// A grid with this data, the origin's row first.
    ///
    /// # Errors
    /// If there is not exactly one value for each cell.
    pub fn new(geometry: Geometry, data: Vec<i8>) -> Result<Self, MapError> {
        check_length("map", geometry.window(), &data)?;
        Ok(Self { geometry, data })
    }

    /// A grid with one value everywhere.
    pub fn filled(geometry: Geometry, value: i8) -> Self {
        Self { geometry, data: vec![value; geometry.window().area()] }
    }

    /// The grid's size and place.
    pub const fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The same cells with their origin at another pose.
    #[cfg(feature = "ros")]
    pub(crate) fn with_origin(self, origin: super::Pose) -> Result<Self, MapError> {
        let old = self.geometry;
        Ok(Self { geometry: Geometry::new(old.width(), old.height(), old.resolution(), origin)?, ..self })
    }

    /// The grid as AMCL and Nav2's costmaps see it, which ignore the yaw of its origin.
    #[cfg(feature = "ros")]
    pub(crate) fn unrotated(self) -> Self {
        let origin = super::Pose { yaw: 0.0, ..self.geometry.origin() };
        self.with_origin(origin).expect("no check of a geometry depends on its yaw")
    }

    /// The values, the origin's row first.
    pub fn data(&self) -> &[i8] {
        &self.data
    }

    /// Gives one value to the part of `window` that is on the map.
    pub fn fill(&mut self, window: Window, value: i8) {
        let window = window.intersection(self.geometry.window());
        for y in window.rows().filter(|_| !window.is_empty()) {
            self.data[self.geometry.span(y, window.columns())].fill(value);
        }
    }

    /// Overwrites `window` with row-major `data`.
    ///
    /// # Errors
    /// If the window reaches off the map or the data do not fit it. Nothing changes then.
    pub fn update(&mut self, window: Window, data: &[i8]) -> Result<(), MapError> {
        if window.intersection(self.geometry.window()) != window {
            return Err(MapError::Invalid(format!(
                "the update of {} x {} cells at ({}, {}) reaches outside the map of {} x {}",
                window.width(),
                window.height(),
                window.min.x,
                window.min.y,
                self.geometry.width(),
                self.geometry.height()
            )));
        }
        check_length("update", window, data)?;
        for (y, row) in window.rows().zip(data.chunks(window.width().max(1))) {
            self.data[self.geometry.span(y, window.columns())].copy_from_slice(row);
        }
        Ok(())
    }
}

fn check_length(what: &str, window: Window, data: &[i8]) -> Result<(), MapError> {
    if data.len() == window.area() {
        return Ok(());
    }
    Err(MapError::Invalid(format!(
        "the {what} is {} x {} cells, so it needs {} values, but its data hold {}",
        window.width(),
        window.height(),
        window.area(),
        data.len()
    )))
}
