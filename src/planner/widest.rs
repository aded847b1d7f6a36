//! The widest route between two places, and its tightest point.

use std::collections::BinaryHeap;

use crate::map::{Blocks, Cell, Window};
use crate::search::{Limits, NoRoute};

/// Stands for the clearance of any cell that the robot fits.
pub(super) const FITS: u32 = u32::MAX;
/// Cells along the side of a block, the unit in which clearance is measured and memory taken.
const BLOCK: i32 = 32;
/// Cells that a side visits in one turn. The side that has visited fewer has the next.
const TURN: usize = 256;

/// What limits the size of a robot that is to get from one place to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bottleneck {
    /// The tightest cell of the widest route, the clearance in it, and the index of the place that it shuts in.
    Gate { cell: Cell, clearance: u32, side: usize },
    /// Nothing at all gets out of the place with this index.
    Sealed(usize),
}

/// One that the robot fits all over is taken whole, and holds a single value of each kind.
struct Block {
    clearance: Vec<u32>,
    /// For each cell, the gate that it was reached through, counted from 1, or 0 if it was not.
    gate: Vec<u32>,
}

/// The tightest cell on the way from one side to some cells.
#[derive(Clone, Copy)]
struct Gate {
    side: usize,
    cell: Cell,
    clearance: u32,
    /// Whether the way has widened again since.
    is_passed: bool,
}

/// Floods from both places in turn, so that the work follows the smaller region.
///
/// Each side keeps to cells with as much clearance as its tightest so far. Only when it runs dry does it take
/// the widest opening that it has seen. So the route on which they meet is as wide as any.
struct Flood<F> {
    measure: F,
    grid: Window,
    blocks: Blocks<Block, BLOCK>,
    gates: Vec<Gate>,
    /// For each side, how many cells it has spread from.
    visited: [usize; 2],
    /// For each side, cells to spread from, each with its gate.
    stacks: [Vec<(Cell, u32)>; 2],
    /// For each side, cells that were too tight: their clearance, and the gate that led to them.
    openings: [BinaryHeap<(u32, Cell, u32)>; 2],
}

/// Finds the bottleneck between two non-empty sets of cells. `measure` gives the clearance in a window's cells, 0 being none.
pub(super) fn bottleneck(
    grid: Window,
    ends: [&[Cell]; 2],
    measure: impl Fn(Window) -> Vec<u32>,
    limits: Limits,
) -> Result<Bottleneck, NoRoute> {
    let mut flood = Flood {
        measure,
        grid,
        blocks: Blocks::new(grid),
        gates: (0..2).map(|side| Gate { side, cell: ends[side][0], clearance: FITS, is_passed: true }).collect(),
        visited: [0; 2],
        stacks: Default::default(),
        openings: Default::default(),
    };
    for (side, cells) in ends.iter().enumerate() {
        if let Some(found) = cells.iter().find_map(|&cell| flood.enter(cell, side as u32)) {
            return Ok(found);
        }
    }
    loop {
        limits.check()?;
        let side = usize::from(flood.visited[1] < flood.visited[0]);
        if let Some(found) = flood.spread(side, ends[side ^ 1][0]) {
            return Ok(found);
        }
    }
}

impl<F: Fn(Window) -> Vec<u32>> Flood<F> {
    fn spread(&mut self, side: usize, target: Cell) -> Option<Bottleneck> {
        let end_of_turn = self.visited[side] + TURN;
        while self.visited[side] < end_of_turn {
            self.visited[side] += 1;
            let met = if let Some((cell, gate)) = self.stacks[side].pop() {
                let gate = self.follow_pinch(cell, gate);
                // A route cuts no corner, so straight steps reach all that it can. The last is tried first.
                let (dx, dy) = (target.x - cell.x, target.y - cell.y);
                let (x, y) = (if dx < 0 { -1 } else { 1 }, if dy < 0 { -1 } else { 1 });
                let steps = if dx.abs() > dy.abs() {
                    [(-x, 0), (0, -y), (0, y), (x, 0)]
                } else {
                    [(0, -y), (-x, 0), (x, 0), (0, y)]
                };
                if let Some(block) = self.open_block(cell) {
                    self.visited[side] += block.area() - 1;
                    steps
                        .into_iter()
                        .flat_map(|step| beside(block, step).cells())
                        .find_map(|next| self.enter(next, gate))
                } else {
                    steps.into_iter().find_map(|step| self.enter(cell.offset(step), gate))
                }
            } else if let Some((clearance, cell, gate)) = self.openings[side].pop() {
                let is_taken = self.at(cell).is_some_and(|(_, taken)| *taken != 0);
                let gate =
                    if is_taken { gate } else { self.add_gate(Gate { side, cell, clearance, is_passed: false }) };
                self.enter(cell, gate)
            } else {
                Some(Bottleneck::Sealed(side))
            };
            if met.is_some() {
                return met;
            }
        }
        None
    }

