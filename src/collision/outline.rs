//! The robot's shape against one wall.
//!
//! Separating axes of its bounding box settle most cases. The rest are halved, in space or in time, until the
//! distance from one point settles them.

use super::rectangle::{Rectangle, larger, smaller};
use super::sweep::{Frame, Sweep};
use crate::map::{GridPoint, Vector, area, bounds, edges, signed_distance};

/// The unpadded body in the robot's frame, in cells: a polygon, or one point with a radius.
#[derive(Clone, Debug)]
pub struct Outline {
    corners: Vec<GridPoint>,
    radius: f64,
    /// The distance from the origin to the furthest point.
    pub reach: f64,
    bounds: Rectangle,
    /// Whether it is its own bounding box, whose distances are quicker.
    fills_bounds: bool,
}

impl Outline {
    pub fn new(corners: Vec<GridPoint>, radius: f64) -> Self {
        let (low, high) = bounds(corners.iter().copied());
        Self {
            reach: corners.iter().map(|corner| corner.coords.norm()).fold(0.0, f64::max) + radius,
            bounds: Rectangle { centre: low.lerp(&high, 0.5), half: (high - low) / 2.0 },
            fills_bounds: area(&corners) >= (high - low).product() * (1.0 - 1e-9),
            corners,
            radius,
        }
    }

    pub fn corners(&self) -> &[GridPoint] {
        &self.corners
    }

    /// The lever with which turning moves the outline. A circle has none.
    pub const fn corner_reach(&self) -> f64 {
        self.reach - self.radius
    }

    /// From a point in the robot's frame. Negative inside.
    #[inline]
    pub fn distance(&self, point: GridPoint) -> f64 {
        if !self.fills_bounds {
            return signed_distance(&self.corners, point) - self.radius;
        }
        let beyond = (point - self.bounds.centre).abs() - self.bounds.half;
        beyond.map(|side| larger(side, 0.0)).norm() + smaller(larger(beyond.x, beyond.y), 0.0) - self.radius
    }

    /// The deepest that a wall can be inside while every corner is within `poke` of a point that deep.
    /// Thin prongs and sharp tips get less, or they could reach through a wall unnoticed.
    pub fn depth_behind_corners(&self, poke: f64) -> f64 {
        let depth = |(corner, inwards): (GridPoint, Vector)| {
            let probes = [-1.0, -0.5, -0.25, 0.25, 0.5, 1.0].map(|share| corner + inwards * (poke * share));
            probes.into_iter().map(|probe| -self.distance(probe)).fold(0.0, f64::max)
        };
        let sides: Vec<_> = edges(&self.corners).filter_map(|(a, b)| Some((b, (b - a).try_normalize(0.0)?))).collect();
        let bisectors =
            edges(&sides).filter_map(|((corner, into), (_, out))| Some((corner, (out - into).try_normalize(1e-9)?)));
        bisectors.map(depth).fold(poke, f64::min)
    }
}

/// The test of whether an outline comes within a margin of walls. A negative margin is a depth inside it.
pub struct Proximity<'a> {
    outline: &'a Outline,
    margin: f64,
    /// The bounding box, shrunk by a negative margin, and the distance that it must keep.
    half: Vector,
    keep: f64,
    /// What comes this near to the margin may count as within it.
    precision: f64,
}

/// The bounding box at a pose.
pub struct Placed {
    ahead: Vector,
    /// Along the grid's axes.
    extent: Rectangle,
}

impl<'a> Proximity<'a> {
    /// `None` if no point is that deep inside.
    #[inline]
    pub fn new(outline: &'a Outline, margin: f64, precision: f64) -> Option<Self> {
        let growth = margin + outline.radius;
        let half = outline.bounds.half.add_scalar(smaller(growth, 0.0));
        (half.min() >= 0.0).then_some(Self { outline, margin, half, keep: larger(growth, 0.0), precision })
    }

