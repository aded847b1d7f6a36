//! The open list of tiles, and their expansion.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x16};

use super::graded::Workspace;
use super::queue::Queue;
use super::read_back::CostField;
use super::store::{SIDE, State, Store, Tile};
use super::uniform;
use crate::costmap::{CostView, LETHAL, MAX_GRADED};
use crate::map::Geometry;
use crate::search::{Query, UNREACHED};

/// One A* in progress.
///
/// A tile is queued under the least g + h among the edge cells that have improved since its last
/// expansion. So no route through unfinished work can cost less than the first key.
#[derive(Debug, Default)]
pub struct Wave {
    pub query: Option<Query>,
    pub store: Store,
    queue: Queue,
    goal_cost: u32,
    /// How much dearer than the cheapest route the tiles may be that it goes on to expand.
    pub slack: u32,
}

impl Wave {
    pub fn clear(&mut self) {
        self.query = None;
        self.store.clear();
        self.queue.clear();
    }

    pub fn begin(&mut self, geometry: &Geometry, query: Query) {
        self.store.reset(geometry);
        self.queue.clear();
        (self.goal_cost, self.slack) = (UNREACHED, 0);
        // Costs inside these tiles are needed, so they are never crossed in closed form.
        let goal_tile = self.store.owner(query.goal);
        for cell in query.sources.iter().map(|source| source.cell).chain([query.goal]) {
            let slot = self.store.touch(self.store.owner(cell));
            self.store.states[slot].common_cost = Some(LETHAL);
        }
        for source in &query.sources {
            let slot = self.store.touch(self.store.owner(source.cell));
            self.store.states[slot].holds_source = true;
            self.queue.offer(&mut self.store.states[slot], slot, source.cost, goal_tile);
        }
        self.query = Some(query);
    }

    /// Expands up to `count` of the most promising tiles. Returns false once none can lead to a cheaper route.
    #[inline(always)]
    pub fn expand<S: Simd>(&mut self, simd: S, workspace: &mut Workspace<S>, costs: CostView, count: usize) -> bool {
        let Self { query: Some(query), store, queue, goal_cost, slack } = self else { return false };
        let (goal_tile, free_steps) = (store.owner(query.goal), query.steps.uniform(0));
        for _ in 0..count {
            let Some(slot) = queue.take_below(*goal_cost + *slack, &store.states) else { return false };
            let state = &mut store.states[slot];
            let State { tile, improved, holds_source, common_cost, .. } = *state;
            (state.key, state.improved, state.expanded) = (u32::MAX, 0, true);

            let places = store.touch_edges(tile, slot);
            let mut stored = [u32x16::splat(simd, 0); 4];
            for edge in 0..4 {
                stored[edge] = u32x16::load_array_ref(simd, &store.edges[places[edge]].0);
            }
            let settled = if let Some(cost) = common_cost.and_then(|cost| query.steps.graded(cost)) {
                uniform::cross(simd, query.steps.uniform(cost), &stored, improved)
            } else {
                let sources = sources_in(query, tile, holds_source);
                workspace.settle(simd, &query.steps, tile.read(simd, costs), (&stored, improved), sources);
                if tile == goal_tile {
                    let (x, y) = tile.place_of(query.goal);
                    *goal_cost = workspace.lines[0][y].as_slice()[x].min(*goal_cost);
                }
                workspace.edges()
            };

            // Which edges improve cannot be predicted, so they are all stored, and only then is there a branch.
            let mut gains = [u32x16::splat(simd, 0); 4];
            let mut gaining = 0_u32;
            for edge in 0..4 {
                let is_lower = settled[edge].simd_lt(stored[edge]);
                settled[edge].min(stored[edge]).store_array(&mut store.edges[places[edge]].0);
                gains[edge] = is_lower.select(settled[edge], u32x16::splat(simd, 2 * UNREACHED));
                gaining |= u32::from(is_lower.any_true() & store.on_map(tile.across(edge))) << edge;
            }
            while gaining != 0 {
                let edge = gaining.trailing_zeros() as usize % 4;
                gaining &= gaining - 1;
                let key = (gains[edge] + uniform::distances(simd, free_steps, tile, edge, query.goal)).reduce_min();
                let slot = store.touch(tile.across(edge));
                let neighbour = &mut store.states[slot];
                neighbour.improved |= 1 << (edge ^ 1);
                if neighbour.common_cost.is_none() {
                    neighbour.common_cost = Some(costs.common_cost(neighbour.tile.x, neighbour.tile.y));
                }
                queue.offer(neighbour, slot, key, goal_tile);
            }
        }
        true
    }

    /// The least costs found so far for all of a tile's cells, by row.
    pub fn settle(&self, level: Level, costs: CostView, tile: Tile) -> [[u32; SIDE]; SIDE] {
        let mut rows = [[UNREACHED; SIDE]; SIDE];
        if let (Some(query), Some(slot)) = (&self.query, self.store.find(tile)) {
            let sources = sources_in(query, tile, self.store.states[slot].holds_source);
            dispatch!(level, simd => {
                let mut workspace = Workspace::new(simd);
                let mut edges = [u32x16::splat(simd, 0); 4];
                for (edge, costs) in edges.iter_mut().enumerate() {
                    *costs = u32x16::load_array_ref(simd, self.store.edge(tile, edge));
                }
                workspace.settle(simd, &query.steps, tile.read(simd, costs), (&edges, 0b1111), sources);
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
    candidates.iter().filter(move |source| tile.window().contains(source.cell)).map(move |source| {
        let (x, y) = tile.place_of(source.cell);
        (x, y, source.cost)
    })
}
