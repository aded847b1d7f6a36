//! A robot with a least turning radius.

use super::circles::Circles;
use super::curves::{Arc, Curve, Span, curve_length};
use super::drive::{Drive, rolling_moves, turn_step, turns_from, usual_radius};

/// Poses further apart than so many radii are joined without a change of gear.
const FURTHEST_SHUNT: f64 = 4.0;
/// Among curves, a change of gear counts as so many radii.
const CUSP: f64 = 1.0;
/// How many of the shortest curves are offered.
const CHOICES: usize = 2;

pub struct Car {
    least_radius: f64,
    radius: f64,
}

impl Car {
    /// For a body of this reach, with so many cells to the metre.
    pub fn new(least_radius: f64, reach: f64, metre: f64) -> Self {
        Self { least_radius, radius: usual_radius(reach, metre).max(least_radius) }
    }

    fn shortest(&self, curves: impl Iterator<Item = Curve>) -> impl Iterator<Item = Curve> {
        let mut curves: Vec<_> = curves.map(|it| (curve_length(&it) + cusps(&it) * CUSP * self.radius, it)).collect();
        curves.sort_by(|a, b| a.0.total_cmp(&b.0));
        curves.into_iter().take(CHOICES).map(|(_, curve)| curve)
    }
}

fn cusps(curve: &Curve) -> f64 {
    curve.windows(2).filter(|pair| pair[0].length * pair[1].length < 0.0).count() as f64
}

impl Drive for Car {
    fn radius(&self) -> f64 {
        self.radius
    }

    fn least_radius(&self) -> f64 {
        self.least_radius
    }

    fn moves(&self, yaw: f64, level: u8) -> Vec<Arc> {
        let mut moves = rolling_moves(self.radius, yaw, level);
        if self.least_radius < self.radius {
            moves.extend(turns_from(yaw, turn_step(level)).map(|turn| Arc::bend(self.least_radius * turn.abs(), turn)));
        }
        moves
    }

    fn joins(&self, span: Span) -> Vec<Curve> {
        let pairs = Circles::of(span, self.least_radius);
        let tightest = self.shortest(pairs.iter().flat_map(|pair| [pair.by_line(), pair.by_arc()]).flatten());
        let widest = span.biarc().filter(|curve| curve.iter().all(|arc| arc.is_within(self.least_radius)));
        tightest.chain(widest).collect()
    }

    fn shunts(&self, span: Span) -> Vec<Curve> {
        if span.chord > FURTHEST_SHUNT * self.least_radius {
            return Vec::new();
        }
        let pairs = Circles::of(span, self.least_radius);
        self.shortest(pairs.iter().flat_map(Circles::in_both_gears).filter(|curve| cusps(curve) > 0.0)).collect()
    }
}
