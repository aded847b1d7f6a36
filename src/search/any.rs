//! Whichever search the settings choose.

use super::{CellSearch, Flood, Limits, Method, NoRoute, Query, Route, TileSearch, Trace};
use crate::costmap::CostView;
use crate::map::Cell;
use crate::settings::Algorithm;

/// The search that was last asked for. Changing kind gives the other's memory back.
#[derive(Debug, Default)]
pub(crate) enum AnySearch {
    #[default]
    Unused,
    Tiles(Box<TileSearch>),
    Cells(CellSearch),
    /// In place of `Tiles`, for many goals from one start.
    Flood(Box<Flood>),
}

impl AnySearch {
    pub fn search(
        &mut self,
        costs: CostView,
        query: &Query,
        method: &Method,
        limits: Limits,
    ) -> Result<Route, NoRoute> {
        match (&mut *self, method.algorithm == Algorithm::Astar) {
            (Self::Tiles(search), true) => return search.search(costs, query, limits),
            (Self::Flood(flood), true) => return flood.search(costs, query, limits),
            (Self::Cells(search), false) => return search.search(costs, query, method, limits),
            (_, true) => *self = Self::Tiles(Box::default()),
            (_, false) => *self = Self::Cells(CellSearch::default()),
        }
        self.search(costs, query, method, limits)
    }

    /// See [`TileSearch::search_below`].
    pub fn search_below(
        &mut self,
        costs: CostView,
        query: &Query,
        known: &Route,
        bound: u32,
        limits: Limits,
    ) -> Result<Option<Route>, NoRoute> {
        if let Self::Tiles(search) = self {
            return search.search_below(costs, query, known, bound, limits);
        }
        *self = Self::Tiles(Box::default());
        self.search_below(costs, query, known, bound, limits)
    }

    /// After [`NoRoute::Disconnected`], drops the goals that the search has shown to be out of reach too.
    pub fn drop_unreachable(&self, costs: CostView, goals: &mut Vec<Cell>) {
        match self {
            Self::Tiles(search) => search.drop_unreachable(costs, goals),
            Self::Cells(search) => goals.retain(|&goal| search.is_closed(goal)),
            Self::Flood(flood) => flood.drop_unreachable(costs, goals),
            Self::Unused => {}
        }
    }

    pub fn trace(&self, costs: CostView, progress: f64) -> Trace {
        match self {
            Self::Tiles(search) => search.trace(costs, progress),
            Self::Cells(search) => search.trace(progress),
            Self::Unused | Self::Flood(_) => Trace::default(),
        }
    }

    pub fn tiles_touched(&self) -> usize {
        if let Self::Tiles(search) = self { search.tiles_touched() } else { 0 }
    }
}
