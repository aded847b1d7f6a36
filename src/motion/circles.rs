//! The shortest curves of bounded curvature: forwards (Dubins, 1957), and in both gears (Reeds and Shepp, 1990).
//!
//! Each begins on one of the start's two turning circles and ends on one of the goal's. What lies between has one free
//! length, which the distance between the circles fixes. Lengths are in radii here.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::curves::{Arc, Curve, Span};
use crate::map::Vector;

/// A length, negative if backwards, and a side: 1 for left, -1 for right and 0 for straight on.
type Piece = (f64, f64);

pub struct Circles {
    span: Span,
    radius: f64,
    sides: [f64; 2],
    /// From the first one's centre to the second's, seen from the span's line.
    between: Vector,
}

impl Circles {
    /// The four pairs.
    pub fn of(span: Span, radius: f64) -> [Self; 4] {
        let (first, second) = (left_of(-span.out), left_of(span.into));
        [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|sides| {
            let between = Vector::new(span.chord / radius, 0.0) + second * sides[1] - first * sides[0];
            Self { span, radius, sides, between }
        })
    }

    /// Forwards by an arc, a line and an arc.
    pub fn by_line(&self) -> Option<Curve> {
        let offset = self.sides[1] - self.sides[0];
        let line = root(self.between.norm_squared() - offset * offset)?;
        Some(self.close(&[(line, 0.0)], (Vector::new(line, offset), 0.0), false))
    }

    /// Forwards by three arcs.
    pub fn by_arc(&self) -> Option<Curve> {
        let middle = [(TAU - self.middle_arc()?, -self.sides[0])];
        Some(self.close(&middle, self.shift(&middle), false))
    }

    /// Reeds and Shepp's words, each with its first and last arc in whichever gear is shorter.
    pub fn in_both_gears(&self) -> impl Iterator<Item = Curve> {
        let ([first, last], distance) = (self.sides, self.between.norm());
        let angle = move |cosine: f64| (first * last < 0.0 && cosine.abs() <= 1.0).then(|| cosine.acos());
        let none = (0.0, 0.0);
        let middles = move |gear: f64| {
            let quarter = |side: f64| (gear * FRAC_PI_2, -side);
            [
                self.with_line(none, none, gear),
                self.with_line(quarter(first), none, gear),
                self.with_line(none, quarter(last), gear),
                self.with_line(quarter(first), quarter(last), gear),
                self.middle_arc().map(|arc| [(gear * arc, -first), none, none]),
                angle((2.0 + distance) / 4.0).map(|arc| [(gear * arc, -first), (-gear * arc, first), none]),
                angle((20.0 - distance * distance) / 16.0).map(|arc| [(gear * arc, -first), (gear * arc, first), none]),
            ]
        };
        [1.0, -1.0].into_iter().flat_map(middles).flatten().map(|middle| self.close(&middle, self.shift(&middle), true))
    }

    /// The shorter arc of a third circle that touches both.
    fn middle_arc(&self) -> Option<f64> {
        let sine = self.between.norm() / 4.0;
        (self.sides[0] * self.sides[1] > 0.0 && sine <= 1.0).then(|| 2.0 * sine.asin())
    }

    /// Two pieces with the line between them that spans the circles.
    fn with_line(&self, before: Piece, after: Piece, gear: f64) -> Option<[Piece; 3]> {
        let (shift, left) = (self.shift(&[before, (0.0, 0.0), after]).0, left_of(before.0 * before.1));
        let line = gear * root(self.between.norm_squared() - shift.dot(&left).powi(2))? - shift.perp(&left);
        (line * gear >= 0.0).then_some([before, (line, 0.0), after])
    }

    /// How far some pieces move the centre, and how far they turn, from a heading of 0.
    fn shift(&self, middle: &[Piece]) -> (Vector, f64) {
        let (mut shift, mut heading, mut left, mut side) = (Vector::zeros(), 0.0, Vector::y(), self.sides[0]);
        for &(length, next) in middle {
            shift += left * (next - std::mem::replace(&mut side, next));
            if next == 0.0 {
                shift += Vector::new(left.y, -left.x) * length;
            } else {
                heading += next * length;
                left = left_of(heading);
            }
        }
        (shift + left * (self.sides[1] - side), heading)
    }

    /// Adds the arcs on the two circles to the pieces between them.
    fn close(&self, middle: &[Piece], (shift, turn): (Vector, f64), may_reverse: bool) -> Curve {
        let heading = shift.perp(&self.between).atan2(shift.dot(&self.between));
        // Rounding must not make a full circle of no turn.
        let lowest = if may_reverse { -PI } else { -1e-9 };
        let on_circle = |side: f64, turn: f64| ((side * turn - lowest).rem_euclid(TAU) + lowest, side);
        let first = on_circle(self.sides[0], heading + self.span.out);
        let last = on_circle(self.sides[1], self.span.into - heading - turn);
        let mut pieces = [first].into_iter().chain(middle.iter().copied()).chain([last]).filter(|it| it.0.abs() > 1e-7);
        std::array::from_fn(|_| {
            pieces.next().map_or_else(Arc::default, |(length, side)| Arc::bend(length * self.radius, length * side))
        })
    }
}

fn left_of(heading: f64) -> Vector {
    let (sin, cos) = heading.sin_cos();
    Vector::new(-sin, cos)
}

fn root(squared: f64) -> Option<f64> {
    (squared > -1e-12).then(|| squared.max(0.0).sqrt())
}
