//! What all steps of one request work on.

use std::cell::{RefCell, RefMut};

use super::outcome::{Failure, Obstruction, Place, PlanError};
use super::scratch::{LastSearch, Scratch};
use crate::collision::{Body, Frame, Sweep};
use crate::costmap::{CostView, LETHAL, Terrain};
use crate::map::{Cell, GridPoint};
use crate::motion::turn_step;
use crate::path::CostSurface;
use crate::search::{AnySearch, FREE_STEP, Limits, Method, NoRoute, Query, Route, Source, StepCosts, UNREACHED};
use crate::settings::Planning;

pub(super) struct Context<'a> {
    pub costs: CostView<'a>,
    pub settings: &'a Planning,
    pub steps: StepCosts,
    pub method: Method,
    pub surface: CostSurface<'a>,
    pub body: Body<'a>,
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
        Ok(Self::within(costs, settings, scratch, Limits::within(settings.max_planning_time, cancelled)))
    }

    /// For trying other costs or valid settings, by the same deadline.
    pub fn with<'b>(&'b self, costs: CostView<'b>, settings: &'b Planning) -> Context<'b> {
        Context::within(costs, settings, self.scratch, self.limits)
    }

    fn within(costs: CostView<'a>, settings: &'a Planning, scratch: &'a RefCell<Scratch>, limits: Limits<'a>) -> Self {
        let (steps, method, surface) =
            (StepCosts::new(settings), Method::new(settings), CostSurface::new(costs, settings));
        Self { costs, settings, steps, method, surface, body: Body::new(costs, settings), limits, scratch }
    }

    /// Whether a round robot may follow a segment between passable cells: where a route could be, or where it does not hit.
    pub fn circle_fits(&self, a: GridPoint, b: GridPoint, spare: f64) -> bool {
        self.surface.is_between_centres(a, b) || self.body.keeps(&Sweep::segment(a, b), self.body.hit + spare)
    }

    pub fn search(&self, steps: StepCosts, sources: &[Source], goal: Cell) -> Result<Route, NoRoute> {
        let query = Query { steps, sources: sources.to_vec(), goal };
        self.route_search().search(self.costs, &query, &self.method, self.limits)
    }

    /// The search over cells, whose trace will then be the one shown.
    pub fn route_search(&self) -> RefMut<'_, AnySearch> {
        RefMut::map(self.scratch.borrow_mut(), |scratch| {
            scratch.last_search = Some(LastSearch::Cells);
            &mut scratch.route_search
        })
    }
}

/// One of a request's stops, in cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct GridStop {
    pub place: Place,
    pub position: GridPoint,
    pub yaw: Option<f64>,
}

impl GridStop {
    /// The pose here or, without a heading, one for each that the search over poses uses.
    pub fn headings(self) -> impl Iterator<Item = Frame> {
        let count = if self.yaw.is_some() { 1 } else { 24 };
        (0..count).map(move |step| Frame::new(self.position, self.yaw.unwrap_or(f64::from(step) * turn_step(0))))
    }

    pub fn fits_nowhere(&self, context: &Context) -> PlanError {
        let (stop, tolerance) = (self.blocked(context), context.settings.tolerance);
        Failure::GoalOccupied
            .because(format!("{stop}, and the robot fits nowhere within the tolerance of {tolerance} m"))
    }

    pub fn describe(&self, context: &Context) -> String {
        format!("{} {}", self.place, context.costs.geometry().to_world(self.position))
    }

    /// Why the robot cannot stand here, given that it cannot.
    pub fn obstruction(&self, context: &Context) -> Obstruction {
        let cell = Cell::containing(self.position);
        match context.costs.terrain(cell) {
            _ if context.surface.is_passable(cell) && context.body.has_heading => Obstruction::TooTight,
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
