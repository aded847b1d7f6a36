//! What sensors have seen: Nav2's obstacle layer, in two bits a cell.

use std::collections::HashSet;

use super::{Costmap, FREE, LETHAL, Observation, UNKNOWN};
use crate::map::{Cell, CellSet, Geometry, GridPoint, Point, Window, encloses};

/// No cell is both marked and revealed.
#[derive(Clone, Debug)]
pub(super) struct Obstacles {
    marked: CellSet,
    /// Cells seen to be empty, which are free even where the map does not know them.
    revealed: CellSet,
    /// Holds all cells of both sets.
    extent: Window,
}

impl Obstacles {
    fn new(grid: Window) -> Self {
        Self { marked: CellSet::new(grid), revealed: CellSet::new(grid), extent: Window::default() }
    }

    /// Merges the layer into the costs of the cells from `first` along its row.
    pub fn overlay(&self, first: Cell, costs: &mut [u8]) {
        let row = Window::new(first, costs.len() as i32, 1).intersection(self.extent);
        let span = |columns: std::ops::Range<i32>| (columns.start - first.x) as usize..(columns.end - first.x) as usize;
        for run in self.revealed.runs_within(row) {
            for cost in &mut costs[span(run.columns)] {
                *cost = if *cost == UNKNOWN { FREE } else { *cost };
            }
        }
        for run in self.marked.runs_within(row) {
            costs[span(run.columns)].fill(LETHAL);
        }
    }

    /// Each cell is written in its final state only, so that a repeated scan changes nothing.
    fn observe(&mut self, geometry: &Geometry, observation: &Observation) -> Window {
        let body: Vec<_> = observation.body.iter().map(|&corner| geometry.to_grid(corner)).collect();
        let around_body = Window::around(body.iter().map(|&corner| on_or_beside(geometry, corner)));
        let is_under_body = |cell: &Cell| around_body.contains(*cell) && encloses(&body, cell.centre());
        let hits = observation.hits.iter().filter_map(|&hit| geometry.cell_at(hit));
        let hits: HashSet<_> = hits.filter(|cell| !is_under_body(cell)).collect();

        // What stopped a ray may be too far away to mark, and the rays beside it may clip its cell.
        let ends = observation.rays.iter().filter_map(|&[_, end]| geometry.cell_at(end));
        let spared: HashSet<_> = ends.filter(|cell| !is_under_body(cell)).chain(hits.iter().copied()).collect();

        let mut changed = Window::default();
        for &cell in &hits {
            if !self.marked.contains(cell) {
                self.marked.insert(cell);
                self.revealed.remove(cell);
                changed = changed.union(Window::new(cell, 1, 1));
            }
        }
        let rays = observation.rays.iter().flat_map(|&ray| cells_of_ray(geometry, ray));
        rays.chain(around_body.intersection(geometry.window()).cells().filter(is_under_body)).for_each(|cell| {
            let is_news = self.marked.contains(cell) || (observation.reveals_unknown && !self.revealed.contains(cell));
            if is_news && !spared.contains(&cell) {
                self.marked.remove(cell);
                if observation.reveals_unknown {
                    self.revealed.insert(cell);
                }
                changed = changed.union(Window::new(cell, 1, 1));
            }
        });
        self.extent = self.extent.union(changed);
        changed
    }

    fn forget(&mut self, is_forgotten: impl Fn(Cell) -> bool) -> Window {
        let (mut changed, mut kept) = (Window::default(), Window::default());
        for set in [&mut self.marked, &mut self.revealed] {
            for run in set.runs_within(self.extent).collect::<Vec<_>>() {
                for cell in run.columns.map(|x| Cell::new(x, run.y)) {
                    let window = if is_forgotten(cell) {
                        set.remove(cell);
                        &mut changed
                    } else {
                        &mut kept
                    };
                    *window = window.union(Window::new(cell, 1, 1));
                }
            }
        }
        self.extent = kept;
        changed
    }
}

/// The cell that holds a point, or the nearest one just off the map.
fn on_or_beside(geometry: &Geometry, point: GridPoint) -> Cell {
    let (Cell { x, y }, end) = (Cell::containing(point), geometry.window().end);
    Cell::new(x.clamp(-1, end.x), y.clamp(-1, end.y))
}

/// One cell for each step along the ray's longer axis, as far as the map's edge. None if it starts off the map.
fn cells_of_ray(geometry: &Geometry, ends: [Point; 2]) -> impl Iterator<Item = Cell> {
    let [from, to] = ends.map(|end| Cell::containing(geometry.to_grid(end)).centre());
    let steps = (to - from).amax();
    let step = (to - from) / steps.max(1.0);
    let points = (0..=steps as u32).map(move |count| from + step * f64::from(count));
    // Truncating is flooring on the map, and much quicker.
    let cells = points.take_while(|at| at.x >= 0.0 && at.y >= 0.0).map(|at| Cell::new(at.x as i32, at.y as i32));
    cells.take_while(|&cell| geometry.contains(cell))
}

impl Costmap {
    /// Marks and clears cells of the obstacle layer with this number, and returns the window of costs that may have
    /// changed. Marks last until they are cleared, or a map of another geometry comes.
    pub fn observe(&mut self, layer: usize, observation: &Observation) -> Window {
        let geometry = *self.geometry();
        let obstacles = self.layers.obstacles.entry(layer).or_insert_with(|| Obstacles::new(geometry.window()));
        let changed = obstacles.observe(&geometry, observation);
        self.inflate_around(changed)
    }

    /// Forgets what a layer has seen in the cells whose centres, in metres, pass the test. Returns as `observe` does.
    pub fn forget(&mut self, layer: usize, is_forgotten: impl Fn(Point) -> bool) -> Window {
        let geometry = *self.geometry();
        let obstacles = self.layers.obstacles.get_mut(&layer);
        let changed = obstacles.map(|obstacles| obstacles.forget(|cell| is_forgotten(geometry.centre(cell))));
        self.inflate_around(changed.unwrap_or_default())
    }

    /// A window that holds all that a layer has seen.
    pub fn observed(&self, layer: usize) -> Window {
        self.layers.obstacles.get(&layer).map_or_else(Window::default, |obstacles| obstacles.extent)
    }
}
