//! The open list of tiles.

use super::store::State;

/// A bucket spans 2 to this power of key, which is two and a half free steps.
const WIDTH_BITS: u32 = 11;
/// One for each bit of the mask.
const BUCKETS: u32 = u64::BITS;

#[derive(Clone, Copy, Debug)]
struct Entry {
    slot: u32,
    key: u32,
}

/// Slots in buckets of nearly equal keys, each first in, first out.
///
/// In the open, many tiles have the same key. Taking those in order of arrival sweeps them like a front,
/// so that a tile has heard from all its neighbours before its turn, and seldom needs a second.
#[derive(Debug)]
pub struct Queue {
    /// A ring. Keys beyond its reach wait in the last bucket, and stale entries stay until they come up.
    buckets: [Vec<Entry>; BUCKETS as usize],
    /// The buckets that hold entries.
    occupied: u64,
    /// The number of the bucket that is being emptied, counted from key 0.
    current: u32,
    /// How many of its entries have been taken.
    taken: usize,
}

impl Default for Queue {
    fn default() -> Self {
        Self { buckets: std::array::from_fn(|_| Vec::new()), occupied: 0, current: 0, taken: 0 }
    }
}

impl Queue {
    /// Empties the queue, for keys from this one up.
    pub fn reset(&mut self, least_key: u32) {
        self.buckets.iter_mut().for_each(Vec::clear);
        (self.occupied, self.current, self.taken) = (0, least_key >> WIDTH_BITS, 0);
    }

    /// No waiting key is lower.
    pub const fn least_key(&self) -> u32 {
        self.current << WIDTH_BITS
    }

    /// Queues a tile, unless it waits under as low a key already.
    #[inline(always)]
    pub fn offer(&mut self, state: &mut State, slot: usize, key: u32) {
        self.push_if(key < state.key, Entry { slot: slot as u32, key });
        state.key = key.min(state.key);
    }

    /// The condition cannot be predicted, so the entry is always written and perhaps taken back.
    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, entry: Entry) {
        let place = (entry.key >> WIDTH_BITS).clamp(self.current, self.current + BUCKETS - 1) % BUCKETS;
        let bucket = &mut self.buckets[place as usize];
        bucket.push(entry);
        bucket.truncate(bucket.len() - usize::from(!is_wanted));
        self.occupied |= u64::from(is_wanted) << place;
    }

    /// A slot of the first bucket, while any has a key below `bound`. The bound must never rise.
    #[inline(always)]
    pub fn take_below(&mut self, bound: u32, states: &[State]) -> Option<usize> {
        loop {
            let place = self.current % BUCKETS;
            let bucket = &mut self.buckets[place as usize];
            if let Some(&entry) = bucket.get(self.taken) {
                self.taken += 1;
                if states[entry.slot as usize].key == entry.key && entry.key < bound {
                    if entry.key >> WIDTH_BITS <= self.current {
                        return Some(entry.slot as usize);
                    }
                    self.push_if(true, entry);
                }
            } else {
                bucket.clear();
                (self.occupied, self.taken) = (self.occupied & !(1 << place), 0);
                self.current += self.occupied.rotate_right(place).trailing_zeros();
                if self.occupied == 0 || self.current << WIDTH_BITS >= bound {
                    return None;
                }
            }
        }
    }
}
