//! A robot that can turn on the spot, and slide sideways too.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use super::curves::{Arc, Curve, Span, curve};
use super::differential::Differential;
use super::drive::{Drive, turn_step};
use super::track::LEAST_SLIP;

pub struct Omni(pub Differential);

impl Drive for Omni {
    fn radius(&self) -> f64 {
        self.0.radius()
    }

    fn moves(&self, yaw: f64, level: u8) -> Vec<Arc> {
        let (mut moves, step) = (self.0.moves(yaw, level), 1.3 * self.radius() * turn_step(level));
        moves.extend([FRAC_PI_2, -FRAC_PI_2, FRAC_PI_4, -FRAC_PI_4].map(|slip| Arc::slide(step, slip)));
        moves
    }

    fn joins(&self, span @ Span { chord, out, into }: Span) -> Vec<Curve> {
        let slides = |slip: f64| (1.1 * LEAST_SLIP..FRAC_PI_2 + 1e-9).contains(&slip.abs());
        let turn = Arc::spin(crate::map::turn_between(0.0, out + into));
        let mut joins = self.0.joins(span);
        joins.extend(slides(out).then(|| curve(&[Arc::slide(chord, out), turn])));
        joins.extend(slides(into).then(|| curve(&[turn, Arc::slide(chord, -into)])));
        joins
    }
}
