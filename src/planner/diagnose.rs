//! Finding out why no path joins two stops. A rule is blamed only if planning without it succeeds.

use std::cell::RefCell;

use super::blame;
use super::context::Context;
use super::explain::Explanation;
use super::leg::{Failed, Impasse};
use super::tour::plan_leg;
use super::widest::{self, Bottleneck, FITS};
use crate::costmap::distance::squared_distances_to;
use crate::costmap::{CostView, Costs, FREE, LETHAL, MAX_GRADED, MAX_REACH, Terrain};
use crate::map::{Cell, GridPose, Window};
use crate::motion::Stuck;
use crate::search::NoRoute;
use crate::settings::{Planning, Reversing};

/// A gap narrower than this, in metres, is a flaw in a drawn wall rather than a way that some robot might take.
const CRACK: f64 = 0.075;

/// The costs are without the zones of `zones_file`.
pub(super) fn explain(
    impasse: &Impasse,
    costs: CostView,
    settings: &Planning,
    cancelled: &dyn Fn() -> bool,
) -> Option<Explanation> {
    let scratch = RefCell::default();
    let context = Context::new(costs, settings, &scratch, cancelled).ok()?;
    let diagnosis = Diagnosis { impasse, context: &context };
    if settings.zones_file.all().is_empty() {
        return diagnosis.run().ok()?;
    }
    match diagnosis.retry(costs, settings).ok()? {
        Ok(path) => blame::zone(&context, impasse.stops, &path),
        Err(impasse) => Diagnosis { impasse: &*impasse?, context: &context }.run().ok()?,
    }
}

struct Diagnosis<'a> {
    impasse: &'a Impasse,
    context: &'a Context<'a>,
}

/// The poses of a path, or what it takes to explain its absence.
type Retried = Result<Vec<GridPose>, Option<Box<Impasse>>>;

impl Diagnosis<'_> {
    fn run(&self) -> Result<Option<Explanation>, NoRoute> {
        let &Context { costs, settings, .. } = self.context;
        // A rule that the user can lift comes first: it says more than some crack elsewhere does.
        let inflated = costs.inflates_unknown();
        let mut without_zones = None;
        for (unknown, keepout) in [(true, false), (false, true), (true, true)] {
            if (unknown && settings.allow_unknown && !inflated) || (keepout && !costs.has_keepout()) {
                continue;
            }
            let lifted = costs.without(keepout, unknown && inflated);
            let settings = Planning { allow_unknown: settings.allow_unknown || unknown, ..settings.clone() };
            match self.retry(lifted.as_ref().map_or(costs, Costs::view), &settings)? {
                Ok(path) => {
                    let at = costs.geometry().to_world(self.first_forbidden(&path).position);
                    return Ok(Some(if unknown && inflated {
                        Explanation::InflatedUnknown { at }
                    } else {
                        Explanation::Forbidden { unknown, keepout, at }
                    }));
                }
                Err(impasse) if !unknown => without_zones = impasse.zip(lifted),
                Err(_) => {}
            }
        }
        // The zones are not to blame, so they must not hide what is.
        if let Some((impasse, costmap)) = without_zones {
            let context = self.context.with(costmap.view(), settings);
            return Diagnosis { impasse: &impasse, context: &context }.obstacle();
        }
        self.obstacle()
    }

    fn retry(&self, costs: CostView, settings: &Planning) -> Result<Retried, NoRoute> {
        let leg = plan_leg(&self.context.with(costs, settings), self.impasse.stops, None, None);
        self.context.limits.check()?;
        Ok(leg.map(|leg| leg.poses).map_err(|Failed(_, impasse)| impasse))
    }

    /// Where a path that was planned without a rule first breaks it.
    fn first_forbidden(&self, path: &[GridPose]) -> GridPose {
        let Context { body, surface, .. } = self.context;
        let is_blocked = |pose: &GridPose| !surface.is_passable(Cell::containing(pose.position));
        let out = path.iter().position(|pose| !is_blocked(pose)).unwrap_or(0);
        let blocked =
            path[out..].iter().position(is_blocked).or_else(|| body.contacts(&path[out..], body.padding).next());
        path[out + blocked.unwrap_or(0)]
    }

    fn obstacle(&self) -> Result<Option<Explanation>, NoRoute> {
        let (&Context { costs, settings, .. }, geometry) = (self.context, self.context.costs.geometry());
        if let Some(narrowness) = self.narrowness()? {
            return Ok(Some(narrowness));
        }
        let (Some(stuck), place) = (&self.impasse.stuck, self.impasse.stops[1].place) else { return Ok(None) };
        let more_lenient = [Reversing::ToLeave, Reversing::Anywhere]
            .into_iter()
            .filter(|&other| other as u8 > settings.reversing as u8);
        for reversing in more_lenient {
            if let Ok(path) = self.retry(costs, &Planning { reversing, ..settings.clone() })? {
                let (end, pose) = if reversing == Reversing::ToLeave || matches!(stuck, Stuck::AtStart(_)) {
                    (0, path[0])
                } else {
                    (1, path[path.len() - 1])
                };
                let pose = if let Stuck::OnTheWay(at) = stuck { at.pose() } else { pose };
                let place = Some(self.impasse.stops[end].place).filter(|_| !matches!(stuck, Stuck::OnTheWay(_)));
                return Ok(Some(Explanation::NeedsReversing { pose: geometry.pose_to_world(pose), place, reversing }));
            }
        }
        let radius = settings.minimum_turning_radius;
        if let Stuck::AtStart(at) | Stuck::AtGoal(at) | Stuck::OnTheWay(at) = *stuck
            && radius > 0.0
            && self.retry(costs, &Planning { minimum_turning_radius: 0.0, ..settings.clone() })?.is_ok()
        {
            return Ok(Some(Explanation::TurningRadius { pose: geometry.pose_to_world(at.pose()), radius }));
        }
        Ok(match *stuck {
            Stuck::AtStart(at) => Some(Explanation::StuckAtStart(geometry.pose_to_world(at.pose()))),
            Stuck::AtGoal(at) => Some(Explanation::NoWayIn(place, geometry.pose_to_world(at.pose()))),
            Stuck::OnTheWay(at) => Some(Explanation::CannotTurn(geometry.pose_to_world(at.pose()))),
            Stuck::Disconnected | Stuck::Stopped(_) => None,
        })
    }

    /// What keeps even the largest circle in the body from getting through, if anything does.
    fn narrowness(&self) -> Result<Option<Explanation>, NoRoute> {
        let (Context { costs, limits, .. }, [from, to]) = (self.context, &self.impasse.cells);
        let (geometry, robot) = (costs.geometry(), costs.robot());
        let (resolution, needed) = (geometry.resolution(), robot.half_width());
        if from.is_empty() || to.is_empty() {
            return Ok(None);
        }
        let blocked = needed.max(robot.blocking_radius(resolution));
        let measure = |window| clearances(self.context, window, blocked / resolution);
        Ok(match widest::bottleneck(geometry.window(), [from, to], measure, *limits)? {
            Bottleneck::Gate { clearance: FITS, .. } => None,
            Bottleneck::Gate { cell, clearance, side } => {
                let (at, stop) = (geometry.centre(cell), self.impasse.stops[side]);
                let radius = needed.min(room_at(self.context, cell, clearance));
                // Nobody has seen the inside of a rack or a pillar.
                let is_unseen = costs.terrain(Cell::containing(stop.position)) == Terrain::Unknown;
                Some(if radius < needed / 2.0 && (is_unseen || 2.0 * radius < CRACK) {
                    Explanation::Enclosed { place: stop.place, at, radius }
                } else {
                    Explanation::TooNarrow { at, radius, needed }
                })
            }
            Bottleneck::Sealed(end) => Some(Explanation::Sealed(self.impasse.stops[end].place)),
        })
    }
}

