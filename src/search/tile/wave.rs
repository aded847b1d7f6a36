//! Expanding tiles in the order of the open list.

use std::hint::select_unpredictable;

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x16};

use super::disc::Disc;
use super::dive::Dive;
use super::field::CostField;
use super::graded::Workspace;
use super::queue::Queue;
use super::store::{SIDE, State, Store, Tile};
use super::{route, uniform};
use crate::costmap::{CostView, MAX_GRADED, SquareCost};
use crate::map::{Cell, Geometry};
use crate::search::{Query, Route, Source, UNREACHED};

/// One A* in progress.
///
/// A tile is queued under the least g + h among the edge cells that have improved since its last
/// expansion. So no route through unfinished work can cost less than the least key.
#[derive(Debug, Default)]
pub struct Wave {
    pub query: Option<Query>,
    pub store: Store,
    queue: Queue,
    dive: Dive,
    closed: Vec<Disc>,
    /// The least that has been found, or else `bound`.
    goal_cost: u32,
    /// A route must cost less than this.
    bound: u32,
    /// How much dearer than the cheapest route the tiles may be that it goes on to expand.
    pub slack: u32,
}

impl Wave {
    pub fn clear(&mut self) {
        self.query = None;
        self.store.clear();
    }

    pub fn begin(&mut self, geometry: &Geometry, query: Query) {
        let key = |source: &Source| source.cost + query.steps.lower_bound(source.cell, query.goal);
        self.store.reset(geometry);
        self.queue.reset(query.sources.iter().map(key).min().unwrap_or(0));
        (self.dive, self.slack) = (Dive::default(), 0);
        self.closed.clear();
        self.limit_to(UNREACHED);
        for source in &query.sources {
            let slot = self.mark(self.store.owner(source.cell));
            self.queue.offer(&mut self.store.states[slot], slot, key(source));
        }
        self.mark(self.store.owner(query.goal));
        self.query = Some(query);
    }

    /// Before the first expansion: gives up on routes that cost this much.
    pub const fn limit_to(&mut self, bound: u32) {
        (self.goal_cost, self.bound) = (bound, bound);
    }

    /// Before the first expansion: makes some cells impassable.
    pub fn close(&mut self, discs: &[Disc]) {
        discs.clone_into(&mut self.closed);
        for disc in discs {
            for tile in self.store.tiles_holding(disc.window()) {
                self.mark(tile);
            }
        }
    }

    pub fn is_passable(&self, costs: CostView, cell: Cell) -> bool {
        self.query.as_ref().is_some_and(|query| query.steps.passable(costs.cost(cell)))
            && !self.closed.iter().any(|disc| disc.contains(cell))
    }

    fn mark(&mut self, tile: Tile) -> usize {
        let [slot] = self.store.touch([tile]);
        self.store.states[slot].is_marked = true;
        slot
    }

    /// Expands up to `count` of the most promising tiles. Returns false once none can lead to a cheaper route.
    pub fn advance(&mut self, level: Level, costs: CostView, count: usize) -> bool {
        dispatch!(level, simd => self.expand(simd, costs, count))
    }

    #[inline(always)]
    fn expand<S: Simd>(&mut self, simd: S, costs: CostView, count: usize) -> bool {
        let Self { query: Some(query), store, queue, dive, closed, goal_cost, slack, .. } = self else { return false };
        let workspace = &mut Workspace::new(simd);
        let (goal_tile, free_steps) = (store.owner(query.goal), query.steps.uniform(0));
        for _ in 0..count {
            let next =
                if dive.next.is_some() { dive.next } else { queue.take_below(*goal_cost + *slack, &store.states) };
            let Some(slot) = next else { return false };
            let state = &mut store.states[slot];
            let State { tile, key, improved, is_marked, .. } = *state;
            let common_cost = if is_marked { SquareCost::MIXED } else { costs.common_cost(tile.x, tile.y) };
            (state.key, state.improved, state.common_cost) = (u32::MAX, 0, Some(common_cost));

            let first_new = store.used();
            let neighbours = store.touch([tile.across(0), tile.across(1), tile.across(2), tile.across(3)]);
            // Where flat tiles are known, few are read, and asking ahead gains nothing.
            if !costs.knows_flat_squares() {
                store.states[first_new..store.used()].iter().for_each(|new| new.tile.prefetch(costs));
            }
            let places = [2 * slot, 2 * neighbours[1], 2 * slot + 1, 2 * neighbours[3] + 1];
            let mut stored = [u32x16::splat(simd, 0); 4];
            for edge in 0..4 {
                stored[edge] = u32x16::load_array_ref(simd, &store.edges[places[edge]].0);
            }
            let settled = if let Some(cost) = query.steps.graded(common_cost.0) {
                uniform::cross(simd, query.steps.uniform(cost), &stored, improved)
            } else {
                // The first sweep leads away from an edge that has improved.
                let axis = usize::from(improved.trailing_zeros() >= 2);
                workspace.weigh(simd, &query.steps, costs, tile, if is_marked { closed } else { &[] });
                workspace.seed(simd, axis, &stored, sources_in(query, tile, is_marked));
                workspace.spread(simd, axis, None);
                if tile == goal_tile {
                    let (x, y) = tile.place_of(query.goal);
                    *goal_cost = workspace.cost(x, y).min(*goal_cost);
                }
                workspace.edges()
            };

            // Which edges improve cannot be predicted, so all four are passed on without a branch.
            let mut keys = [u32x16::splat(simd, 0); 4];
            for edge in 0..4 {
                settled[edge].min(stored[edge]).store_array(&mut store.edges[places[edge]].0);
                let totals = settled[edge] + uniform::distances(simd, free_steps, tile, edge, query.goal);
                keys[edge] = settled[edge].simd_lt(stored[edge]).select(totals, u32x16::splat(simd, u32::MAX));
            }
            let mut keys = least_of_each(keys);
            for edge in 0..4 {
                keys[edge] = select_unpredictable(store.on_map(tile.across(edge)), keys[edge], u32::MAX);
                let neighbour = &mut store.states[neighbours[edge]];
                neighbour.improved |= u8::from(keys[edge] != u32::MAX) << (edge ^ 1);
                queue.offer(neighbour, neighbours[edge], keys[edge]);
            }
            dive.follow(tile, goal_tile, &neighbours, |edge| keys[edge] <= key && key < *goal_cost);
        }
        true
    }

