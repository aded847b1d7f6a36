//! Planning one leg for a round robot.

use super::context::{Context, GridStop, no_route};
use super::escape::Escape;
use super::leg::{Failed, Impasse, Leg, check_length, graze_note};
use super::outcome::{Failure, Note};
use super::steadiness::{self, RouteMemory};
use super::tolerance;
use crate::collision::{Frame, Sweep};
use crate::map::{Cell, GridPoint, GridPose};
use crate::path;
use crate::search::{FREE_STEP, NoRoute, Route, Source};

pub(super) fn plan(
    context: &Context,
    stops: [GridStop; 2],
    mut memory: Option<&mut RouteMemory>,
) -> Result<Leg, Failed> {
    let geometry = context.costs.geometry();
    let [start, goal] = stops.map(|stop| stop.position);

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
    let old_route = memory.as_mut().and_then(|memory| memory.recall(geometry, start, goal));
    let kept = old_route.and_then(|old| steadiness::resume(context, &old, &sources));
    let (mut route, end) = route_to(context, &sources, stops)?;
    if let Some(kept) = kept {
        route = steadiness::choose(context, kept, route, &mut notes);
    }
    check_length(context, route.cells.len() as f64)?;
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

    let fits = |a, b| may_follow(context, a, b);
    let mut drive = path::polyline(points[points.len() - 1], &route.cells, end, fits);
    if context.settings.smooth {
        points = path::resample(&points, path::pose_spacing(geometry), |_, _| false);
        drive = path::smooth(&context.surface, &drive, &fits);
    }
    let way_out = points.len() - 1;
    points.extend(&drive[1..]);
    let mut poses = path::facing_ahead(&points);
    let last = poses.len() - 1;
    poses[last].yaw = stops[1].yaw.or(stops[0].yaw.filter(|_| last == 0)).unwrap_or(poses[last].yaw);
    // Just after a way out, grazing goes without saying.
    let driven = &poses[if way_out > 0 { (way_out + 2).min(last) } else { 0 }..];
    notes.extend(graze_note(context, driven, &grazes(context, driven)));
    if let Some(memory) = memory {
        memory.remember(context.costs, goal, &route);
    }
    Ok(Leg { poses, cost: f64::from(route.cost) / f64::from(FREE_STEP), notes })
}

/// The route to a stop or, if the robot cannot stand there, to the nearest cell that it can reach, and where that ends.
fn route_to(context: &Context, sources: &[Source], stops: [GridStop; 2]) -> Result<(Route, GridPoint), Failed> {
    let [start, goal] = stops.map(|stop| stop.position);
    let fail = |reason| no_route(context, stops, reason);
    let is_exact =
        context.surface.is_passable(Cell::containing(goal)) && context.circle_fits(goal, goal, context.body.slack);
    let nearby = (!is_exact).then(|| tolerance::rings(context, goal, start)).into_iter().flatten();
    let is_in_sight = |cell: &Cell| !context.body.crosses_wall(goal, cell.centre());
    let mut out_of_reach = Vec::new();
    for mut goals in is_exact.then(|| vec![Cell::containing(goal)]).into_iter().chain(nearby) {
        let mut searched = !out_of_reach.is_empty();
        loop {
            context.limits.check().map_err(fail)?;
            if std::mem::take(&mut searched) {
                goals.retain(is_in_sight);
                out_of_reach.extend(&goals);
                context.scratch.borrow_mut().route_search.drop_unreachable(context.costs, &mut goals);
            }
            let Some(cell) = goals.pop() else { break };
            let end = if is_exact { goal } else { cell.centre() };
            if is_exact || is_in_sight(&cell) {
                match context.search(context.steps, sources, cell) {
                    Err(NoRoute::Disconnected) => out_of_reach.push(cell),
                    found => return found.map(|route| (route, end)).map_err(|reason| fail(reason).into()),
                }
                searched = true;
            }
        }
    }
    if out_of_reach.is_empty() {
        return Err(stops[1].fits_nowhere(context).into());
    }
    let impasse =
        Impasse { stops, cells: [sources.iter().map(|source| source.cell).collect(), out_of_reach], stuck: None };
    Err(Failed(fail(NoRoute::Disconnected), Some(Box::new(impasse))))
}

/// Whether smoothing may take a segment: it is clear, or it grazes about where a route would.
fn may_follow(context: &Context, a: GridPoint, b: GridPoint) -> bool {
    let body = &context.body;
    let is_cramped = |point| !body.keeps_at(Frame::new(Cell::containing(point).centre(), 0.0), body.padding);
    body.reach() == 0.0
        || context.surface.is_between_centres(a, b)
        || body.keeps(
            &Sweep::segment(a, b),
            if is_cramped(a) || is_cramped(b) { body.hit } else { body.padding } + body.slack,
        )
}

/// The indices of the poses at or before which the padding touches a wall.
fn grazes(context: &Context, poses: &[GridPose]) -> Vec<usize> {
    let (body, spacing) = (&context.body, path::pose_spacing(context.costs.geometry()).max(1.5));
    if body.reach() == 0.0 {
        return Vec::new();
    }
    // Most poses are in cells whose cost shows that no wall is so near. Each cell's centre may be half a diagonal off.
    let near = body.reach() + body.padding + std::f64::consts::SQRT_2 + spacing / 2.0;
    let threshold = context.costs.curve().map_or(0, |curve| curve.at(near));
    let is_near = |index: &usize| context.costs.cost(path::cell_under(poses[*index].position)) >= threshold;
    let near: Vec<_> = (0..poses.len()).filter(is_near).collect();
    let contacts = near.chunk_by(|a, b| a + 2 >= *b).flat_map(|stretch| {
        let (first, last) = (stretch[0].saturating_sub(1), (stretch[stretch.len() - 1] + 1).min(poses.len() - 1));
        body.contacts(&poses[first..=last], body.padding).map(move |index| first + index)
    });
    contacts.collect()
}
