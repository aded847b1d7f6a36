//! The robot's outline.

use super::field::Field;
use crate::map::Point;
use crate::value::Value;
use crate::yaml;

const MAX_CORNERS: usize = 256;
const MAX_EXTENT: f64 = 50.0;

/// A polygon in the robot's frame, with x ahead and y to the left.
#[derive(Clone, Debug, PartialEq)]
pub struct Footprint(Vec<Point>);

impl Footprint {
    /// The polygon with these corners, if there are 3 to 256 within 50 m of the origin.
    pub fn new(corners: Vec<Point>) -> Option<Self> {
        let is_near = |corner: &Point| corner.distance(Point::default()) <= MAX_EXTENT;
        ((3..=MAX_CORNERS).contains(&corners.len()) && corners.iter().all(is_near)).then_some(Self(corners))
    }

    /// The corners, in order.
    pub fn corners(&self) -> &[Point] {
        &self.0
    }
}

/// Users write an empty list for a round robot.
impl Field for Option<Footprint> {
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
        let corners: Vec<_> = list.items().iter().map(corner).collect::<Option<_>>()?;
        if corners.is_empty() { Some(None) } else { Footprint::new(corners).map(Some) }
    }

    fn to_value(&self) -> Value {
        let corner = |corner: &Point| Value::List(vec![Value::Double(corner.x), Value::Double(corner.y)]);
        Value::Text(Value::List(self.iter().flat_map(Footprint::corners).map(corner).collect()).to_string())
    }
}
