//! What all steps of one request work on.

use std::cell::RefCell;

use super::outcome::{Failure, Obstruction, Place, PlanError};
use super::scratch::Scratch;
use crate::body::End;
use crate::costmap::{CostView, LETHAL, Terrain};
use crate::map::Cell;
use crate::path::CostSurface;
use crate::search::{FREE_STEP, Limits, Method, NoRoute, Query, Route, Source, StepCosts, UNREACHED};
use crate::settings::Planning;

pub(super) struct Context<'a> {
    pub costs: CostView<'a>,
    pub settings: &'a Planning,
    pub steps: StepCosts,
    pub method: Method,
    pub surface: CostSurface<'a>,
    pub limits: Limits<'a>,
    pub scratch: &'a RefCell<Scratch>,
}

impl<'a> Context<'a> {
    pub fn new(
        costs: CostView<'a>,
        settings: &'a Planning,
        scratch: &'a RefCell<Scratch>,
        cancelled: &'a dyn Fn() -> bool,
    ) -> Result<Self, PlanError> {
        settings.validate().and(costs.robot().validate()).map_err(|error| Failure::BadInput.because(error))?;
        let (steps, method, surface) =
            (StepCosts::new(settings), Method::new(settings), CostSurface::new(costs, settings));
        let limits = Limits::within(settings.max_planning_time, cancelled);
        Ok(Self { costs, settings, steps, method, surface, limits, scratch })
    }

    pub fn search(&self, sources: &[Source], goal: Cell) -> Result<Route, NoRoute> {
        let (query, scratch) =
            (Query { steps: self.steps, sources: sources.to_vec(), goal }, &mut *self.scratch.borrow_mut());
        scratch.has_searched = true;
        scratch.route_search.search(self.costs, &query, &self.method, self.limits)
    }
}

/// One of a request's stops, in cells.
#[derive(Clone, Copy)]
pub(super) struct GridStop {
    pub place: Place,
    pub end: End,
}

impl GridStop {
    pub fn describe(&self, context: &Context) -> String {
        format!("{} {}", self.place, context.costs.geometry().to_world(self.end.position))
    }

    /// Why the robot cannot stand here, given that it cannot.
    pub fn obstruction(&self, context: &Context) -> Obstruction {
        let cell = Cell::containing(self.end.position);
        match context.costs.terrain(cell) {
            _ if context.surface.is_passable(cell) => Obstruction::TooTight,
            Terrain::Unknown if !context.settings.allow_unknown || context.costs.cost(cell) == LETHAL => {
                Obstruction::Unknown
            }
            Terrain::Floor | Terrain::Unknown => Obstruction::InflatedZone,
            Terrain::Keepout => Obstruction::Keepout,
            Terrain::Wall => Obstruction::Wall,
        }
    }

    pub fn blocked(&self, context: &Context) -> String {
        format!("{} is {}", self.describe(context), self.obstruction(context))
    }
}

pub(super) fn no_route(context: &Context, stops: [GridStop; 2], reason: NoRoute) -> PlanError {
    let [from, to] = stops.map(|stop| stop.describe(context));
    Failure::from(reason).because(match reason {
        NoRoute::Disconnected => format!("there is no path from {from} to {to}"),
        NoRoute::TooCostly => format!(
            "any path from {from} to {to} is too costly to count: over {:.0} m of free travel; lower cost_travel_multiplier",
            f64::from(UNREACHED / FREE_STEP) * context.costs.geometry().resolution()
        ),
        NoRoute::TimedOut => {
            format!("found no path from {from} to {to} within max_planning_time, {} s", context.settings.max_planning_time)
        }
        NoRoute::Cancelled => "planning was cancelled".to_owned(),
    })
}