/// For each cell of a window: `FITS`, the squared distance to a wall, or 0. `radius` is the robot's, in cells.
fn clearances(context: &Context, window: Window, radius: f64) -> Vec<u32> {
    let (Context { costs, steps, surface, body, .. }, reach) = (context, (radius as i32 + 1).min(MAX_REACH));
    let grid = costs.geometry().window();
    let near = window.grown(reach).intersection(grid);
    let row = |y| &costs.costs()[costs.geometry().span(y, near.columns())];
    // The first test is the quick one, and the second is for unknown cells.
    let is_open = |row: &[u8]| {
        row.iter().fold(FREE, |dearest, &cost| dearest.max(cost)) <= MAX_GRADED
            || row.iter().all(|&cost| steps.passable(cost))
    };
    if near.rows().map(row).all(is_open) {
        return vec![FITS; window.area()];
    }
    let mut clearances = wall_distances(context, window, reach);
    for (squared, cell) in clearances.iter_mut().zip(window.cells()) {
        if surface.is_passable(cell) && (!body.has_heading || f64::from(*squared) > radius * radius) {
            *squared = FITS;
        }
    }
    clearances
}

/// For each cell of a window, the squared distance to a wall up to `reach` cells, or 0 if it is forbidden.
pub(super) fn wall_distances(context: &Context, window: Window, reach: i32) -> Vec<u32> {
    let Context { costs, settings, body, .. } = context;
    let is_forbidden = |cell| !settings.allow_unknown && costs.terrain(cell) == Terrain::Unknown;
    let is_wall = |cell| costs.cost(cell) == LETHAL || (body.has_heading && is_forbidden(cell));
    let mut distances = squared_distances_to(is_wall, costs.geometry().window(), window, reach);
    if !settings.allow_unknown {
        distances.iter_mut().zip(window.cells()).filter(|it| is_forbidden(it.1)).for_each(|it| *it.0 = 0);
    }
    distances
}

/// The metres from a cell to a wall, given their centres' squared distance.
pub(super) fn room_at(context: &Context, cell: Cell, squared: u32) -> f64 {
    let (robot, resolution) = (context.costs.robot(), context.costs.geometry().resolution());
    let by_centres = f64::from(squared).sqrt();
    // On a coarse map it is the walls' edges that are in the way.
    let is_coarse = robot.blocking_radius(resolution) > robot.half_width();
    resolution * if is_coarse { context.body.clearance(cell.centre(), by_centres) } else { by_centres }
}
