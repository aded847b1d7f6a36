//! Zones as they fall on a grid's cells.

use super::distance::squared_distances_to;
use super::keepout_filter::mask_cost;
use super::{CostCurve, FREE, INSCRIBED, MAX_REACH, SQUARE_STRIDE, UNKNOWN};
use crate::map::{Cell, Geometry, GridPoint, Vector, Window, bounds, edges};
use crate::settings::{Rule, Zones};

/// The sine of the angle by which a step may point against a one-way zone, so that a yaw of 1.57 can be crossed.
const CROSSING: f64 = 0.02;

#[derive(Debug)]
pub struct Layout {
    pub zones: Zones,
    pub(super) geometry: Geometry,
    pub(super) curve: CostCurve,
    /// By cell: its zone's index counted from 1, or 0.
    numbers: Vec<u16>,
    /// By that number: the way that traffic flows on the grid, or zero.
    flows: Vec<Vector>,
    /// By cell, the least cost, and the windows outside which that is 0.
    least_costs: Vec<u8>,
    pub(super) costly: Vec<Window>,
    /// By cell, a bit for each of [`Cell::STEPS`] that is barred: to a search from the start, and to one from the goal.
    bars: [Vec<u8>; 2],
    /// By square of the search, whether any of its cells may have bars.
    is_barred: Vec<bool>,
    squares: Window,
}

impl Layout {
    pub(super) fn new(zones: &Zones, geometry: &Geometry, curve: CostCurve) -> Self {
        let (grid, cells) = (geometry.window(), geometry.window().area());
        let flow = |rule| match rule {
            Rule::OneWay(yaw) => Vector::new(geometry.yaw_to_grid(yaw).cos(), geometry.yaw_to_grid(yaw).sin()),
            _ => Vector::zeros(),
        };
        let squares = Window::around([Cell::default(), square_of(grid.end)]);
        let mut layout = Self {
            zones: zones.clone(),
            geometry: *geometry,
            curve,
            numbers: vec![0; cells],
            flows: [Vector::zeros()].into_iter().chain(zones.all().iter().map(|zone| flow(zone.rule))).collect(),
            least_costs: vec![FREE; cells],
            costly: Vec::new(),
            bars: [vec![0; cells], vec![0; cells]],
            is_barred: vec![false; squares.area()],
            squares,
        };
        let windows: Vec<_> = (0..zones.all().len()).map(|index| layout.draw(index)).collect();
        for (index, window) in windows.into_iter().enumerate().filter(|(_, window)| !window.is_empty()) {
            match zones.all()[index].rule {
                Rule::Keepout => layout.inflate(index, window),
                Rule::Avoid(value) => layout.raise(index, window, mask_cost(value.into())),
                Rule::OneWay(_) => layout.bar(index, window),
            }
        }
        layout
    }

