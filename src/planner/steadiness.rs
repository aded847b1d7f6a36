//! Keeping a round robot to an earlier route, so that replans do not flip between two that cost nearly the same.

use super::context::Context;
use super::outcome::Note;
use crate::costmap::CostView;
use crate::map::{Cell, Geometry};
use crate::search::{NoRoute, Query, Route, Source, UNREACHED};

/// How far along the old route, in metres, the robot rejoins it at the least.
const REJOIN_AHEAD: f64 = 1.0;
/// How far, in metres, a local detour may begin before a stretch that has become dearer, and end after it.
const DETOUR_REACH: f64 = 2.0;
/// A kept route is mentioned only if another is this much cheaper. Less is the grid's noise.
const NOTABLE_SAVING: f64 = 0.005;

/// A round robot's route, as it was planned.
#[derive(Clone, Debug)]
pub(super) struct OldRoute {
    pub geometry: Geometry,
    ends: [Cell; 2],
    /// For each cell, the step that leads to it and the cost that it had. That is a quarter of what cells would take.
    pub steps: Vec<(i8, i8, u8)>,
}

impl OldRoute {
    pub fn new(costs: CostView, route: &Route) -> Self {
        let ends = [route.cells[0], route.cells[route.cells.len() - 1]];
        let mut last = ends[0];
        let step = |&cell: &Cell| {
            let from = std::mem::replace(&mut last, cell);
            ((cell.x - from.x) as i8, (cell.y - from.y) as i8, costs.cost(cell))
        };
        Self { geometry: *costs.geometry(), ends, steps: route.cells.iter().map(step).collect() }
    }

    /// Each with the cost that it had.
    pub fn cells(&self) -> impl Iterator<Item = (Cell, u8)> {
        let mut cell = self.ends[0];
        self.steps.iter().map(move |&(dx, dy, cost)| {
            cell = cell.offset((dx.into(), dy.into()));
            (cell, cost)
        })
    }

    /// The cell of today's map in which it ends.
    pub fn end(&self, geometry: &Geometry) -> Option<Cell> {
        geometry.cell_at(self.geometry.centre(self.ends[1]))
    }

    /// The rest of it on today's map, from where a robot in `start` should rejoin it.
    fn ahead(&self, geometry: &Geometry, start: Cell) -> Option<Vec<(Cell, u8)>> {
        let mut cells: Vec<_> = self.cells().collect();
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
    // First and without a branch, so that the reads from memory overlap.
    let new_costs: Vec<_> = cells.iter().map(|&cell| context.costs.cost(cell)).collect();
    let cost_of = |cells: &[Cell]| u32::try_from(context.steps.route_cost(context.costs, cells)?).ok();
    let rest = cost_of(&cells).filter(|_| context.surface.is_passable(cells[0]))?;
    let mut route = context.search(context.steps, sources, cells[0]).ok()?;
    route.cost = route.cost.checked_add(rest)?;

    // Brushing past a new obstacle adds little to a long route, so the margin applies there by itself.
    let reach = (DETOUR_REACH / geometry.resolution()).ceil() as usize;
    let dearer: Vec<_> = (0..cells.len()).filter(|&index| new_costs[index] > old_costs[index]).collect();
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

/// The cheapest route to where a kept one ends, unless it saves too little to matter. Showing that is quicker than finding it.
pub(super) fn improve(context: &Context, sources: &[Source], kept: &Route) -> Result<Option<Route>, NoRoute> {
    let query = Query { steps: context.steps, sources: sources.to_vec(), goal: kept.cells[kept.cells.len() - 1] };
    let bound = f64::from(kept.cost) * (1.0 - NOTABLE_SAVING.min(context.settings.route_switch_margin));
    context.route_search().search_below(context.costs, &query, kept, (bound as u32 + 1).min(UNREACHED), context.limits)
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
