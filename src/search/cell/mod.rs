//! The textbook search, one cell at a time, with a choice of frontiers.
//!
//! With the best of all open cells it is A* (Hart, Nilsson and Raphael, 1968).

mod frontier;

use fastrand::Rng;
use frontier::{Best, BestChild, Candidate, Frontier, Oldest};

use super::{FREE_STEP, Limits, Method, NoRoute, Query, Route, Trace, UNREACHED};
use crate::costmap::CostView;
use crate::map::{Cell, CellSet, Window};
use crate::settings::Algorithm;

/// Expansions between two looks at the limits.
const CHECK_PERIOD: usize = 256;

// A cell's state: whether it has been opened and closed, and in the low bits the step that reached it.
const OPENED: u8 = 0x10;
const CLOSED: u8 = 0x20;
const STEP_MASK: u8 = 0x0f;
const NO_STEP: u8 = Cell::STEPS.len() as u8;

/// The closing of one cell.
#[derive(Clone, Copy, Debug)]
pub struct Expansion {
    pub cell: Cell,
    /// The cost that it was reached at.
    pub g: u32,
    /// How many cells had been opened before it was closed.
    opened: u32,
}

/// The cell-by-cell search. Keep one and reuse it: its memory serves the next query.
#[derive(Debug, Default)]
pub struct CellSearch {
    grid: Window,
    states: Vec<u8>,
    /// Valid only for cells that have been opened.
    g: Vec<u32>,
    opened: Vec<Cell>,
    expansions: Vec<Expansion>,
}

impl CellSearch {
    /// Finds a route, the cheapest unless the method has a [caveat](Method::caveat). `astar` runs as `classic`.
    pub fn search(
        &mut self,
        costs: CostView,
        query: &Query,
        method: &Method,
        limits: Limits,
    ) -> Result<Route, NoRoute> {
        self.reset(costs.geometry().window());
        match method.algorithm {
            Algorithm::Astar | Algorithm::Classic => self.run::<Best<true, true>>(costs, query, method, limits),
            Algorithm::Dijkstra => self.run::<Best<true, false>>(costs, query, method, limits),
            Algorithm::Greedy => self.run::<Best<false, true>>(costs, query, method, limits),
            Algorithm::Bfs => self.run::<Oldest>(costs, query, method, limits),
            Algorithm::Local => self.run::<BestChild>(costs, query, method, limits),
        }
    }

    fn run<F: Frontier>(
        &mut self,
        costs: CostView,
        query: &Query,
        method: &Method,
        limits: Limits,
    ) -> Result<Route, NoRoute> {
        let counts_steps = method.algorithm == Algorithm::Bfs;
        let mut shuffle =
            (counts_steps && method.shuffle_seed != 0).then(|| Rng::with_seed(method.shuffle_seed.into()));
        let candidate = |cell, g| Candidate { cell, g, h: method.estimate(cell, query.goal) };
        let mut frontier = F::default();
        let mut failure = NoRoute::Disconnected;

        let sources = query.sources.iter().filter(|source| self.improve(source.cell, source.cost, NO_STEP));
        let mut children: Vec<_> = sources.map(|source| candidate(source.cell, source.cost)).collect();
        frontier.add(&mut children);
        while let Some(cell) = frontier.next() {
            // A cell closes when it is expanded, not when it is generated: until then a better way may turn up.
            let Some(g) = self.close(cell) else { continue };
            // For the same reason, the goal must wait its turn.
            if cell == query.goal {
                return self.route(costs, query).ok_or(NoRoute::TooCostly);
            }
            if self.expansions.len() % CHECK_PERIOD == 1 {
                limits.check()?;
            }
            children.clear();
            for (step, &direction) in query.steps.directions().iter().enumerate() {
                let child = cell.offset(direction);
                if self.is_closed(child) {
                    continue;
                }
                let Some(cost) = query.steps.step(costs, cell, direction) else { continue };
                let g = g + if counts_steps { FREE_STEP } else { cost };
                if g >= UNREACHED {
                    failure = NoRoute::TooCostly;
                } else if self.improve(child, g, step as u8) {
                    children.push(candidate(child, g));
                }
            }
            if let Some(rng) = &mut shuffle {
                rng.shuffle(&mut children);
            }
            frontier.add(&mut children);
        }
        Err(failure)
    }

    fn reset(&mut self, grid: Window) {
        if grid != self.grid {
            *self = Self { grid, states: vec![0; grid.area()], g: vec![0; grid.area()], ..Self::default() };
        }
        for cell in self.opened.drain(..) {
            self.states[grid.index(cell)] = 0;
        }
        self.expansions.clear();
    }

    /// Opens a cell, or records a better way to an open one. Returns whether it did either.
    #[inline]
    fn improve(&mut self, cell: Cell, g: u32, step: u8) -> bool {
        let index = self.grid.index(cell);
        if self.states[index] == 0 {
            self.opened.push(cell);
        } else if self.g[index] <= g {
            return false;
        }
        (self.states[index], self.g[index]) = (OPENED | step, g);
        true
    }

    /// Closes a cell and returns its cost, unless it is closed already.
    fn close(&mut self, cell: Cell) -> Option<u32> {
        let index = self.grid.index(cell);
        (!self.is_closed(cell)).then(|| {
            self.states[index] |= CLOSED;
            self.expansions.push(Expansion { cell, g: self.g[index], opened: self.opened.len() as u32 });
            self.g[index]
        })
    }

    #[inline]
    pub fn is_closed(&self, cell: Cell) -> bool {
        self.grid.contains(cell) && self.states[self.grid.index(cell)] & CLOSED != 0
    }

    fn route(&self, costs: CostView, query: &Query) -> Option<Route> {
        let parent = |cell: &Cell| {
            let (dx, dy) = Cell::STEPS.get(usize::from(self.states[self.grid.index(*cell)] & STEP_MASK))?;
            Some(cell.offset((-dx, -dy)))
        };
        let mut cells: Vec<_> = std::iter::successors(Some(query.goal), parent).collect();
        cells.reverse();
        let cost = u64::from(self.g[self.grid.index(cells[0])]) + query.steps.route_cost(costs, &cells)?;
        Some(Route { cells, cost: cost.try_into().ok()? })
    }

    pub fn expansions(&self) -> &[Expansion] {
        &self.expansions
    }

    /// The last search's cells when it had made this share, from 0 to 1, of its expansions.
    pub fn trace(&self, progress: f64) -> Trace {
        let (done, to_come) =
            self.expansions.split_at((self.expansions.len() as f64 * progress.clamp(0.0, 1.0)).ceil() as usize);
        let opened = &self.opened[..to_come.first().map_or(self.opened.len(), |next| next.opened as usize)];
        let mut closed = CellSet::new(Window::around(opened.iter().copied()));
        let mut open = closed.clone();
        for expansion in done {
            closed.insert(expansion.cell);
        }
        for &cell in opened.iter().filter(|&&cell| !closed.contains(cell)) {
            open.insert(cell);
        }
        Trace { closed, open }
    }
}
