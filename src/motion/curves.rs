//! Curves that join two poses.

use std::f64::consts::PI;

use crate::collision::Frame;
use crate::map::Vector;

/// A length and the turn along it. A negative length is backwards, and none is a turn on the spot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arc {
    pub length: f64,
    pub turn: f64,
    /// The angle from the heading to the direction of travel. An arc that slides does not turn.
    pub slip: f64,
}

impl Arc {
    pub const fn spin(turn: f64) -> Self {
        Self { length: 0.0, turn, slip: 0.0 }
    }

    pub const fn line(length: f64) -> Self {
        Self::bend(length, 0.0)
    }

    pub const fn bend(length: f64, turn: f64) -> Self {
        Self { length, turn, slip: 0.0 }
    }

    pub const fn slide(length: f64, slip: f64) -> Self {
        Self { length, turn: 0.0, slip }
    }

    /// Whether it turns no tighter than this radius.
    pub fn is_within(&self, radius: f64) -> bool {
        self.length.abs() + 1e-7 >= radius * self.turn.abs()
    }

    /// The one that sets out at this angle to the right of its chord.
    pub fn over(chord: f64, angle: f64) -> Self {
        Self::bend(if angle.abs() < 1e-9 { chord } else { chord * angle / angle.sin() }, 2.0 * angle)
    }
}

/// Arcs in turn, of which some may be empty.
pub type Curve = [Arc; 5];

pub fn curve(arcs: &[Arc]) -> Curve {
    std::array::from_fn(|index| arcs.get(index).copied().unwrap_or_default())
}

pub fn curve_length(curve: &Curve) -> f64 {
    curve.iter().map(|arc| arc.length.abs()).sum()
}

/// Two poses, seen from the line between them.
#[derive(Clone, Copy)]
pub struct Span {
    pub chord: f64,
    /// The turn from the first heading to the line.
    pub out: f64,
    /// The turn from the line to the second heading.
    pub into: f64,
}

impl Span {
    /// Driven backwards, a curve is the one between the poses turned about, with its lengths negated.
    pub fn new(from: &Frame, to: &Frame, is_backwards: bool) -> Self {
        let way = (to.position - from.position) * if is_backwards { -1.0 } else { 1.0 };
        let angle = |a: &Vector, b: &Vector| a.perp(b).atan2(a.dot(b));
        let line = if way == Vector::zeros() { from.ahead } else { way };
        Self { chord: way.norm(), out: angle(&from.ahead, &line), into: angle(&line, &to.ahead) }
    }

    /// Two arcs with equal chords (Bolton, "Biarc curves", 1975), which is about the widest curve that there is.
    pub fn biarc(self) -> Option<Curve> {
        let skew = (self.out + self.into) / 4.0;
        let (chord, first, second) = (self.chord / 2.0 / skew.cos(), self.out - skew, self.into - skew);
        (first.abs().max(second.abs()) < PI / 2.0).then(|| curve(&[Arc::over(chord, first), Arc::over(chord, second)]))
    }
}
