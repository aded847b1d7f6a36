//! What a search looked at.

use super::StepCosts;
use crate::costmap::CostView;
use crate::map::CellSet;

/// A search's closed and open cells. No cell is both.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// The cells that it finished with.
    pub closed: CellSet,
    /// The cells that it would have looked at next.
    pub open: CellSet,
}

impl Trace {
    /// Opens the cells one step from a closed one. The set's window must have room for them.
    pub(super) fn from_closed(closed: CellSet, costs: CostView, steps: &StepCosts) -> Self {
        let mut open = CellSet::new(closed.window());
        for cell in closed.fringe() {
            let leads_to_closed =
                |&direction| closed.contains(cell.offset(direction)) && steps.step(costs, cell, direction).is_some();
            if steps.passable(costs.cost(cell))
                && !open.contains(cell)
                && steps.directions().iter().any(leads_to_closed)
            {
                open.insert(cell);
            }
        }
        Self { closed, open }
    }
}
