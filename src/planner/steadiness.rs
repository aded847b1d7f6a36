//! Remembering routes, so that a replan does not flip between two that cost nearly the same.

use crate::map::{Cell, Geometry, Point};

/// How far along the old route, in metres, the robot rejoins it at the least.
const REJOIN_AHEAD: f64 = 1.0;

/// The routes of the last replan, one for each leg. They outlive a change of the map's size or origin.
#[derive(Debug, Default)]
pub(super) struct Memory {
    routes: Vec<(Point, Geometry, Vec<Cell>)>,
}

impl Memory {
    /// Keeps the route to a goal, which is given in metres.
    pub fn remember(&mut self, goal: Point, geometry: &Geometry, cells: Vec<Cell>) {
        self.routes.push((goal, *geometry, cells));
    }

    /// The rest of the remembered route to a goal, from where a robot in `start` should rejoin it.
    ///
    /// Waypoints drop out of a request as the robot passes them, so legs are matched by how many follow.
    pub fn ahead(&self, legs_after: usize, goal: Point, geometry: &Geometry, start: Cell) -> Option<Vec<Cell>> {
        let (old_goal, old_geometry, old_cells) = self.routes.iter().nth_back(legs_after)?;
        if (old_goal - goal).norm() > geometry.resolution() {
            return None;
        }
        let mut cells: Vec<_> = if old_geometry == geometry {
            old_cells.clone()
        } else {
            old_cells.iter().map(|&cell| Cell::containing(geometry.to_grid(old_geometry.centre(cell)))).collect()
        };
        let distances = cells.iter().map(|cell| (cell.centre() - start.centre()).norm_squared());
        let (nearest, squared) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let skipped = (REJOIN_AHEAD / geometry.resolution()).max(2.0 * squared.sqrt()) as usize;
        (nearest + skipped < cells.len()).then(|| cells.split_off(nearest + skipped))
    }
}
