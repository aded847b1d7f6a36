//! What all pictures share: part of a costmap, with axes and a footer.

use image::RgbImage;

use super::canvas::{Canvas, Colour, Pixel, text_width};
use super::cells::Viewport;
use super::footer::{Footer, Key};
use super::{ENDS, INFLATED, KEEPOUT, UNEXPLORED, WALL, WHITE, ZONES, axes};
use crate::costmap::{CostView, UNKNOWN};
use crate::map::{CellSet, Point, Window};
use crate::search::Trace;
use crate::settings::{Rule, Zone};

/// Leaves room for a caption under a narrow map.
const LEAST_WIDTH: u32 = 480;
/// The key for [`Figure::stop`].
pub const ENDS_KEY: Key = ("start (hollow), goal", ENDS);

/// Those of the keys that have `true` beside them.
pub fn keys_in_use(keys: impl IntoIterator<Item = (Key, bool)>) -> Vec<Key> {
    keys.into_iter().filter_map(|(key, is_used)| is_used.then_some(key)).collect()
}

/// A drawn map, to draw more on.
pub struct Figure<'a> {
    pub canvas: Canvas,
    viewport: Viewport,
    costs: CostView<'a>,
}

impl<'a> Figure<'a> {
    /// Draws a window of the map, with its axes at most `side` pixels wide and high. The map's own keys follow `legend`.
    pub fn new(
        costs: CostView<'a>,
        (window, side): (Window, u32),
        trace: &Trace,
        shaded: &[(&CellSet, Colour)],
        caption: &str,
        legend: &[Key],
    ) -> Self {
        let (geometry, (left, below)) = (costs.geometry(), axes::MARGINS);
        let mut viewport = Viewport::fit(window, side - left);
        let (map_width, map_height) = viewport.size();
        let width = (left + map_width).max(LEAST_WIDTH);
        viewport.corner.0 = left + (width - left - map_width) / 2;

        let has_unknown = window.rows().any(|y| costs.costs()[geometry.span(y, window.columns())].contains(&UNKNOWN));
        let zones = costs.zones().map_or(&[][..], |layout| layout.zones.all());
        let own = keys_in_use([
            (("obstacle", WALL), true),
            (("inflated", INFLATED), true),
            (("keepout", KEEPOUT), costs.has_keepout() || zones.iter().any(|zone| zone.rule == Rule::Keepout)),
            (("zone", ZONES), !zones.is_empty()),
            (("unknown", UNEXPLORED), has_unknown),
        ]);
        let legend = [legend, &own].concat();
        let footer = Footer::new(width, caption, &legend, viewport.pixels_per_cell / geometry.resolution());

        let mut canvas = Canvas::new(width, map_height + below + footer.height);
        viewport.draw(&mut canvas, costs, trace);
        for &(cells, colour) in shaded {
            viewport.shade(&mut canvas, cells, colour);
        }
        for (from, to) in zones.iter().flat_map(Zone::strokes) {
            canvas.line([from, to].map(|point| viewport.pixel(geometry.to_grid(point))), 2.0, ZONES);
        }
        axes::draw(&mut canvas, &viewport, geometry);
        footer.draw(&mut canvas, map_height + below);
        Self { canvas, viewport, costs }
    }

    pub fn pixel(&self, point: Point) -> Pixel {
        self.viewport.pixel(self.costs.geometry().to_grid(point))
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, width: f32, colour: Colour) {
        let pixels: Vec<_> = points.into_iter().map(|point| self.pixel(point)).collect();
        self.canvas.line(pixels, width, colour);
    }

    /// Marks a stop, if it is on the map. A start is hollow.
    pub fn stop(&mut self, point: Point, is_start: bool) {
        if self.costs.geometry().cell_at(point).is_some() {
            self.canvas.disc(self.pixel(point), 7.0, ENDS);
            if is_start {
                self.canvas.disc(self.pixel(point), 3.5, WHITE);
            }
        }
    }

    /// Writes on a white ground beside a point, on the side where there is room.
    pub fn label(&mut self, point: Point, text: &str, colour: Colour) {
        let ((x, y), width) = (self.pixel(point), text_width(text));
        let right = (self.viewport.corner.0 + self.viewport.size().0) as f32;
        let (x, y) = (if x + width + 16.0 < right { x + 14.0 } else { (x - width - 14.0).max(0.0) }, y.max(9.0));
        self.canvas.rectangle((x - 2.0, y - 9.0), (width + 4.0, 18.0), WHITE);
        self.canvas.text((x, y), text, colour);
    }

    pub fn into_image(self) -> RgbImage {
        self.canvas.into_image()
    }
}
