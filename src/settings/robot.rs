//! The robot's outline, as Nav2 makes it from the settings.

use std::f64::consts::TAU;

use super::table::Robot;
use crate::map::{Point, closest_on_segment, edges};

/// Nav2 stands a polygon with this many corners in for a circle.
const CIRCLE_CORNERS: u32 = 16;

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

    /// The least distance in metres from the robot's origin to its outline.
    pub fn inscribed_radius(&self) -> f64 {
        let nearest =
            |(a, b): (Point, Point)| closest_on_segment([0.0; 2].into(), [a.x, a.y].into(), [b.x, b.y].into());
        edges(&self.outline()).map(|edge| nearest(edge).coords.norm()).fold(f64::INFINITY, f64::min)
    }
}
