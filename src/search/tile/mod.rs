//! A* whose open list holds tiles of cells, each settled at once with vector instructions.
//!
//! It finds exactly the cell-by-cell optimum. Related work: Block A* (Yap et al., AAAI 2011) and the
//! heap-cell method (Chacon and Vladimirsky, 2012).

#![expect(clippy::inline_always, reason = "code gets the dispatched vector instructions only if it is inlined")]

mod direction;
mod disc;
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

pub use disc::Disc;
use fearless_simd::Level;
pub use field::CostField;
pub use flood::Flood;
use store::Tile;
use wave::Wave;

use super::{Limits, NoRoute, Query, Route, Trace, UNREACHED};
use crate::costmap::CostView;
use crate::map::{Cell, CellSet, Window};

/// Tiles that the search expands in one turn, between two looks at its limits.
const FORWARD_TILES: usize = 64;
/// In the turns between, a probe expands this many from the goal, to notice early that it is sealed in.
const PROBE_TILES: usize = 2;
/// The turn after which the probe starts. Short searches end before it.
const PROBE_DELAY: usize = 3;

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
    /// It only looked for a cheaper route than a known one, perhaps from the goal.
    Abridged(Query),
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
        self.search_around(costs, query, &[], 0, limits)
    }

    /// Keeps out of the `closed` discs, and also finds the cost of every cell whose g + h is within `slack` of the route's.
    pub fn search_around(
        &mut self,
        costs: CostView,
        query: &Query,
        closed: &[Disc],
        slack: u32,
        limits: Limits,
    ) -> Result<Route, NoRoute> {
        self.begin(costs, query.clone());
        self.forward.close(closed);
        self.forward.slack = slack.min(UNREACHED);
        self.ending = self.spread(costs, query, closed, limits)?;
        match &self.ending {
            Ending::Found(route) => Ok(route.clone()),
            Ending::SourcesSealed if self.forward.may_have_overflowed() => Err(NoRoute::TooCostly),
            _ => Err(NoRoute::Disconnected),
        }
    }

    /// Finds the cheapest route if that costs less than `bound`. A `known` one tells which end to search from.
    pub fn search_below(
        &mut self,
        costs: CostView,
        query: &Query,
        known: &Route,
        bound: u32,
        limits: Limits,
    ) -> Result<Option<Route>, NoRoute> {
        let is_backward = query.sources.len() == 1 && direction::is_easier_backward(costs, &query.steps, known);
        self.begin(costs, if is_backward { query.reversed() } else { query.clone() });
        self.forward.limit_to(bound);
        while self.forward.advance(self.level, costs, FORWARD_TILES) {
            limits.check()?;
        }
        self.ending = Ending::Abridged(query.clone());
        let mut route = self.forward.route(self.level, costs);
        route.iter_mut().filter(|_| is_backward).for_each(|route| route.cells.reverse());
        Ok(route)
    }

    /// The costs from the sources that [`Self::search_around`] last found, on the same costs.
    pub(crate) fn field<'a>(&'a self, costs: CostView<'a>) -> CostField<'a> {
        self.forward.field(self.level, costs)
    }

    fn begin(&mut self, costs: CostView, query: Query) {
        self.ending = Ending::Unfinished;
        self.forward.begin(costs.geometry(), query);
        self.probe.clear();
    }

    fn spread(&mut self, costs: CostView, query: &Query, closed: &[Disc], limits: Limits) -> Result<Ending, NoRoute> {
        let mut is_probing = false;
        for turn in 1.. {
            limits.check()?;
            if !self.forward.advance(self.level, costs, FORWARD_TILES) {
                break;
            }
            if turn == PROBE_DELAY {
                self.probe.begin(costs.geometry(), query.reversed());
                self.probe.close(closed);
                is_probing = true;
            }
            if is_probing && !self.probe.advance(self.level, costs, PROBE_TILES) {
                let mut probed = self.probe.field(self.level, costs);
                if !self.probe.may_have_overflowed()
                    && query.sources.iter().all(|source| probed.at(source.cell) == UNREACHED)
                {
                    return Ok(Ending::GoalSealed);
                }
                is_probing = false;
            }
        }
        Ok(self.forward.route(self.level, costs).map_or(Ending::SourcesSealed, Ending::Found))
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
        if let Ending::Abridged(query) = &self.ending {
            let mut whole = Self::with_level(self.level);
            return whole.search(costs, query, Limits::NONE).map(|_| whole.trace(costs, progress)).unwrap_or_default();
        }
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
