//! Positions and poses. Those in metres and those in cells are different types, and only a `Geometry` converts them.

use std::fmt;
use std::ops::{Add, Sub};

/// A position in cells from the grid's corner.
pub type GridPoint = nalgebra::Point2<f64>;
/// The difference of two points, in their unit.
pub type Vector = nalgebra::Vector2<f64>;

/// A position in cells, with a heading in radians from the grid's rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridPose {
    /// Cells from the grid's corner.
    pub position: GridPoint,
    /// Counter-clockwise.
    pub yaw: f64,
}

/// A position in metres: in the map's frame or, for a footprint, in the robot's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// Along the frame's x axis.
    pub x: f64,
    /// Along its y axis.
    pub y: f64,
}

impl Point {
    /// The point at (`x`, `y`).
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The metres to another point.
    pub fn distance(self, other: Self) -> f64 {
        (other - self).norm()
    }
}

impl Sub for Point {
    type Output = Vector;

    fn sub(self, other: Self) -> Vector {
        Vector::new(self.x - other.x, self.y - other.y)
    }
}

impl Add<Vector> for Point {
    type Output = Self;

    fn add(self, shift: Vector) -> Self {
        Self::new(self.x + shift.x, self.y + shift.y)
    }
}

/// As messages give it: to the centimetre, unless a precision is asked for.
impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { x, y }, digits) = (self, f.precision().unwrap_or(2));
        if x.abs().max(y.abs()) < 1e9 { write!(f, "({x:.digits$}, {y:.digits$})") } else { write!(f, "({x:e}, {y:e})") }
    }
}

/// A position in metres with a heading.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// In the map's frame.
    pub position: Point,
    /// Radians, counter-clockwise from the x axis.
    pub yaw: f64,
}

impl Pose {
    /// The pose at (`x`, `y`) that faces `yaw`.
    pub const fn new(x: f64, y: f64, yaw: f64) -> Self {
        Self { position: Point::new(x, y), yaw }
    }

    /// Where a point is that is given in this pose's own frame.
    pub fn transform(self, local: Point) -> Point {
        self.position + nalgebra::UnitComplex::new(self.yaw) * Vector::new(local.x, local.y)
    }

    /// The same for a pose.
    #[must_use]
    pub fn compose(self, local: Self) -> Self {
        Self { position: self.transform(local.position), yaw: self.yaw + local.yaw }
    }
}
