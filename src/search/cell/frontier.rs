//! The order in which open cells are expanded: all that tells the classic searches apart.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use radix_heap::RadixHeapMap;

use crate::map::Cell;

/// An open cell, with the cost of reaching it and the estimate from there to the goal.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub cell: Cell,
    pub g: u32,
    pub h: u64,
}

/// The open cells. One that improves is added again, and the search skips whichever copy comes later.
pub trait Frontier: Default {
    /// Takes the cells that one expansion has opened or improved.
    fn add(&mut self, children: &mut [Candidate]);
    /// Gives up the cell to expand next.
    fn next(&mut self) -> Option<Cell>;
}

/// First in, first out: breadth-first search.
#[derive(Default)]
pub struct Oldest(VecDeque<Cell>);

impl Frontier for Oldest {
    fn add(&mut self, children: &mut [Candidate]) {
        self.0.extend(children.iter().map(|child| child.cell));
    }

    fn next(&mut self) -> Option<Cell> {
        self.0.pop_front()
    }
}

/// The best of all open cells, by the terms that are switched on: g for Dijkstra, h for greedy search, both for A*.
#[derive(Default)]
pub struct Best<const G: bool, const H: bool> {
    /// Far quicker than a binary heap, but takes no key below the last that it gave.
    rising: RadixHeapMap<Reverse<u64>, Cell>,
    /// The keys that it does not take, which a consistent heuristic never makes.
    fallen: BinaryHeap<Reverse<(u64, Cell)>>,
}

impl<const G: bool, const H: bool> Frontier for Best<G, H> {
    fn add(&mut self, children: &mut [Candidate]) {
        for &mut Candidate { cell, g, h } in children {
            let key = u64::from(G) * u64::from(g) + u64::from(H) * h;
            if self.rising.top().is_some_and(|Reverse(last)| key < last) {
                self.fallen.push(Reverse((key, cell)));
            } else {
                self.rising.push(Reverse(key), cell);
            }
        }
    }

    fn next(&mut self) -> Option<Cell> {
        self.fallen.pop().map(|Reverse((_, cell))| cell).or_else(|| self.rising.pop().map(|(_, cell)| cell))
    }
}

/// The best of the children just generated or, at a dead end, of those before them: local search.
#[derive(Default)]
pub struct BestChild(Vec<Cell>);

impl Frontier for BestChild {
    fn add(&mut self, children: &mut [Candidate]) {
        children.sort_by_key(|child| Reverse((u64::from(child.g) + child.h, child.h)));
        self.0.extend(children.iter().map(|child| child.cell));
    }

    fn next(&mut self) -> Option<Cell> {
        self.0.pop()
    }
}
