//! Making a path that suits the robot's inscribed circle suit its whole body.

use super::access::{Leeway, accesses, leads_out};
use super::finish::{evenly, tidy};
use super::lattice::{Blocked, Kernel, Lattice};
use super::manoeuvre::Manoeuvre;
use super::{Body, End, heading, moves, rolls};
use crate::map::{Cell, GridPoint as Point, GridPose as Pose, distances_along, turn_between};
use crate::path::{self, CostSurface};
use crate::search::{FREE_STEP, Limits, NoRoute, Query, Source, StepCosts, TileSearch, UNREACHED};
use crate::settings::Planning;

/// Metres between the corners of the track that a smooth path is turned into.
const TRACK_SPACING: f64 = 0.25;
/// How far before and after a collision a manoeuvre begins and ends, in radii.
const RUN_UP: f64 = 3.0;
/// How much dearer than the 2D route a local manoeuvre's cells may be, in radii driven at the highest cost.
const LOCAL_SLACK: f64 = 2.0;
/// A detour that is worth allowing for however short the route, in radii.
const SHORT_DETOUR: f64 = 15.0;
/// Steps after which a goal is taken to have a way in, and not to be sealed in.
const WAY_IN_BUDGET: usize = 1000;
const SEALED_BUDGET: usize = 50_000;

/// Why a path could not be repaired.
pub struct Stuck {
    pub reason: NoRoute,
    /// Where the 2D path collides and no manoeuvre nearby helps.
    pub at: Pose,
}

pub struct Repairer<'a> {
    pub body: &'a Body<'a>,
    pub surface: &'a CostSurface<'a>,
    pub settings: &'a Planning,
    pub limits: Limits<'a>,
    pub kernel: &'a mut Kernel,
    pub guide: &'a mut TileSearch,
}

impl Repairer<'_> {
    /// The poses along a polyline with the turns at both ends, if the body can drive it as it is.
    pub fn as_it_is(&self, start: End, points: &[Point], goal: End) -> Option<Vec<Pose>> {
        if points.len() < 2 || !self.settings.smooth {
            let track = tidy(&track_along(start, points, goal));
            return self.body.is_clear(&track).then_some(track);
        }
        let along = Some(path::facing_ahead(points)).filter(|poses| rolls(poses))?;
        let turn =
            |end: End, index: usize| end.pose().filter(|pose| turn_between(pose.yaw, along[index].yaw).abs() > 1e-9);
        let poses: Vec<_> =
            turn(start, 0).into_iter().chain(along.iter().copied()).chain(turn(goal, along.len() - 1)).collect();
        self.body.is_clear(&poses).then_some(poses)
    }

    /// Whether the robot can drive forwards into a pose that it fits, from `start` or from anywhere with room to turn.
    pub fn has_way_in(&mut self, goal: End, start: Point) -> bool {
        let body = self.body;
        body.is_in_the_open(goal.position) || {
            let is_passable = |cell| self.surface.is_passable(cell);
            let mut lattice = Lattice::new(body, self.kernel);
            let exits = accesses(&lattice, goal, true, is_passable);
            let is_out = |cell: Cell, blocked: Blocked| {
                blocked.can_turn_round() || (cell.centre() - start).norm() < body.reach()
            };
            leads_out(&mut lattice, &exits, &[true], WAY_IN_BUDGET, is_passable, is_out)
        }
    }

    /// Poses between the ends of a polyline that the body fits along. They keep to it except where it collides.
    pub fn repair(&mut self, start: End, points: &[Point], goal: End) -> Result<Vec<Pose>, Stuck> {
        let (body, resolution) = (self.body, self.body.costs.geometry().resolution());
        let spacing = (TRACK_SPACING / resolution).max(1.0);
        let points = if self.settings.smooth {
            path::resample(points, spacing, |a, b| body.keeps_to_known(a, b))
        } else {
            points.to_vec()
        };
        let track = track_along(start, &points, goal);

        let (mut repaired, mut done) = (Vec::new(), 0);
        let slack = LOCAL_SLACK * body.reach() * (1.0 + self.settings.cost_travel_multiplier) * f64::from(FREE_STEP);
        for Stretch { from, collision, to } in stretches_to_mend(body, &track) {
            let ends = [
                if from == 0 { start } else { track[from].into() },
                if to + 1 == track.len() { goal } else { track[to].into() },
            ];
            let longest = path::grid_length(&track[from..=to]) + 1.5 * RUN_UP * body.reach();
            let local =
                self.manoeuvre(ends, from == 0, slack as u32).ok().filter(|local| path::grid_length(local) <= longest);
            let Some(local) = local else {
                // The place cannot be passed this way, so the whole route is in question.
                let worst = || {
                    track[collision..=to].iter().copied().max_by(|&a, &b| body.overlap(a).total_cmp(&body.overlap(b)))
                };
                let whole = self.reroute([start, goal], path::grid_length(&track));
                return whole
                    .map(|track| self.finish(&track))
                    .map_err(|reason| Stuck { reason, at: worst().unwrap_or(track[collision]) });
            };
            repaired.extend(track[done..from].iter().copied().chain(local));
            done = to + 1;
        }
        repaired.extend(&track[done..]);
        Ok(self.finish(&repaired))
    }

    /// A manoeuvre all the way between the ends of a route that is `length` cells long.
    fn reroute(&mut self, ends: [End; 2], length: f64) -> Result<Vec<Pose>, NoRoute> {
        // Few detours add more than the route's length. On a large map, trying those first saves costing all of it.
        let detour = length.max(SHORT_DETOUR * self.body.reach());
        if (2.0 * detour).powi(2) < self.body.costs.costs().len() as f64 {
            match self.manoeuvre(ends, true, (detour * f64::from(FREE_STEP)) as u32) {
                Err(NoRoute::Disconnected) => {}
                outcome => return outcome,
            }
        }
        self.manoeuvre(ends, true, UNREACHED)
    }

    fn finish(&self, track: &[Pose]) -> Vec<Pose> {
        if self.settings.smooth { self.body.finish(track) } else { tidy(track) }
    }

    /// The poses of a track that is to keep its corners.
    pub fn spaced(&self, track: &[Pose]) -> Vec<Pose> {
        let spacing = if self.settings.smooth { path::pose_spacing(self.body.costs.geometry()) } else { f64::MAX };
        let steps = track.windows(2).flat_map(|pair| {
            if moves(pair[0], pair[1]) { evenly(pair, spacing) } else { pair.to_vec() }.into_iter().skip(1)
        });
        let mut poses: Vec<_> = track[..1].iter().copied().chain(steps).collect();
        poses.dedup();
        poses
    }

    /// A track between two ends, through cells whose 2D cost is within `slack` of the best route's.
    fn manoeuvre(&mut self, [start, goal]: [End; 2], is_first: bool, slack: u32) -> Result<Vec<Pose>, NoRoute> {
        let body = self.body;
        let is_passable = |cell| self.surface.is_passable(cell);
        let mut lattice = Lattice::new(body, self.kernel);
        let may_reverse = is_first && start.pose().is_some_and(|pose| !Leeway::new(self.body, pose).is_full());
        let mut entries = accesses(&lattice, start, false, is_passable);
        entries.extend(may_reverse.then(|| accesses(&lattice, start, true, is_passable)).into_iter().flatten());
        let exits = accesses(&lattice, goal, true, is_passable);

        let nearest = entries
            .iter()
            .map(|entry| entry.cell)
            .min_by_key(|cell| (cell.centre() - start.position).norm_squared() as u64);
        let Some(nearest) = nearest.filter(|_| !exits.is_empty()) else {
            return Err(NoRoute::Disconnected);
        };

        let steps = StepCosts::new(self.settings);
        let source =
            |cell: Cell| Source { cell, cost: ((cell.centre() - goal.position).norm() * f64::from(FREE_STEP)) as u32 };
        let query = Query { steps, sources: exits.iter().map(|exit| source(exit.cell)).collect(), goal: nearest };
        let field = self.guide.cost_field(body.costs, &query, slack, self.limits)?;
        let search = Manoeuvre::new(&mut lattice, field, &steps, self.settings.cost_travel_multiplier);
        let is_entry = |cell, _| entries.iter().any(|entry| entry.cell == cell);
        let is_sealed =
            |lattice: &mut Lattice| !leads_out(lattice, &exits, &[true, false], SEALED_BUDGET, is_passable, is_entry);
        let track = search.search(&entries, &exits, may_reverse, is_sealed, self.limits)?;
        Ok(if self.settings.smooth { body.shorten(self.surface, &track) } else { track })
    }
}

