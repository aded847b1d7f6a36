//! Planning from one place of a request to the next.

use super::context::{Context, GridStop, no_route};
use super::escape::Escape;
use super::explain::{Disconnection, Impasse};
use super::outcome::{Failure, Note, PlanError};
use super::steadiness::{self, OldRoute};
use super::tolerance;
use crate::map::{Cell, GridPoint, GridPose};
use crate::path;
use crate::search::{NoRoute, Route, Source};

/// A failure, with what it takes to explain it.
pub(super) struct Failed(pub PlanError, pub Option<Impasse>);

impl From<PlanError> for Failed {
    fn from(error: PlanError) -> Self {
        Self(error, None)
    }
}

/// The way between two stops for the robot's inscribed circle.
pub(super) struct CentreLine {
    /// Both ends included.
    pub points: Vec<GridPoint>,
    pub route: Route,
    pub notes: Vec<Note>,
}

/// The path between two stops.
pub(super) struct Leg {
    /// Both ends included.
    pub poses: Vec<GridPose>,
    pub route: Route,
    pub notes: Vec<Note>,
}

/// Whether a goal may be at a point of a passable cell.
type Suits<'a> = &'a mut dyn FnMut(GridPoint) -> bool;

/// Plans one leg for a round robot. `old_route` is an earlier one that it should keep to if it can.
pub(super) fn for_circle(
    context: &Context,
    [from, to]: [GridStop; 2],
    old_route: Option<&OldRoute>,
) -> Result<Leg, Failed> {
    let CentreLine { points, route, notes } = centre_line(context, [from, to], old_route, &mut |_| true)?;
    let mut poses = path::facing_ahead(&points);
    let last = poses.len() - 1;
    poses[last].yaw = to.end.yaw.or(from.end.yaw.filter(|_| last == 0)).unwrap_or(poses[last].yaw);
    Ok(Leg { poses, route, notes })
}

pub(super) fn centre_line(
    context: &Context,
    stops: [GridStop; 2],
    old_route: Option<&OldRoute>,
    suits: Suits,
) -> Result<CentreLine, Failed> {
    let geometry = context.costs.geometry();
    let [start, goal] = stops.map(|stop| stop.end.position);

    let escape = (!context.surface.is_passable(Cell::containing(start))).then(|| Escape::new(context, start));
    let sources = escape.as_ref().map_or_else(|| vec![Cell::containing(start).into()], |escape| escape.exits.clone());
    if sources.is_empty() {
        let (start, reach) = (stops[0].blocked(context), Escape::reach(context.costs));
        return Err(Failure::StartOccupied
            .because(format!("{start}, with no safe way out within {reach:.2} m"))
            .into());
    }

    let mut notes = Vec::new();
    // First, so that the search whose trace remains is the real one.
    let kept = old_route.and_then(|old| steadiness::resume(context, old, &sources));
    let (mut route, end) = route_to(context, &sources, stops, suits)?;
    if let Some(kept) = kept {
        route = steadiness::choose(context, kept, route, &mut notes);
    }
    check_length(route.cells.len() as f64 * geometry.resolution())?;
    let exit = route.cells[0];
    route.cost -= sources.iter().find(|source| source.cell == exit).map_or(0, |source| source.cost);

    let mut points = vec![start];
    if let Some(escape) = escape {
        points = escape.way_to(context, exit);
        notes.push(Note::Escaped {
            from: stops[0].obstruction(context),
            distance: (exit.centre() - start).norm() * geometry.resolution(),
        });
    }
    if end != goal {
        let distance = (end - goal).norm() * geometry.resolution();
        notes.push(Note::Moved {
            place: stops[1].place,
            from: stops[1].obstruction(context),
            to: geometry.to_world(end),
            distance,
        });
    }

    let between = route.cells[..route.cells.len() - 1].iter().skip(1).map(|cell| cell.centre());
    let mut drive: Vec<_> = points.last().copied().into_iter().chain(between).chain([end]).collect();
    drive.dedup_by(|next, kept| (*next - *kept).amax() < path::SAME_POINT);
    if context.settings.smooth {
        points = path::resample(&points, path::pose_spacing(geometry), |_, _| false);
        drive = path::smooth(&context.surface, &drive);
    }
    points.extend(&drive[1..]);
    Ok(CentreLine { points, route, notes })
}

/// The route to a stop or, if the robot cannot stand there, to the nearest cell that it can reach, and where that ends.
fn route_to(
    context: &Context,
    sources: &[Source],
    stops: [GridStop; 2],
    suits: Suits,
) -> Result<(Route, GridPoint), Failed> {
    let [start, goal] = stops.map(|stop| stop.end.position);
    let fail = |reason| no_route(context, stops, reason);
    let is_exact = context.surface.is_passable(Cell::containing(goal)) && suits(goal);
    let nearby = (!is_exact).then(|| tolerance::rings(context, goal, start)).into_iter().flatten();
    let mut out_of_reach = Vec::new();
    for mut goals in is_exact.then(|| vec![Cell::containing(goal)]).into_iter().chain(nearby) {
        let mut searched = !out_of_reach.is_empty();
        loop {
            context.limits.check().map_err(fail)?;
            if std::mem::take(&mut searched) {
                out_of_reach.extend(&goals);
                context.scratch.borrow_mut().route_search.drop_unreachable(context.costs, &mut goals);
            }
            let Some(cell) = goals.pop() else { break };
            let end = if is_exact { goal } else { cell.centre() };
            if is_exact || suits(end) {
                match context.search(sources, cell) {
                    Err(NoRoute::Disconnected) => out_of_reach.push(cell),
                    found => return found.map(|route| (route, end)).map_err(|reason| fail(reason).into()),
                }
                searched = true;
            }
        }
    }
    if out_of_reach.is_empty() {
        let (goal, tolerance) = (stops[1].blocked(context), context.settings.tolerance);
        return Err(Failure::GoalOccupied
            .because(format!("{goal}, and the robot fits nowhere within the tolerance of {tolerance} m"))
            .into());
    }
    let ends = [(stops[0].place, sources.iter().map(|source| source.cell).collect()), (stops[1].place, out_of_reach)];
    Err(Failed(fail(NoRoute::Disconnected), Some(Impasse::Circle(Disconnection { ends }))))
}

/// Refuses a path whose poses would fill the memory, as on a map whose resolution is in the wrong unit.
pub(super) fn check_length(metres: f64) -> Result<(), PlanError> {
    const LONGEST: f64 = 100_000.0;
    if metres <= LONGEST {
        return Ok(());
    }
    Err(Failure::BadInput.because(format!("the path would be about {metres:.0} m long; the limit is {LONGEST} m")))
}
