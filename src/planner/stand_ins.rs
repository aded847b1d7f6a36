//! Poses near a polygon robot's goal that may stand in for it.

use std::f64::consts::TAU;

use super::context::{Context, GridStop};
use super::surroundings::Surroundings;
use crate::collision::Frame;
use crate::map::GridPoint;
use crate::motion::{Choice, Model};
use crate::search::NoRoute;

const DIRECTIONS: u32 = 24;
/// Rings are so many metres apart, or this share of their radius if that is more.
const RING_SPACING: (f64, f64) = (0.02, 0.1);
/// What a cell of moving costs, in cells of free travel.
const MOVE_COST: f64 = 2.0;

/// They have the goal's heading, are clear, and are on its side of any wall. Rings are made on demand.
pub(super) struct StandIns<'a> {
    context: &'a Context<'a>,
    model: Model<'a>,
    /// Looked at when it is first needed.
    surroundings: Option<Surroundings<'a>>,
    goal: GridStop,
    tolerance: f64,
    /// The radius up to which `found` is complete.
    searched: f64,
    /// With their distances, the nearest first.
    found: Vec<(Frame, f64)>,
}

impl<'a> StandIns<'a> {
    pub fn new(context: &'a Context<'a>, model: Model<'a>, goal: GridStop) -> Self {
        let tolerance = context.settings.tolerance * model.metre;
        Self { context, model, surroundings: None, goal, tolerance, searched: 0.0, found: Vec::new() }
    }

    fn add_ring(&mut self) -> Result<(), NoRoute> {
        let (body, centre) = (self.model.body, Frame::new(self.goal.position, self.goal.yaw.unwrap_or(0.0)));
        let radius = (self.searched + (RING_SPACING.0 * self.model.metre).max(RING_SPACING.1 * self.searched))
            .min(self.tolerance);
        for (sin, cos) in (0..DIRECTIONS).map(|step| (TAU * f64::from(step) / f64::from(DIRECTIONS)).sin_cos()) {
            let position = centre.to_grid(GridPoint::new(cos, sin) * radius);
            let mut clear = GridStop { position, ..self.goal }
                .headings()
                .filter(|&frame| body.keeps_at(frame, body.padding + 2.0 * body.slack))
                .peekable();
            let surroundings =
                self.surroundings.get_or_insert_with(|| Surroundings::new(self.context, centre.position));
            if clear.peek().is_some() && !body.is_on_wall(position) && surroundings.includes(position) {
                self.found.extend(clear.map(|frame| (frame, radius)));
            }
        }
        self.searched = radius;
        self.model.limits.check()
    }

    /// The distance to the nearest, if there is one.
    pub fn nearest(&mut self) -> Result<Option<f64>, NoRoute> {
        while self.found.is_empty() && self.searched < self.tolerance {
            self.add_ring()?;
        }
        Ok(self.found.first().map(|&(_, distance)| distance))
    }

    /// Those up to a distance, with the cost of choosing each.
    pub fn within(&mut self, radius: f64) -> Result<Vec<Choice>, NoRoute> {
        while self.searched < radius.min(self.tolerance) {
            self.add_ring()?;
        }
        let near = self.found.iter().take_while(|found| found.1 <= radius);
        Ok(near.map(|&(frame, distance)| (frame, MOVE_COST * distance)).collect())
    }
}
