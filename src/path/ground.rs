//! The costmap as a continuous surface: what a segment touches, and what it costs.

use crate::costmap::{CostView, FREE, MAX_GRADED, UNKNOWN};
use crate::map::{Cell, Point, Window};
use crate::search::StepCosts;
use crate::settings::Settings;

/// Smoothing stays this many cells from blocked ones, so that rounding to metres cannot put it in one.
const MARGIN: f64 = 1e-6;
/// Metres between the samples of a segment's cost.
const SAMPLE_SPACING: f64 = 0.1;
/// The side, in cells, of the box that holds a short segment.
const BOX: i32 = 3;
/// How far, in metres, a path may stray in unknown space from the box round the route's own crossing.
const UNKNOWN_LEEWAY: f64 = 0.25;
/// What a blocked cell weighs beyond the dearest passable one. It pushes paths away even where costs are ignored.
const BLOCKED_EXTRA: f64 = 1.0;

/// Costs, with the settings' view of what is passable and how much a cost weighs.
#[derive(Clone)]
pub struct Ground<'a> {
    pub(super) costs: CostView<'a>,
    steps: StepCosts,
    /// By cost: how much dearer than free floor a unit of travel is.
    extra: [f32; 256],
    samples_per_cell: f64,
    unknown_crossed: Vec<Window>,
}

impl<'a> Ground<'a> {
    /// The ground under valid settings.
    pub fn new(costs: CostView<'a>, settings: &Settings) -> Self {
        let steps = StepCosts::new(settings);
        let multiplier = settings.cost_travel_multiplier;
        let extra = |cost: u8| f64::from(cost) * (multiplier / f64::from(MAX_GRADED));
        let extra =
            std::array::from_fn(|cost| steps.graded(cost as u8).map_or(multiplier + BLOCKED_EXTRA, extra) as f32);
        let samples_per_cell = (costs.geometry().resolution() / SAMPLE_SPACING).min(1.0);
        Self { costs, steps, extra, samples_per_cell, unknown_crossed: Vec::new() }
    }

    /// Whether the robot may stand in a cell.
    #[inline]
    pub fn is_passable(&self, cell: Cell) -> bool {
        self.steps.passable(self.costs.cost(cell))
    }

    /// The same ground, on which segments may cross unknown space only about where this route does.
    ///
    /// Thin walls are often unknown on a map, and a short cut must not go through one that the search went round.
    pub(super) fn along(&self, route: &[Point]) -> Self {
        let is_unknown = |cell: &Cell| self.costs.cost(*cell) == UNKNOWN;
        let cells: Vec<_> = route.iter().map(|point| Cell::new(point.x as i32, point.y as i32)).collect();
        let crossings = cells.chunk_by(|a, b| is_unknown(a) == is_unknown(b)).filter(|run| is_unknown(&run[0]));
        let leeway = (UNKNOWN_LEEWAY / self.costs.geometry().resolution()) as i32 + 1;
        let unknown_crossed = crossings.map(|run| Window::around(run.iter().copied()).grown(leeway)).collect();
        Self { unknown_crossed, ..*self }
    }

    /// Whether a segment stays off blocked cells, their edges and their corners. Exact, not sampled.
    #[inline]
    pub(super) fn is_clear(&self, a: Point, b: Point) -> bool {
        // Most segments are a cell or two long, with nothing blocked in the box round them.
        let [left, right, low, high] =
            [a.x.min(b.x) - MARGIN, a.x.max(b.x) + MARGIN, a.y.min(b.y) - MARGIN, a.y.max(b.y) + MARGIN];
        let corner = Cell::new(left as i32, low as i32);
        let in_box = left >= 0.0 && low >= 0.0 && right < f64::from(corner.x + BOX) && high < f64::from(corner.y + BOX);
        (in_box && self.is_box_graded(corner)) || self.is_clear_by_rows(a, b)
    }

    fn is_clear_by_rows(&self, a: Point, b: Point) -> bool {
        let is_off_limits =
            |cell| self.costs.cost(cell) == UNKNOWN && !self.unknown_crossed.iter().any(|zone| zone.contains(cell));
        let mut touches_unknown = false;
        let is_passable = cells_within(a, b, MARGIN).all(|cell| {
            let cost = self.costs.cost(cell);
            touches_unknown |= cost == UNKNOWN;
            self.steps.passable(cost)
        });
        // A route's diagonal steps touch the corners of unknown cells, so that much is allowed.
        is_passable && !(touches_unknown && cells_within(a, b, -MARGIN).any(is_off_limits))
    }

