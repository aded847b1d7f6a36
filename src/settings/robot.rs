//! The robot's outline, as Nav2 makes it from the settings.

use std::f64::consts::TAU;

use super::table::Robot;
use crate::map::{Point, closest_on_segment, edges};

/// Nav2 stands a polygon with this many corners in for a circle.
const CIRCLE_CORNERS: u32 = 16;
/// The deepest, in metres, that a wall is ever inside the unpadded body. Nav2's costs allow as much on its usual
/// cells, and saved maps draw walls thick.
pub const DEEPEST_GRAZE: f64 = 0.035;
/// Up to this size of cell, costs equal Nav2's. It allows for a resolution in single precision.
const FINE_CELL: f64 = 0.050_001;

impl Robot {
    /// A round robot with this radius in metres, and the default padding.
    pub fn round(radius: f64) -> Self {
        Self { robot_radius: radius, ..Self::default() }
    }

    /// The corners of the footprint, or of a polygon for the radius, with the padding.
    pub fn outline(&self) -> Vec<Point> {
        let circle = (0..CIRCLE_CORNERS).map(|corner| {
            let (sin, cos) = (f64::from(corner) * TAU / f64::from(CIRCLE_CORNERS)).sin_cos();
            Point::new(cos * self.robot_radius, sin * self.robot_radius)
        });
        let corners = self.footprint.as_ref().map_or_else(|| circle.collect(), |polygon| polygon.corners().to_vec());
        let pad = |value: f64| if value == 0.0 { 0.0 } else { value + self.footprint_padding.copysign(value) };
        corners.iter().map(|corner| Point::new(pad(corner.x), pad(corner.y))).collect()
    }

    /// Half the width of the narrowest door that the padded body could get through.
    pub(crate) fn half_width(&self) -> f64 {
        let inradius = self.footprint.as_ref().map_or(0.0, |polygon| polygon.incircle().1 + self.footprint_padding);
        inradius.max(self.inscribed_radius())
    }

    /// A cell is blocked if its centre is within this many metres of a wall's. On a coarse map that is more than the
    /// inscribed radius, since a wall's edge is far from its centre.
    #[doc(hidden)]
    pub fn blocking_radius(&self, resolution: f64) -> f64 {
        let is_coarse = self.footprint.is_none() && resolution > FINE_CELL;
        let kept = if is_coarse { (self.robot_radius - DEEPEST_GRAZE) / resolution } else { 0.0 };
        let rows = (0..).map(f64::from).take_while(|row| (row - 0.5).max(0.0) < kept);
        let furthest_hit = |row: f64| row.hypot(((kept * kept - (row - 0.5).max(0.0).powi(2)).sqrt() - 0.5).ceil());
        rows.map(|row| furthest_hit(row) * resolution * (1.0 + 1e-9)).fold(self.inscribed_radius(), f64::max)
    }

    /// The least distance in metres from the robot's origin to its outline.
    pub fn inscribed_radius(&self) -> f64 {
        let nearest =
            |(a, b): (Point, Point)| closest_on_segment([0.0; 2].into(), [a.x, a.y].into(), [b.x, b.y].into());
        edges(&self.outline()).map(|edge| nearest(edge).coords.norm()).fold(f64::INFINITY, f64::min)
    }
}

impl super::Planning {
    /// Whether a robot's heading matters, so that it is planned for over poses: a polygon or a car.
    pub(crate) fn minds_heading(&self, robot: &Robot) -> bool {
        robot.footprint.is_some() || self.minimum_turning_radius > 0.0
    }
}
