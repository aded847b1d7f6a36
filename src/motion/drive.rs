//! What tells one kind of robot from another.

use super::curves::{Arc, Curve, Span};

/// How a robot can move, forwards and in cells. The search mirrors it for driving backwards.
pub trait Drive {
    /// The radius of its usual turn, which sets the scale of the search.
    fn radius(&self) -> f64;

    /// The short moves from a heading. Each level of refinement halves them.
    fn moves(&self, yaw: f64, level: u8) -> Vec<Arc>;

    /// Ways to get exactly from one pose to another.
    fn joins(&self, span: Span) -> Vec<Curve>;
}

/// The turn of one move, in radians. Its multiples include the grid's axes and diagonals, as most walls do.
pub fn turn_step(level: u8) -> f64 {
    std::f64::consts::PI / f64::from(12_u32 << level)
}

/// The turns to the left and to the right that end on a multiple of `step`.
pub fn turns_from(yaw: f64, step: f64) -> [f64; 2] {
    let nearest = (yaw / step).round();
    [1.0, -1.0].map(|side| (nearest + side) * step - yaw)
}
