//! Inflating costs, on exact distances.

use fearless_simd::{Level, dispatch};

use super::curve::CostCurve;
use super::distance::{DistanceJob, Squared, squared_distances};
use super::{CostmapError, FREE, INSCRIBED, LETHAL, UNKNOWN};
use crate::map::{Cell, Geometry, Window};
use crate::settings::{Inflation, Robot};

/// The furthest, in cells, that inflation may reach.
pub const MAX_REACH: i32 = 1024;
/// Cells that are checked together for lying in the open.
const CHUNK: usize = 32;

/// The cost of being near a wall.
#[derive(Clone, Debug)]
pub(super) struct InflationTable {
    /// In cells.
    pub reach: i32,
    pub curve: CostCurve,
    /// By squared distance in cells. It goes on, free, beyond `reach`.
    cost_at: Vec<u8>,
    /// The least cost that replaces an unknown one.
    covers_unknown: u8,
    around_unknown: bool,
}

impl InflationTable {
    pub fn new(robot: &Robot, settings: &Inflation, geometry: &Geometry) -> Result<Self, CostmapError> {
        robot.validate().and(settings.validate())?;
        let resolution = geometry.resolution();
        let curve = CostCurve::new(robot, settings, resolution);
        if curve.reach_on(geometry) > MAX_REACH {
            return Err(CostmapError::ReachTooFar {
                radius: settings.inflation_radius.max(robot.inscribed_radius()),
                resolution,
            });
        }
        Ok(Self {
            covers_unknown: if settings.inflate_unknown { 1 } else { INSCRIBED },
            around_unknown: settings.inflate_around_unknown,
            ..Self::of_curve(curve, geometry)
        })
    }

    /// For inflating lethal cells alone, up to the limit.
    pub fn of_curve(curve: CostCurve, geometry: &Geometry) -> Self {
        let reach = curve.reach_on(geometry).min(MAX_REACH);
        let cost_at = curve.table(reach).chain([FREE; 256]).collect();
        Self { reach, curve, cost_at, covers_unknown: INSCRIBED, around_unknown: false }
    }

    /// Raises the costs of at most a chunk of cells to what their distances ask for.
    #[inline(always)]
    fn raise(&self, costs: &mut [u8], squared: &[impl Squared]) {
        let beyond = (self.reach * self.reach + 1) as u32;
        if squared.iter().fold(true, |is_open, &distance| is_open & (distance.into() == beyond)) {
            return;
        }
        // One check here spares byte-sized distances a check each.
        let (cost_at, covers_unknown) = (&self.cost_at[..self.cost_at.len().max(256)], self.covers_unknown);
        let mut inflated = [FREE; CHUNK];
        for (inflated, &distance) in inflated.iter_mut().zip(squared) {
            *inflated = cost_at[distance.into() as usize];
        }
        for (cost, &inflated) in costs.iter_mut().zip(&inflated) {
            *cost = if *cost == UNKNOWN && inflated >= covers_unknown { inflated } else { inflated.max(*cost) };
        }
    }

    /// Computes the costs in `window` afresh.
    pub fn apply(&self, geometry: &Geometry, plain: &impl PlainCosts, window: Window, costs: &mut [u8]) {
        let mut job = Job { inflation: self, geometry, plain, costs };
        dispatch!(Level::new(), simd => squared_distances(simd, geometry.window(), window, self.reach, &mut job));
    }
}

/// Costs before inflation.
pub(super) trait PlainCosts {
    /// Writes those of the cells from `first` along its row.
    fn read_row(&self, first: Cell, costs: &mut [u8]);
}

struct Job<'a, P> {
    inflation: &'a InflationTable,
    geometry: &'a Geometry,
    plain: &'a P,
    costs: &'a mut [u8],
}

impl<P: PlainCosts> DistanceJob for Job<'_, P> {
    #[inline(always)]
    fn read_walls(&self, first: Cell, walls: &mut [u8]) {
        self.plain.read_row(first, walls);
        let also = if self.inflation.around_unknown { UNKNOWN } else { LETHAL };
        for cost in walls {
            *cost = u8::from(*cost == LETHAL || *cost == also);
        }
    }

    #[inline(always)]
    fn write_distances(&mut self, first: Cell, squared: &[impl Squared]) {
        let row = &mut self.costs[self.geometry.index(first)..][..squared.len()];
        self.plain.read_row(first, row);
        // Whole chunks have a length that the compiler knows, and vectorises for.
        let (chunks, rest) = row.as_chunks_mut::<CHUNK>();
        let (squared_chunks, squared_rest) = squared.as_chunks::<CHUNK>();
        for (costs, squared) in chunks.iter_mut().zip(squared_chunks) {
            self.inflation.raise(costs, squared);
        }
        self.inflation.raise(rest, squared_rest);
    }
}
