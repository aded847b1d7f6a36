//! Settling a tile of any costs, by sweeps along its two axes.

use fearless_simd::{Simd, prelude::*, u8x64, u32x16};

use super::disc::Disc;
use super::one_way::Bars;
use super::store::{SIDE, Tile};
use super::uniform::lanes;
use crate::costmap::{CostView, FREE, LETHAL, MAX_GRADED, UNKNOWN};
use crate::map::{Cell, set_bits};
use crate::search::steps::SLOPE_BITS;
use crate::search::{StepCosts, UNREACHED};

const LAST: usize = SIDE - 1;

/// A tile's route costs: one vector for each row, or for each column.
pub type Lines<S> = [u32x16<S>; SIDE];

/// What crossing from one line to the next costs, by lane.
#[derive(Clone, Copy)]
pub struct LineSteps<S: Simd> {
    pub straight: u32x16<S>,
    /// The shares of a diagonal step that the lower and the upper line pay. Either is blocked where
    /// its lane is blocked on any of the two lines, so that no step cuts a corner.
    pub diagonal: [u32x16<S>; 2],
}

/// Room to settle tiles in.
pub struct Workspace<S: Simd> {
    /// The same costs by row and by column.
    pub lines: [Lines<S>; 2],
    /// After each line. The last is always blocked, since it leads off the tile.
    gaps: [[LineSteps<S>; SIDE]; 2],
    bars: Option<Bars<S>>,
}

impl<S: Simd> Workspace<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let unreached = u32x16::splat(simd, UNREACHED);
        Self {
            lines: [[unreached; SIDE]; 2],
            gaps: [[LineSteps { straight: unreached, diagonal: [unreached; 2] }; SIDE]; 2],
            bars: None,
        }
    }

    /// Begins a tile with the costs along its edges and those of any `sources` in it (column, row, cost).
    /// The first sweep will go from row to row if `axis` is 0.
    #[inline(always)]
    pub fn seed(
        &mut self,
        simd: S,
        axis: usize,
        edges: &[u32x16<S>; 4],
        sources: impl Iterator<Item = (usize, usize, u32)>,
    ) {
        let (lines, is_first, is_last) =
            (&mut self.lines[axis], lanes(simd).simd_eq(0), lanes(simd).simd_eq(LAST as u32));
        let (low, high) = (edges[2 - 2 * axis].as_slice(), edges[3 - 2 * axis].as_slice());
        for (index, line) in lines.iter_mut().enumerate() {
            let inner = is_first.select(u32x16::splat(simd, low[index]), u32x16::splat(simd, UNREACHED));
            *line = is_last.select(u32x16::splat(simd, high[index]), inner);
        }
        (lines[0], lines[LAST]) = (lines[0].min(edges[2 * axis]), lines[LAST].min(edges[2 * axis + 1]));
        for (x, y, cost) in sources {
            let (vector, lane) = if axis == 0 { (y, x) } else { (x, y) };
            let held = &mut lines[vector].as_mut_slice()[lane];
            *held = cost.min(*held);
        }
    }

    /// Spreads the seeds until no step lowers any cost, or until the `wanted` cell (column, row, cost) has its cost.
    #[inline(always)]
    pub fn spread(&mut self, simd: S, mut axis: usize, wanted: Option<(usize, usize, u32)>) {
        if let Some(bars) = &self.bars {
            return bars.spread(simd, &mut self.lines, &self.gaps, axis);
        }
        for pass in 0.. {
            if !sweep(simd, &mut self.lines[axis], &self.gaps[axis]) && pass > 0 {
                return;
            }
            self.lines[axis ^ 1] = transpose(self.lines[axis]);
            axis ^= 1;
            if wanted.is_some_and(|(x, y, cost)| self.cost(x, y) <= cost) {
                return;
            }
        }
    }

    /// The cost so far of the cell in a column and row, which wrap round.
    #[inline(always)]
    pub fn cost(&self, x: usize, y: usize) -> u32 {
        self.lines[0][y % SIDE].as_slice()[x % SIDE]
    }

    /// One bit for each of [`Cell::STEPS`] that leads from a cell to a neighbour whose cost explains its own.
    #[inline(always)]
    pub fn ways_back(&self, x: usize, y: usize) -> u32 {
        let mut ways = 0;
        // Which way the cost came cannot be predicted, so all are tried without a branch.
        for (direction, (dx, dy)) in Cell::STEPS.into_iter().enumerate() {
            let (next_x, next_y) = (x.wrapping_add_signed(dx as isize), y.wrapping_add_signed(dy as isize));
            let gap = if dy == 0 {
                &self.gaps[1][if dx > 0 { x } else { next_x } % SIDE]
            } else {
                &self.gaps[0][if dy > 0 { y } else { next_y } % SIDE]
            };
            let step = match (dx, dy) {
                (_, 0) => gap.straight.as_slice()[y % SIDE],
                (0, _) => gap.straight.as_slice()[x % SIDE],
                _ => {
                    gap.diagonal[usize::from(dy < 0)].as_slice()[x % SIDE]
                        + gap.diagonal[usize::from(dy > 0)].as_slice()[next_x % SIDE]
                }
            };
            ways |= u32::from((next_x < SIDE) & (self.cost(next_x, next_y) + step == self.cost(x, y))) << direction;
        }
        let Some(bars) = &self.bars else { return ways };
        set_bits(u64::from(ways)).fold(ways, |ways, way| {
            let (dx, dy) = Cell::STEPS[way];
            let is_barred = bars.bars(x.wrapping_add_signed(dx as isize), y.wrapping_add_signed(dy as isize), way ^ 2);
            ways & !(u32::from(is_barred) << way)
        })
    }

    /// The settled costs along the four edges.
    #[inline(always)]
    pub fn edges(&self) -> [u32x16<S>; 4] {
        [self.lines[0][0], self.lines[0][LAST], self.lines[1][0], self.lines[1][LAST]]
    }

    /// Works out what the steps in a tile cost, from its cells' own costs.
    #[inline(always)]
    pub fn weigh(&mut self, simd: S, steps: &StepCosts, costs: CostView, tile: Tile, closed: &[Disc]) {
        if costs.zones().is_some() {
            self.bars = Bars::read(simd, costs, steps, tile);
        }
        let mut quarters = tile.read(simd, costs);
        if !closed.is_empty() {
            for (costs, walls) in quarters.iter_mut().zip(closed_cells(tile, closed).as_chunks().0) {
                *costs = u8x64::load_array_ref(simd, walls).simd_eq(LETHAL).select(u8x64::splat(simd, LETHAL), *costs);
            }
        }
        for costs in &mut quarters {
            let known = costs.simd_gt(steps.ceiling).select(u8x64::splat(simd, UNKNOWN), *costs);
            *costs = costs.simd_eq(UNKNOWN).select(u8x64::splat(simd, steps.unknown), known);
        }
        let unreached = u32x16::splat(simd, UNREACHED);
        let mut graded = [[0; SIDE * SIDE]; 2];
        for graded in &mut graded {
            for (quarter, bytes) in quarters.iter().zip(graded.chunks_exact_mut(64)) {
                quarter.store_slice(bytes);
            }
            quarters = transpose(quarters);
        }
        for (gaps, graded) in self.gaps.iter_mut().zip(&graded) {
            let graded = graded.as_chunks().0;
            let mut lower = HalfSteps::new(simd, steps, &graded[0]);
            for (gap, line) in gaps.iter_mut().zip(&graded[1..]) {
                let upper = HalfSteps::new(simd, steps, line);
                let blocked = lower.blocked | upper.blocked;
                gap.straight = blocked.select(unreached, lower.straight + upper.straight);
                gap.diagonal = [blocked.select(unreached, lower.diagonal), blocked.select(unreached, upper.diagonal)];
                lower = upper;
            }
        }
    }
}

