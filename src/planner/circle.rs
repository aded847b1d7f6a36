//! Planning one leg for a round robot.

use super::context::{Context, GridStop};
use super::escape::Escape;
use super::leg::{Failed, Leg, check_length, graze_note};
use super::outcome::{Failure, Note};
use super::steadiness::{self, OldRoute};
use super::{keep_side, tolerance};
use crate::collision::{Frame, Sweep};
use crate::map::{Cell, GridPoint, GridPose};
use crate::path;
use crate::search::{FREE_STEP, Route};

pub(super) fn plan(context: &Context, stops: [GridStop; 2], old: Option<&OldRoute>) -> Result<(Leg, Route), Failed> {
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
    let kept = old.and_then(|old| steadiness::resume(context, old, &sources));
    let before = old.and_then(|old| old.end(geometry));
    let (mut route, end) = tolerance::route_to(context, &sources, stops, before, kept.as_ref())?;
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
    let mut poses = keep_side::move_over(context, path::facing_ahead(&points), way_out);
    let last = poses.len() - 1;
    poses[last].yaw = stops[1].yaw.or(stops[0].yaw.filter(|_| last == 0)).unwrap_or(poses[last].yaw);
    // Just after a way out, grazing goes without saying.
    let driven = &poses[if way_out > 0 { (way_out + 2).min(last) } else { 0 }..];
    notes.extend(graze_note(context, driven, &grazes(context, driven)));
    Ok((Leg { poses, cost: f64::from(route.cost) / f64::from(FREE_STEP), notes }, route))
}

/// Whether smoothing may take a segment: it is clear, or it grazes about where a route would.
pub(super) fn may_follow(context: &Context, a: GridPoint, b: GridPoint) -> bool {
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
pub(super) fn grazes(context: &Context, poses: &[GridPose]) -> Vec<usize> {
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
