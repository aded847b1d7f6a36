//! Keeping to an earlier route, so that replans do not flip between two that cost nearly the same.

use super::context::Context;
use super::outcome::Note;
use crate::costmap::CostView;
use crate::map::{Cell, Geometry, GridPoint, Point};
use crate::search::{Route, Source};

/// How far along the old route, in metres, the robot rejoins it at the least.
const REJOIN_AHEAD: f64 = 1.0;
/// How far, in metres, a local detour may begin before a stretch that has become dearer, and end after it.
const DETOUR_REACH: f64 = 2.0;
/// A kept route is mentioned only if another is this much cheaper. Less is the grid's noise.
const NOTABLE_SAVING: f64 = 0.005;

/// Legs of one tour that are remembered. Later ones are too far ahead to matter yet.
const LEGS_REMEMBERED: usize = 64;

/// One leg's route, as it was planned. It outlives a change of the map's size or origin.
#[derive(Clone, Debug)]
pub(super) struct OldRoute {
    goal: Point,
    geometry: Geometry,
    /// Each with the cost that it had.
    cells: Vec<(Cell, u8)>,
}

/// One robot's last routes, which keep its replans steady. Pass it with each of that robot's requests.
///
/// Nav2 asks a plugin for a tour leg by leg, so a request that starts where the last one ended continues its tour.
#[derive(Clone, Debug, Default)]
pub struct RouteMemory {
    previous: Vec<OldRoute>,
    present: Vec<OldRoute>,
    end: Option<Point>,
}

impl RouteMemory {
    /// Begins a leg, and returns the last tour's route to the same goal.
    pub(super) fn recall(&mut self, geometry: &Geometry, start: GridPoint, goal: GridPoint) -> Option<OldRoute> {
        let is_at = |world: Point, grid: GridPoint| (geometry.to_grid(world) - grid).norm() <= 1.0;
        // After a failure there is no present tour, and a passing obstacle is no reason to forget the way.
        if !self.end.is_some_and(|end| is_at(end, start)) && !self.present.is_empty() {
            self.previous = std::mem::take(&mut self.present);
        }
        self.previous.iter().find(|old| is_at(old.goal, goal)).cloned()
    }

    pub(super) fn remember(&mut self, costs: CostView, goal: GridPoint, route: &Route) {
        let geometry = *costs.geometry();
        self.end = route.cells.last().map(|&cell| geometry.centre(cell));
        if self.present.len() < LEGS_REMEMBERED {
            let cells = route.cells.iter().map(|&cell| (cell, costs.cost(cell))).collect();
            self.present.push(OldRoute { goal: geometry.to_world(goal), geometry, cells });
        }
    }
}

impl OldRoute {
    /// The rest of it on today's map, from where a robot in `start` should rejoin it.
    fn ahead(&self, geometry: &Geometry, start: Cell) -> Option<Vec<(Cell, u8)>> {
        let mut cells = self.cells.clone();
        if self.geometry != *geometry {
            for (cell, _) in &mut cells {
                *cell = Cell::containing(geometry.to_grid(self.geometry.centre(*cell)));
            }
        }
        let distances = cells.iter().map(|(cell, _)| (cell.centre() - start.centre()).norm_squared());
        let (nearest, squared) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let skipped = (REJOIN_AHEAD / geometry.resolution()).max(2.0 * squared.sqrt()) as usize;
        (nearest + skipped < cells.len()).then(|| cells.split_off(nearest + skipped))
    }
}

/// The way onto an old route to the same goal and along it, unless it is blocked.
pub(super) fn resume(context: &Context, old: &OldRoute, sources: &[Source]) -> Option<Route> {
    let geometry = context.costs.geometry();
    let (cells, old_costs): (Vec<_>, Vec<_>) = old.ahead(geometry, sources[0].cell)?.into_iter().unzip();
    let cost_of = |cells: &[Cell]| u32::try_from(context.steps.route_cost(context.costs, cells)?).ok();
    let rest = cost_of(&cells).filter(|_| context.surface.is_passable(cells[0]))?;
    let mut route = context.search(context.steps, sources, cells[0]).ok()?;
    route.cost = route.cost.checked_add(rest)?;

    // Brushing past a new obstacle adds little to a long route, so the margin applies there by itself.
    let reach = (DETOUR_REACH / geometry.resolution()).ceil() as usize;
    let dearer: Vec<_> =
        (0..cells.len()).filter(|&index| context.costs.cost(cells[index]) > old_costs[index]).collect();
    let mut done = 0;
    for stretch in dearer.chunk_by(|a, b| b - a <= 2 * reach) {
        let (from, to) = (stretch[0].saturating_sub(reach), (stretch[stretch.len() - 1] + reach).min(cells.len() - 1));
        let (detour, present) =
            (context.search(context.steps, &[cells[from].into()], cells[to]).ok()?, cost_of(&cells[from..=to])?);
        if saving(present, detour.cost) >= context.settings.route_switch_margin {
            route.cells.extend(cells[done + 1..from + 1].iter().chain(&detour.cells[1..]));
            route.cost -= present - detour.cost;
            done = to;
        }
    }
    route.cells.extend(&cells[done + 1..]);
    Some(route)
}

/// The kept route, unless the best is cheaper by the margin.
pub(super) fn choose(context: &Context, kept: Route, best: Route, notes: &mut Vec<Note>) -> Route {
    let saving = saving(kept.cost, best.cost);
    if kept.cells.last() != best.cells.last() || saving >= context.settings.route_switch_margin {
        return best;
    }
    notes.extend((saving >= NOTABLE_SAVING).then_some(Note::KeptRoute(saving)));
    kept
}

fn saving(present: u32, other: u32) -> f64 {
    1.0 - f64::from(other) / f64::from(present.max(1))
}
