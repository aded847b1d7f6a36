//! From laser scans to what they say about the floor, by Nav2's rules.

use nalgebra::{Isometry3, Point3};

use crate::map::Point;
use crate::settings::nav2::{LaserConfig, ScanLayer};

/// Nav2 takes an infinite range for one this much short of the laser's reach.
const SHORT_OF_REACH: f32 = 0.0001;

/// A laser scan, placed in the map's frame.
#[derive(Clone, Debug)]
pub struct Scan {
    /// The scan's frame.
    pub pose: Isometry3<f64>,
    pub origin: Point3<f64>,
    pub first_angle: f64,
    pub angle_step: f64,
    /// The ranges that count.
    pub valid: std::ops::Range<f32>,
    /// Each ray's length in metres.
    pub ranges: Vec<f32>,
}

/// What one update tells an obstacle layer, in metres in the map's frame. Rays clear, then hits mark, then the body
/// clears.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    /// Stretches seen to be empty. No ray clears a cell in which one of them ends.
    pub rays: Vec<[Point; 2]>,
    pub hits: Vec<Point>,
    /// The robot's outline, or nothing.
    pub body: Vec<Point>,
    /// Whether cleared cells that the map does not know become free.
    pub reveals_unknown: bool,
}

impl Observation {
    /// Adds a scan from one of a layer's sources.
    pub fn add(&mut self, scan: &Scan, source: &LaserConfig, layer: &ScanLayer) {
        for (index, &range) in scan.ranges.iter().enumerate() {
            let sees_nothing = range == f32::INFINITY && source.inf_is_valid;
            let range = if sees_nothing { scan.valid.end - SHORT_OF_REACH } else { range };
            let (sin, cos) = (scan.first_angle + index as f64 * scan.angle_step).sin_cos();
            let end = scan.pose * (Point3::new(cos, sin, 0.0) * f64::from(range));
            if !(scan.valid.contains(&range) && source.heights.contains(&end.z) && end.x.is_finite()) {
                continue;
            }
            let (from, along) = (Point::new(scan.origin.x, scan.origin.y), end.xy() - scan.origin.xy());
            let length = along.norm();
            if let Some(reach) = source.clearing.as_ref().filter(|reach| length > *reach.start()) {
                self.rays
                    .push([*reach.start(), reach.end().min(length)].map(|metres| from + along * (metres / length)));
            }
            let in_reach = source.marking.as_ref().is_some_and(|reach| reach.contains(&(end - scan.origin).norm()));
            if in_reach && layer.heights.contains(&end.z) && !sees_nothing {
                self.hits.push(Point::new(end.x, end.y));
            }
        }
    }
}
