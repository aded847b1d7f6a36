//! Whichever search the settings choose.

use super::{CellSearch, Limits, Method, NoRoute, Query, Route, TileSearch, Trace};
use crate::costmap::CostView;
use crate::map::Cell;
use crate::settings::Algorithm;

/// The search that was last asked for. Changing kind gives the other's memory back.
#[derive(Debug)]
pub(crate) enum AnySearch {
    Tiles(Box<TileSearch>),
    Cells(CellSearch),
}

impl Default for AnySearch {
    fn default() -> Self {
        Self::Tiles(Box::default())
    }
}

impl AnySearch {
    pub fn search(
        &mut self,
        costs: CostView,
        query: &Query,
        method: &Method,
        limits: Limits,
    ) -> Result<Route, NoRoute> {
        let wants_tiles = method.algorithm == Algorithm::Astar;
        if wants_tiles != matches!(self, Self::Tiles(_)) {
            *self = if wants_tiles { Self::default() } else { Self::Cells(CellSearch::default()) };
        }
        match self {
            Self::Tiles(search) => search.search(costs, query, limits),
            Self::Cells(search) => search.search(costs, query, method, limits),
        }
    }

    /// After [`NoRoute::Disconnected`], drops the goals that the search has shown to be out of reach too.
    pub fn drop_unreachable(&self, costs: CostView, goals: &mut Vec<Cell>) {
        match self {
            Self::Tiles(search) => search.drop_unreachable(costs, goals),
            Self::Cells(search) => goals.retain(|&goal| search.is_closed(goal)),
        }
    }

    pub fn trace(&self, costs: CostView, progress: f64) -> Trace {
        match self {
            Self::Tiles(search) => search.trace(costs, progress),
            Self::Cells(search) => search.trace(progress),
        }
    }

    pub fn tiles_touched(&self) -> usize {
        match self {
            Self::Tiles(search) => search.tiles_touched(),
            Self::Cells(_) => 0,
        }
    }
}
