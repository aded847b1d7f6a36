//! The widest route between two places, and its tightest point.

use std::collections::BinaryHeap;

use crate::map::{Blocks, Cell, Window};
use crate::search::{Limits, NoRoute};

/// The room in a cell that the robot fits.
pub(super) const AMPLE: u32 = u32::MAX;
/// Cells along the side of a block, the unit in which room is measured and memory taken.
const BLOCK: i32 = 64;
/// Cells that one side visits before the other has its turn.
const TURN: usize = 256;

/// What limits the size of a robot that is to get from one place to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Limit {
    /// The tightest cell of the widest route, and the room in it.
    Gate { cell: Cell, room: u32 },
    /// Nothing at all gets out of the place with this index.
    Sealed(usize),
}

struct Block {
    room: Vec<u32>,
    /// For each cell, one more than the index of the gate that it was reached through, or 0.
    gate: Vec<u32>,
}

/// The tightest cell on the way from one side to some cells.
#[derive(Clone, Copy)]
struct Gate {
    side: usize,
    cell: Cell,
    room: u32,
}

/// Floods from both places in turn, so that the work follows the smaller region.
///
/// Both keep to cells with at least `level` room. When one runs dry, the level falls to the widest
/// opening that it has seen. So the level at which they meet is the greatest at which any route exists.
struct Flood<F> {
    measure: F,
    blocks: Blocks<Block, BLOCK>,
    gates: Vec<Gate>,
    level: u32,
    /// For each side, cells to spread from, each with its gate.
    stacks: [Vec<(Cell, u32)>; 2],
    /// For each side, cells that were too tight: their room, and the gate that led to them.
    openings: [BinaryHeap<(u32, Cell, u32)>; 2],
}

/// Finds the limit between two non-empty sets of cells. `measure` gives the room in a window's cells, 0 being none.
pub(super) fn limit(
    grid: Window,
    ends: [&[Cell]; 2],
    measure: impl Fn(Window) -> Vec<u32>,
    limits: Limits,
) -> Result<Limit, NoRoute> {
    let mut flood = Flood {
        measure,
        blocks: Blocks::new(grid),
        gates: (0..2).map(|side| Gate { side, cell: ends[side][0], room: AMPLE }).collect(),
        level: AMPLE,
        stacks: Default::default(),
        openings: Default::default(),
    };
    for (side, cells) in ends.iter().enumerate() {
        if let Some(limit) = cells.iter().find_map(|&cell| flood.enter(cell, side as u32)) {
            return Ok(limit);
        }
    }
    loop {
        limits.check()?;
        if let Some(limit) = (0..2).find_map(|side| flood.spread(side, ends[side ^ 1][0])) {
            return Ok(limit);
        }
    }
}

impl<F: Fn(Window) -> Vec<u32>> Flood<F> {
    fn spread(&mut self, side: usize, target: Cell) -> Option<Limit> {
        for _ in 0..TURN {
            let met = if let Some((cell, gate)) = self.stacks[side].pop() {
                // A route cuts no corner, so straight steps reach all that it can. The last is tried first.
                let (dx, dy) = (target.x - cell.x, target.y - cell.y);
                let (x, y) = (if dx < 0 { -1 } else { 1 }, if dy < 0 { -1 } else { 1 });
                let steps = if dx.abs() > dy.abs() {
                    [(-x, 0), (0, -y), (0, y), (x, 0)]
                } else {
                    [(0, -y), (-x, 0), (x, 0), (0, y)]
                };
                steps.into_iter().find_map(|step| self.enter(cell.offset(step), gate))
            } else if let Some((room, cell, gate)) = self.openings[side].pop() {
                self.level = self.level.min(room);
                self.enter(cell, gate)
            } else {
                Some(Limit::Sealed(side))
            };
            if met.is_some() {
                return met;
            }
        }
        None
    }

    /// Takes a cell that was reached through `gate`. Returns the limit if the other side has it.
    fn enter(&mut self, cell: Cell, mut gate: u32) -> Option<Limit> {
        let make = |window: Window| Block { room: (self.measure)(window), gate: vec![0; window.area()] };
        let (block, index) = self.blocks.get(cell, make)?;
        let (room, ours) = (block.room[index], self.gates[gate as usize]);
        if let Some(theirs) = block.gate[index].checked_sub(1).map(|taken| self.gates[taken as usize]) {
            let Gate { cell, room, .. } = if theirs.room < ours.room { theirs } else { ours };
            return (theirs.side != ours.side).then_some(Limit::Gate { cell, room });
        }
        if room >= self.level {
            if room < ours.room {
                gate = self.gates.len() as u32;
                self.gates.push(Gate { side: ours.side, cell, room });
            }
            block.gate[index] = gate + 1;
            self.stacks[ours.side].push((cell, gate));
        } else if room > 0 {
            self.openings[ours.side].push((room, cell, gate));
        }
        None
    }
}