/// Indices of a track's poses: the two between which a manoeuvre is to replace it, and its first collision there.
struct Stretch {
    from: usize,
    collision: usize,
    to: usize,
}

/// The stretches round a track's collisions, each with a run-up at both ends. They do not overlap.
fn stretches_to_mend(body: &Body, track: &[Pose]) -> Vec<Stretch> {
    let (run_up, travelled) = (RUN_UP * body.reach(), distances_along(track.iter().map(|pose| pose.position)));
    let last_within = |distance: f64| travelled.partition_point(|&other| other <= distance) - 1;
    let mut stretches = Vec::<Stretch>::new();
    for collision in body.collisions(track) {
        // To end where it cannot turn, a robot that faces the wrong way would have to go past and come back.
        let [least, most] = [1.0, 3.0].map(|run_ups| last_within(travelled[collision] + run_ups * run_up));
        let in_the_open = (least..=most).find(|&end| body.is_in_the_open(track[end].position));
        let to = in_the_open.map_or(least, |end| last_within(travelled[end]));
        let begins = travelled[collision.saturating_sub(1)] - run_up;
        match stretches.last_mut() {
            Some(previous) if begins <= travelled[previous.to] => previous.to = to,
            _ => stretches.push(Stretch {
                from: travelled.partition_point(|&distance| distance < begins),
                collision,
                to,
            }),
        }
    }
    stretches
}

/// The track that turns on the spot at each of a polyline's points.
fn track_along(start: End, points: &[Point], goal: End) -> Vec<Pose> {
    let runs = points
        .windows(2)
        .flat_map(|pair| [0, 1].map(|end| Pose { position: pair[end], yaw: heading(pair[0], pair[1], false) }));
    let track: Vec<_> = start.pose().into_iter().chain(runs).chain(goal.pose()).collect();
    if track.is_empty() { vec![Pose { position: points[0], yaw: 0.0 }] } else { track }
}