/// By row, a tile's cells: lethal in the discs, and free elsewhere.
#[cold]
fn closed_cells(tile: Tile, discs: &[Disc]) -> [u8; SIDE * SIDE] {
    let mut cells = [FREE; _];
    for disc in discs {
        for cell in disc.window().intersection(tile.window()).cells().filter(|&cell| disc.contains(cell)) {
            cells[tile.window().index(cell)] = LETHAL;
        }
    }
    cells
}

/// What the cells of one line add to a step.
struct HalfSteps<S: Simd> {
    blocked: <u32x16<S> as SimdBase<S>>::Mask,
    straight: u32x16<S>,
    diagonal: u32x16<S>,
}

impl<S: Simd> HalfSteps<S> {
    #[inline(always)]
    fn new(simd: S, steps: &StepCosts, line: &[u8; SIDE]) -> Self {
        let mut widened = [0; SIDE];
        for (wide, &cost) in widened.iter_mut().zip(line) {
            *wide = u32::from(cost);
        }
        let costs = u32x16::load_array(simd, widened);
        Self {
            blocked: costs.simd_gt(u32::from(MAX_GRADED)),
            straight: ((costs * steps.straight.slope) >> SLOPE_BITS) + steps.straight.base,
            diagonal: ((costs * steps.diagonal.slope) >> SLOPE_BITS) + steps.diagonal.base,
        }
    }
}

/// Takes every step from each line to the next, upwards and downwards, and tells whether any cost fell.
///
/// The two directions run side by side to hide each other's latency. What one misses of the other's
/// gains is a route that turns back. A step along the line beats that, unless it is a zigzag, which the next sweep takes.
#[inline(always)]
fn sweep<S: Simd>(simd: S, lines: &mut Lines<S>, gaps: &[LineSteps<S>; SIDE]) -> bool {
    let mut changes = u32x16::splat(simd, 0);
    let (mut rising, mut falling) = (lines[0], lines[LAST]);
    for step in 0..LAST {
        rising = relax(rising, &gaps[step], 0, &mut lines[step + 1], &mut changes);
        falling = relax(falling, &gaps[LAST - 1 - step], 1, &mut lines[LAST - 1 - step], &mut changes);
    }
    !changes.simd_eq(0).all_true()
}

#[inline(always)]
fn relax<S: Simd>(
    from: u32x16<S>,
    gap: &LineSteps<S>,
    side: usize,
    to: &mut u32x16<S>,
    changes: &mut u32x16<S>,
) -> u32x16<S> {
    let halfway = from + gap.diagonal[side];
    let slanted = halfway.shift_elements_left::<1>(UNREACHED).min(halfway.shift_elements_right::<1>(UNREACHED));
    let lowered = (from + gap.straight).min(*to).min(slanted + gap.diagonal[side ^ 1]);
    *changes |= lowered ^ *to;
    *to = lowered;
    lowered
}

/// Transposes 16 x 16 elements by four perfect shuffles. Left to the compiler, this becomes scatters.
#[inline(always)]
pub fn transpose<S: Simd, V: SimdBase<S>, const N: usize>(vectors: [V; N]) -> [V; N] {
    shuffle(shuffle(shuffle(shuffle(vectors))))
}

#[inline(always)]
fn shuffle<S: Simd, V: SimdBase<S>, const N: usize>(vectors: [V; N]) -> [V; N] {
    let mut shuffled = vectors;
    for index in 0..N / 2 {
        (shuffled[2 * index], shuffled[2 * index + 1]) = vectors[index].interleave(vectors[index + N / 2]);
    }
    shuffled
}