    /// A cell's block, and its index there.
    fn block(&mut self, cell: Cell) -> Option<(&mut Block, usize)> {
        let make = |square: Window| {
            let on_grid = square.intersection(self.grid);
            let measured = (self.measure)(on_grid);
            if on_grid == square && measured.iter().fold(FITS, |all, clearance| all & clearance) == FITS {
                return Block { clearance: vec![FITS], gate: vec![0] };
            }
            let mut clearance = vec![0; square.area()];
            for (row, measured) in clearance.chunks_mut(square.width()).zip(measured.chunks(on_grid.width())) {
                row[..measured.len()].copy_from_slice(measured);
            }
            Block { clearance, gate: vec![0; square.area()] }
        };
        let (block, index) = self.blocks.get(cell, make)?;
        let last = block.gate.len() - 1;
        Some((block, index.min(last)))
    }

    /// A cell's clearance, and its gate as [`Block`] holds it.
    fn at(&mut self, cell: Cell) -> Option<(u32, &mut u32)> {
        self.block(cell).map(|(block, index)| (block.clearance[index], &mut block.gate[index]))
    }

    /// The window of a cell's block, if that is taken whole.
    fn open_block(&mut self, cell: Cell) -> Option<Window> {
        let corner = Cell::new(cell.x / BLOCK * BLOCK, cell.y / BLOCK * BLOCK);
        (self.block(cell)?.0.gate.len() == 1).then(|| Window::new(corner, BLOCK, BLOCK))
    }

    fn add_gate(&mut self, gate: Gate) -> u32 {
        self.gates.push(gate);
        self.gates.len() as u32 - 1
    }

    /// The gate for whatever lies beyond a cell. A tight stretch may begin anywhere along a wall, so the
    /// gate moves on to where there are walls on both sides, until the stretch ends.
    fn follow_pinch(&mut self, cell: Cell, index: u32) -> u32 {
        let gate = self.gates[index as usize];
        if gate.is_passed {
            return index;
        }
        let mut clearance = |(dx, dy)| self.at(cell.offset((dx, dy))).map_or(0, |(clearance, _)| clearance);
        if clearance((0, 0)) > gate.clearance {
            return self.add_gate(Gate { is_passed: true, ..gate });
        }
        let is_pinched = [(1, 0), (0, 1), (1, 1), (1, -1)].into_iter().any(|(dx, dy)| {
            let sides = [clearance((dx, dy)), clearance((-dx, -dy))];
            sides[0].max(sides[1]) <= gate.clearance && sides[0].min(sides[1]) < gate.clearance
        });
        if is_pinched { self.add_gate(Gate { cell, ..gate }) } else { index }
    }

    /// Takes a cell that was reached through `gate`. Returns the bottleneck if the other side has it.
    fn enter(&mut self, cell: Cell, gate: u32) -> Option<Bottleneck> {
        let ours = self.gates[gate as usize];
        let (clearance, taken) = self.at(cell)?;
        if let Some(theirs) = taken.checked_sub(1) {
            let theirs = self.gates[theirs as usize];
            let Gate { cell, clearance, side, .. } = if theirs.clearance < ours.clearance { theirs } else { ours };
            return (theirs.side != ours.side).then_some(Bottleneck::Gate { cell, clearance, side });
        }
        if clearance >= ours.clearance {
            *taken = gate + 1;
            self.stacks[ours.side].push((cell, gate));
        } else if clearance > 0 {
            self.openings[ours.side].push((clearance, cell, gate));
        }
        None
    }
}

/// The cells that one straight step leads to from a window.
fn beside(window: Window, (dx, dy): (i32, i32)) -> Window {
    let span = |step: i32, min: i32, end: i32| match step {
        ..0 => (min - 1, min),
        0 => (min, end),
        _ => (end, end + 1),
    };
    let (x, y) = (span(dx, window.min.x, window.end.x), span(dy, window.min.y, window.end.y));
    Window { min: Cell::new(x.0, y.0), end: Cell::new(x.1, y.1) }
}
