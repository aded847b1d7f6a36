//! Which search to run, and what that guarantees.

use super::steps::{FREE_DIAGONAL, FREE_STEP};
use crate::map::Cell;
use crate::settings::{Algorithm, Connectivity, Heuristic, Planning};

#[derive(Clone, Copy, Debug)]
pub struct Method {
    pub(super) algorithm: Algorithm,
    heuristic: Heuristic,
    weight: f64,
    manhattan_share: f64,
    pub(super) shuffle_seed: u32,
    connectivity: Connectivity,
    all_steps_cost_the_same: bool,
}

impl Method {
    pub fn new(settings: &Planning) -> Self {
        Self {
            algorithm: settings.algorithm,
            heuristic: settings.heuristic,
            weight: settings.heuristic_weight,
            manhattan_share: settings.heuristic_blend,
            shuffle_seed: settings.shuffle_seed,
            connectivity: settings.connectivity,
            all_steps_cost_the_same: settings.connectivity == Connectivity::Four
                && settings.cost_travel_multiplier == 0.0,
        }
    }

    /// The weighted heuristic, h: a guess at the cost between two cells.
    #[inline]
    pub fn estimate(&self, a: Cell, b: Cell) -> u64 {
        let (dx, dy) = (f64::from(a.x.abs_diff(b.x)), f64::from(a.y.abs_diff(b.y)));
        let straight = f64::from(FREE_STEP);
        let (euclidean, manhattan) = (|| straight * (dx * dx + dy * dy).sqrt(), straight * (dx + dy));
        let distance = match self.heuristic {
            Heuristic::Octile => straight * dx.max(dy) + f64::from(FREE_DIAGONAL - FREE_STEP) * dx.min(dy),
            Heuristic::Euclidean => euclidean(),
            Heuristic::Manhattan => manhattan,
            Heuristic::Blend => euclidean() + self.manhattan_share * (manhattan - euclidean()),
        };
        (self.weight * distance) as i64 as u64
    }

    /// Why the route may not be the cheapest, unless it is sure to be.
    pub fn caveat(&self) -> Option<&'static str> {
        // Each heuristic is a norm, so it never overestimates unless it does so along a row or a diagonal.
        const FAR: i32 = 30_000;
        let exceeds = |y, step: u32| self.estimate(Cell::new(0, 0), Cell::new(FAR, y)) > u64::from(step) * FAR as u64;
        let overestimates =
            exceeds(0, FREE_STEP) || (self.connectivity == Connectivity::Eight && exceeds(FAR, FREE_DIAGONAL));
        match self.algorithm {
            Algorithm::Classic if overestimates => Some("the heuristic can overestimate"),
            Algorithm::Bfs if !self.all_steps_cost_the_same => Some("bfs counts steps, whatever they cost"),
            Algorithm::Greedy => Some("greedy ignores the cost so far"),
            Algorithm::Local => Some("local looks only one step ahead"),
            _ => None,
        }
    }
}
