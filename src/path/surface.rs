//! The costmap as a continuous surface: what a segment touches, and what it costs.

use super::is_lawful;
use super::raster::{FRACTION_BITS, cell_under, cells_within, fixed};
use crate::costmap::{CostView, FREE, INSCRIBED, LETHAL, MAX_GRADED, UNKNOWN};
use crate::map::{Cell, GridPoint, GridPose, Window};
use crate::search::StepCosts;
use crate::settings::Planning;

/// Smoothing stays this many cells from blocked ones, so that rounding to metres cannot put it in one.
const MARGIN: f64 = 1e-6;
/// A point this near to a cell, along both axes, is past the centres of its neighbours.
const TO_CENTRES: f64 = 0.5 - 1e-4;
/// Metres between the samples of a segment's cost.
const SAMPLE_SPACING: f64 = 0.1;

/// How far, in metres, a path may stray in unknown space from the box round the route's own crossing.
const UNKNOWN_LEEWAY: f64 = 0.25;
/// What a blocked cell weighs beyond the dearest passable one. It pushes paths away even where costs are ignored.
const BLOCKED_EXTRA: f64 = 1.0;

/// Whether the robot's body fits along a segment.
pub type Fits<'a> = &'a dyn Fn(GridPoint, GridPoint) -> bool;

/// Costs, with the settings' view of what is passable and how much a cost weighs.
#[derive(Clone)]
pub struct CostSurface<'a> {
    pub(super) costs: CostView<'a>,
    steps: StepCosts,
    /// By cost: how much dearer than free floor a unit of travel is.
    extra: [f32; 256],
    samples_per_cell: f64,
    unknown_crossed: Vec<Window>,
}

