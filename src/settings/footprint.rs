//! The robot's outline.

use super::field::Field;
use crate::map::{Cell, GridPoint, Point, Vector, Window, bounds, edges, signed_distance};
use crate::value::Value;
use crate::yaml;

const MAX_CORNERS: usize = 256;
const MAX_EXTENT: f64 = 50.0;

/// A polygon in the robot's frame, with x ahead and y to the left.
#[derive(Clone, Debug, PartialEq)]
pub struct Footprint {
    corners: Vec<Point>,
    incircle: (Point, f64),
}

impl Footprint {
    /// The polygon with these corners, if there are 3 to 256 within 50 m of the origin and no sides cross.
    pub fn new(corners: Vec<Point>) -> Option<Self> {
        let plane: Vec<GridPoint> = corners.iter().map(|corner| [corner.x, corner.y].into()).collect();
        let is_sized =
            (3..=MAX_CORNERS).contains(&plane.len()) && plane.iter().all(|at| at.coords.norm() <= MAX_EXTENT);
        let (centre, radius) = (is_sized && !crosses_itself(&plane)).then(|| largest_circle(&plane, 0.01))?;
        Some(Self { corners, incircle: (Point::new(centre.x, centre.y), radius) })
    }

    /// The corners, in order.
    pub fn corners(&self) -> &[Point] {
        &self.corners
    }

    /// The centre and radius of the largest circle inside. Of equal ones, it is that nearest to the origin.
    pub(crate) const fn incircle(&self) -> (Point, f64) {
        self.incircle
    }
}

/// From a list of pairs, from a flat list, which is all that a ROS array can hold, or from the text of either.
pub(super) fn corners_in(value: &Value) -> Option<Vec<Point>> {
    let corner = |pair: &[Value]| match pair {
        [x, y] => Some(Point::new(f64::from_value(x)?, f64::from_value(y)?)),
        _ => None,
    };
    let list =
        yaml::parse(&value.to_string()).ok().filter(|list| matches!(list, Value::List(_)) || *list == "".into())?;
    let pairs: Option<_> = list.items().iter().map(|pair| corner(pair.items())).collect();
    pairs.or_else(|| list.items().chunks(2).map(corner).collect())
}

pub(super) fn crosses_itself(polygon: &[GridPoint]) -> bool {
    let straddles = |(a, b): (GridPoint, GridPoint), (c, d): (GridPoint, GridPoint)| {
        (b - a).perp(&(c - a)) * (b - a).perp(&(d - a)) < 0.0
    };
    edges(polygon).any(|one| edges(polygon).any(|other| straddles(one, other) && straddles(other, one)))
}

/// The best point of a coarse grid, and then of ever finer ones round it. A `pull` towards the origin breaks ties.
pub(super) fn largest_circle(polygon: &[GridPoint], pull: f64) -> (GridPoint, f64) {
    let merit = |point: &GridPoint| -signed_distance(polygon, *point) - pull * point.coords.norm();
    let (low, high) = bounds(polygon.iter().copied());
    let (mut best, mut step) = (low.lerp(&high, 0.5), (high - low) / 12.0);
    for round in 0..14 {
        let around = Window::around([Cell::default()]).grown(if round == 0 { 5 } else { 2 }).cells();
        let points = around.map(|cell| best + step.component_mul(&Vector::new(cell.x.into(), cell.y.into())));
        best = points
            .chain([GridPoint::origin()])
            .map(|at| (merit(&at), at))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(best, |it| it.1);
        step /= 2.0;
    }
    (best, (-signed_distance(polygon, best)).max(0.0))
}

/// Users write an empty list for a round robot.
impl Field for Option<Footprint> {
    fn expected() -> String {
        format!(
            "empty, or 3 to {MAX_CORNERS} corners within {MAX_EXTENT} m written as [[x, y], [x, y], ...] or [x, y, x, y, ...], whose sides do not cross"
        )
    }

    fn from_value(value: &Value) -> Option<Self> {
        let corners = corners_in(value)?;
        if corners.is_empty() { Some(None) } else { Footprint::new(corners).map(Some) }
    }

    fn to_value(&self) -> Value {
        let corner = |corner: &Point| Value::List(vec![Value::Double(corner.x), Value::Double(corner.y)]);
        Value::Text(Value::List(self.iter().flat_map(Footprint::corners).map(corner).collect()).to_string())
    }
}
