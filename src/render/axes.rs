//! Coordinates in the map's frame along a picture's edges, with a dotted grid.

use super::WALL;
use super::canvas::{Canvas, Colour, text_width};
use super::cells::Viewport;
use super::footer::round_length;
use crate::map::{Cell, Geometry, GridPoint, Point};

/// Pixels for the labels, to the left of the map and under it.
pub const MARGINS: (u32, u32) = (64, 26);
const WIDEST_SPACING: f64 = 170.0;
const TICK: f32 = 5.0;
const GRID: Colour = [60, 90, 140];
const DOT_SPACING: f64 = 4.0;

pub fn draw(canvas: &mut Canvas, viewport: &Viewport, geometry: &Geometry) {
    let (window, pixel) = (viewport.window, geometry.resolution() / viewport.pixels_per_cell);
    let (step, digits) = round_length(WIDEST_SPACING * pixel);
    let corner = |x: i32, y: i32| geometry.to_world(GridPoint::new(x.into(), y.into()));
    let origin = corner(window.min.x, window.min.y);
    let ends = [corner(window.end.x, window.min.y), corner(window.min.x, window.end.y)];
    let diagonal = ends[0].distance(ends[1]);
    // On a map that is turned far enough, y changes most along the bottom edge.
    let is_turned = (ends[0] - origin).iamax() == 1;
    // Edge 0 is the bottom and 1 the left; axis 0 is x and 1 is y.
    for (edge, end) in ends.into_iter().enumerate() {
        let axis = edge ^ usize::from(is_turned);
        let [from, to] = [origin, end].map(|point| [point.x, point.y][axis]);
        let first = ((from.min(to) - diagonal) / step).ceil();
        for line in 0..=(3.0 * diagonal / step) as u32 {
            // Adding 0 turns -0 into 0, for the label.
            let value = (first + f64::from(line)) * step + 0.0;
            let share = (value - from) / (to - from);
            let at = origin + (end - origin) * share;
            let dots = (2.0 * diagonal / pixel / DOT_SPACING) as i32;
            for along in (-dots..dots).map(|dot| f64::from(dot) * DOT_SPACING * pixel) {
                let dot = if axis == 0 { Point::new(at.x, at.y + along) } else { Point::new(at.x + along, at.y) };
                if window.contains(Cell::containing(geometry.to_grid(dot))) {
                    let (x, y) = viewport.pixel(geometry.to_grid(dot));
                    canvas.tint(x as u32, y as u32, GRID, 0.55);
                }
            }
            // A label at the far end would be cut off.
            if share >= 0.0 && (1.0 - share) * origin.distance(end) > [30.0, 8.0][edge] * pixel {
                let label = format!("{} {value:.digits$}", ["x", "y"][axis]);
                let ((x, y), width) = (viewport.pixel(geometry.to_grid(at)), text_width(&label));
                let (tip, text) = if edge == 0 {
                    ((x, y + TICK), (x - width / 2.0, y + 3.0 * TICK))
                } else {
                    ((x - TICK, y), ((x - width - 1.5 * TICK).max(0.0), y))
                };
                canvas.line([(x, y), tip], 1.0, WALL);
                canvas.text(text, &label, WALL);
            }
        }
    }
}