impl<'a> CostSurface<'a> {
    pub fn new(costs: CostView<'a>, settings: &Planning) -> Self {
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

    /// The same surface, on which segments may cross unknown space only about where this route does.
    ///
    /// Thin walls are often unknown on a map, and a short cut must not go through one that the search went round.
    pub(super) fn along(&self, route: &[GridPoint]) -> Self {
        let unknown: Vec<_> =
            (0..route.len()).filter(|&index| self.costs.cost(cell_under(route[index])) == UNKNOWN).collect();
        let leeway = (UNKNOWN_LEEWAY / self.costs.geometry().resolution()) as i32 + 1;
        let zone =
            |crossing: &[usize]| Window::around(crossing.iter().map(|&index| cell_under(route[index]))).grown(leeway);
        let unknown_crossed = unknown.chunk_by(|before, after| before + 1 == *after).map(zone).collect();
        Self { unknown_crossed, ..*self }
    }

    /// How many times dearer than free floor it is to move at a point.
    #[inline]
    pub fn weight(&self, point: GridPoint) -> f64 {
        1.0 + f64::from(self.extra[usize::from(self.costs.cost(cell_under(point)))])
    }

    /// The cost of a path in cells of free travel, counted as a route's is.
    pub fn cost_along(&self, poses: &[GridPose]) -> f64 {
        let weight =
            |pose: &GridPose| self.weight(pose.position).min(1.0 + f64::from(self.extra[usize::from(MAX_GRADED)]));
        poses
            .windows(2)
            .map(|pair| (pair[1].position - pair[0].position).norm() * weight(&pair[0]).midpoint(weight(&pair[1])))
            .sum()
    }

    /// Whether a segment keeps between the centres of passable cells. It is then as far from walls as they are.
    pub fn is_between_centres(&self, a: GridPoint, b: GridPoint) -> bool {
        cells_within(a, b, TO_CENTRES).all(|cell| self.is_passable(cell) || !self.costs.geometry().contains(cell))
    }

    /// Whether a segment stays off blocked cells, their edges and their corners. Exact, not sampled.
    #[inline]
    pub(super) fn is_passable_along(&self, a: GridPoint, b: GridPoint) -> bool {
        // Among close walls most short cuts are blocked, and most of those in the middle.
        self.is_passable(cell_under(a.lerp(&b, 0.5)))
            && (self.is_box_clear(a, b, 2.0 * MARGIN) || self.is_clear_by_rows(a, b))
    }

    /// The same, it keeps to one-way zones, and the body `fits` along it. That is asked only of a segment that passes close by a blocked cell.
    #[inline]
    pub fn is_clear(&self, a: GridPoint, b: GridPoint, fits: Fits) -> bool {
        (self.is_box_clear(a, b, TO_CENTRES) || (self.is_passable_along(a, b) && fits(a, b)))
            && is_lawful(self.costs, a, b)
    }

    /// The quick test, which most segments pass: a bounding box under 8 cells a side with no forbidden cell in it.
    #[inline(always)]
    fn is_box_clear(&self, a: GridPoint, b: GridPoint, margin: f64) -> bool {
        const BYTES: u64 = u64::MAX / 255;
        let span = |a: f64, b: f64| {
            let (a, b, margin) = (fixed(a), fixed(b), fixed(margin));
            (((a.min(b) - margin) >> FRACTION_BITS) as usize, ((a.max(b) + margin) >> FRACTION_BITS) as usize)
        };
        let ((left, right), (low, high)) = (span(a.x, b.x), span(a.y, b.y));
        let (costs, width, height) =
            (self.costs.costs(), self.costs.geometry().width(), self.costs.geometry().height());
        if left > right || right >= width || low > high || high >= height || (right - left) | (high - low) >= 8 {
            return false;
        }
        // Eight cells at once: a byte keeps its top bit if it is at least `least`, which is over 127.
        let row = |y: usize| {
            costs[y * width + left..]
                .first_chunk()
                .map_or(u64::from(LETHAL) * BYTES, |&bytes| u64::from_le_bytes(bytes))
        };
        let from = |least: u8, row: u64| row & ((row & (0x7f * BYTES)) + u64::from(least.wrapping_neg()) * BYTES);
        let is_none = |found: u64| (found & (0x80 * BYTES)) << (8 * (7 - (right - left))) == 0;
        let ungraded = |y: usize| from(INSCRIBED, row(y));
        is_none((low + 1..high).fold(ungraded(low) | ungraded(high), |found, y| found | ungraded(y))) || {
            let corners = [Cell::new(left as i32, low as i32), Cell::new(right as i32, high as i32)];
            self.unknown_crossed.iter().any(|zone| zone.contains(corners[0]) && zone.contains(corners[1]))
                && (low..high + 1).all(|y| is_none(ungraded(y) & !from(UNKNOWN, row(y))))
        }
    }

    #[inline(never)]
    fn is_clear_by_rows(&self, a: GridPoint, b: GridPoint) -> bool {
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

    /// A point of a passable cell, moved by a hair if it is on the edge of a blocked one.
    pub(super) fn outside_margin(&self, point: GridPoint) -> GridPoint {
        let inside = |value: f64| value.floor() + value.fract().clamp(2.0 * MARGIN, 1.0 - 2.0 * MARGIN);
        if self.is_passable_along(point, point) { point } else { point.map(inside) }
    }

    /// The extra cost of a segment on the map, by sampling. It stops counting once it is over the budget.
    pub(super) fn extra_cost(&self, a: GridPoint, b: GridPoint, budget: f64) -> f64 {
        let length = (b - a).norm();
        let samples = (fixed(length * self.samples_per_cell) >> FRACTION_BITS) + 1;
        let share = (samples as f64).recip();
        let (dx, dy, weight) = (fixed((b.x - a.x) * share), fixed((b.y - a.y) * share), length * share);
        let (mut x, mut y) = (fixed(a.x) + dx / 2, fixed(a.y) + dy / 2);
        let (costs, width) = (self.costs.costs(), self.costs.geometry().width() as i64);
        let mut total = 0.0;
        for _ in 0..samples {
            let cost = *costs.get(((y >> FRACTION_BITS) * width + (x >> FRACTION_BITS)) as usize).unwrap_or(&LETHAL);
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
    pub(super) fn is_free(&self, point: GridPoint) -> bool {
        let cell = cell_under(point);
        self.extra[usize::from(self.costs.cost(cell))] == 0.0 || !self.costs.geometry().contains(cell)
    }

    /// The extra cost of a unit of travel at a point, interpolated between cells' centres.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "three calls side by side share their set-up")]
    pub(super) fn extra_at(&self, point: GridPoint) -> f64 {
        let (costs, width, height) =
            (self.costs.costs(), self.costs.geometry().width(), self.costs.geometry().height());
        let split = |value: f64, cells: usize| {
            let value = fixed(value - 0.5).max(0).min((cells as i64 - 1) << FRACTION_BITS);
            let share = (value as u32 >> 1) as i32 as f32 * 0.5_f32.powi(31);
            ((value >> FRACTION_BITS) as usize, usize::from(share > 0.0), share)
        };
        let ((x, right, across), (y, above, up)) = (split(point.x, width), split(point.y, height));
        let at = |index: usize| self.extra[usize::from(costs[index])];
        let row = |index: usize| at(index) + (at(index + right) - at(index)) * across;
        let (low, high) = (row(y * width + x), row((y + above) * width + x));
        f64::from(low + (high - low) * up)
    }
}