    /// Numbers the cells whose centres are in a zone, and for a keepout all that it touches. Returns their window.
    fn draw(&mut self, index: usize) -> Window {
        let (zone, grid) = (&self.zones.all()[index], self.geometry.window());
        let corners: Vec<_> = zone.polygon.iter().map(|&corner| self.geometry.to_grid(corner)).collect();
        let near = |point: GridPoint| Cell::containing(point.map(|value| value.clamp(-1.0, 1e6)));
        let window = Window::around(<[_; 2]>::from(bounds(corners.iter().copied())).map(near)).intersection(grid);
        for y in window.rows() {
            let x_at =
                |(a, b): (GridPoint, GridPoint), y: f64| a.x + (b.x - a.x) * ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0);
            let middle = f64::from(y) + 0.5;
            let crossing = edges(&corners).filter(|(a, b)| (a.y < middle) != (b.y < middle));
            let mut crossings: Vec<_> = crossing.map(|edge| x_at(edge, middle)).collect();
            crossings.sort_by(f64::total_cmp);
            let inside = crossings.chunks_exact(2).map(|pair| [pair[0], pair[1]].map(f64::round));
            // A side that lies on the edge of a cell does not touch it.
            let (low, high) = (middle - 0.499, middle + 0.499);
            let sides = edges(&corners)
                .filter(|(a, b)| zone.rule == Rule::Keepout && a.y.min(b.y) < high && a.y.max(b.y) > low);
            let touched = sides.map(|edge| {
                let [a, b] = [low, high].map(|y| x_at(edge, y));
                [(a.min(b) + 1e-3).floor(), (a.max(b) - 1e-3).ceil()]
            });
            for span in inside.chain(touched) {
                let [first, end] = span.map(|x| (x as i32).clamp(0, grid.end.x));
                self.numbers[self.geometry.span(y, first..end.max(first))].fill(index as u16 + 1);
            }
        }
        window
    }

    fn inflate(&mut self, index: usize, window: Window) {
        let (grid, reach) = (self.geometry.window(), self.curve.reach_on(&self.geometry).min(MAX_REACH));
        let cost_at: Vec<_> = self.curve.table(reach).collect();
        let window = window.grown(reach).intersection(grid);
        let distances = squared_distances_to(|cell| self.zone_at(cell) == Some(index), grid, window, reach);
        for (cell, squared) in window.cells().zip(distances) {
            let cost = &mut self.least_costs[grid.index(cell)];
            *cost = cost_at[squared as usize].max(*cost);
        }
        self.costly.push(window);
    }

    fn raise(&mut self, index: usize, window: Window, cost: u8) {
        for at in window.cells().map(|cell| self.geometry.index(cell)) {
            if usize::from(self.numbers[at]) == index + 1 {
                self.least_costs[at] = cost.max(self.least_costs[at]);
            }
        }
        self.costly.push(window);
    }

    fn bar(&mut self, index: usize, window: Window) {
        let grid = self.geometry.window();
        let against = |(dx, dy): (i32, i32)| {
            self.flows[index + 1].dot(&Vector::new(dx.into(), dy.into()).normalize()) < -CROSSING
        };
        for (bit, step) in Cell::STEPS.into_iter().enumerate().filter(|&(_, step)| against(step)) {
            for cell in window.cells().filter(|&cell| usize::from(self.numbers[grid.index(cell)]) == index + 1) {
                self.bars[0][grid.index(cell)] |= 1 << bit;
                if grid.contains(cell.offset(step)) {
                    // The opposite step is two places on.
                    self.bars[1][grid.index(cell.offset(step))] |= 1 << (bit ^ 2);
                }
            }
        }
        let near = window.grown(2).intersection(grid);
        for square in Window::around([near.min, near.end].map(square_of)).cells() {
            self.is_barred[self.squares.index(square)] = true;
        }
    }

    /// Raises costs to those of the zones. Only what blocks the robot replaces an unknown one.
    pub(super) fn apply(&self, costs: &mut [u8]) {
        for span in self.costly.iter().flat_map(|window| window.rows().map(|y| self.geometry.span(y, window.columns())))
        {
            for (cost, &least) in costs[span.clone()].iter_mut().zip(&self.least_costs[span]) {
                *cost = if *cost == UNKNOWN && least >= INSCRIBED { least } else { least.max(*cost) };
            }
        }
    }

    /// The index of the zone that holds in a cell.
    #[inline]
    pub fn zone_at(&self, cell: Cell) -> Option<usize> {
        usize::from(self.geometry.contains(cell).then(|| self.numbers[self.geometry.index(cell)])?).checked_sub(1)
    }

    pub fn rule_at(&self, cell: Cell) -> Option<Rule> {
        self.zone_at(cell).map(|index| self.zones.all()[index].rule)
    }

    /// The way that traffic flows in a cell, or zero.
    #[inline]
    pub fn flow(&self, cell: Cell) -> Vector {
        self.flows[self.zone_at(cell).map_or(0, |index| index + 1)]
    }

    #[inline]
    pub fn bars(&self, is_reversed: bool) -> &[u8] {
        &self.bars[usize::from(is_reversed)]
    }

    #[inline]
    pub fn is_barred(&self, column: i32, row: i32) -> bool {
        self.is_barred[self.squares.index(Cell::new(column, row))]
    }
}

const fn square_of(cell: Cell) -> Cell {
    Cell::new(cell.x / SQUARE_STRIDE, cell.y / SQUARE_STRIDE)
}
