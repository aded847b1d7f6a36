//! Reading the route back, from the goal, through the tiles that a search has expanded.

use std::hint::select_unpredictable;

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x16};

use super::graded::Workspace;
use super::store::{SIDE, Store, Tile};
use super::uniform;
use super::wave::Wave;
use crate::costmap::CostView;
use crate::map::{Cell, Window, set_bits};
use crate::search::{Query, Route, Source, UNREACHED};

/// The route of any query from the wave's sources, given its goal's final cost.
pub fn read_back(level: Level, wave: &Wave, costs: CostView, query: &Query, cost: u32) -> Option<Route> {
    dispatch!(level, simd => trace_back(simd, wave, costs, query, cost))
}

#[inline(always)]
fn trace_back<S: Simd>(simd: S, wave: &Wave, costs: CostView, query: &Query, cost: u32) -> Option<Route> {
    let workspace = &mut Workspace::new(simd);
    let store = (cost < UNREACHED).then_some(&wave.store)?;
    let mut cells = Vec::with_capacity((cost / query.steps.uniform(0).0).min(1 << 16) as usize + 1);
    cells.push(query.goal);
    let mut trail = Trail { query, cells, tip: Source { cell: query.goal, cost } };
    let mut last = None;
    while !query.sources.contains(&trail.tip) {
        let tip = trail.tip;
        let tiles = store.tiles_holding(Window::new(tip.cell, 1, 1));
        // The tile that led here seldom leads further, so it is tried last.
        for tile in tiles.filter(move |&tile| Some(tile) != last).chain(last) {
            let Some(common_cost) = store.find(tile).and_then(|slot| store.states[slot].common_cost) else { continue };
            if let Some(cost) = query.steps.graded(common_cost.0) {
                trail.cross_back(simd, store, tile, cost);
            } else {
                wave.settle_again(simd, workspace, costs, tile, Some(tip));
                trail.walk_back(workspace, tile);
            }
            if trail.tip != tip {
                last = Some(tile);
                break;
            }
        }
        assert!(trail.tip != tip, "a cost comes from a source or from a tile that holds its cell");
    }
    trail.cells.reverse();
    Some(Route { cells: trail.cells, cost })
}

/// A route as it grows from the goal.
struct Trail<'a> {
    query: &'a Query,
    cells: Vec<Cell>,
    /// The last cell, with its cost.
    tip: Source,
}

impl Trail<'_> {
    /// How far to the left of the line between the ends a cell is, times that line's length.
    /// Of equally cheap ways back, the one nearest the line is taken.
    #[inline(always)]
    fn off_line(&self, cell: Cell) -> i32 {
        let (start, goal) = (self.query.sources[0].cell, self.query.goal);
        ((cell.y - start.y) * (goal.x - start.x)).wrapping_sub((cell.x - start.x) * (goal.y - start.y))
    }

    /// Goes back to an edge of a tile whose cells all cost the same, if the tip's cost came that way.
    #[inline(always)]
    fn cross_back<S: Simd>(&mut self, simd: S, store: &Store, tile: Tile, cost: u8) {
        let (tip, steps) = (self.tip, self.query.steps.uniform(cost));
        let mut misses = [u32x16::splat(simd, u32::MAX); 4];
        for (edge, miss) in misses.iter_mut().enumerate() {
            let costs = u32x16::load_array_ref(simd, store.edge(tile, edge));
            let totals = costs + uniform::distances(simd, steps, tile, edge, tip.cell);
            let (first, second) = (self.off_line(tile.edge_cell(edge, 0)), self.off_line(tile.edge_cell(edge, 1)));
            let off_line = (uniform::lanes(simd).cast_signed() * second.wrapping_sub(first) + first).unsigned_abs();
            *miss = (totals.simd_eq(tip.cost) & costs.simd_lt(tip.cost)).select(off_line, *miss);
        }
        let least = misses[0].min(misses[1]).min(misses[2].min(misses[3])).reduce_min();
        if least == u32::MAX {
            return;
        }
        let mut nearest = 0;
        for (edge, miss) in misses.iter().enumerate() {
            nearest |= miss.simd_eq(least).to_bitmask() << (edge * SIDE);
        }
        let source = |bit: usize| Source {
            cell: tile.edge_cell(bit / SIDE, bit % SIDE),
            cost: store.edge(tile, bit / SIDE)[bit % SIDE],
        };
        if let Some(furthest) = set_bits(nearest).map(source).min_by_key(|source| source.cost) {
            self.extend_to(furthest);
        }
    }

    /// Goes on to a cell of the same tile, in as straight a line as the allowed steps make.
    #[inline(always)]
    fn extend_to(&mut self, next: Source) {
        const ONE: i32 = 1 << 16;
        let Cell { x, y } = self.tip.cell;
        let (dx, dy) = (next.cell.x - x, next.cell.y - y);
        let diagonals = self.query.steps.directions().len() == Cell::STEPS.len();
        let steps = if diagonals { dx.abs().max(dy.abs()) } else { dx.abs() + dy.abs() };
        let (rate_x, rate_y) = (dx.abs() * ONE / steps + 1, dy.abs() * ONE / steps + 1);
        self.cells.extend((1..steps + 1).map(|step| {
            let across = (rate_x * step + ONE / 2) / ONE;
            let up = if diagonals { (rate_y * step + ONE / 2) / ONE } else { step - across };
            Cell::new(x + across * dx.signum(), y + up * dy.signum())
        }));
        self.tip = next;
    }

    /// Goes back from cell to cell of a settled tile for as long as the tip's cost came from a neighbour in it.
    #[inline(always)]
    fn walk_back<S: Simd>(&mut self, settled: &Workspace<S>, tile: Tile) {
        let (mut x, mut y) = tile.place_of(self.tip.cell);
        if settled.cost(x, y) != self.tip.cost {
            return;
        }
        let mut off_line = self.off_line(self.tip.cell);
        let drifts = Cell::STEPS.map(|step| self.off_line(self.tip.cell.offset(step)).wrapping_sub(off_line));
        while let ways @ 1.. = settled.ways_back(x, y) {
            // Ties are nearly always between two.
            let (first, last) = (ways.trailing_zeros() as usize % 8, ways.ilog2() as usize % 8);
            let miss = |way: usize| off_line.wrapping_add(drifts[way]).unsigned_abs();
            let way = select_unpredictable(miss(first) <= miss(last), first, last);
            off_line = off_line.wrapping_add(drifts[way]);
            self.tip.cell = self.tip.cell.offset(Cell::STEPS[way]);
            self.cells.push(self.tip.cell);
            (x, y) = tile.place_of(self.tip.cell);
        }
        self.tip.cost = settled.cost(x, y);
    }
}
