//! A* whose open list holds tiles of cells, each settled at once with vector instructions.
//!
//! It finds exactly the cell-by-cell optimum. Related work: Block A* (Yap et al., AAAI 2011) and the
//! heap-cell method (Chacon and Vladimirsky, 2012).

#![expect(clippy::inline_always, reason = "code gets the dispatched vector instructions only if it is inlined")]

mod dive;
mod field;
mod flood;
mod graded;
mod one_way;
mod queue;
mod route;
mod store;
mod uniform;
mod wave;

use fearless_simd::{Level, Simd, dispatch};
pub use field::CostField;
pub use flood::Flood;
use graded::Workspace;
use store::Tile;
use wave::Wave;

use super::{Limits, NoRoute, Query, Route, Trace, UNREACHED};
use crate::costmap::CostView;
use crate::map::{Cell, CellSet, Window};

/// Tiles that the search expands in one turn, between two looks at its limits.
const FORWARD_TILES: usize = 64;
/// In the turns between, a probe expands this many from the goal, to notice early that it is sealed in.
const PROBE_TILES: usize = 2;
/// The turn on which the probe starts. Short searches end before it.
const PROBE_DELAY: usize = 4;

/// The default search. Keep one and reuse it: its memory serves the next query.
#[derive(Debug)]
pub struct TileSearch {
    level: Level,
    forward: Wave,
    probe: Wave,
    ending: Ending,
}

/// How the last search ended.
#[derive(Debug, Default)]
enum Ending {
    #[default]
    Unfinished,
    Found(Route),
    SourcesSealed,
    GoalSealed,
}

impl Default for TileSearch {
    fn default() -> Self {
        Self::with_level(Level::new())
    }
}

impl TileSearch {
    /// A search on these vector instructions rather than the machine's best.
    pub fn with_level(level: Level) -> Self {
        Self { level, forward: Wave::default(), probe: Wave::default(), ending: Ending::Unfinished }
    }

    /// Finds the cheapest route.
    pub fn search(&mut self, costs: CostView, query: &Query, limits: Limits) -> Result<Route, NoRoute> {
        self.search_around(costs, query, 0, limits)
    }

    /// Also finds the cost of every cell whose g + h is within `slack` of that route's.
    pub(crate) fn search_around(
        &mut self,
        costs: CostView,
        query: &Query,
        slack: u32,
        limits: Limits,
    ) -> Result<Route, NoRoute> {
        self.run(costs, query, slack, limits)?;
        match &self.ending {
            Ending::Found(route) => Ok(route.clone()),
            Ending::SourcesSealed if self.forward.may_have_overflowed() => Err(NoRoute::TooCostly),
            _ => Err(NoRoute::Disconnected),
        }
    }

    /// The costs from the sources that the last search found, on the same costs.
    pub(crate) fn field<'a>(&'a self, costs: CostView<'a>) -> CostField<'a> {
        self.forward.field(self.level, costs)
    }

    fn run(&mut self, costs: CostView, query: &Query, slack: u32, limits: Limits) -> Result<(), NoRoute> {
        self.ending = Ending::Unfinished;
        self.forward.begin(costs.geometry(), query.clone());
        self.forward.slack = slack.min(UNREACHED);
        self.probe.clear();
        self.ending = dispatch!(self.level, simd => self.spread(simd, costs, query, limits))?;
        Ok(())
    }

    #[inline(always)]
    fn spread<S: Simd>(&mut self, simd: S, costs: CostView, query: &Query, limits: Limits) -> Result<Ending, NoRoute> {
        let mut workspace = Workspace::new(simd);
        let mut probing = false;
        for turn in 0.. {
            if turn == PROBE_DELAY {
                let reverse = Query {
                    steps: query.steps.reversed(),
                    sources: vec![query.goal.into()],
                    goal: query.sources[0].cell,
                };
                self.probe.begin(costs.geometry(), reverse);
                probing = true;
            }
            let (wave, share) = if probing && turn % 2 == 1 {
                (&mut self.probe, PROBE_TILES)
            } else {
                limits.check()?;
                (&mut self.forward, FORWARD_TILES)
            };
            if wave.expand(simd, &mut workspace, costs, share) {
                continue;
            }
            if share == FORWARD_TILES {
                break;
            }
            let mut probed = self.probe.field(self.level, costs);
            if !self.probe.may_have_overflowed()
                && query.sources.iter().all(|source| probed.at(source.cell) == UNREACHED)
            {
                return Ok(Ending::GoalSealed);
            }
            probing = false;
        }
        Ok(route::read_back(simd, &mut workspace, &self.forward, costs).map_or(Ending::SourcesSealed, Ending::Found))
    }

    /// After [`NoRoute::Disconnected`] on the same costs, drops the goals that the search has shown to be out of reach too.
    pub fn drop_unreachable(&self, costs: CostView, goals: &mut Vec<Cell>) {
        let (wave, keep_reached) = match self.ending {
            Ending::GoalSealed => (&self.probe, false),
            _ => (&self.forward, true),
        };
        let mut so_far = wave.field(self.level, costs);
        goals.retain(|&goal| (so_far.at(goal) < UNREACHED) == keep_reached);
    }

    pub fn tiles_touched(&self) -> usize {
        self.forward.store.tiles().count() + self.probe.store.tiles().count()
    }

    /// The last search's cells, given the same costs again.
    ///
    /// Closed are the route and the cells that any A* must close. With no route, they are all that
    /// the search reached; for a goal that it found sealed in, the goal's side.
    ///
    /// A `progress` below 1 lowers the bound on g + h, towards the start's. That is how any A* grows.
    pub fn trace(&self, costs: CostView, progress: f64) -> Trace {
        let wave = if matches!(self.ending, Ending::GoalSealed) { &self.probe } else { &self.forward };
        let Some(Query { steps, sources, goal }) = &wave.query else { return Trace::default() };
        let window = wave.store.tiles().map(Tile::window).reduce(Window::union).unwrap_or_default();
        let mut closed = CellSet::new(window.grown(1).intersection(costs.geometry().window()));
        let route = if let Ending::Found(route) = &self.ending { Some(route) } else { None };
        let mut bound = route.map_or(UNREACHED, |route| route.cost);
        if progress < 1.0 {
            let first = steps.lower_bound(sources[0].cell, *goal);
            let last = route.map_or_else(|| wave.store.highest_cost() + first, |route| route.cost);
            bound = bound.min(first + (f64::from(last.saturating_sub(first)) * progress) as u32);
        } else {
            route.iter().flat_map(|route| &route.cells).for_each(|&cell| closed.insert(cell));
        }
        for tile in wave.store.tiles() {
            let corner = tile.window().min;
            for (row, y) in wave.rows(self.level, costs, tile).iter().zip(0..) {
                let is_closed = |x: i32| row[x as usize] + steps.lower_bound(corner.offset((x, y)), *goal) < bound;
                let bits = (0..row.len() as i32).fold(0, |bits, x| bits | u64::from(is_closed(x)) << x);
                if bits != 0 {
                    closed.insert_bits(corner.offset((0, y)), bits);
                }
            }
        }
        Trace::from_closed(closed, costs, steps)
    }
}
