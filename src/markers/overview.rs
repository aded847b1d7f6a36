//! The part of the floor that a viewer opens on. A viewer's zoom is unknown, so sizes on screen are judged by this.

use super::shapes;
use crate::costmap::{CostView, UNKNOWN};
use crate::map::{self, Cell, GridPoint, Point, Vector, Window};

/// Width over height, as in the window of `config/planner.rviz`.
const ASPECT: f64 = 1.25;
/// How much larger than the map it is.
const MARGIN: f64 = 1.15;
const TEXT_LINES: f64 = 42.0;
/// This many of the thinnest visible strokes fill its height, at a little over two pixels each.
const STROKES: f64 = 300.0;

/// A rectangle along the axes of the map's frame that holds all known cells, with a margin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overview {
    pub centre: Point,
    /// In metres.
    pub height: f64,
}

/// For want of a map.
impl Default for Overview {
    fn default() -> Self {
        Self { centre: Point::default(), height: 12.0 }
    }
}

impl Overview {
    /// Leaves out the unknown canvas round a map, which can be a hundred times its size.
    pub fn of(costs: CostView) -> Self {
        let geometry = costs.geometry();
        let known = Some(known_cells(costs)).filter(|window| !window.is_empty()).unwrap_or(geometry.window());
        let corners = shapes::corners(known).map(|corner| geometry.to_world(corner));
        let (low, high) = map::bounds(corners.map(|corner| GridPoint::new(corner.x, corner.y)));
        let centre = Point::new(low.x.midpoint(high.x), low.y.midpoint(high.y));
        Self { centre, height: MARGIN * (high.y - low.y).max((high.x - low.x) / ASPECT) }
    }

    /// Counter-clockwise from the lower left.
    pub fn corners(self) -> [Point; 4] {
        shapes::rectangle(self.half_size()).map(|corner| self.centre + (corner - Point::default()))
    }

    /// From the centre to the upper right corner.
    fn half_size(self) -> Vector {
        Vector::new(ASPECT * self.height, self.height) / 2.0
    }

    /// Whether one shows nearly what the other does, so that a viewer need not move.
    pub fn is_like(self, other: Self) -> bool {
        self.centre.distance(other.centre) + (self.height - other.height).abs() / 2.0 <= self.height / 20.0
    }

    /// The height of a line of text that is easy to read.
    pub(super) fn text_height(self) -> f64 {
        self.height / TEXT_LINES
    }

    /// The width of a line that is easy to see.
    pub(super) fn stroke_width(self) -> f64 {
        self.height / STROKES
    }

    /// The point nearest to `wanted` at which a rectangle that reaches `half_size` from it lies inside.
    pub(super) fn hold(self, wanted: Point, half_size: Vector) -> Point {
        let play = (self.half_size() - half_size).sup(&Vector::zeros());
        self.centre + (wanted - self.centre).sup(&-play).inf(&play)
    }
}

/// Reads only the unknown cells round them, since every message of markers asks.
fn known_cells(costs: CostView) -> Window {
    let is_known = |&cost: &u8| cost != UNKNOWN;
    // Unlike a search that stops early, this is vectorised.
    let has_known = |cells: &[u8]| cells.iter().copied().min().is_some_and(|least| is_known(&least));
    let rows = || costs.costs().chunks(costs.geometry().width());
    let Some((first, last)) = rows().position(has_known).zip(rows().rposition(has_known)) else {
        return Window::default();
    };
    let (mut left, mut right) = (costs.geometry().width(), 0);
    for row in rows().take(last + 1).skip(first) {
        if has_known(&row[..left]) {
            left = row.iter().position(is_known).unwrap_or(left);
        }
        if has_known(&row[right..]) {
            right = row.iter().rposition(is_known).map_or(right, |x| x + 1);
        }
    }
    Window { min: Cell::new(left as i32, first as i32), end: Cell::new(right as i32, last as i32 + 1) }
}
