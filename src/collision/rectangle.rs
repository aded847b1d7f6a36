//! The shape of a wall, and of the box round a body.

use crate::map::{GridPoint, Vector};

/// A rectangle along the grid's axes, in cells.
#[derive(Clone, Copy, Debug)]
pub struct Rectangle {
    pub centre: GridPoint,
    /// Half of each side.
    pub half: Vector,
}

impl Rectangle {
    /// The distance to another along whichever axis parts them more. Negative if they overlap.
    #[inline]
    pub fn separation(&self, other: &Self) -> f64 {
        let gaps = (self.centre - other.centre).abs() - self.half - other.half;
        larger(gaps.x, gaps.y)
    }

    #[inline]
    pub fn nearest_to(&self, point: GridPoint) -> GridPoint {
        self.centre + (point - self.centre).zip_map(&self.half, |offset, half| smaller(larger(offset, -half), half))
    }

    /// Cut across its longer side.
    pub fn halves(&self) -> [Self; 2] {
        let shift =
            if self.half.x > self.half.y { Vector::new(self.half.x, 0.0) } else { Vector::new(0.0, self.half.y) };
        [-0.5, 0.5].map(|side| Self { centre: self.centre + shift * side, half: self.half - shift / 2.0 })
    }
}

/// One instruction, where `f64::max` takes several to handle NaN.
#[inline]
pub fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
pub fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
