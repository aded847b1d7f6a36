//! Where a polygon robot's path ends: at the goal, or as near to it as will do.

use std::f64::consts::PI;

use super::context::{Context, GridStop};
use super::outcome::Obstruction;
use super::scratch::LastSearch;
use super::stand_ins::StandIns;
use super::surroundings::Surroundings;
use crate::collision::{Frame, Sweep};
use crate::motion::track::{self, Gear, Track};
use crate::motion::{Choice, Effort, Grazing, Manoeuvre, Model, Stuck};
use crate::search::StepCosts;
use crate::settings::Reversing;

/// A goal moves if that saves more than so many metres, and this share of the trip.
const REAL_DETOUR: (f64, f64) = (2.0, 0.2);
/// It moves no further than it must, to within so many metres and this share.
const NEAR_ENOUGH: (f64, f64) = (0.02, 0.15);
/// An end with less room than this, in metres, may be left or reached by grazing.
const ALL_BUT_TOUCHING: f64 = 0.008;
/// A goal that has to move anyway is not worth a wall deeper in the body than this, in metres.
const LIGHT_GRAZE: f64 = 0.01;
/// The steps at the end of a track to a stand-in that may be led to the goal instead.
const LAST_STEPS: usize = 4;

/// A track, with the reason if it ends elsewhere than at the goal. `None` if the body fits nowhere.
type Arrival = Option<(Track, Option<Obstruction>)>;

pub(super) struct Approach<'a> {
    context: &'a Context<'a>,
    model: Model<'a>,
    steps: StepCosts,
    starts: &'a [Choice],
    goal: GridStop,
    tolerance: f64,
    stand_ins: StandIns<'a>,
}

impl<'a> Approach<'a> {
    pub fn new(
        context: &'a Context<'a>,
        model: Model<'a>,
        steps: StepCosts,
        starts: &'a [Choice],
        goal: GridStop,
    ) -> Self {
        let tolerance = context.settings.tolerance * model.metre;
        Self { context, model, steps, starts, goal, tolerance, stand_ins: StandIns::new(context, model, goal) }
    }

    /// All poses within the tolerance.
    pub fn stand_ins(&mut self) -> Vec<Choice> {
        self.stand_ins.within(self.tolerance).unwrap_or_default()
    }

    /// Plans to one of the `exact` poses, or to a stand-in.
    pub fn plan(&mut self, exact: &[Choice]) -> Result<Arrival, Stuck> {
        let stuck = match self.arrive(exact) {
            Err(stuck @ (Stuck::AtStart(_) | Stuck::AtGoal(_) | Stuck::OnTheWay(_))) => stuck,
            outcome => return outcome,
        };
        // Even moving the goal is better than this: a robot that is a little off a path that grazes hits.
        self.model.grazing = Grazing::Anywhere;
        if matches!(stuck, Stuck::AtStart(_)) || self.is_far_from_goal(stuck) {
            return self.arrive(exact);
        }
        let goals = [exact, &self.stand_ins()].concat();
        let track = self.manoeuvre(&goals, Effort::Usual)?;
        let reason = if exact.is_empty() { self.goal.obstruction(self.context) } else { Obstruction::TooTight };
        let has_moved = track[track.len() - 1].position != self.goal.position;
        let (body, margin) = (self.model.body, -LIGHT_GRAZE * self.model.metre);
        let is_near = |sweep: &Sweep| self.is_near_goal(sweep.to);
        if has_moved && track::sweeps(&track).filter(is_near).any(|sweep| !body.keeps(&sweep, margin)) {
            return Err(stuck);
        }
        Ok(Some((track, has_moved.then_some(reason))))
    }

    fn is_near_goal(&self, at: Frame) -> bool {
        (at.position - self.goal.position).norm() <= self.tolerance + 2.0 * self.model.body.reach()
    }

    /// Whether it is stuck where moving the goal cannot help.
    fn is_far_from_goal(&self, stuck: Stuck) -> bool {
        matches!(stuck, Stuck::AtStart(at) | Stuck::OnTheWay(at) if !self.is_near_goal(at))
    }

