//! Planning one leg for a polygon or a car: along the smoothed 2D path if the body suits that, and else by manoeuvres.

use std::f64::consts::FRAC_PI_2;

use super::approach::Approach;
use super::context::{Context, GridStop, no_route};
use super::leg::{Failed, Impasse, Leg, check_length, graze_note};
use super::outcome::{Failure, Note, Obstruction};
use super::{keep_side, onward, run_ups};
use crate::collision::{Frame, Sweep};
use crate::map::{Cell, GridPoint, GridPose, Point, turn_between};
use crate::motion::track::{self, Gear};
use crate::motion::{Car, Choice, Differential, Drive, Grazing, Model, Omni, ROOM_IN_BENDS, Stuck, anchor, ways_out};
use crate::path;
use crate::search::{FREE_STEP, NoRoute, StepCosts};
use crate::settings::{Footprint, Reversing};

/// The most that the heading changes between neighbouring poses of a 2D path that the body can roll along.
const SHARPEST_BEND: f64 = 0.17;

/// Sets the robot up for a leg, and has it planned.
pub(super) fn with<T>(
    context: &Context,
    stops: [GridStop; 2],
    onward: Option<GridStop>,
    plan: impl Fn(&Vehicle) -> Result<T, Failed>,
) -> Result<T, Failed> {
    let (body, metre) = (&context.body, context.costs.geometry().resolution().recip());
    let (robot, settings) = (context.costs.robot(), context.settings);
    let (centre, inradius) =
        robot.footprint.as_ref().map_or((Point::default(), robot.robot_radius), Footprint::incircle);
    let drive: &dyn Drive = if settings.minimum_turning_radius > 0.0 {
        &Car::new(settings.minimum_turning_radius * metre, body.reach(), metre)
    } else if settings.allow_sideways {
        &Omni(Differential::new(body.reach(), metre))
    } else {
        &Differential::new(body.reach(), metre)
    };
    let model = Model {
        body,
        drive,
        surface: &context.surface,
        incentre: GridPoint::new(centre.x, centre.y) * metre,
        inradius: inradius * metre,
        metre,
        reverse_penalty: context.settings.reverse_penalty,
        least_weight: 1.0,
        caution: 1.0,
        backs_out: false,
        ends: stops.map(|stop| stop.position),
        grazing: Grazing::Near([false; 2]),
        limits: context.limits,
    };
    // Costs block the circle round the origin. Where they tell distances, a ceiling makes that the body's width.
    let ceiling = context.costs.curve().map(|curve| curve.at(model.inradius + body.padding + 1e-6));
    let passable = ceiling.map_or(context.steps, |ceiling| context.steps.up_to(ceiling));
    match plan(&Vehicle { context, model, steps: passable, stops, onward }) {
        // A cost may also be high for being in a zone.
        Err(Failed(_, Some(_))) if passable != context.steps && context.costs.may_have_zones() => {
            plan(&Vehicle { context, model, steps: context.steps, stops, onward })
        }
        outcome => outcome,
    }
}

pub(super) struct Vehicle<'a> {
    pub context: &'a Context<'a>,
    pub model: Model<'a>,
    pub steps: StepCosts,
    pub stops: [GridStop; 2],
    /// The stop after those.
    pub onward: Option<GridStop>,
}

/// A leg from scratch.
pub(super) fn plan(vehicle: &Vehicle) -> Result<Leg, Failed> {
    let (mut leg, settings) = (vehicle.cheapest()?, vehicle.context.settings);
    leg.poses = keep_side::move_over(vehicle.context, leg.poses, 0);
    // Whoever lets the robot reverse anywhere has a controller that obeys headings.
    let is_for_pursuit = settings.smooth
        && settings.minimum_turning_radius == 0.0
        && !settings.allow_sideways
        && settings.reversing != Reversing::Anywhere
        && !leg.notes.iter().any(|note| matches!(note, Note::Reverses(_) | Note::Escaped { .. }));
    let mended = is_for_pursuit.then(|| run_ups::mend(vehicle, &leg.poses)).flatten();
    Ok(mended.map(|poses| vehicle.leg(poses, 0, leg.moved())).unwrap_or(leg))
}

