//! Drawing the grid's cells at any scale.

use super::canvas::{Canvas, Colour, Pixel, mix};
use super::{CLOSED, INFLATED, KEEPOUT, OPEN, UNEXPLORED, WALL, WHITE};
use crate::costmap::{CostView, INSCRIBED, LETHAL, Terrain, UNKNOWN};
use crate::map::{Cell, CellSet, GridPoint, Window};
use crate::search::Trace;

/// The part of a grid that a picture shows, and at what size. Row 0 is at the bottom.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub window: Window,
    pub pixels_per_cell: f64,
    /// Where the window's top left corner is drawn.
    pub corner: (u32, u32),
}

impl Viewport {
    /// The largest view of `window` within `side` pixels. Cells that are large enough to count all get the same size.
    pub fn fit(window: Window, side: u32) -> Self {
        let scale = f64::from(side) / window.width().max(window.height()) as f64;
        Self { window, pixels_per_cell: if scale >= 3.0 { scale.floor() } else { scale }, corner: (0, 0) }
    }

    pub fn size(&self) -> (u32, u32) {
        let pixels = |cells: usize| ((cells as f64 * self.pixels_per_cell).round() as u32).max(1);
        (pixels(self.window.width()), pixels(self.window.height()))
    }

    /// Where a point is drawn.
    pub fn pixel(&self, point: GridPoint) -> Pixel {
        let (right, down) = (point.x - f64::from(self.window.min.x), f64::from(self.window.end.y) - point.y);
        let place = |corner: u32, cells: f64| (f64::from(corner) + cells * self.pixels_per_cell) as f32;
        (place(self.corner.0, right), place(self.corner.1, down))
    }

    /// The cells that one pixel stands for. Every cell belongs to at least one.
    fn cells_in(&self, x: u32, y: u32) -> Window {
        let (width, height) = self.size();
        let span = |pixel: u32, pixels: u32, cells: usize| {
            let bound = |pixel: u32| (pixel as usize * cells / pixels as usize) as i32;
            (bound(pixel), (bound(pixel + 1) - bound(pixel)).max(1))
        };
        let (column, columns) = span(x, width, self.window.width());
        let (row, rows) = span(height - 1 - y, height, self.window.height());
        Window::new(self.window.min.offset((column, row)), columns, rows)
    }

    /// Each pixel's place on the canvas, with its cells.
    fn pixels(&self) -> impl Iterator<Item = (u32, u32, Window)> {
        let (width, height) = self.size();
        let pixel = |x: u32, y: u32| (self.corner.0 + x, self.corner.1 + y, self.cells_in(x, y));
        (0..height).flat_map(move |y| (0..width).map(move |x| pixel(x, y)))
    }

    /// Colours the pixels that stand for nothing but cells of a set, so that thin walls stay.
    pub fn shade(&self, canvas: &mut Canvas, set: &CellSet, colour: Colour) {
        for (x, y, _) in self.pixels().filter(|(.., cells)| cells.cells().all(|cell| set.contains(cell))) {
            canvas.tint(x, y, colour, 0.7);
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, costs: CostView, trace: &Trace) {
        for (x, y, cells) in self.pixels() {
            canvas.tint(x, y, colour(cells, costs, trace), 1.0);
        }
    }
}

/// The colour of some cells. Walls and open cells are thin, so one of them outweighs the rest.
fn colour(cells: Window, costs: CostView, trace: &Trace) -> Colour {
    if let Some(wall) = cells.cells().find(|&cell| costs.cost(cell) == LETHAL) {
        return if costs.terrain(wall) == Terrain::Keepout { KEEPOUT } else { WALL };
    }
    let middle = Cell::new(cells.min.x.midpoint(cells.end.x - 1), cells.min.y.midpoint(cells.end.y - 1));
    let floor = match costs.cost(middle) {
        UNKNOWN => UNEXPLORED,
        INSCRIBED => INFLATED,
        cost => mix(WHITE, INFLATED, 0.65 * f32::from(cost) / f32::from(INSCRIBED)),
    };
    let closed = if trace.closed.contains(middle) { CLOSED } else { WHITE };
    let overlay = if cells.cells().any(|cell| trace.open.contains(cell)) { OPEN } else { closed };
    // Multiplied, so that the inflation shows through.
    std::array::from_fn(|index| (u16::from(floor[index]) * u16::from(overlay[index]) / 255) as u8)
}