    /// Every cell whose g + h is below this has its final cost.
    pub const fn least_key(&self) -> u32 {
        self.queue.least_key()
    }

    /// The route of a finished search, if it reached the goal.
    pub fn route(&self, level: Level, costs: CostView) -> Option<Route> {
        let query = self.query.as_ref().filter(|_| self.goal_cost < self.bound)?;
        route::read_back(level, self, costs, query, self.goal_cost)
    }

    /// Leaves in the workspace the least costs found so far for a tile's cells.
    ///
    /// If only one cell is `wanted`, that stops as soon as a way inside the tile explains its cost.
    #[inline(always)]
    pub fn settle_again<S: Simd>(
        &self,
        simd: S,
        workspace: &mut Workspace<S>,
        costs: CostView,
        tile: Tile,
        wanted: Option<Source>,
    ) {
        let Some(query) = &self.query else { return };
        let is_marked = self.store.find(tile).is_some_and(|slot| self.store.states[slot].is_marked);
        let (bound, unreached) = (wanted.map_or(UNREACHED, |wanted| wanted.cost), u32x16::splat(simd, UNREACHED));
        let mut edges = [unreached; 4];
        for (edge, costs) in edges.iter_mut().enumerate() {
            let stored = u32x16::load_array_ref(simd, self.store.edge(tile, edge));
            *costs = stored.simd_lt(bound).select(stored, unreached);
        }
        let wanted = wanted.map(|wanted| placed(tile, wanted));
        let axis = usize::from(wanted.is_some_and(|(x, ..)| x == 0 || x == SIDE - 1));
        workspace.weigh(simd, &query.steps, costs, tile, if is_marked { &self.closed } else { &[] });
        workspace.seed(simd, axis, &edges, sources_in(query, tile, is_marked));
        workspace.spread(simd, axis, wanted);
    }

    /// The same costs by row.
    pub fn rows(&self, level: Level, costs: CostView, tile: Tile) -> [[u32; SIDE]; SIDE] {
        let mut rows = [[UNREACHED; SIDE]; SIDE];
        if self.store.find(tile).is_some() {
            dispatch!(level, simd => {
                let mut workspace = Workspace::new(simd);
                self.settle_again(simd, &mut workspace, costs, tile, None);
                for (row, line) in rows.iter_mut().zip(&workspace.lines[0]) {
                    line.store_array(row);
                }
            });
        }
        rows
    }

    pub fn field<'a>(&'a self, level: Level, costs: CostView<'a>) -> CostField<'a> {
        CostField::new(self, level, costs)
    }

    /// Whether some cell may look unreached only because it costs too much to reach.
    pub fn may_have_overflowed(&self) -> bool {
        let dearest_step = self.query.as_ref().map_or(0, |query| query.steps.uniform(MAX_GRADED).1);
        self.store.highest_cost() + (SIDE * SIDE) as u32 * dearest_step >= UNREACHED
    }
}

#[inline(always)]
fn sources_in(query: &Query, tile: Tile, holds_any: bool) -> impl Iterator<Item = (usize, usize, u32)> {
    let candidates = if holds_any { query.sources.as_slice() } else { &[] };
    candidates.iter().filter(move |source| tile.window().contains(source.cell)).map(move |&source| placed(tile, source))
}

/// A cell's column and row in a tile, with its cost.
#[inline(always)]
fn placed(tile: Tile, source: Source) -> (usize, usize, u32) {
    let (x, y) = tile.place_of(source.cell);
    (x, y, source.cost)
}

/// The least lane of each vector. Folding them together takes a third of the work of four reductions.
#[inline(always)]
fn least_of_each<S: Simd>([a, b, c, d]: [u32x16<S>; 4]) -> [u32; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let (low, high) = ac_low.min(ac_high).interleave(bd_low.min(bd_high));
    let (low, high) = low.min(high).split();
    let (low, high) = low.min(high).split();
    low.min(high).to_array()
}
