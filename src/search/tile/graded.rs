//! Settling a tile of any costs, by sweeps along its two axes.

use fearless_simd::{Simd, prelude::*, u8x64, u32x16};

use super::store::SIDE;
use crate::costmap::{MAX_GRADED, UNKNOWN};
use crate::search::steps::SLOPE_BITS;
use crate::search::{StepCosts, UNREACHED};

const LAST: usize = SIDE - 1;

/// A tile's route costs: one vector for each row, or for each column.
pub type Lines<S> = [u32x16<S>; SIDE];

/// What crossing from one line to the next costs, by lane.
#[derive(Clone, Copy)]
struct Gap<S: Simd> {
    straight: u32x16<S>,
    /// The shares of a diagonal step that the lower and the upper line pay. Either is blocked where
    /// its lane is blocked on any of the two lines, so that no step cuts a corner.
    diagonal: [u32x16<S>; 2],
}

/// Room to settle tiles in.
pub struct Workspace<S: Simd> {
    /// The same costs by row and by column.
    pub lines: [Lines<S>; 2],
    gaps: [[Gap<S>; LAST]; 2],
}

impl<S: Simd> Workspace<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let unreached = u32x16::splat(simd, UNREACHED);
        Self { lines: [[unreached; SIDE]; 2], gaps: [[Gap { straight: unreached, diagonal: [unreached; 2] }; LAST]; 2] }
    }

    /// Spreads costs from the `sources` (column, row, cost), and from those `edges` whose bits are set in
    /// `entries`, until no step lowers any.
    #[inline(always)]
    pub fn settle(
        &mut self,
        simd: S,
        steps: &StepCosts,
        costs: [u8x64<S>; 4],
        (edges, entries): (&[u32x16<S>; 4], u8),
        sources: impl Iterator<Item = (usize, usize, u32)>,
    ) {
        self.weigh(simd, steps, costs);
        let mut axis = usize::from(entries.trailing_zeros() >= 2);
        self.lines[axis] = [u32x16::splat(simd, UNREACHED); SIDE];
        let mut inner_source = false;
        for (x, y, cost) in sources {
            let (vector, lane) = if axis == 0 { (y, x) } else { (x, y) };
            let held = &mut self.lines[axis][vector].as_mut_slice()[lane];
            *held = cost.min(*held);
            inner_source = true;
        }
        for pass in 0.. {
            let (lines, gaps) = (&mut self.lines[axis], &self.gaps[axis]);
            let entries = if pass < 2 { entries >> (2 * axis) & 0b11 } else { 0 };
            if entries & 0b01 != 0 {
                lines[0] = lines[0].min(edges[2 * axis]);
            }
            if entries & 0b10 != 0 {
                lines[LAST] = lines[LAST].min(edges[2 * axis + 1]);
            }
            let changed = match entries {
                0b01 if pass == 0 && !inner_source => sweep::<S, true, false>(simd, lines, gaps),
                0b10 if pass == 0 && !inner_source => sweep::<S, false, true>(simd, lines, gaps),
                _ => sweep::<S, true, true>(simd, lines, gaps),
            };
            if !changed && pass > 0 && entries == 0 {
                return;
            }
            self.lines[axis ^ 1] = transpose(self.lines[axis]);
            axis ^= 1;
        }
    }

    /// The settled costs along the four edges.
    #[inline(always)]
    pub fn edges(&self) -> [u32x16<S>; 4] {
        [self.lines[0][0], self.lines[0][LAST], self.lines[1][0], self.lines[1][LAST]]
    }

    #[inline(always)]
    fn weigh(&mut self, simd: S, steps: &StepCosts, mut quarters: [u8x64<S>; 4]) {
        for costs in &mut quarters {
            *costs = costs.simd_eq(UNKNOWN).select(u8x64::splat(simd, steps.unknown), *costs);
        }
        let unreached = u32x16::splat(simd, UNREACHED);
        for gaps in &mut self.gaps {
            let mut graded = [[0; SIDE]; SIDE];
            for (quarter, bytes) in quarters.iter().zip(graded.as_flattened_mut().chunks_exact_mut(64)) {
                quarter.store_slice(bytes);
            }
            let mut lower = Shares::new(simd, steps, &graded[0]);
            for (gap, line) in gaps.iter_mut().zip(&graded[1..]) {
                let upper = Shares::new(simd, steps, line);
                let blocked = lower.blocked | upper.blocked;
                gap.straight = blocked.select(unreached, lower.straight + upper.straight);
                gap.diagonal = [blocked.select(unreached, lower.diagonal), blocked.select(unreached, upper.diagonal)];
                lower = upper;
            }
            quarters = transpose(quarters);
        }
    }
}

/// What the cells of one line add to a step.
struct Shares<S: Simd> {
    blocked: <u32x16<S> as SimdBase<S>>::Mask,
    straight: u32x16<S>,
    diagonal: u32x16<S>,
}

impl<S: Simd> Shares<S> {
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
/// gains is a route that turns back, which a step along the line beats.
#[inline(always)]
fn sweep<S: Simd, const UP: bool, const DOWN: bool>(simd: S, lines: &mut Lines<S>, gaps: &[Gap<S>; LAST]) -> bool {
    let mut changes = u32x16::splat(simd, 0);
    let (mut rising, mut falling) = (lines[0], lines[LAST]);
    for step in 0..LAST {
        if UP {
            rising = relax(rising, &gaps[step], 0, &mut lines[step + 1], &mut changes);
        }
        if DOWN {
            falling = relax(falling, &gaps[LAST - 1 - step], 1, &mut lines[LAST - 1 - step], &mut changes);
        }
    }
    !changes.simd_eq(0).all_true()
}

#[inline(always)]
fn relax<S: Simd>(
    from: u32x16<S>,
    gap: &Gap<S>,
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
fn transpose<S: Simd, V: SimdBase<S>, const N: usize>(vectors: [V; N]) -> [V; N] {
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