    #[inline]
    fn is_box_graded(&self, corner: Cell) -> bool {
        let geometry = self.costs.geometry();
        let row = |y| &self.costs.costs()[geometry.index(corner.offset((0, y)))..][..BOX as usize];
        geometry.contains(corner.offset((BOX - 1, BOX - 1)))
            && (0..BOX).all(|y| row(y).iter().fold(0, |most, &cost| cost.max(most)) <= MAX_GRADED)
    }

    /// A point of a passable cell, moved by a hair if it is on the edge of a blocked one.
    pub(super) fn outside_margin(&self, point: Point) -> Point {
        let inside = |value: f64| value.floor() + value.fract().clamp(2.0 * MARGIN, 1.0 - 2.0 * MARGIN);
        if self.is_clear(point, point) { point } else { point.map(inside) }
    }

    /// The extra cost of a segment on the map, by sampling. It stops counting once it is over the budget.
    pub(crate) fn exposure(&self, a: Point, b: Point, budget: f64) -> f64 {
        const ONE: f64 = (1_u64 << 32) as f64;
        let length = (b - a).norm();
        let samples = (length * self.samples_per_cell) as u32 + 1;
        let (stride, weight) = ((b - a) / f64::from(samples), length / f64::from(samples));
        // Fixed point, because most of the smoothing's samples are taken here.
        let [mut x, mut y] = [a.x + stride.x / 2.0, a.y + stride.y / 2.0].map(|value| (value * ONE) as i64);
        let [dx, dy] = [stride.x, stride.y].map(|value| (value * ONE) as i64);
        let (costs, width) = (self.costs.costs(), self.costs.geometry().width());
        let mut total = 0.0;
        for _ in 0..samples {
            let cost = costs[(y >> 32) as usize * width + (x >> 32) as usize];
            if cost != FREE {
                total += f64::from(self.extra[usize::from(cost)]) * weight;
                if total > budget {
                    break;
                }
            }
            (x, y) = (x + dx, y + dy);
        }
        total
    }

    /// Whether a point's cell costs nothing extra. Off the map there is nothing to keep away from.
    #[inline]
    pub(super) fn is_free(&self, point: Point) -> bool {
        let cell = Cell::new(point.x as i32, point.y as i32);
        self.extra[usize::from(self.costs.cost(cell))] == 0.0 || !self.costs.geometry().contains(cell)
    }

    /// The extra cost of a unit of travel at a point, interpolated between cells' centres.
    #[inline]
    pub(super) fn extra_at(&self, point: Point) -> f64 {
        let geometry = self.costs.geometry();
        let split = |value: f64, cells: usize| {
            let value = (value - 0.5).clamp(0.0, (cells - 1) as f64);
            let low = value as u32;
            (low as usize, (low as usize + 1).min(cells - 1), value - f64::from(low))
        };
        let ((left, right, across), (low, high, up)) =
            (split(point.x, geometry.width()), split(point.y, geometry.height()));
        let at = |x: usize, y: usize| f64::from(self.extra[usize::from(self.costs.costs()[y * geometry.width() + x])]);
        let row = |y| at(left, y) + (at(right, y) - at(left, y)) * across;
        row(low) + (row(high) - row(low)) * up
    }
}

/// Every cell that a segment enters, row by row. Two cells that meet at a corner do not let it slip between.
pub fn cells_along(a: Point, b: Point) -> impl Iterator<Item = Cell> {
    cells_within(a, b, 0.0)
}

/// The cells that come within `margin` of a segment. A negative one leaves out cells that it only touches.
#[inline]
fn cells_within(a: Point, b: Point, margin: f64) -> impl Iterator<Item = Cell> {
    let (low, high) = if a.y <= b.y { (a, b) } else { (b, a) };
    let (slope, reach) = ((high.x - low.x) / (high.y - low.y), margin.max(0.0));
    (floor(low.y - reach)..floor(high.y + reach) + 1).flat_map(move |y| {
        let (bottom, top) = (f64::from(y) - reach, f64::from(y + 1) + reach);
        let enters = if bottom <= low.y {
            low.x
        } else if bottom < high.y {
            low.x + (bottom - low.y) * slope
        } else {
            high.x
        };
        let leaves = if top >= high.y { high.x } else { low.x + (top - low.y) * slope };
        let (left, right) = if enters < leaves { (enters, leaves) } else { (leaves, enters) };
        let first = floor(left - margin);
        (first..floor(right + margin).max(first) + 1).map(move |x| Cell::new(x, y))
    })
}

/// `f64::floor` is a library call on plain x86-64.
#[inline]
fn floor(value: f64) -> i32 {
    let truncated = value as i32;
    truncated.saturating_sub(i32::from(value < f64::from(truncated)))
}
