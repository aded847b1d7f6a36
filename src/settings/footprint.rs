//! The robot's outline.

use std::f64::consts::TAU;

use super::field::Field;
use super::{Settings, Value};
use crate::map::{Point, closest_on_segment, edges};
use crate::yaml;

const MAX_CORNERS: usize = 256;
const MAX_EXTENT: f64 = 50.0;
/// Nav2 stands a polygon with this many corners in for a circle.
const CIRCLE_CORNERS: u32 = 16;

/// A polygon in the robot's frame, in metres. Empty for a round robot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Footprint(Vec<Point>);

impl Footprint {
    /// The polygon with these corners: none, or 3 to 256 within 50 m of the origin.
    pub fn new(corners: Vec<Point>) -> Option<Self> {
        let count_fits = corners.is_empty() || (3..=MAX_CORNERS).contains(&corners.len());
        (count_fits && corners.iter().all(|corner| corner.coords.norm() <= MAX_EXTENT)).then_some(Self(corners))
    }

    /// The corners, in order.
    pub fn corners(&self) -> &[Point] {
        &self.0
    }

    /// The least distance from the robot's origin to an edge.
    pub fn inscribed_radius(&self) -> f64 {
        edges(&self.0)
            .map(|(a, b)| closest_on_segment(Point::origin(), a, b).coords.norm())
            .reduce(f64::min)
            .unwrap_or(0.0)
    }
}

impl Settings {
    /// The robot's outline as Nav2 makes it: the footprint or a polygon for the radius, with the padding.
    pub fn padded_footprint(&self) -> Footprint {
        let circle = (0..CIRCLE_CORNERS).map(|corner| {
            let (sin, cos) = (f64::from(corner) * TAU / f64::from(CIRCLE_CORNERS)).sin_cos();
            Point::new(cos, sin) * self.robot_radius
        });
        let corners = if self.footprint.0.is_empty() { circle.collect() } else { self.footprint.0.clone() };
        let pad = |value: f64| if value == 0.0 { 0.0 } else { value + self.footprint_padding.copysign(value) };
        Footprint(corners.iter().map(|corner| corner.map(pad)).collect())
    }
}

impl Field for Footprint {
    fn expected() -> String {
        format!("empty, or 3 to {MAX_CORNERS} corners within {MAX_EXTENT} m written as [[x, y], [x, y], ...]")
    }

    fn from_value(value: &Value) -> Option<Self> {
        let corner = |corner: &Value| match corner.items() {
            [x, y] => Some(Point::new(f64::from_value(x)?, f64::from_value(y)?)),
            _ => None,
        };
        let list =
            yaml::parse(&value.to_string()).ok().filter(|list| matches!(list, Value::List(_)) || *list == "".into())?;
        Self::new(list.items().iter().map(corner).collect::<Option<_>>()?)
    }

    fn to_value(&self) -> Value {
        let corner = |corner: &Point| Value::List(vec![Value::Double(corner.x), Value::Double(corner.y)]);
        Value::Text(Value::List(self.0.iter().map(corner).collect()).to_string())
    }
}
