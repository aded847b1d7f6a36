//! A robot that can turn on the spot.

use std::f64::consts::FRAC_PI_2;

use super::curves::{Arc, Curve, Span};
use super::drive::{Drive, turn_step, turns_from};

/// The radius, in metres, of the curves that it prefers to a spin: about a path follower's lookahead.
const RADIUS: f64 = 0.6;
/// The tightest curve, as a share of that radius.
const TIGHTEST: f64 = 0.6;

/// In radians. A longer bend is a loop, where a robot that can spin would look lost.
const LONGEST_BEND: f64 = 3.3;

pub struct Differential {
    radius: f64,
}

impl Differential {
    /// For a body of this reach, with so many cells to the metre. Small and large ones get curves of their own size.
    pub fn new(reach: f64, metre: f64) -> Self {
        Self { radius: (RADIUS * metre).min(1.5 * reach).max(0.5 * reach).max(0.5 * RADIUS * metre) }
    }
}

impl Drive for Differential {
    fn radius(&self) -> f64 {
        self.radius
    }

    fn moves(&self, yaw: f64, level: u8) -> Vec<Arc> {
        let (step, turns) = (self.radius * turn_step(level), turns_from(yaw, turn_step(level)));
        let mut moves = Vec::with_capacity(7);
        moves.push(Arc::line(1.3 * step));
        moves.extend(turns.map(|turn| Arc { length: step.max(self.radius * turn.abs()), turn }));
        moves.extend(turns.map(Arc::spin));
        if level == 1 {
            // Close alongside a wall, only a wide curve keeps the tail from swinging into it.
            moves.extend(turns_from(yaw, turn_step(2)).map(|turn| Arc { length: self.radius, turn }));
        }
        moves
    }

    fn joins(&self, span @ Span { chord, out, into }: Span) -> Vec<Curve> {
        let none = Arc::default();
        let curves = [
            span.biarc(),
            span.arc_line_arc(self.radius),
            (into.abs() < FRAC_PI_2).then(|| [Arc::spin(out - into), Arc::over(chord, into), none]),
            (out.abs() < FRAC_PI_2).then(|| [Arc::over(chord, out), Arc::spin(into - out), none]),
            Some([Arc::spin(out), Arc::line(chord), Arc::spin(into)]),
        ];
        let is_wide = |arc: &Arc| {
            arc.length == 0.0
                || (arc.length >= TIGHTEST * self.radius * arc.turn.abs() && arc.turn.abs() < LONGEST_BEND)
        };
        curves.into_iter().flatten().filter(|curve| curve.iter().all(is_wide)).collect()
    }
}
