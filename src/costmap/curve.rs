//! Nav2's inflation formula.

use super::{FREE, INSCRIBED, LETHAL, MAX_GRADED};
use crate::map::Geometry;
use crate::settings::{Inflation, Robot};

/// The cost of a cell by the distance between its centre and a wall's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CostCurve {
    resolution: f64,
    inscribed_radius: f64,
    blocking_radius: f64,
    /// In cells.
    graded_reach: f64,
    scaling: f64,
}

impl CostCurve {
    pub fn new(robot: &Robot, settings: &Inflation, resolution: f64) -> Self {
        Self {
            resolution,
            inscribed_radius: robot.inscribed_radius(),
            blocking_radius: robot.blocking_radius(resolution),
            graded_reach: (settings.inflation_radius / resolution).ceil(),
            scaling: settings.cost_scaling_factor,
        }
    }

    /// The cells beyond which all is free.
    pub fn reach(&self) -> f64 {
        self.graded_reach.max(self.blocking_radius / self.resolution)
    }

    /// As many of those as matter on a map.
    pub fn reach_on(&self, geometry: &Geometry) -> i32 {
        self.reach().min((geometry.width() as f64).hypot(geometry.height() as f64)).ceil() as i32
    }

    /// Whether any cell that the robot can stand in costs more for being near a wall.
    pub fn is_graded(&self) -> bool {
        self.graded_reach * self.resolution > self.blocking_radius
    }

    /// By squared distance in cells, up to `reach` and once more for all beyond.
    pub fn table(&self, reach: i32) -> impl Iterator<Item = u8> {
        (0..=reach * reach).map(|squared| self.at(f64::from(squared).sqrt())).chain([FREE])
    }

    /// At a distance in cells.
    pub fn at(&self, cells: f64) -> u8 {
        match cells * self.resolution {
            0.0 => LETHAL,
            metres if metres <= self.blocking_radius => INSCRIBED,
            _ if cells > self.graded_reach => FREE,
            metres => (f64::from(MAX_GRADED) * (-self.scaling * (metres - self.inscribed_radius)).exp()) as u8,
        }
    }
}
