//! Getting out of a place where the robot cannot stand.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap};

use super::context::Context;
use crate::collision::Sweep;
use crate::costmap::distance::squared_distances_to;
use crate::costmap::{CostView, LETHAL, MAX_REACH, Terrain};
use crate::map::{Cell, GridPoint, Window};
use crate::path::cells_in_order;
use crate::search::{FREE_STEP, Source};

/// The furthest, in metres, that a small robot's way out may lead. A large one's may be as long as it is wide.
const LEAST_REACH: f64 = 0.5;
/// How many times dearer than the dearest floor a step of the way out is, which keeps it short.
const WEIGHT: f64 = 10.0;
/// How much deeper than before a way out of a hit may get, in metres. It is laid out in steps of a few centimetres.
pub(super) const WOBBLE: f64 = 0.025;

/// All ways out of a blocked cell that never lose clearance. Such a way cannot cross a wall.
pub(super) struct Escape {
    start: GridPoint,
    /// What the body keeps to walls all the way: no hit or, if it starts in one, about that depth.
    margin: f64,
    clearance: ClearanceMap,
    came_from: HashMap<Cell, Cell>,
    /// The passable cells where the ways end, the nearest first.
    pub exits: Vec<Source>,
}

impl Escape {
    /// In metres.
    pub fn reach(costs: CostView) -> f64 {
        LEAST_REACH.max(2.0 * costs.robot().inscribed_radius()).max(1.5 * costs.geometry().resolution())
    }

    /// Searches from `start`.
    pub fn new(context: &Context, start: GridPoint) -> Self {
        let geometry = context.costs.geometry();
        let reach = Self::reach(context.costs);
        let clearance = ClearanceMap::around(context.costs, Cell::containing(start), reach);
        let (body, free) = (&context.body, context.body.hit + context.body.slack);
        let gap = body.gap(&Sweep::segment(start, start), free);
        let margin = if gap < free { gap - WOBBLE / geometry.resolution() } else { free };
        let mut escape = Self { start, margin, clearance, came_from: HashMap::new(), exits: Vec::new() };
        escape.spread(context, reach / geometry.resolution());
        escape
    }

    fn spread(&mut self, context: &Context, reach: f64) {
        let first = Cell::containing(self.start);
        let step_cost = WEIGHT * f64::from(FREE_STEP) * (1.0 + context.settings.cost_travel_multiplier);
        let mut queue = BinaryHeap::from([Reverse((0, first, first))]);
        while let Some(Reverse((cost, cell, from))) = queue.pop() {
            let Entry::Vacant(unvisited) = self.came_from.entry(cell) else { continue };
            let point = |cell: Cell| if cell == first { self.start } else { cell.centre() };
            if !context.body.keeps(&Sweep::segment(point(from), point(cell)), self.margin) {
                continue;
            }
            unvisited.insert(from);
            if context.surface.is_passable(cell) {
                self.exits.push(Source { cell, cost });
                continue;
            }
            for next in Cell::STEPS.map(|step| cell.offset(step)) {
                if (next.centre() - first.centre()).norm() <= reach * (1.0 + 1e-6) && self.may_step(context, cell, next)
                {
                    let length = (next.centre() - cell.centre()).norm();
                    queue.push(Reverse((cost.saturating_add((length * step_cost) as u32), next, cell)));
                }
            }
        }
        let least = self.exits.first().map_or(0, |exit| exit.cost);
        self.exits.iter_mut().for_each(|exit| exit.cost -= least);
    }

    fn may_step(&self, context: &Context, from: Cell, to: Cell) -> bool {
        let (Some(before), Some(after)) = (self.clearance.at(from), self.clearance.at(to)) else { return false };
        let here = context.costs.terrain(from);
        let may_enter = |cell| match context.costs.terrain(cell) {
            Terrain::Floor => true,
            Terrain::Unknown if context.settings.allow_unknown => true,
            there => there == here || here == Terrain::Wall,
        };
        // Inside a wall, even sliding along it could come out in another room.
        let gains = if here == Terrain::Wall { after > before } else { after >= before };
        gains && [to, Cell::new(from.x, to.y), Cell::new(to.x, from.y)].into_iter().all(may_enter)
    }

    /// The polyline from the start to the centre of an exit: straight, if that keeps to the rules.
    pub fn way_to(&self, context: &Context, exit: Cell) -> Vec<GridPoint> {
        let direct = cells_in_order(self.start, exit.centre());
        if direct.windows(2).all(|pair| self.may_step(context, pair[0], pair[1]))
            && context.body.keeps(&Sweep::segment(self.start, exit.centre()), self.margin)
        {
            return vec![self.start, exit.centre()];
        }
        let back = |&cell: &Cell| Some(self.came_from[&cell]).filter(|&from| from != cell);
        let mut way: Vec<_> = std::iter::successors(Some(exit), back).map(Cell::centre).collect();
        way.reverse();
        way[0] = self.start;
        way
    }
}

/// The distance in cells to the nearest wall, near one cell. Inside a wall, it is minus the distance to the floor.
pub(super) struct ClearanceMap {
    window: Window,
    distances: Vec<f64>,
}

impl ClearanceMap {
    /// Measures as far as `reach` metres from `centre`, and a little more.
    pub fn around(costs: CostView, centre: Cell, reach: f64) -> Self {
        let grid = costs.geometry().window();
        let reach = ((reach / costs.geometry().resolution()) as i32).min(MAX_REACH) + 2;
        let window = Window::around([centre]).grown(reach).intersection(grid);
        let outside = squared_distances_to(|cell| costs.cost(cell) == LETHAL, grid, window, reach);
        let inside = squared_distances_to(|cell| costs.cost(cell) != LETHAL, grid, window, reach);
        let signed = |(outside, inside)| f64::from(outside).sqrt() - f64::from(inside).sqrt();
        Self { window, distances: outside.into_iter().zip(inside).map(signed).collect() }
    }

    pub fn at(&self, cell: Cell) -> Option<f64> {
        self.window.contains(cell).then(|| self.distances[self.window.index(cell)])
    }
}
