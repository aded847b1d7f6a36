//! Settling a tile in which one-way zones bar some steps.

use fearless_simd::{Simd, prelude::*, u32x16};

use super::graded::{LineSteps, Lines, transpose};
use super::store::{SIDE, Tile};
use crate::costmap::CostView;
use crate::search::{StepCosts, UNREACHED};

/// By axis and by whether it falls: the bits of a step to the next line's same lane, to the lower and to the higher.
const BITS: [[[u32; 3]; 2]; 2] = [[[1, 5, 4], [3, 6, 7]], [[0, 7, 4], [2, 6, 5]]];

/// Each cell's barred steps, by row and by column.
pub struct Bars<S: Simd>([Lines<S>; 2]);

impl<S: Simd> Bars<S> {
    /// Nothing if the tile is in no one-way zone.
    #[inline(always)]
    pub fn read(simd: S, costs: CostView, steps: &StepCosts, tile: Tile) -> Option<Self> {
        let bars = steps.bars(costs).filter(|_| costs.zones().is_some_and(|zones| zones.is_barred(tile.x, tile.y)))?;
        let mut rows = [u32x16::splat(simd, 0); SIDE];
        for (quarter, rows) in tile.read(simd, costs.with_costs(bars)).iter().zip(rows.chunks_exact_mut(4)) {
            for (bytes, row) in quarter.as_slice().as_chunks::<SIDE>().0.iter().zip(rows) {
                *row = u32x16::load_array(simd, bytes.map(u32::from));
            }
        }
        Some(Self([rows, transpose(rows)]))
    }

    pub fn bars(&self, x: usize, y: usize, step: usize) -> bool {
        self.0[0][y % SIDE].as_slice()[x % SIDE] >> step & 1 == 1
    }

    /// Spreads the seeds, which are in the `lines` of this axis, until no step lowers any cost.
    #[inline(never)]
    pub fn spread(&self, simd: S, lines: &mut [Lines<S>; 2], gaps: &[[LineSteps<S>; SIDE]; 2], mut axis: usize) {
        simd.vectorize(
            #[inline(always)]
            || {
                // A barred step may be all that beats turning back, so both axes must come to rest.
                let mut quiet = 0;
                while quiet < 2 {
                    quiet = if self.sweep(simd, &mut lines[axis], &gaps[axis], axis) { 0 } else { quiet + 1 };
                    lines[axis ^ 1] = transpose(lines[axis]);
                    axis ^= 1;
                }
            },
        );
    }

    #[inline(always)]
    fn sweep(&self, simd: S, lines: &mut Lines<S>, gaps: &[LineSteps<S>; SIDE], axis: usize) -> bool {
        let (mut changes, unreached) = (u32x16::splat(simd, 0), u32x16::splat(simd, UNREACHED));
        for step in 0..SIDE - 1 {
            for (side, from, to) in [(0, step, step + 1), (1, SIDE - 1 - step, SIDE - 2 - step)] {
                let (gap, bars, [ahead, lower, higher]) = (&gaps[from.min(to)], self.0[axis][from], BITS[axis][side]);
                let halfway = lines[from] + gap.diagonal[side];
                let straight = (bars & (1 << ahead)).simd_eq(0).select(lines[from] + gap.straight, unreached);
                let lower =
                    (bars & (1 << lower)).simd_eq(0).select(halfway, unreached).shift_elements_left::<1>(UNREACHED);
                let higher =
                    (bars & (1 << higher)).simd_eq(0).select(halfway, unreached).shift_elements_right::<1>(UNREACHED);
                let lowered = straight.min(lines[to]).min(lower.min(higher) + gap.diagonal[side ^ 1]);
                changes |= lowered ^ lines[to];
                lines[to] = lowered;
            }
        }
        !changes.simd_eq(0).all_true()
    }
}
