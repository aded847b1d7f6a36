//! Poses with their direction at hand, and the motion from one to another.

use crate::map::{GridPoint, GridPose, Vector, turn_between};

/// A pose in cells, with its heading as a unit vector too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub position: GridPoint,
    pub yaw: f64,
    pub ahead: Vector,
}

impl Frame {
    #[inline]
    pub fn new(position: GridPoint, yaw: f64) -> Self {
        let (sin, cos) = yaw.sin_cos();
        Self { position, yaw, ahead: Vector::new(cos, sin) }
    }

    #[inline]
    pub fn left(&self) -> Vector {
        Vector::new(-self.ahead.y, self.ahead.x)
    }

    /// From the robot's frame to the grid's.
    #[inline]
    pub fn to_grid(self, local: GridPoint) -> GridPoint {
        self.position + self.ahead * local.x + self.left() * local.y
    }

    #[inline]
    pub fn to_local(self, point: GridPoint) -> GridPoint {
        GridPoint::new(self.ahead.dot(&(point - self.position)), self.ahead.perp(&(point - self.position)))
    }

    /// This far straight ahead.
    #[must_use]
    pub fn advanced(self, distance: f64) -> Self {
        Self { position: self.position + self.ahead * distance, ..self }
    }

    pub const fn pose(self) -> GridPose {
        GridPose { position: self.position, yaw: self.yaw }
    }
}

impl From<GridPose> for Frame {
    fn from(pose: GridPose) -> Self {
        Self::new(pose.position, pose.yaw)
    }
}

/// A motion in which the heading changes evenly, by the shorter turn.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub from: Frame,
    pub to: Frame,
    pub turn: f64,
    /// The straight distance between the ends.
    pub chord: f64,
    /// Whether the origin follows the circle on which the whole body turns, or else the chord.
    is_arc: bool,
}

impl Sweep {
    /// As a robot drives it.
    #[inline]
    pub fn arc(from: Frame, to: Frame) -> Self {
        Self {
            from,
            to,
            turn: turn_between(from.yaw, to.yaw),
            chord: (to.position - from.position).norm(),
            is_arc: true,
        }
    }

    /// As others read two neighbouring poses of a path.
    #[inline]
    pub fn straight(from: Frame, to: Frame) -> Self {
        Self { is_arc: false, ..Self::arc(from, to) }
    }

    /// A round robot's, whose heading does not matter.
    #[inline]
    pub fn segment(from: GridPoint, to: GridPoint) -> Self {
        Self::straight(Frame::new(from, 0.0), Frame::new(to, 0.0))
    }

    /// How far the origin travels.
    #[inline]
    pub fn length(&self) -> f64 {
        let squared = if self.is_arc { self.turn * self.turn } else { 0.0 };
        // A series for the arc over its chord, which errs upwards for all turns up to half a circle.
        self.chord * (1.0 + squared * (1.0 / 24.0 + squared / 580.0))
    }

    /// The pose at a share of the way.
    pub fn at(&self, share: f64) -> GridPose {
        let (mut chord, yaw) = ((self.to.position - self.from.position) * share, self.from.yaw + self.turn * share);
        if self.is_arc && self.turn.abs() * self.chord > 1e-6 {
            let scale = (self.turn * share / 2.0).sin() / (self.turn / 2.0).sin();
            let rotation = nalgebra::UnitComplex::new(self.turn * (share - 1.0) / 2.0);
            chord = rotation * (self.to.position - self.from.position) * scale;
        }
        GridPose { position: self.from.position + chord, yaw }
    }

    /// Where the tangents to the ends of the origin's way meet, or its beginning if that is straight.
    pub fn apex(&self) -> GridPoint {
        let chord = self.to.position - self.from.position;
        if !self.is_arc || self.turn == 0.0 {
            return self.from.position;
        }
        self.from.position + (chord + Vector::new(chord.y, -chord.x) * (self.turn / 2.0).tan()) / 2.0
    }

    #[inline]
    pub fn halves(&self) -> [Self; 2] {
        let (Self { from, to, turn, .. }, chord) = (*self, self.to.position - self.from.position);
        // Near half a turn the two directions cancel, but their difference does not.
        let (sum, difference) = (from.ahead + to.ahead, (to.left() - from.left()) * -turn.signum());
        let ahead = if turn.abs() < 2.0 { sum.normalize() } else { difference.normalize() };
        let bulge = if self.is_arc { from.ahead.perp(&ahead) / (1.0 + from.ahead.dot(&ahead)) } else { 0.0 };
        let position = from.position + (chord + Vector::new(chord.y, -chord.x) * bulge) / 2.0;
        let (middle, chord) =
            (Frame { position, yaw: from.yaw + turn / 2.0, ahead }, (position - from.position).norm());
        [Self { to: middle, turn: turn / 2.0, chord, ..*self }, Self { from: middle, turn: turn / 2.0, chord, ..*self }]
    }

    /// The most that a point within `reach` of the origin strays from its chord, seen from the floor or from the robot.
    #[inline]
    pub fn sagitta(&self, reach: f64) -> f64 {
        let (length, turn) = (self.length(), self.turn.abs());
        (reach * turn + if self.is_arc { length } else { length * (2.0 + turn) }) * turn / 8.0
    }

    /// The most that such a point travels.
    #[inline]
    pub fn travel(&self, reach: f64) -> f64 {
        self.length() + self.turn.abs() * reach
    }
}
