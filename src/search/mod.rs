//! The cheapest route between cells of a costmap.

mod any;
mod cell;
mod method;
mod steps;
mod tile;
mod trace;

use std::time::{Duration, Instant};

pub(crate) use any::AnySearch;
pub use cell::{CellSearch, Expansion};
pub use method::Method;
pub use steps::{FREE_STEP, StepCosts, UNREACHED};
pub(crate) use tile::CostField;
pub use tile::{Disc, Flood, TileSearch};
pub use trace::Trace;

use crate::map::Cell;

/// A cell from which a route may start, and what starting there costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    /// A passable cell.
    pub cell: Cell,
    /// In the units of [`StepCosts`].
    pub cost: u32,
}

impl From<Cell> for Source {
    fn from(cell: Cell) -> Self {
        Self { cell, cost: 0 }
    }
}

#[derive(Clone, Debug)]
pub struct Query {
    pub steps: StepCosts,
    /// At least one.
    pub sources: Vec<Source>,
    /// A passable cell.
    pub goal: Cell,
}

impl Query {
    /// From the goal to the first source, for the same cost.
    fn reversed(&self) -> Self {
        let Source { cell, cost } = self.sources[0];
        Self { steps: self.steps.reversed(), sources: vec![Source { cell: self.goal, cost }], goal: cell }
    }
}

/// Neighbouring cells from a source to the goal, both included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    /// Never empty.
    pub cells: Vec<Cell>,
    /// The source's cost and that of all steps, in the units of [`StepCosts`].
    pub cost: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoRoute {
    /// There is none.
    Disconnected,
    /// If there is one, it costs [`UNREACHED`] or more.
    TooCostly,
    TimedOut,
    Cancelled,
}

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub deadline: Option<Instant>,
    /// Asked every few microseconds.
    pub cancelled: &'a dyn Fn() -> bool,
}

impl<'a> Limits<'a> {
    /// Give up after this many seconds from now.
    pub fn within(seconds: f64, cancelled: &'a dyn Fn() -> bool) -> Self {
        Self { deadline: Some(Instant::now() + Duration::from_secs_f64(seconds)), cancelled }
    }

    pub const NONE: Limits<'static> = Limits { deadline: None, cancelled: &|| false };

    pub fn check(&self) -> Result<(), NoRoute> {
        if (self.cancelled)() {
            Err(NoRoute::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(NoRoute::TimedOut)
        } else {
            Ok(())
        }
    }
}
