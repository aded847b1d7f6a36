//! Curves that join two poses forwards.

use std::f64::consts::{PI, TAU};

use crate::collision::Frame;
use crate::map::{GridPoint, Vector};

/// A length and the turn along it. With no length, it is a turn on the spot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arc {
    pub length: f64,
    pub turn: f64,
}

impl Arc {
    pub const fn spin(turn: f64) -> Self {
        Self { length: 0.0, turn }
    }

    pub const fn line(length: f64) -> Self {
        Self { length, turn: 0.0 }
    }

    /// The one that sets out at this angle to the right of its chord.
    pub fn over(chord: f64, angle: f64) -> Self {
        Self { length: if angle.abs() < 1e-9 { chord } else { chord * angle / angle.sin() }, turn: 2.0 * angle }
    }
}

/// Three arcs in turn, of which some may be empty.
pub type Curve = [Arc; 3];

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
        Self { chord: way.norm(), out: angle(&from.ahead, &way), into: angle(&way, &to.ahead) }
    }

    /// Two arcs with equal chords (Bolton, "Biarc curves", 1975), which is about the widest curve that there is.
    pub fn biarc(self) -> Option<Curve> {
        let skew = (self.out + self.into) / 4.0;
        let (chord, first, second) = (self.chord / 2.0 / skew.cos(), self.out - skew, self.into - skew);
        (first.abs().max(second.abs()) < PI / 2.0)
            .then(|| [Arc::over(chord, first), Arc::over(chord, second), Arc::default()])
    }

    /// The shortest way by an arc of this radius, a line and another such arc (Dubins, 1957).
    pub fn arc_line_arc(self, radius: f64) -> Option<Curve> {
        let ((sin_out, cos_out), (sin_into, cos_into)) = (self.out.sin_cos(), self.into.sin_cos());
        let word = |(first, second): (f64, f64)| {
            let start = GridPoint::new(sin_out, cos_out) * (first * radius);
            let between = GridPoint::new(self.chord - sin_into * second * radius, cos_into * second * radius) - start;
            let offset = (first - second) * radius;
            let line = Some(between.norm_squared() - offset * offset).filter(|&squared| squared >= 0.0)?.sqrt();
            let heading = (between.y * line + between.x * offset).atan2(between.x * line - between.y * offset);
            let bend = |side: f64, turn: f64| {
                // Rounding must not make a full circle of no turn.
                let turn = ((side * turn + 1e-9).rem_euclid(TAU) - 1e-9).max(0.0);
                Arc { length: turn * radius, turn: side * turn }
            };
            Some([bend(first, heading + self.out), Arc::line(line), bend(second, self.into - heading)])
        };
        let length = |curve: &Curve| curve.iter().map(|arc| arc.length).sum::<f64>();
        let words = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].into_iter().filter_map(word);
        words.min_by(|a, b| length(a).total_cmp(&length(b)))
    }
}
