//! Nav2's keepout filter: zones laid over the costs after inflation, and so without a margin.

use std::sync::Arc;

use super::{Costmap, INSCRIBED, LETHAL, UNKNOWN};
use crate::map::{Cell, Geometry, GridPoint, OccupancyGrid, Point, Vector, Window};

/// The cost that a mask's value from 0 to 100 stands for.
pub(super) fn mask_cost(value: u32) -> u8 {
    ((value.min(100) * u32::from(LETHAL) + 50) / 100) as u8
}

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
        Some(mask_cost(value))
    }

    /// The cells of `window` that a finer mask forbids any part of. Its thin lines can pass between their centres.
    fn finely_forbidden(&self, geometry: &Geometry, window: Window) -> impl Iterator<Item = (Cell, u8)> {
        let (mask, Window { min, end }) = (self.mask.geometry(), window);
        let corners = [(min.x, min.y), (min.x, end.y), (end.x, min.y), (end.x, end.y)];
        let on_mask = |(x, y): (i32, i32)| {
            let at = mask.to_grid(geometry.to_world(GridPoint::new(x.into(), y.into())));
            Cell::new(at.x.clamp(0.0, mask.width() as f64) as i32, at.y.clamp(0.0, mask.height() as f64) as i32)
        };
        let is_finer = mask.resolution() < geometry.resolution();
        let under = is_finer.then(|| Window::around(corners.map(on_mask)).intersection(mask.window()));
        under.into_iter().flat_map(Window::cells).filter_map(move |cell| {
            let cost = self.cost(cell).filter(|&cost| cost >= INSCRIBED)?;
            geometry.cell_at(mask.centre(cell)).filter(|&ours| window.contains(ours)).map(|ours| (ours, cost))
        })
    }

    /// Whether it makes a cell of a map impassable.
    pub(super) fn blocks(&self, geometry: &Geometry, cell: Cell) -> bool {
        self.ceiling >= INSCRIBED
            && (self.forbids(geometry.centre(cell))
                || self.finely_forbidden(geometry, Window::new(cell, 1, 1)).next().is_some())
    }

    /// Raises the costs in `window`, and replaces unknown ones.
    pub(super) fn apply(&self, geometry: &Geometry, window: Window, costs: &mut [u8]) {
        let raise = |cost: &mut u8, zone: u8| {
            *cost = if *cost == UNKNOWN { zone.min(self.ceiling) } else { zone.min(self.ceiling).max(*cost) };
        };
        for (cell, zone) in self.finely_forbidden(geometry, window) {
            raise(&mut costs[geometry.index(cell)], zone);
        }
        let mask = self.mask.geometry();
        let on_mask = |point| mask.to_grid(geometry.to_world(point));
        let step: Vector = on_mask(GridPoint::new(1.0, 0.0)) - on_mask(GridPoint::origin());
        for y in window.rows() {
            let row_start = on_mask(Cell::new(0, y).centre());
            for (cost, x) in costs[geometry.span(y, window.columns())].iter_mut().zip(window.columns()) {
                let at = row_start + step * f64::from(x);
                let cell = Some(Cell::new(at.x as i32, at.y as i32));
                let cell = cell.filter(|&cell| at.x >= 0.0 && at.y >= 0.0 && mask.contains(cell));
                if let Some(zone) = cell.and_then(|cell| self.cost(cell)) {
                    raise(cost, zone);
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
