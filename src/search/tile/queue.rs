//! The open list of tiles.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::store::{State, Tile};

/// The largest map has fewer than 2^23 tiles, and keys stay below 2^31.
const SLOT_BITS: u32 = 23;
const NEARNESS_BITS: u32 = 10;
const SLOT_MASK: u64 = (1 << SLOT_BITS) - 1;

/// Slots by key. Of equals, the tile nearer the goal comes first, and then the newer.
///
/// An entry is one word, so that the heap needs no branches to compare. Stale ones stay until they come up.
#[derive(Debug, Default)]
pub struct Queue(BinaryHeap<Reverse<u64>>);

impl Queue {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Queues a tile, unless it waits under as low a key already.
    #[inline(always)]
    pub fn offer(&mut self, state: &mut State, slot: usize, key: u32, goal: Tile) {
        if key < state.key {
            state.key = key;
            let (dx, dy) = (state.tile.x.abs_diff(goal.x), state.tile.y.abs_diff(goal.y));
            let distance = (dx + dy + dx.max(dy)).min((1 << NEARNESS_BITS) - 1);
            self.0.push(Reverse(
                (u64::from(key) << NEARNESS_BITS | u64::from(distance)) << SLOT_BITS | !(slot as u64) & SLOT_MASK,
            ));
        }
    }

    /// The slot with the least key, if that is below `bound`.
    #[inline(always)]
    pub fn take_below(&mut self, bound: u32, states: &[State]) -> Option<usize> {
        loop {
            let Reverse(entry) = self.0.pop()?;
            let (key, slot) = ((entry >> (NEARNESS_BITS + SLOT_BITS)) as u32, (!entry & SLOT_MASK) as usize);
            if key >= bound || states[slot].key == key {
                return (key < bound).then_some(slot);
            }
        }
    }
}
