//! Reading cells' costs, and the route, back from a search that kept only tiles' edges.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x16};

use super::store::{SIDE, STRIDE, Tile};
use super::uniform;
use super::wave::Wave;
use crate::costmap::{CostView, MAX_GRADED};
use crate::map::Cell;
use crate::search::{Query, Route, Source, UNREACHED};

type Rows = [[u32; SIDE]; SIDE];

/// The least costs that a wave has found, with the tile that was last asked for kept at hand.
pub struct CostField<'a> {
    wave: &'a Wave,
    level: Level,
    costs: CostView<'a>,
    settled: Option<Tile>,
    rows: Rows,
}

/// A route as it grows from the goal.
struct Trail<'a> {
    query: &'a Query,
    cells: Vec<Cell>,
    /// The last cell, with its cost.
    tip: Source,
}

impl Trail<'_> {
    /// Of equally cheap ways back, the one that keeps this least is taken.
    fn off_line(&self, cell: Cell) -> u32 {
        let (start, goal) = (self.query.sources[0].cell, self.query.goal);
        ((cell.x - start.x) * (goal.y - start.y)).abs_diff((cell.y - start.y) * (goal.x - start.x))
    }

    /// Goes on to a cell in as straight a line as the allowed steps make.
    fn extend_to(&mut self, next: Source) {
        let Cell { x, y } = self.tip.cell;
        let (dx, dy) = (next.cell.x - x, next.cell.y - y);
        let diagonals = self.query.steps.directions().len() == Cell::STEPS.len();
        let steps = if diagonals { dx.abs().max(dy.abs()) } else { dx.abs() + dy.abs() };
        let share = |total: i32, step: i32| (2 * total.abs() * step + steps) / (2 * steps);
        self.cells.extend((1..=steps).map(|step| {
            let across = share(dx, step);
            let up = if diagonals { share(dy, step) } else { step - across };
            Cell::new(x + across * dx.signum(), y + up * dy.signum())
        }));
        self.tip = next;
    }
}

impl<'a> CostField<'a> {
    /// Ask for the cells of one aligned square of this side together: they take one settling.
    pub const BLOCK: i32 = STRIDE;

    pub(super) const fn new(wave: &'a Wave, level: Level, costs: CostView<'a>) -> Self {
        Self { wave, level, costs, settled: None, rows: [[UNREACHED; SIDE]; SIDE] }
    }

    fn settle(&mut self, tile: Tile) {
        if self.settled.replace(tile) != Some(tile) {
            self.rows = self.wave.settle(self.level, self.costs, tile);
        }
    }

    /// The cost of a cell on the map.
    pub fn at(&mut self, cell: Cell) -> u32 {
        let tile = self.wave.store.owner(cell);
        self.settle(tile);
        let (x, y) = tile.place_of(cell);
        self.rows[y][x]
    }

    /// The route of a finished search, if it reached the goal.
    pub fn route(&mut self) -> Option<Route> {
        let (query, store) = (self.wave.query.as_ref()?, &self.wave.store);
        let cost = Some(self.at(query.goal)).filter(|&cost| cost < UNREACHED)?;
        let mut trail = Trail { query, cells: vec![query.goal], tip: Source { cell: query.goal, cost } };
        while !query.sources.contains(&trail.tip) {
            let (cell, owner) = (trail.tip.cell, store.owner(trail.tip.cell));
            let holding = |place: i32, owner: i32| (place - 1).max(0) / STRIDE..owner + 1;
            let mut tiles = holding(cell.y, owner.y).flat_map(|y| holding(cell.x, owner.x).map(move |x| Tile { x, y }));
            let leads_back = |tile| match store.find(tile).map(|slot| store.states[slot]).filter(|state| state.expanded)
            {
                Some(state) => match state.common_cost.and_then(|cost| query.steps.graded(cost)) {
                    Some(cost) => dispatch!(self.level, simd => self.cross_back(simd, tile, cost, &mut trail)),
                    None => self.walk_back(tile, &mut trail),
                },
                None => false,
            };
            assert!(tiles.any(leads_back), "a cost comes from a source or from a tile that holds its cell");
        }
        trail.cells.reverse();
        Some(Route { cells: trail.cells, cost })
    }

    /// Goes back to an edge of a tile whose cells all cost the same, if the tip's cost came that way.
    #[inline(always)]
    fn cross_back<S: Simd>(&self, simd: S, tile: Tile, cost: u8, trail: &mut Trail) -> bool {
        let mut best = None;
        for edge in 0..4 {
            let stored = self.wave.store.edge(tile, edge);
            let costs = u32x16::load_array_ref(simd, stored);
            let totals = costs + uniform::distances(simd, trail.query.steps.uniform(cost), tile, edge, trail.tip.cell);
            let mut lanes = (totals.simd_eq(trail.tip.cost) & costs.simd_lt(trail.tip.cost)).to_bitmask();
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                let cell = tile.edge_cell(edge, lane);
                let candidate = (trail.off_line(cell), stored[lane], cell);
                best = Some(best.map_or(candidate, |best| candidate.min(best)));
                lanes &= lanes - 1;
            }
        }
        best.map(|(_, cost, cell)| trail.extend_to(Source { cell, cost })).is_some()
    }

    /// Goes back from cell to cell of a tile for as long as the tip's cost came from a neighbour in it.
    fn walk_back(&mut self, tile: Tile, trail: &mut Trail) -> bool {
        self.settle(tile);
        let (steps, first) = (&trail.query.steps, trail.tip);
        let (bytes, geometry) = (self.costs.costs(), self.costs.geometry());
        let graded = |cell: Cell| bytes.get(geometry.index(cell)).map_or(0, |&cost| cost.min(MAX_GRADED));
        loop {
            let (Source { cell, cost }, (x, y)) = (trail.tip, tile.place_of(trail.tip.cell));
            let neighbour = |direction: usize| {
                let (dx, dy) = Cell::STEPS[direction];
                // Off the tile, the cell stands in for its neighbour, and its own cost never fits.
                let (dx, dy) = if ((x as i32 + dx) | (y as i32 + dy)) & !STRIDE == 0 { (dx, dy) } else { (0, 0) };
                Source {
                    cell: cell.offset((dx, dy)),
                    cost: self.rows[(y as i32 + dy) as usize % SIDE][(x as i32 + dx) as usize % SIDE],
                }
            };
            // Which way the cost came cannot be predicted, so all are tried without a branch. Corners come after.
            let fits = |direction: usize| {
                let (before, half) =
                    (neighbour(direction), if direction < 4 { steps.straight } else { steps.diagonal });
                u32::from(before.cost + half.at(graded(before.cell)) + half.at(graded(cell)) == cost) << direction
            };
            let mut fitting = (0..Cell::STEPS.len()).map(fits).sum::<u32>();
            let candidates = std::iter::from_fn(|| {
                let direction = (fitting != 0).then(|| fitting.trailing_zeros() as usize)?;
                fitting &= fitting - 1;
                Some(direction)
            });
            let allowed =
                candidates.filter(|&direction| steps.step(self.costs, cell, Cell::STEPS[direction]).is_some());
            let Some(next) = allowed.map(neighbour).min_by_key(|next| trail.off_line(next.cell)) else {
                return trail.tip != first;
            };
            trail.cells.push(next.cell);
            trail.tip = next;
        }
    }
}
