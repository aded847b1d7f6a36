//! What lies round a goal: which places are on its side of the walls, and whether it is in a pocket.

use super::context::Context;
use crate::map::{Cell, CellSet, GridPoint, Window};
use crate::path::cells_in_order;
use crate::search::StepCosts;

/// How far from the goal, in metres, anything counts as an object rather than as a room.
const LARGEST_OBJECT: f64 = 2.0;

/// The cells that can be got to from a goal without going further from it than the tolerance.
pub(super) struct Surroundings<'a> {
    context: &'a Context<'a>,
    goal: GridPoint,
    cells: CellSet,
    /// Whether no way leads further. A laser sees only the outside of a pallet, which makes such a pocket.
    is_pocket: bool,
}

impl<'a> Surroundings<'a> {
    /// As a point would find them.
    pub fn new(context: &'a Context<'a>, goal: GridPoint) -> Self {
        Self::flood(context, goal, |cell| !context.body.is_on_wall(cell.centre()))
    }

    /// Whether a robot that takes these steps could stand at a goal, but not get further from it than the tolerance.
    pub fn is_pocket(context: &'a Context<'a>, steps: StepCosts, goal: GridPoint) -> bool {
        Self::flood(context, goal, |cell| steps.passable(context.costs.cost(cell))).is_pocket
    }

    fn flood(context: &'a Context<'a>, goal: GridPoint, is_open: impl Fn(Cell) -> bool) -> Self {
        let radius = context.settings.tolerance.min(LARGEST_OBJECT) / context.costs.geometry().resolution();
        let first = Cell::containing(goal);
        let window = Window::around([first]).grown(radius as i32 + 2).intersection(context.costs.geometry().window());
        let (mut cells, mut waiting, mut is_pocket) = (CellSet::new(window), vec![first], true);
        while let Some(cell) = waiting.pop() {
            if !window.contains(cell) || cells.contains(cell) || !is_open(cell) {
                continue;
            }
            if (cell.centre() - goal).norm() > radius {
                is_pocket = false;
            } else {
                cells.insert(cell);
                waiting.extend([(1, 0), (-1, 0), (0, 1), (0, -1)].map(|step| cell.offset(step)));
            }
        }
        Self { context, goal, cells, is_pocket }
    }

    /// Whether the goal can move to a point without going through a wall. It may go round an object, or out of one.
    pub fn includes(&self, point: GridPoint) -> bool {
        let line = cells_in_order(self.goal, point);
        let is_wall = |cell: &Cell| self.context.body.is_on_wall(cell.centre());
        let mut beyond =
            line.iter().skip_while(|&cell| is_wall(cell) || (self.is_pocket && self.cells.contains(*cell)));
        self.cells.contains(Cell::containing(point)) || !beyond.any(is_wall)
    }
}
