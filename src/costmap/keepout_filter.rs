//! Nav2's keepout filter: zones laid over the costs after inflation, and so without a margin.

use std::sync::Arc;

use super::{Costmap, INSCRIBED, LETHAL, UNKNOWN};
use crate::map::{Cell, Geometry, GridPoint, OccupancyGrid, Point, Vector, Window};

/// A mask in the map's frame, of any resolution and origin. Its values 0 to 100 are costs from free to lethal.
#[derive(Clone, Debug)]
pub struct KeepoutFilter {
    pub mask: Arc<OccupancyGrid>,
    /// The highest cost that a zone gets.
    pub ceiling: u8,
}

impl KeepoutFilter {
    /// Whether a position in metres is in a zone that, but for the ceiling, a robot may not enter.
    pub fn forbids(&self, position: Point) -> bool {
        self.mask.geometry().cell_at(position).and_then(|cell| self.cost(cell)).is_some_and(|cost| cost >= INSCRIBED)
    }

    fn cost(&self, cell: Cell) -> Option<u8> {
        let value = u32::try_from(self.mask.data()[self.mask.geometry().index(cell)]).ok()?;
        Some(((value.min(100) * u32::from(LETHAL) + 50) / 100) as u8)
    }

    /// Raises the costs in `window`, and replaces unknown ones.
    pub(super) fn apply(&self, geometry: &Geometry, window: Window, costs: &mut [u8]) {
        let mask = self.mask.geometry();
        let on_mask = |point| mask.to_grid(geometry.to_world(point));
        let step: Vector = on_mask(GridPoint::new(1.0, 0.0)) - on_mask(GridPoint::origin());
        for y in window.rows() {
            let row_start = on_mask(Cell::new(0, y).centre());
            for (cost, x) in costs[geometry.span(y, window.columns())].iter_mut().zip(window.columns()) {
                let at = row_start + step * f64::from(x);
                let cell = Some(Cell::new(at.x as i32, at.y as i32));
                let cell = cell.filter(|&cell| at.x >= 0.0 && at.y >= 0.0 && mask.contains(cell));
                if let Some(zone) = cell.and_then(|cell| self.cost(cell)).map(|zone| zone.min(self.ceiling)) {
                    *cost = if *cost == UNKNOWN { zone } else { zone.max(*cost) };
                }
            }
        }
    }
}

impl Costmap {
    /// Replaces the keepout filters, and returns the window of costs that may have changed.
    pub fn set_filters(&mut self, filters: Vec<KeepoutFilter>) -> Window {
        self.layers.filters = filters;
        self.inflate_around(self.geometry().window())
    }
}