impl Vehicle<'_> {
    fn cheapest(&self) -> Result<Leg, Failed> {
        if let Some(leg) = self.along_2d_path()? {
            return Ok(leg);
        }
        let starts = self.stances(self.stops[0]);
        if !starts.is_empty() {
            return self.drive(&[], &starts);
        }

        let [from, _] = self.stops;
        let gap = |frame: &Frame| self.model.body.gap(&Sweep::arc(*frame, *frame), 0.0);
        let start = from.headings().max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(Frame::new(from.position, 0.0));
        let may_reverse = self.context.settings.reversing != Reversing::Never;
        let mut outcome = Err(Failure::StartOccupied
            .because(format!(
                "at {} the robot's body is on an obstacle, and any way out would make that worse",
                from.describe(self.context)
            ))
            .into());
        for (index, way) in
            ways_out(&self.model, start, may_reverse).map_err(|reason| self.stopped(reason))?.into_iter().enumerate()
        {
            let starts = [(way[way.len() - 1], 0.0)];
            match self.drive(&way, &starts) {
                Err(_) if index > 0 => {}
                failure @ Err(Failed(_, Some(_))) => outcome = failure,
                other => return other,
            }
        }
        outcome
    }

    /// The poses at a stop that are clear or, if there are none, that only graze.
    pub fn stances(&self, stop: GridStop) -> Vec<Choice> {
        let body = self.model.body;
        let keeping = |margin| -> Vec<_> {
            stop.headings().filter(|&frame| body.keeps_at(frame, margin)).map(|frame| (frame, 0.0)).collect()
        };
        let clear = Some(keeping(body.padding + body.slack)).filter(|clear| !clear.is_empty());
        if body.is_on_wall(stop.position) {
            Vec::new()
        } else {
            clear.unwrap_or_else(|| keeping(body.hit + 1.5 * body.slack))
        }
    }

    /// The smoothed 2D path with a turn at each end, if the body has ample room all along it.
    fn along_2d_path(&self) -> Result<Option<Leg>, Failed> {
        let (Self { context, model, stops, .. }, body) = (self, self.model.body);
        let margin = body.padding + if context.settings.smooth { ROOM_IN_BENDS * model.metre } else { body.slack };
        let [start, goal] = stops.map(|stop| stop.position);
        let suits = |stop: &GridStop| {
            self.steps.passable(context.costs.cost(Cell::containing(stop.position)))
                && stop.headings().any(|frame| body.keeps_at(frame, margin))
        };
        // Over a short way, sliding may be cheaper than two turns.
        let shortest = if context.settings.allow_sideways { 8.0 } else { 0.1 } * model.drive.radius();
        if model.drive.least_radius() > 0.0 || !stops.iter().all(suits) || (goal - start).norm() < shortest {
            return Ok(None);
        }
        let route = match context.search(self.steps, &[Cell::containing(start).into()], Cell::containing(goal)) {
            Err(NoRoute::Disconnected) => return Ok(None),
            found => found.map_err(|reason| self.stopped(reason))?,
        };
        check_length(context, route.cells.len() as f64)?;
        let points = path::polyline(start, &route.cells, goal, |_, _| true);
        let along = if context.settings.smooth {
            path::facing_ahead(&path::smooth(&context.surface, &points, &|_, _| true))
        } else {
            path::turning_at_corners(&points)
        };
        let bends = |pair: &[GridPose]| turn_between(pair[0].yaw, pair[1].yaw).abs() > SHARPEST_BEND;
        if context.settings.smooth && along.windows(2).any(bends) {
            return Ok(None);
        }

        let ends = [(stops[0], along[0]), (stops[1], along[along.len() - 1])];
        let turns = ends.map(|(stop, pose)| stop.yaw.map_or(0.0, |yaw| turn_between(pose.yaw, yaw)));
        let spins: f64 = turns.iter().map(|turn| (turn.abs() - FRAC_PI_2).max(0.0)).sum();
        let reversing_may_pay = 2.0 * spins * model.drive.radius().max(body.reach())
            > (model.reverse_penalty - 1.0) * path::grid_length(&along);
        let [first, last] = [0, 1].map(|end| {
            (turns[end].abs() > 1e-9).then(|| GridPose { yaw: ends[end].1.yaw + turns[end], ..ends[end].1 })
        });
        let poses: Vec<_> = first.into_iter().chain(along).chain(last).collect();
        let is_good = !(reversing_may_pay && context.settings.reversing == Reversing::Anywhere)
            && path::against_the_flow(context.costs, &poses).is_empty()
            && body.contacts(&poses, margin).next().is_none()
            && (body.holds_origin
                || !poses.windows(2).any(|pair| body.crosses_wall(pair[0].position, pair[1].position)));
        Ok(is_good.then(|| Leg { poses, cost: f64::from(route.cost) / f64::from(FREE_STEP), notes: Vec::new() }))
    }

    /// The leg from any of some poses that do not hit, after the way out of a wall that led there.
    fn drive(&self, way_out: &[Frame], starts: &[Choice]) -> Result<Leg, Failed> {
        let Self { context, model, stops: [_, to], .. } = self;
        let exact = onward::leading_on(self, self.stances(*to));
        let mut approach = Approach::new(context, *model, self.steps, starts, *to);
        let (track, obstruction) = match approach.plan(&exact) {
            Ok(Some(arrival)) => arrival,
            Ok(None) => return Err(to.fits_nowhere(context).into()),
            Err(stuck) if exact.is_empty() => return Err(self.failed(stuck, [starts, &approach.stand_ins()])),
            Err(stuck) => return Err(self.failed(stuck, [starts, &exact])),
        };
        check_length(context, track::length(&track))?;

        let spacing = model.pose_spacing();
        let mut poses = if way_out.is_empty() { vec![track[0].pose()] } else { track::sample(way_out, spacing) };
        let first_free = poses.len() - 1;
        poses.extend(&track::sample(&track, spacing)[1..]);
        Ok(self.leg(poses, first_free, obstruction))
    }

    /// A leg with its notes. The poses before `first_free` lead out of a wall, and `moved` is why it ends elsewhere.
    pub fn leg(&self, poses: Vec<GridPose>, first_free: usize, moved: Option<Obstruction>) -> Leg {
        let (Self { context, model, stops: [from, to], .. }, mut notes) = (self, Vec::new());
        if first_free > 0 {
            let distance = path::grid_length(&poses[..=first_free]) / model.metre;
            notes.push(Note::Escaped { from: from.obstruction(context), distance });
        }
        if let Some(from) = moved {
            let end = poses[poses.len() - 1].position;
            let distance = (end - to.position).norm() / model.metre;
            notes.push(Note::Moved { place: to.place, from, to: context.costs.geometry().to_world(end), distance });
        }
        let backwards = poses.windows(2).filter(|pair| Gear::between(pair[0], pair[1]) == Gear::Backward);
        let backwards = backwards.map(path::grid_length).sum::<f64>() / model.metre;
        notes.extend((backwards > 0.0).then_some(Note::Reverses(backwards)));
        let driven = &poses[first_free..];
        notes.extend(graze_note(context, driven, &model.body.contacts(driven, model.body.padding).collect::<Vec<_>>()));
        Leg { cost: context.surface.cost_along(&poses), poses, notes }
    }

    fn failed(&self, stuck: Stuck, ends: [&[Choice]; 2]) -> Failed {
        if let Stuck::Stopped(reason) = stuck {
            return self.stopped(reason);
        }
        let cell = |&(frame, _): &Choice| anchor(&self.model, &self.steps, &[], frame);
        let impasse = Impasse {
            stops: self.stops,
            cells: ends.map(|end| end.iter().filter_map(cell).collect()),
            stuck: Some(stuck),
        };
        Failed(no_route(self.context, self.stops, NoRoute::Disconnected), Some(Box::new(impasse)))
    }

    fn stopped(&self, reason: NoRoute) -> Failed {
        no_route(self.context, self.stops, reason).into()
    }
}
