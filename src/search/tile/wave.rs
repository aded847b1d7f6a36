//! The open list of tiles, and their expansion.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x16};

use super::graded::Workspace;
use super::read_back::CostField;
use super::store::{SIDE, STRIDE, State, Store, Tile};
use super::uniform;
use crate::costmap::{CostView, MAX_GRADED};
use crate::map::{Cell, Geometry};
use crate::search::{Query, UNREACHED};

/// One A* in progress.
///
/// A tile is queued under the least g + h among the edge cells that have improved since its last
/// expansion. So no route through unfinished work can cost less than the first key.
#[derive(Debug, Default)]
pub struct Wave {
    pub query: Option<Query>,
    pub store: Store,
    /// Key, squared distance to the goal and slot, from the high bits down. Stale entries stay in it.
    queue: BinaryHeap<Reverse<u128>>,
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
        for source in &query.sources {
            let slot = self.store.touch(self.store.owner(source.cell));
            self.store.states[slot].holds_source = true;
            enqueue(&mut self.queue, &mut self.store.states[slot], slot, source.cost, query.goal);
        }
        self.query = Some(query);
    }

    /// Expands up to `count` of the most promising tiles. Returns false once none can lead to a cheaper route.
    #[inline(always)]
    pub fn expand<S: Simd>(&mut self, simd: S, workspace: &mut Workspace<S>, costs: CostView, count: usize) -> bool {
        let Some(query) = &self.query else { return false };
        let goal_tile = self.store.owner(query.goal);
        for _ in 0..count {
            let Some(Reverse(entry)) = self.queue.pop() else { return false };
            let (key, slot) = ((entry >> 64) as u32, entry as u32 as usize);
            if key >= self.goal_cost + self.slack {
                return false;
            }
            let state = &mut self.store.states[slot];
            if state.key != key {
                continue;
            }
            let State { tile, improved, holds_source, uniform, .. } = *state;
            (state.key, state.improved, state.expanded) = (u32::MAX, 0, true);

            let mut edges = [u32x16::splat(simd, UNREACHED); 4];
            let mut bytes = [[0; SIDE]; SIDE];
            if uniform.is_none() {
                bytes = tile.read(costs);
                if !holds_source && tile != goal_tile {
                    state.uniform = uniform::common_cost(&bytes).and_then(|cost| query.steps.graded(cost));
                }
            }
            let uniform = state.uniform;
            let entries = entries(simd, &self.store, tile, improved);
            if let Some(cost) = uniform {
                for (from, entry) in entries.into_iter().enumerate() {
                    if let Some(entry) = entry {
                        uniform::cross(simd, query.steps.uniform(cost), from, entry, &mut edges);
                    }
                }
            } else {
                workspace.settle(simd, &query.steps, &bytes, entries, sources_in(query, tile, holds_source));
                edges = workspace.edges();
                if tile == goal_tile {
                    let (x, y) = tile.place_of(query.goal);
                    self.goal_cost = self.goal_cost.min(workspace.lines[0][y].as_slice()[x]);
                }
            }
            for (edge, settled) in edges.into_iter().enumerate() {
                pass_on(simd, &mut self.store, &mut self.queue, query, (tile, edge), settled);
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
                workspace.settle(simd, &query.steps, &tile.read(costs), entries(simd, &self.store, tile, u8::MAX), sources);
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

/// The stored costs of the edges whose bits are set in `which`.
#[inline(always)]
fn entries<S: Simd>(simd: S, store: &Store, tile: Tile, which: u8) -> [Option<u32x16<S>>; 4] {
    let mut entries = [None; 4];
    for (edge, entry) in entries.iter_mut().enumerate() {
        if which >> edge & 1 == 1 {
            *entry = Some(u32x16::load_array_ref(simd, store.edge(tile, edge)));
        }
    }
    entries
}

#[inline(always)]
fn sources_in(query: &Query, tile: Tile, holds_any: bool) -> impl Iterator<Item = (usize, usize, u32)> {
    let candidates = if holds_any { query.sources.as_slice() } else { &[] };
    candidates.iter().filter(move |source| tile.window().contains(source.cell)).map(move |source| {
        let (x, y) = tile.place_of(source.cell);
        (x, y, source.cost)
    })
}

/// Stores what has improved along one edge of a tile, and queues the tile across it.
#[inline(always)]
fn pass_on<S: Simd>(
    simd: S,
    store: &mut Store,
    queue: &mut BinaryHeap<Reverse<u128>>,
    query: &Query,
    (tile, edge): (Tile, usize),
    settled: u32x16<S>,
) {
    let stored = u32x16::load_array_ref(simd, store.edge(tile, edge));
    let improved = settled.simd_lt(stored);
    if !improved.any_true() {
        return;
    }
    settled.min(stored).store_array(store.edge_mut(tile, edge));
    let neighbour = tile.across(edge);
    if !store.on_map(neighbour) {
        return;
    }

    let estimates = settled + uniform::distances(simd, query.steps.uniform(0), tile, edge, query.goal);
    let key = improved.select(estimates, u32x16::splat(simd, u32::MAX)).reduce_min();

    let slot = store.touch(neighbour);
    store.states[slot].improved |= 1 << (edge ^ 1);
    enqueue(queue, &mut store.states[slot], slot, key, query.goal);
}

#[inline(always)]
fn enqueue(queue: &mut BinaryHeap<Reverse<u128>>, state: &mut State, slot: usize, key: u32, goal: Cell) {
    if key < state.key {
        state.key = key;
        let to_goal = |tile: i32, goal: i32| (tile * STRIDE + STRIDE / 2).abs_diff(goal).pow(2);
        let nearness = to_goal(state.tile.x, goal.x) + to_goal(state.tile.y, goal.y);
        queue.push(Reverse(u128::from(key) << 64 | u128::from(nearness) << 32 | slot as u128));
    }
}