    #[inline]
    pub fn place(&self, frame: &Frame) -> Placed {
        let half = frame.ahead.abs() * self.half.x + frame.left().abs() * self.half.y;
        Placed { ahead: frame.ahead, extent: Rectangle { centre: frame.to_grid(self.outline.bounds.centre), half } }
    }

    /// Holds all that can come within the margin during a sweep between two placements.
    #[inline]
    pub fn swept_area(&self, sweep: &Sweep, [from, to]: &[Placed; 2]) -> Rectangle {
        let (from, to) = (from.extent, to.extent);
        let low = (from.centre - from.half).coords.zip_map(&(to.centre - to.half).coords, smaller);
        let high = (from.centre + from.half).coords.zip_map(&(to.centre + to.half).coords, larger);
        Rectangle {
            centre: ((low + high) / 2.0).into(),
            half: ((high - low) / 2.0).add_scalar(self.keep_during(sweep)),
        }
    }

    #[inline]
    fn keep_during(&self, sweep: &Sweep) -> f64 {
        self.keep + sweep.sagitta(self.outline.reach + larger(self.margin, 0.0))
    }

    /// How far a wall is beyond the box's front, back, left and right.
    #[inline]
    fn beyond_sides(&self, placed: &Placed, wall: &Rectangle) -> [f64; 4] {
        let (offset, slant) = (wall.centre - placed.extent.centre, placed.ahead.abs());
        let (along, across) = (placed.ahead.dot(&offset), placed.ahead.perp(&offset));
        let (length, width) = (self.half.x + slant.dot(&wall.half), self.half.y + slant.yx().dot(&wall.half));
        [along - length, -along - length, across - width, -across - width]
    }

    /// At most the room beyond the margin between a wall and the placed outline, unless they surely overlap.
    #[inline]
    pub fn room(&self, placed: &Placed, wall: &Rectangle) -> Option<f64> {
        let apart = self.beyond_sides(placed, wall).into_iter().fold(placed.extent.separation(wall), larger);
        (apart >= 0.0 || !self.outline.fills_bounds).then_some(apart - self.keep)
    }

    /// Whether one axis, of the grid or of the robot, parts a wall from the box at both ends and so throughout.
    #[inline]
    pub fn is_parted(&self, sweep: &Sweep, placed: &[Placed; 2], area: &Rectangle, wall: &Rectangle) -> bool {
        area.separation(wall) >= 0.0 || {
            let (before, after) = (self.beyond_sides(&placed[0], wall), self.beyond_sides(&placed[1], wall));
            (0..4).map(|side| smaller(before[side], after[side])).fold(f64::MIN, larger) >= self.keep_during(sweep)
        }
    }

    /// Whether the outline comes within the margin of a wall at any time of a sweep. Never wrongly false.
    pub fn touches(&self, sweep: &Sweep, wall: &Rectangle) -> bool {
        let placed = [self.place(&sweep.from), self.place(&sweep.to)];
        if self.is_parted(sweep, &placed, &self.swept_area(sweep, &placed), wall) {
            return false;
        }
        let halves = sweep.halves();
        let middle = halves[0].to;
        let distance = |point| self.outline.distance(middle.to_local(point)) - self.margin;
        let core = Rectangle { centre: self.outline.bounds.centre, half: self.half };
        let likeliest = wall.nearest_to(middle.to_grid(core.nearest_to(middle.to_local(wall.centre))));
        // For a circle that point is the wall's nearest, and turning moves nothing.
        let (probe, size, lever) = if self.outline.corner_reach() == 0.0 {
            (likeliest, 0.0, 0.0)
        } else {
            (wall.centre, wall.half.norm(), self.outline.reach + larger(self.margin, 0.0))
        };
        let travel = halves[0].travel(lever);
        if distance(probe) >= size + travel {
            false
        } else if distance(likeliest) < 0.0 || 2.0 * (size + travel) < self.precision {
            true
        } else if travel > size {
            halves.iter().rev().any(|half| self.touches(half, wall))
        } else {
            wall.halves().iter().any(|half| self.touches(sweep, half))
        }
    }
}
