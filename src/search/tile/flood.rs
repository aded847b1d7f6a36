//! One search that serves many goals: it goes on from where the last goal let it stop.

use fearless_simd::Level;

use super::wave::Wave;
use super::{FORWARD_TILES, route};
use crate::costmap::CostView;
use crate::map::{Cell, CellSet};
use crate::search::{Limits, NoRoute, Query, Route, UNREACHED};

/// The cheapest routes from the same sources to any cells. Every call must pass the same costs.
///
/// The wave's own goal is its first source and its slack has no end, so it spreads evenly and drops no tile.
#[derive(Debug, Default)]
pub struct Flood {
    wave: Wave,
    is_dry: bool,
}

impl Flood {
    /// Finds the cheapest route. Only other sources or steps than last time start the search anew.
    pub fn search(&mut self, costs: CostView, query: &Query, limits: Limits) -> Result<Route, NoRoute> {
        let (level, centre) = (Level::new(), query.sources[0].cell);
        self.begin(costs, query);
        let cost = loop {
            let cost = self.wave.field(level, costs).at(query.goal);
            if self.is_dry || cost + query.steps.lower_bound(query.goal, centre) < self.wave.least_key() {
                break cost;
            }
            self.advance(level, costs, limits)?;
        };
        let route = route::read_back(level, &self.wave, costs, query, cost);
        route.ok_or_else(|| if self.wave.may_have_overflowed() { NoRoute::TooCostly } else { NoRoute::Disconnected })
    }

    /// All cells that some route from the query's sources leads to.
    pub fn reached(&mut self, costs: CostView, query: &Query, limits: Limits) -> Result<CellSet, NoRoute> {
        let (level, grid) = (Level::new(), costs.geometry().window());
        self.begin(costs, query);
        while !self.is_dry {
            self.advance(level, costs, limits)?;
        }
        if self.wave.may_have_overflowed() {
            return Err(NoRoute::TooCostly);
        }
        let mut reached = CellSet::new(grid);
        for tile in self.wave.store.tiles() {
            limits.check()?;
            for (row, y) in self.wave.rows(level, costs, tile).iter().zip(0..) {
                let bits = row.iter().rev().fold(0, |bits, &cost| bits << 1 | u64::from(cost < UNREACHED));
                if bits != 0 {
                    reached.insert_bits(tile.window().min.offset((0, y)), bits);
                }
            }
        }
        Ok(reached)
    }

    /// After [`NoRoute::Disconnected`], drops the goals that are out of reach too.
    pub fn drop_unreachable(&self, costs: CostView, goals: &mut Vec<Cell>) {
        let mut field = self.wave.field(Level::new(), costs);
        goals.retain(|&goal| field.at(goal) < UNREACHED);
    }

    fn begin(&mut self, costs: CostView, query: &Query) {
        if !self.wave.query.as_ref().is_some_and(|last| last.sources == query.sources && last.steps == query.steps) {
            self.wave.begin(costs.geometry(), Query { goal: query.sources[0].cell, ..query.clone() });
            (self.wave.slack, self.is_dry) = (UNREACHED, false);
        }
    }

    fn advance(&mut self, level: Level, costs: CostView, limits: Limits) -> Result<(), NoRoute> {
        limits.check()?;
        self.is_dry = !self.wave.advance(level, costs, FORWARD_TILES);
        Ok(())
    }
}
