//! Reading cells' costs, and the route, back from a search that kept only tiles' edges.

use fearless_simd::Level;

use super::store::{SIDE, STRIDE, Tile};
use super::wave::{Wave, within};
use crate::costmap::CostView;
use crate::map::Cell;
use crate::search::{Query, Route, UNREACHED};

type Rows = [[u32; SIDE]; SIDE];

/// The least costs that a wave has found, with the tiles that were last asked for kept at hand.
pub struct CostsSoFar<'a> {
    wave: &'a Wave,
    level: Level,
    costs: CostView<'a>,
    /// By the parity of column and row, so that the tiles round a corner never displace one another.
    settled: [Option<(Tile, Rows)>; 4],
}

impl<'a> CostsSoFar<'a> {
    pub const fn new(wave: &'a Wave, level: Level, costs: CostView<'a>) -> Self {
        Self { wave, level, costs, settled: [None; 4] }
    }

    fn rows(&mut self, tile: Tile) -> &Rows {
        let kept = &mut self.settled[(tile.x % 2 + tile.y % 2 * 2) as usize];
        if kept.as_ref().is_some_and(|(kept, _)| *kept != tile) {
            *kept = None;
        }
        &kept.get_or_insert_with(|| (tile, self.wave.settle(self.level, self.costs, tile))).1
    }

    /// The cost of a cell on the map.
    pub fn at(&mut self, cell: Cell) -> u32 {
        let tile = self.wave.store.owner(cell);
        let (x, y) = within(tile, cell);
        self.rows(tile)[y][x]
    }

    /// The route of a finished search, if it reached the goal.
    pub fn route(&mut self) -> Option<Route> {
        let query = self.wave.query.as_ref()?;
        let cost = Some(self.at(query.goal)).filter(|&cost| cost < UNREACHED)?;
        let dearest_source = query.sources.iter().map(|source| source.cost).max()?;
        let (mut cell, mut left) = (query.goal, cost);
        let mut cells = vec![cell];
        while left > dearest_source || !query.sources.iter().any(|source| (source.cell, source.cost) == (cell, left)) {
            (cell, left) = self.step_back(query, cell, left).expect("a cost comes from a source or a neighbour");
            cells.push(cell);
        }
        cells.reverse();
        Some(Route { cells, cost })
    }

    /// The neighbour that a cell's cost came from, with its own cost. Of several, the one nearest the straight line.
    fn step_back(&mut self, query: &Query, cell: Cell, cost: u32) -> Option<(Cell, u32)> {
        let (start, goal, costs) = (query.sources[0].cell, query.goal, self.costs);
        let off_line =
            |cell: Cell| ((cell.x - start.x) * (goal.y - start.y)).abs_diff((cell.y - start.y) * (goal.x - start.x));
        let least_step = query.steps.uniform(0).0;
        let owner = self.wave.store.owner(cell);
        let mut best = None;
        let mut best_off_line = u32::MAX;
        for tile_y in (cell.y - 1).max(0) / STRIDE..owner.y + 1 {
            for tile_x in (cell.x - 1).max(0) / STRIDE..owner.x + 1 {
                let tile = Tile { x: tile_x, y: tile_y };
                let (x, y) = within(tile, cell);
                let rows = self.rows(tile);
                for &(dx, dy) in query.steps.directions() {
                    let row = rows.get(y.wrapping_add_signed(dy as isize));
                    let before = *row.and_then(|row| row.get(x.wrapping_add_signed(dx as isize))).unwrap_or(&UNREACHED);
                    let neighbour = cell.offset((dx, dy));
                    if before + least_step <= cost
                        && query.steps.step(costs, cell, (dx, dy)) == Some(cost - before)
                        && off_line(neighbour) < best_off_line
                    {
                        (best, best_off_line) = (Some((neighbour, before)), off_line(neighbour));
                    }
                }
            }
        }
        best
    }
}
