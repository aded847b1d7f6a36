//! Which end of a query to search from.
//!
//! Either gives the cheapest cost, but one often for half the work. A* pays little for a detour near its start, and
//! floods all that lies before a detour near its goal.

use crate::costmap::CostView;
use crate::search::{Route, StepCosts};

/// Steps of a route between two samples.
const STRIDE: usize = 16;

/// Judged by a route that is about the cheapest. The further g + h is below its cost, the wider the search is there.
pub fn is_easier_backward(costs: CostView, steps: &StepCosts, Route { cells, cost }: &Route) -> bool {
    let (start, goal, mut spent) = (cells[0], cells[cells.len() - 1], 0);
    let mut widths = [0.0; 2];
    for stretch in cells.windows(STRIDE + 1).step_by(STRIDE) {
        spent += steps.route_cost(costs, stretch).unwrap_or(0) as u32;
        let here = stretch[STRIDE];
        let forward = cost.saturating_sub(spent + steps.lower_bound(here, goal));
        let backward = spent.saturating_sub(steps.lower_bound(here, start));
        widths[0] += f64::from(forward).sqrt();
        widths[1] += f64::from(backward).sqrt();
    }
    widths[1] < widths[0]
}
