//! The margins that Nav2's keepout filter leaves out: its zones are lethal, but not inflated.

use std::f64::consts::FRAC_1_SQRT_2;

use super::distance::squared_distances_to;
use super::{CostCurve, CostView, INSCRIBED, LETHAL, MAX_GRADED, MAX_REACH, UNKNOWN};
use crate::map::{Cell, GridPoint, Point, bounds};
use crate::settings::Inflation;

/// Points of a path whose walls are looked up together.
const STRETCH: usize = 16;

impl CostView<'_> {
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

    /// A copy of the costs in which all lethal cells are inflated.
    pub(crate) fn with_margins(&self) -> Vec<u8> {
        let (grid, curve) = (self.geometry.window(), self.margin_curve());
        let reach = (curve.reach().ceil() as i32).min(MAX_REACH);
        let cost_at: Vec<_> = (0..=reach * reach + 1).map(|squared| curve.at(f64::from(squared).sqrt())).collect();
        let distances = squared_distances_to(|cell| self.cost(cell) == LETHAL, grid, grid, reach);
        let raise = |(&cost, squared): (&u8, u32)| match cost_at[squared as usize] {
            INSCRIBED if cost == UNKNOWN => INSCRIBED,
            margin => margin.max(cost),
        };
        self.costs.iter().zip(distances).map(raise).collect()
    }

    /// Makes those margins passable, at the highest cost.
    pub(crate) fn open_margins(&self, with_margins: &mut [u8]) {
        for (cost, &plain) in with_margins.iter_mut().zip(self.costs) {
            *cost = if *cost == INSCRIBED { plain.max(MAX_GRADED) } else { *cost };
        }
    }

    pub(super) fn margin_curve(&self) -> CostCurve {
        let blocking_only = || Inflation { inflation_radius: 0.0, ..Inflation::default() };
        self.curve.copied().unwrap_or_else(|| CostCurve::new(self.robot, &blocking_only(), self.geometry.resolution()))
    }
}
