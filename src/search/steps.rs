//! What a step between two cells costs.

use crate::costmap::{CostView, MAX_GRADED, UNKNOWN};
use crate::map::{Cell, set_bits};
use crate::settings::{Connectivity, Planning};

/// The cost of no route at all. Three of these add up without overflow.
pub const UNREACHED: u32 = u32::MAX / 3;
/// The cost of a straight step between two free cells.
pub const FREE_STEP: u32 = 2 * HALF_STRAIGHT;

pub(super) const FREE_DIAGONAL: u32 = 2 * HALF_DIAGONAL;

// 577 / 408 is the square root of 2 to within 2 parts in a million.
const HALF_STRAIGHT: u32 = 408;
const HALF_DIAGONAL: u32 = 577;
pub(super) const SLOPE_BITS: u32 = 16;

/// One cell's share of a step: `base` when free, and rising in a line with the cell's cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct HalfStep {
    pub base: u32,
    /// Fixed point, with [`SLOPE_BITS`] fractional bits.
    pub slope: u32,
}

impl HalfStep {
    fn new(base: u32, multiplier: f64) -> Self {
        let slope = f64::from(base) * multiplier / f64::from(MAX_GRADED) * f64::from(1 << SLOPE_BITS);
        Self { base, slope: slope.ceil() as u32 }
    }

    /// The share of a cell whose cost is at most [`MAX_GRADED`].
    #[inline]
    pub const fn at(self, cost: u8) -> u32 {
        self.base + ((cost as u32 * self.slope) >> SLOPE_BITS)
    }
}

/// Integer step costs: length x (1 + multiplier x mean cost of the two cells / 252), the same both ways.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepCosts {
    pub(super) straight: HalfStep,
    pub(super) diagonal: HalfStep,
    /// What an unknown cell counts as.
    pub(super) unknown: u8,
    /// The highest cost of a known cell that is passable.
    pub(super) ceiling: u8,
    connectivity: Connectivity,
    /// Whether the search runs against the robot's way, which matters in one-way zones.
    is_reversed: bool,
}

impl StepCosts {
    pub fn new(settings: &Planning) -> Self {
        Self {
            straight: HalfStep::new(HALF_STRAIGHT, settings.cost_travel_multiplier),
            diagonal: match settings.connectivity {
                Connectivity::Eight => HalfStep::new(HALF_DIAGONAL, settings.cost_travel_multiplier),
                Connectivity::Four => HalfStep { base: UNREACHED, slope: 0 },
            },
            unknown: if settings.allow_unknown { MAX_GRADED } else { UNKNOWN },
            ceiling: MAX_GRADED,
            connectivity: settings.connectivity,
            is_reversed: false,
        }
    }

    /// The same for a wider robot, which cannot stand in cells that cost more than this.
    #[must_use]
    pub fn up_to(self, ceiling: u8) -> Self {
        Self { ceiling: ceiling.min(MAX_GRADED), ..self }
    }

    /// The same for a search from the other end.
    #[must_use]
    pub const fn reversed(self) -> Self {
        Self { is_reversed: !self.is_reversed, ..self }
    }

    /// By cell, a bit for each of [`Cell::STEPS`] that a one-way zone bars.
    #[inline]
    pub(super) fn bars<'a>(&self, costs: CostView<'a>) -> Option<&'a [u8]> {
        costs.zones().map(|zones| zones.bars(self.is_reversed))
    }

    /// The offsets of the cells that one step can reach.
    pub fn directions(&self) -> &'static [(i32, i32)] {
        &Cell::STEPS[..self.connectivity as usize]
    }

    /// What a cell of this cost counts as, from 0 to 252, if the robot may stand in it.
    #[inline]
    pub fn graded(&self, cost: u8) -> Option<u8> {
        if cost <= self.ceiling {
            Some(cost)
        } else {
            Some(self.unknown).filter(|&own| cost == UNKNOWN && own != UNKNOWN)
        }
    }

    /// Whether the robot may stand in a cell of this cost.
    #[inline]
    pub fn passable(&self, cost: u8) -> bool {
        self.graded(cost).is_some()
    }

    /// The cost of the step from a cell in one of the [directions](Self::directions), unless it is blocked, is barred or cuts a corner.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "the searches' innermost call")]
    pub fn step(&self, costs: CostView, from: Cell, (dx, dy): (i32, i32)) -> Option<u32> {
        let graded = |offset| self.graded(costs.cost(from.offset(offset)));
        let half = if dx == 0 || dy == 0 {
            self.straight
        } else {
            graded((dx, 0)).and(graded((0, dy))).and(Some(self.diagonal))?
        };
        let cost = half.at(graded((0, 0))?) + half.at(graded((dx, dy))?);
        let is_barred = |bars: &[u8]| {
            set_bits(u64::from(bars[costs.geometry().index(from)])).any(|bit| Cell::STEPS[bit] == (dx, dy))
        };
        (!self.bars(costs).is_some_and(is_barred)).then_some(cost)
    }

    /// The cost of following neighbouring cells, unless a step is not allowed.
    pub fn route_cost(&self, costs: CostView, cells: &[Cell]) -> Option<u64> {
        let longest_squared = if self.connectivity == Connectivity::Eight { 2 } else { 1 };
        let step = |pair: &[Cell]| {
            let (dx, dy) = (pair[1].x - pair[0].x, pair[1].y - pair[0].y);
            (1..=longest_squared)
                .contains(&(i64::from(dx).pow(2) + i64::from(dy).pow(2)))
                .then(|| self.step(costs, pair[0], (dx, dy)))?
                .map(u64::from)
        };
        cells.windows(2).map(step).sum()
    }

    /// The costs of a straight step and of getting one cell further diagonally, where all cells have this graded cost.
    #[inline]
    pub(super) fn uniform(&self, cost: u8) -> (u32, u32) {
        let straight = 2 * self.straight.at(cost);
        (straight, (2 * self.diagonal.at(cost)).min(2 * straight))
    }

    /// The cost between two cells on an empty map, which no route can beat.
    #[inline]
    pub fn lower_bound(&self, a: Cell, b: Cell) -> u32 {
        let (straight, diagonal) = self.uniform(0);
        let (dx, dy) = (a.x.abs_diff(b.x), a.y.abs_diff(b.y));
        dx.max(dy) * straight + dx.min(dy) * (diagonal - straight)
    }
}
