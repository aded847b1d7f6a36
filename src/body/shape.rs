//! The robot's polygon, and which points it covers as it moves.

use nalgebra::UnitComplex;

use super::turn_between;
use crate::map::{GridPoint as Point, GridPose as Pose, edges, encloses, squared_distance};

/// A sweep is checked in pieces that turn at most this far, in radians.
pub const PIECE_TURN: f64 = 0.05;

/// A polygon in the robot's frame, in cells. It need not be convex.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    corners: Vec<Point>,
    /// The distance to the furthest corner.
    pub radius: f64,
    low: Point,
    high: Point,
}

/// One motion, as the poses that bound its pieces. Position and heading both change evenly, by the shorter turn.
#[derive(Debug)]
pub struct Sweep {
    frames: Vec<(Point, UnitComplex<f64>)>,
    /// How far a point's track across the body may bow from the straight line within a piece.
    sag: f64,
}

impl Shape {
    pub fn new(corners: Vec<Point>) -> Self {
        let (low, high) = super::bounds(corners.iter().copied());
        Self { radius: corners.iter().map(|corner| corner.coords.norm()).fold(0.0, f64::max), corners, low, high }
    }

    /// How far inside a point of the robot's frame is. Negative outside.
    pub fn depth(&self, point: Point) -> f64 {
        let squared = edges(&self.corners).map(|(a, b)| squared_distance(point, a, b)).fold(f64::INFINITY, f64::min);
        if encloses(&self.corners, point) { squared.sqrt() } else { -squared.sqrt() }
    }

    /// Whether a segment in the robot's frame comes within `margin` of the polygon.
    #[inline]
    fn touches(&self, from: Point, to: Point, margin: f64) -> bool {
        let is_apart = |axis: usize| {
            let (low, high) = (self.low[axis] - margin, self.high[axis] + margin);
            (from[axis] < low && to[axis] < low) || (from[axis] > high && to[axis] > high)
        };
        let is_near = |(a, b): (Point, Point)| {
            let straddles = |a: Point, b: Point, one: Point, other: Point| {
                (b - a).perp(&(one - a)) * (b - a).perp(&(other - a)) < 0.0
            };
            (straddles(a, b, from, to) && straddles(from, to, a, b))
                || [(from, a, b), (to, a, b), (a, from, to)]
                    .iter()
                    .any(|&(point, a, b)| squared_distance(point, a, b) <= margin * margin)
        };
        !is_apart(1) && !is_apart(0) && (encloses(&self.corners, from) || edges(&self.corners).any(is_near))
    }

    pub fn sweep(&self, from: Pose, to: Pose) -> Sweep {
        let (turn, shift) = (turn_between(from.yaw, to.yaw), to.position - from.position);
        let pieces = (turn.abs() / PIECE_TURN).ceil().max(1.0);
        let (turn, shift) = (turn / pieces, shift / pieces);
        let step = UnitComplex::new(turn);
        let next = |&(position, rotation): &(Point, UnitComplex<f64>)| Some((position + shift, rotation * step));
        Sweep {
            frames: std::iter::successors(Some((from.position, UnitComplex::new(from.yaw))), next)
                .take(pieces as usize + 1)
                .collect(),
            sag: self.sag(turn, shift.norm()),
        }
    }

    /// An eighth of the greatest acceleration that a nearby point has in the robot's frame.
    pub fn sag(&self, turn: f64, distance: f64) -> f64 {
        ((self.radius + distance + 1.0) * turn * turn + 2.0 * distance * turn.abs()) / 8.0
    }

    /// Whether the polygon comes within `margin` of a point at any time of a sweep. Never wrongly false.
    #[inline]
    pub fn hits(&self, sweep: &Sweep, point: Point, margin: f64) -> bool {
        let mut track = sweep
            .frames
            .iter()
            .map(|(position, rotation)| Point::from(rotation.inverse_transform_vector(&(point - position))));
        let Some(mut from) = track.next() else { return false };
        track.any(|to| self.touches(std::mem::replace(&mut from, to), to, margin + sweep.sag))
    }

    /// The corners with the robot at a pose.
    pub fn placed(&self, pose: Pose) -> impl Iterator<Item = Point> {
        let rotation = UnitComplex::new(pose.yaw);
        self.corners.iter().map(move |corner| pose.position + rotation * corner.coords)
    }
}
