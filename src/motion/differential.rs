//! A robot that can turn on the spot.

use std::f64::consts::FRAC_PI_2;

use super::circles::Circles;
use super::curves::{Arc, Curve, Span, curve, curve_length};
use super::drive::{Drive, rolling_moves, turn_step, turns_from, usual_radius};

/// The tightest curve, as a share of its usual radius.
const TIGHTEST: f64 = 0.6;

/// In radians. A longer bend is a loop, where a robot that can spin would look lost.
const LONGEST_BEND: f64 = 3.3;

pub struct Differential {
    radius: f64,
}

impl Differential {
    /// For a body of this reach, with so many cells to the metre.
    pub fn new(reach: f64, metre: f64) -> Self {
        Self { radius: usual_radius(reach, metre) }
    }
}

impl Drive for Differential {
    fn radius(&self) -> f64 {
        self.radius
    }

    fn moves(&self, yaw: f64, level: u8) -> Vec<Arc> {
        let mut moves = rolling_moves(self.radius, yaw, level);
        moves.extend(turns_from(yaw, turn_step(level)).map(Arc::spin));
        moves
    }

    fn joins(&self, span @ Span { chord, out, into }: Span) -> Vec<Curve> {
        let by_lines = Circles::of(span, self.radius).into_iter().filter_map(|pair| pair.by_line());
        let curves = [
            span.biarc(),
            by_lines.min_by(|a, b| curve_length(a).total_cmp(&curve_length(b))),
            (into.abs() < FRAC_PI_2).then(|| curve(&[Arc::spin(out - into), Arc::over(chord, into)])),
            (out.abs() < FRAC_PI_2).then(|| curve(&[Arc::over(chord, out), Arc::spin(into - out)])),
            Some(curve(&[Arc::spin(out), Arc::line(chord), Arc::spin(into)])),
        ];
        let is_wide =
            |arc: &Arc| arc.length == 0.0 || (arc.is_within(TIGHTEST * self.radius) && arc.turn.abs() < LONGEST_BEND);
        curves.into_iter().flatten().filter(|curve| curve.iter().all(is_wide)).collect()
    }
}