    fn arrive(&mut self, exact: &[Choice]) -> Result<Arrival, Stuck> {
        let Some(least) = (if exact.is_empty() { self.stand_ins.nearest()? } else { Some(0.0) }) else {
            return Ok(None);
        };
        let nearest = if exact.is_empty() { self.stand_ins.within(least)? } else { exact.to_vec() };
        let (may_move, unfit) = (least < self.tolerance, exact.is_empty().then(|| self.goal.obstruction(self.context)));

        let first = self.manoeuvre(&nearest, if may_move { Effort::Hasty } else { Effort::Usual });
        let is_in_pocket = || {
            let centre = nearest[0].0.to_grid(self.model.incentre);
            Surroundings::is_pocket(self.context, self.steps, centre)
        };
        let longest = match &first {
            Ok(track) => {
                track::length(track) - (REAL_DETOUR.0 * self.model.metre).max(REAL_DETOUR.1 * track::length(track))
            }
            // A goal where the robot could stand, as behind a closed door, stays.
            Err(Stuck::Disconnected) if unfit.is_none() && !is_in_pocket() => 0.0,
            Err(stuck) if self.is_far_from_goal(*stuck) => 0.0,
            Err(Stuck::Stopped(_)) => 0.0,
            Err(_) => f64::INFINITY,
        };
        let reason = unfit.or(Some(if first.is_ok() { Obstruction::Detour } else { Obstruction::TooTight }));
        let shortest =
            self.context.scratch.borrow().poses.as_ref().map_or(0.0, |last| last.route_length) - self.tolerance;
        // A car that has to turn about goes further wherever its goal is.
        if longest > shortest.max(0.0) + PI * self.model.drive.least_radius()
            && let Some(track) = self.nearest_within(least, longest)?
        {
            return Ok(Some(self.led_to_goal(&track, exact).map_or((track, reason), |track| (track, None))));
        }
        match first {
            // Nothing nearby is easy, so it is worth trying in earnest.
            Err(Stuck::AtGoal(_)) if may_move => match self.manoeuvre(&nearest, Effort::Usual) {
                Err(stuck @ Stuck::AtGoal(_)) if !self.stand_ins().is_empty() => {
                    let goals = self.stand_ins();
                    self.manoeuvre(&goals, Effort::Usual)
                        .map(|track| Some((track, reason)))
                        .map_err(|other| if matches!(other, Stuck::Stopped(_)) { other } else { stuck })
                }
                outcome => outcome.map(|track| Some((track, unfit))),
            },
            outcome => outcome.map(|track| Some((track, unfit))),
        }
    }

    /// The same way in may do for the goal itself, although the first search did not find it.
    fn led_to_goal(&self, track: &[Frame], exact: &[Choice]) -> Option<Track> {
        let (model, end) = (&self.model, track[track.len() - 1]);
        let goal = exact
            .iter()
            .map(|choice| choice.0)
            .max_by(|a, b| a.ahead.dot(&end.ahead).total_cmp(&b.ahead.dot(&end.ahead)))?;
        let longest = track::length(track) + REAL_DETOUR.0 * model.metre;
        let may_reverse = self.context.settings.reversing == Reversing::Anywhere;
        (0..track.len() - 1).rev().take(LAST_STEPS).find_map(|from| {
            let gear = if from == 0 { Gear::Rest } else { Gear::of(&track[from - 1], &track[from]) };
            let (curve, _) = model.join(track[from], goal, [gear, Gear::Rest], may_reverse, f64::INFINITY)?;
            Some([&track[..from], &curve].concat()).filter(|track| track::length(track) < longest)
        })
    }

    /// A track shorter than `longest` to the nearest stand-in that has one, by halving. Those up to `too_near` have none.
    fn nearest_within(&mut self, mut too_near: f64, mut longest: f64) -> Result<Option<Track>, Stuck> {
        let (mut best, mut radius, mut far_enough, mut precision) = (None, self.tolerance, self.tolerance, 0.0);
        while radius - too_near > precision {
            let goals = self.stand_ins.within(radius)?;
            match (!goals.is_empty()).then(|| self.manoeuvre(&goals, Effort::Hasty)) {
                Some(Ok(track)) if track::length(&track) < longest => {
                    // A goal that moves anyway is not worth a detour either.
                    longest = longest.min(track::length(&track) + REAL_DETOUR.0 * self.model.metre);
                    far_enough = (track[track.len() - 1].position - self.goal.position).norm();
                    best = Some(track);
                }
                Some(Err(stopped @ Stuck::Stopped(_))) => return Err(stopped),
                _ => too_near = radius,
            }
            (radius, precision) =
                (too_near.midpoint(far_enough), NEAR_ENOUGH.0 * self.model.metre + NEAR_ENOUGH.1 * too_near);
        }
        Ok(best)
    }

    fn manoeuvre(&self, goals: &[Choice], effort: Effort) -> Result<Track, Stuck> {
        let (&Self { starts, steps, .. }, body) = (self, self.model.body);
        let is_tight = |ends: &[Choice]| {
            ends.iter().all(|end| !body.keeps_at(end.0, body.padding + ALL_BUT_TOUCHING * self.model.metre))
        };
        let grazing = match self.model.grazing {
            Grazing::Near(_) => {
                Grazing::Near([is_tight(starts), goals[0].0.position == self.goal.position && is_tight(goals)])
            }
            Grazing::Anywhere => Grazing::Anywhere,
        };
        let (model, reversing) = (Model { grazing, ..self.model }, self.context.settings.reversing);
        let scratch = &mut *self.context.scratch.borrow_mut();
        scratch.last_search = Some(LastSearch::Poses);
        Manoeuvre { model, steps, reversing, starts, goals, tolerance: self.tolerance, effort }
            .plan(scratch.poses.get_or_insert_default())
    }
}
