//! Where a round robot's route ends: at the goal, or at a cell that stands in for it.

use std::cmp::Reverse;

use super::context::{Context, GridStop, no_route};
use super::leg::{Failed, Impasse};
use super::steadiness;
use super::surroundings::Surroundings;
use crate::map::{Cell, GridPoint, Window, distances_along};
use crate::search::{NoRoute, Route, Source};

/// The radius, in cells, of the first disc to be searched.
const FIRST_RADIUS: f64 = 16.0;
/// A stand-in on the robot's side of an obstacle is taken if that saves so many metres.
const WAY_ROUND: f64 = 0.75;
/// A stand-in stays where it was put, unless another is so many metres nearer to the goal.
const MUCH_NEARER: f64 = 0.25;

/// The route to a stop or, if the robot cannot stand there, to a cell near it, and where that ends. `before` is where
/// the robot's last route did, and `kept` is the way along that.
pub(super) fn route_to(
    context: &Context,
    sources: &[Source],
    stops: [GridStop; 2],
    before: Option<Cell>,
    kept: Option<&Route>,
) -> Result<(Route, GridPoint), Failed> {
    let (goal, metre) = (stops[1].position, context.costs.geometry().resolution().recip());
    let search = |cell| match context.search(context.steps, sources, cell) {
        Err(NoRoute::Disconnected) => Ok(None),
        found => found.map(Some).map_err(|reason| no_route(context, stops, reason)),
    };
    let impasse = |ends| {
        let cells = [sources.iter().map(|source| source.cell).collect(), ends];
        Failed(no_route(context, stops, NoRoute::Disconnected), Some(Box::new(Impasse { stops, cells, stuck: None })))
    };
    if context.surface.is_passable(Cell::containing(goal)) && context.circle_fits(goal, goal, context.body.slack) {
        if let Some(kept) = kept.filter(|kept| kept.cells.last() == Some(&Cell::containing(goal))) {
            let better = steadiness::improve(context, sources, kept).map_err(|why| no_route(context, stops, why))?;
            return Ok((better.unwrap_or_else(|| kept.clone()), goal));
        }
        match search(Cell::containing(goal))? {
            Some(route) => return Ok((route, goal)),
            None if Surroundings::is_pocket(context, context.steps, goal) => {}
            None => return Err(impasse(vec![Cell::containing(goal)])),
        }
    }

    let (surroundings, mut out_of_reach) = (Surroundings::new(context, goal), Vec::new());
    let may_stand_in = |cell: &Cell| {
        (cell.centre() - goal).norm() <= context.settings.tolerance * metre * (1.0 + 1e-6)
            && context.surface.is_passable(*cell)
            && surroundings.includes(cell.centre())
    };
    for mut ring in rings(context, goal, stops[0].position) {
        let mut has_searched = !out_of_reach.is_empty();
        loop {
            context.limits.check().map_err(|reason| no_route(context, stops, reason))?;
            if std::mem::take(&mut has_searched) {
                ring.retain(may_stand_in);
                out_of_reach.extend(&ring);
                context.scratch.borrow_mut().route_search.drop_unreachable(context.costs, &mut ring);
            }
            let Some(nearest) = std::iter::from_fn(|| ring.pop()).find(may_stand_in) else { break };
            let Some(route) = search(nearest)? else {
                out_of_reach.push(nearest);
                has_searched = true;
                continue;
            };
            let chosen = near_side(&route, goal, metre, may_stand_in).unwrap_or(nearest);
            let is_near_enough =
                |cell: &Cell| (cell.centre() - goal).norm() < (chosen.centre() - goal).norm() + MUCH_NEARER * metre;
            let end = before.filter(|cell| is_near_enough(cell) && may_stand_in(cell)).unwrap_or(chosen);
            let other = if end == nearest { None } else { search(end)? };
            let allowance = if Some(end) == before { WAY_ROUND } else { -WAY_ROUND / 2.0 } * metre;
            let is_no_longer = |other: &Route| other.cells.len() as f64 <= route.cells.len() as f64 + allowance;
            return Ok(other.filter(is_no_longer).map_or((route.clone(), nearest.centre()), |it| (it, end.centre())));
        }
    }
    Err(if out_of_reach.is_empty() { stops[1].fits_nowhere(context).into() } else { impasse(out_of_reach) })
}

/// The first stand-in on the line from the goal to where a route comes from, if the route goes round something after that.
/// A laser sees only the near side of a person, so the nearest free cell is behind or within them.
fn near_side(route: &Route, goal: GridPoint, metre: f64, may_stand_in: impl Fn(&Cell) -> bool) -> Option<Cell> {
    let distance = |cell: &Cell| (cell.centre() - goal).norm();
    let last = &route.cells[route.cells.iter().rposition(|cell| distance(cell) > 2.0 * metre).unwrap_or(0)..];
    let (from, length) = (last[0], distances_along(last.iter().map(|cell| cell.centre())).pop()?);
    let on_line =
        (0..=distance(&from) as u32).map(|cells| goal.lerp(&from.centre(), f64::from(cells) / distance(&from)));
    // From the robot's end, so that free cells within the obstacle do not count.
    let near = on_line.map(Cell::containing).rev().skip_while(|cell| !may_stand_in(cell)).take_while(&may_stand_in);
    near.last().filter(|near| length - (near.centre() - from.centre()).norm() > WAY_ROUND * metre + 0.1 * length)
}

/// The passable cells within the tolerance of a goal, in rings of growing size, so that a wide tolerance costs
/// nothing until it is needed. Each ring ends with the cell nearest the goal or, of two as near, nearer the start.
fn rings<'a>(context: &'a Context, goal: GridPoint, start: GridPoint) -> impl Iterator<Item = Vec<Cell>> + 'a {
    let geometry = context.costs.geometry();
    let tolerance = context.settings.tolerance / geometry.resolution() * (1.0 + 1e-6);
    let limit = tolerance.min((geometry.width() + geometry.height()) as f64);
    let next = move |&(_, outer): &(f64, f64)| (outer < limit).then_some((outer, limit.min(2.0 * outer)));
    std::iter::successors(Some((-1.0, limit.min(FIRST_RADIUS))), next).map(move |(inner, outer)| {
        let window = Window::around([Cell::containing(goal)]).grown(outer as i32 + 1).intersection(geometry.window());
        let in_ring = |cell: Cell| {
            let distance = (cell.centre() - goal).norm();
            inner < distance && distance <= outer
        };
        let mut ring: Vec<_> =
            window.cells().filter(|&cell| context.surface.is_passable(cell) && in_ring(cell)).collect();
        // Rounded, so that noise in the goal's position does not break a tie.
        let distance = |cell: &Cell, point: GridPoint| ((cell.centre() - point).norm() * 1e3 + 0.5) as u32;
        ring.sort_by_cached_key(|cell| Reverse((distance(cell, goal), distance(cell, start))));
        ring
    })
}
