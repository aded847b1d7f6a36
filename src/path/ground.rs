//! The costmap as a continuous surface: what a segment touches, and what it costs.

use std::ops::RangeInclusive;

use crate::costmap::{CostView, MAX_GRADED};
use crate::map::{Cell, Point};
use crate::search::StepCosts;
use crate::settings::Settings;

/// Smoothing stays this many cells from blocked ones, so that rounding to metres cannot put it in one.
const MARGIN: f64 = 1e-6;
/// What a blocked cell weighs beyond the dearest passable one. It pushes paths away even where costs are ignored.
const BLOCKED_EXTRA: f64 = 1.0;

/// Costs, with the settings' view of what is passable and how much a cost weighs.
#[derive(Clone)]
pub struct Ground<'a> {
    pub(super) costs: CostView<'a>,
    steps: StepCosts,
    /// By cost: how much dearer than free floor a unit of travel is.
    extra: [f32; 256],
}

impl<'a> Ground<'a> {
    /// The ground under valid settings.
    pub fn new(costs: CostView<'a>, settings: &Settings) -> Self {
        let steps = StepCosts::new(settings);
        let multiplier = settings.cost_travel_multiplier;
        let extra = |cost: u8| f64::from(cost) * (multiplier / f64::from(MAX_GRADED));
        let extra =
            std::array::from_fn(|cost| steps.graded(cost as u8).map_or(multiplier + BLOCKED_EXTRA, extra) as f32);
        Self { costs, steps, extra }
    }

    /// Whether the robot may stand in a cell.
    #[inline]
    pub fn is_passable(&self, cell: Cell) -> bool {
        self.steps.passable(self.costs.cost(cell))
    }

    /// Whether a segment stays off blocked cells, their edges and their corners. Exact, not sampled.
    #[inline]
    pub fn is_clear(&self, a: Point, b: Point) -> bool {
        spans(a, b, MARGIN).all(|(y, columns)| columns.into_iter().all(|x| self.is_passable(Cell::new(x, y))))
    }

    /// A point of a passable cell, moved by a hair if it is on the edge of a blocked one.
    pub(super) fn outside_margin(&self, point: Point) -> Point {
        let inside = |value: f64| value.floor() + value.fract().clamp(2.0 * MARGIN, 1.0 - 2.0 * MARGIN);
        if self.is_clear(point, point) { point } else { point.map(inside) }
    }

    /// The extra cost of a segment, from one sample in each cell of its length. Infinite if a sample is blocked.
    pub(super) fn exposure(&self, a: Point, b: Point) -> f64 {
        const ONE: f64 = (1_u64 << 32) as f64;
        let samples = (b - a).amax() as u32 + 1;
        let stride = (b - a) / f64::from(samples);
        // Fixed point, because most of the smoothing's samples are taken here.
        let [mut x, mut y] = [a.x + stride.x / 2.0, a.y + stride.y / 2.0].map(|value| (value * ONE) as i64);
        let [dx, dy] = [stride.x, stride.y].map(|value| (value * ONE) as i64);
        let (costs, width) = (self.costs.costs(), self.costs.geometry().width());
        let mut total = 0;
        for _ in 0..samples {
            let Some(cost) = self.steps.graded(costs[(y >> 32) as usize * width + (x >> 32) as usize]) else {
                return f64::INFINITY;
            };
            total += u32::from(cost);
            (x, y) = (x + dx, y + dy);
        }
        f64::from(total) * f64::from(self.extra[1]) * stride.norm()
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
    spans(a, b, 0.0).flat_map(|(y, columns)| columns.map(move |x| Cell::new(x, y)))
}

/// For each row, the columns that come within `margin` of a segment.
#[inline]
fn spans(a: Point, b: Point, margin: f64) -> impl Iterator<Item = (i32, RangeInclusive<i32>)> {
    let (low, high) = if a.y <= b.y { (a, b) } else { (b, a) };
    let slope = (high.x - low.x) / (high.y - low.y);
    (floor(low.y - margin)..floor(high.y + margin) + 1).map(move |y| {
        let (bottom, top) = (f64::from(y) - margin, f64::from(y + 1) + margin);
        let enters = if bottom <= low.y {
            low.x
        } else if bottom < high.y {
            low.x + (bottom - low.y) * slope
        } else {
            high.x
        };
        let leaves = if top >= high.y { high.x } else { low.x + (top - low.y) * slope };
        let (left, right) = if enters < leaves { (enters, leaves) } else { (leaves, enters) };
        (y, floor(left - margin)..=floor(right + margin))
    })
}

/// `f64::floor` is a library call on plain x86-64.
#[inline]
fn floor(value: f64) -> i32 {
    let truncated = value as i32;
    truncated.saturating_sub(i32::from(value < f64::from(truncated)))
}
