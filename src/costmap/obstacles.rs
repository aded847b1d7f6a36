//! What sensors have seen: Nav2's obstacle layer, in two bits a cell.

use rustc_hash::FxHashSet;

use super::{Costmap, FREE, LETHAL, UNKNOWN};
use crate::map::{Cell, CellSet, Geometry, GridPoint, Point, Window, encloses};

/// What one update tells an obstacle layer, in metres in the map's frame. Rays clear, then hits mark, then the body
/// clears.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    /// Stretches seen to be empty. No ray clears a cell in which one of them ends.
    pub rays: Vec<[Point; 2]>,
    /// Stretches that no obstacle ends, such as those to the floor.
    pub open_rays: Vec<[Point; 2]>,
    pub hits: Vec<Point>,
    /// The robot's outline, or nothing.
    pub body: Vec<Point>,
    /// Whether cleared cells that the map does not know become free.
    pub reveals_unknown: bool,
}

/// The cells in which an observation differs from a layer. Finding them is the slow part, and changes nothing.
pub struct Difference {
    layer: usize,
    marked: FxHashSet<Cell>,
    cleared: FxHashSet<Cell>,
    reveals_unknown: bool,
    /// Holds them all.
    pub window: Window,
}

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

    fn apply(&mut self, difference: &Difference) {
        for &cell in &difference.marked {
            self.marked.insert(cell);
            self.revealed.remove(cell);
        }
        for &cell in &difference.cleared {
            self.marked.remove(cell);
            if difference.reveals_unknown {
                self.revealed.insert(cell);
            }
        }
        self.extent = self.extent.union(difference.window);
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
        self.apply(&self.compare(layer, observation))
    }

    /// The first half of `observe`. Only each cell's final state counts, so a repeated scan makes no difference.
    pub fn compare(&self, layer: usize, observation: &Observation) -> Difference {
        let (geometry, nothing) = (self.geometry(), Obstacles::new(Window::default()));
        let Obstacles { marked, revealed, .. } = self.layers.obstacles.get(&layer).unwrap_or(&nothing);
        let Observation { rays, open_rays, hits, reveals_unknown, .. } = observation;
        let body: Vec<_> = observation.body.iter().map(|&corner| geometry.to_grid(corner)).collect();
        let around_body = Window::around(body.iter().map(|&corner| on_or_beside(geometry, corner)));
        let is_under_body = |cell: &Cell| around_body.contains(*cell) && encloses(&body, cell.centre());
        let beside_body = |&point: &Point| geometry.cell_at(point).filter(|cell| !is_under_body(cell));

        // What stopped a ray may be too far away to mark, and the rays beside it may clip its cell.
        let spared: FxHashSet<_> = rays.iter().map(|[_, end]| end).chain(hits).filter_map(beside_body).collect();
        let is_news = |cell| marked.contains(cell) || (*reveals_unknown && !revealed.contains(cell));
        let passed = rays.iter().chain(open_rays).flat_map(|&ray| cells_of_ray(geometry, ray));
        let under_body = around_body.intersection(geometry.window()).cells().filter(is_under_body);
        let cleared: FxHashSet<_> =
            passed.chain(under_body).filter(|&cell| is_news(cell) && !spared.contains(&cell)).collect();
        let marked: FxHashSet<_> = hits.iter().filter_map(beside_body).filter(|&cell| !marked.contains(cell)).collect();
        let window = Window::around(marked.iter().chain(&cleared).copied());
        Difference { layer, marked, cleared, reveals_unknown: *reveals_unknown, window }
    }

    /// The second half.
    pub fn apply(&mut self, difference: &Difference) -> Window {
        let grid = self.geometry().window();
        self.layers.obstacles.entry(difference.layer).or_insert_with(|| Obstacles::new(grid)).apply(difference);
        self.inflate_around(difference.window)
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
