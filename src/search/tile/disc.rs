//! Cells that one search keeps out of, without a copy of the costs.

use crate::map::{Cell, Window};

/// The cells whose centres are within `radius` cells of that of `centre`.
#[derive(Clone, Copy, Debug)]
pub struct Disc {
    pub centre: Cell,
    pub radius: f64,
}

impl Disc {
    pub fn contains(&self, cell: Cell) -> bool {
        (cell.centre() - self.centre.centre()).norm_squared() <= self.radius * self.radius
    }

    pub(super) fn window(&self) -> Window {
        Window::around([self.centre]).grown(self.radius as i32)
    }
}
