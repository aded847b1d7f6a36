//! The margins that costs may lack: round the zones of Nav2's keepout filter, or all of them without an inflation layer.

use std::f64::consts::FRAC_1_SQRT_2;

use super::flat::FlatSquares;
use super::inflation::{InflationTable, PlainCosts};
use super::{CostCurve, CostView, INSCRIBED, MAX_GRADED, UNKNOWN};
use crate::map::{Cell, GridPoint, Point, Window, bounds};
use crate::settings::Inflation;

/// Points of a path whose walls are looked up together.
const STRETCH: usize = 16;
/// Rows whose changes are inflated together.
const BAND: i32 = 128;

/// A copy of some costs in which all lethal cells are inflated. Keep one: it redoes only what has changed.
#[derive(Clone, Debug, Default)]
pub struct Margins {
    /// The grid and the inflation that the rest is for.
    setup: Option<(Window, InflationTable)>,
    /// The costs as they were last given.
    plain: Vec<u8>,
    costs: Vec<u8>,
    flat: FlatSquares,
}

impl Margins {
    pub fn update(&mut self, given: CostView) {
        let (geometry, grid, curve) = (given.geometry, given.geometry.window(), given.margin_curve());
        self.setup.take_if(|(old, table)| (*old, table.curve) != (grid, curve));
        let changes = if self.setup.is_some() {
            grid.rows().step_by(BAND as usize).filter_map(|first| self.take_changes(given, first)).collect()
        } else {
            given.costs.clone_into(&mut self.plain);
            given.costs.clone_into(&mut self.costs);
            vec![grid]
        };
        let (_, table) = self.setup.get_or_insert_with(|| (grid, InflationTable::of_curve(curve, geometry)));
        for window in changes.into_iter().map(|changed: Window| changed.grown(table.reach).intersection(grid)) {
            table.apply(geometry, &given, window, &mut self.costs);
            self.flat.update(geometry, &self.costs, window);
        }
    }

    /// Copies what differs in a band of rows, and returns the window round it.
    fn take_changes(&mut self, given: CostView, first_row: i32) -> Option<Window> {
        let grid = given.geometry.window();
        let changes = (first_row..(first_row + BAND).min(grid.end.y)).filter_map(|y| {
            let span = given.geometry.span(y, grid.columns());
            let (old, new) =
                Some((&mut self.plain[span.clone()], &given.costs[span])).filter(|(old, new)| old != new)?;
            let differs = |x: &usize| old[*x] != new[*x];
            let ends = [(0..old.len()).find(differs)?, (0..old.len()).rfind(differs)?];
            old.copy_from_slice(new);
            Some(Window::around(ends.map(|x| Cell::new(x as i32, y))))
        });
        changes.reduce(Window::union)
    }

    /// The costs with the margins passable, at the highest cost.
    pub(crate) fn opened(&self) -> Vec<u8> {
        let open = |(&cost, &plain): (&u8, &u8)| if cost == INSCRIBED { plain.max(MAX_GRADED) } else { cost };
        self.costs.iter().zip(&self.plain).map(open).collect()
    }
}

impl PlainCosts for CostView<'_> {
    #[inline(always)]
    fn read_row(&self, first: Cell, costs: &mut [u8]) {
        costs.copy_from_slice(&self.costs[self.geometry.index(first)..][..costs.len()]);
    }
}

impl<'a> CostView<'a> {
    /// The first point of a dense path at which a round robot touches a lethal cell that the costs do not warn of.
    pub(crate) fn first_in_margin(&self, path: &[Point]) -> Option<Point> {
        let (geometry, robot, curve) = (self.geometry, self.robot, self.margin_curve());
        let reach = (robot.robot_radius + robot.footprint_padding) / geometry.resolution() + FRAC_1_SQRT_2;
        let is_uninflated = |point: GridPoint, wall: Cell| {
            let cell = Cell::containing(point);
            let cells = (cell.centre() - wall.centre()).norm();
            // Nav2 rounds its graded costs in its own way.
            let least = if curve.at(cells) >= INSCRIBED { INSCRIBED } else { curve.at(cells + 1.0) };
            self.cost(cell) < least || (self.cost(cell) == UNKNOWN && least == INSCRIBED)
        };
        path.chunks(STRETCH).find_map(|stretch| {
            let points = stretch.iter().map(|&point| geometry.to_grid(point));
            let walls: Vec<_> = self.walls_around(bounds(points.clone()).into(), reach).collect();
            let touches = |point: GridPoint, wall: Cell| (point - wall.centre()).norm_squared() < reach * reach;
            let is_in_margin = |&at: &GridPoint| walls.iter().any(|&wall| touches(at, wall) && is_uninflated(at, wall));
            points.into_iter().find(is_in_margin).map(|point| geometry.to_world(point))
        })
    }

    /// The same with the margins that were last updated from these costs.
    #[doc(hidden)]
    #[must_use]
    pub fn with_margins(self, margins: &'a Margins) -> Self {
        let curve = margins.setup.as_ref().map(|(_, table)| &table.curve);
        Self { costs: &margins.costs, flat: Some(&margins.flat), curve, is_fully_inflated: true, ..self }
    }

    pub(super) fn margin_curve(&self) -> CostCurve {
        let blocking_only = || Inflation { inflation_radius: 0.0, ..Inflation::default() };
        self.curve.copied().unwrap_or_else(|| CostCurve::new(self.robot, &blocking_only(), self.geometry.resolution()))
    }
}
