//! Expanding tiles out of turn, straight for the goal, for as long as the key does not rise.
//!
//! In the open, all tiles in the parallelogram between two cells have the same key. The queue would sweep
//! them all, but if a dive gets through first, the rest need no expansion.

use super::store::Tile;

/// Dives get one expansion in this many, in the long run. Most fail, and their tiles are expanded again.
const PERIOD: usize = 16;

#[derive(Debug, Default)]
pub struct Dive {
    /// The slot to expand next, out of turn.
    pub next: Option<usize>,
    /// Ordinary expansions that must come before another dive.
    debt: usize,
}

impl Dive {
    /// After a tile's expansion, picks the next one of a dive that is under way or due. `is_level` tells
    /// whether the neighbour across an edge got a key no higher than the tile's.
    #[inline(always)]
    pub fn follow(&mut self, tile: Tile, goal: Tile, neighbours: &[usize; 4], is_level: impl Fn(usize) -> bool) {
        let is_under_way = self.next.take().is_some();
        self.debt = if is_under_way { self.debt + PERIOD } else { self.debt.saturating_sub(1) };
        if is_under_way || self.debt == 0 {
            let distance =
                |&edge: &usize| (tile.across(edge).x - goal.x).pow(2) + (tile.across(edge).y - goal.y).pow(2);
            self.next = (0..4).filter(|&edge| is_level(edge)).min_by_key(distance).map(|edge| neighbours[edge]);
        }
    }
}
