//! The search's estimate: the exact 2D cost to the goal for the largest circle in the body.

use super::model::Model;
use crate::collision::Frame;
use crate::map::{Blocks, Cell, GridPoint, Vector, Window};
use crate::path::cell_under;
use crate::search::{CostField, Disc, FREE_STEP, StepCosts, UNREACHED};

const SIDE: i32 = CostField::BLOCK;

pub struct Guide<'a> {
    field: CostField<'a>,
    /// In cells of free travel, or infinite.
    costs: Blocks<[f32; (SIDE * SIDE) as usize], SIDE>,
    /// What one of the field's units counts for.
    unit: f32,
    /// The cost of the 2D route.
    pub at_start: f64,
    /// Whether some cells have no cost only because they are far from that route.
    is_partial: bool,
}

impl<'a> Guide<'a> {
    /// The `scale` makes up for floor that weighs more than the field knows.
    pub fn new(field: CostField<'a>, grid: Window, at_start: f64, scale: f64, is_partial: bool) -> Self {
        Self {
            field,
            costs: Blocks::new(grid),
            unit: (scale / f64::from(FREE_STEP)) as f32,
            at_start: at_start * scale,
            is_partial,
        }
    }

    #[inline]
    fn at_cell(&mut self, cell: Cell) -> f64 {
        let read =
            |block: Window| {
                let rows = self.field.block(block.min);
                let cost = |index: usize| rows[index / SIDE as usize][index % SIDE as usize];
                std::array::from_fn(|index| {
                    if cost(index) < UNREACHED { cost(index) as f32 * self.unit } else { f32::INFINITY }
                })
            };
        self.costs.get(cell, read).map_or(f64::INFINITY, |(block, index)| block[index].into())
    }

    /// Between the four nearest cells' centres, or from the best of them if some have no cost.
    #[inline]
    pub fn at(&mut self, point: GridPoint, weight: f64) -> Option<f64> {
        let corner = cell_under(point - Vector::repeat(0.5));
        let (cells, share) =
            ([(0, 0), (1, 0), (0, 1), (1, 1)].map(|step| corner.offset(step)), point - corner.centre());
        let costs = cells.map(|cell| self.at_cell(cell));
        let [low, high] = [0, 2].map(|row| costs[row] + (costs[row + 1] - costs[row]) * share.x);
        let between = Some(low + (high - low) * share.y).filter(|cost| cost.is_finite());
        let via = (0..4).map(|index| costs[index] + weight * (cells[index].centre() - point).norm());
        between.or_else(|| Some(via.fold(f64::INFINITY, f64::min)).filter(|cost| cost.is_finite()))
    }

    /// Whether a point might have a cost if the guide reached further.
    pub fn falls_short_of(&mut self, point: GridPoint) -> bool {
        self.is_partial && self.at(point, 0.0).is_none() && self.field.is_passable(cell_under(point))
    }

    /// The cell so many steps nearer to the goal, unless the goal is nearer than that.
    pub fn downhill(&mut self, from: GridPoint, steps: usize) -> Option<Cell> {
        (0..steps).try_fold(cell_under(from), |cell, _| {
            let around = Cell::STEPS.map(|step| cell.offset(step)).map(|next| (self.at_cell(next), next));
            let (cost, next) = around.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
            (cost < self.at_cell(cell)).then_some(next)
        })
    }
}

/// Where a 2D route begins or ends for a robot at a pose: the passable cell in sight that is nearest to the largest
/// circle in its body. The costs may block a cell that the body fits.
pub fn anchor(model: &Model, steps: &StepCosts, closed: &[Disc], frame: Frame) -> Option<Cell> {
    let (costs, centre) = (model.body.costs, frame.to_grid(model.incentre));
    let is_passable = |cell| steps.passable(costs.cost(cell)) && !closed.iter().any(|disc| disc.contains(cell));
    if is_passable(cell_under(centre)) {
        return Some(cell_under(centre));
    }
    [2, 6, (2.0 * model.body.reach()) as i32 + 2].into_iter().find_map(|radius| {
        let near = Window::around([cell_under(centre)]).grown(radius).intersection(costs.geometry().window());
        let mut cells: Vec<_> = near.cells().filter(|&cell| is_passable(cell)).map(Cell::centre).collect();
        cells.sort_by(|a, b| (a - centre).norm_squared().total_cmp(&(b - centre).norm_squared()));
        cells.into_iter().take(256).find(|&cell| !model.body.crosses_wall(frame.position, cell)).map(cell_under)
    })
}
