//! What tells one kind of robot from another.

use std::f64::consts::PI;

use super::curves::{Arc, Curve, Span};

/// The radius, in metres, of the curves that a robot prefers to tighter ones: about a path follower's lookahead.
const RADIUS: f64 = 0.6;

/// How a robot can move, forwards and in cells. The search mirrors it for driving backwards.
pub trait Drive {
    /// The radius of its usual turn, which sets the scale of the search.
    fn radius(&self) -> f64;

    /// The radius of its tightest turn. 0 if it turns on the spot.
    fn least_radius(&self) -> f64 {
        0.0
    }

    /// The short moves from a heading. Each level of refinement halves them.
    fn moves(&self, yaw: f64, level: u8) -> Vec<Arc>;

    /// Ways to get exactly from one pose to another.
    fn joins(&self, span: Span) -> Vec<Curve>;

    /// Ways that change gear. These are not mirrored.
    fn shunts(&self, _span: Span) -> Vec<Curve> {
        Vec::new()
    }
}

/// For a body of this reach, with so many cells to the metre. Small and large ones get curves of their own size.
pub fn usual_radius(reach: f64, metre: f64) -> f64 {
    (RADIUS * metre).min(1.5 * reach).max(0.5 * reach).max(0.5 * RADIUS * metre)
}

/// Straight on, and to either side.
pub fn rolling_moves(radius: f64, yaw: f64, level: u8) -> Vec<Arc> {
    let (step, mut moves) = (radius * turn_step(level), Vec::with_capacity(11));
    moves.push(Arc::line(1.3 * step));
    moves.extend(turns_from(yaw, turn_step(level)).map(|turn| Arc::bend(step.max(radius * turn.abs()), turn)));
    if level == 1 {
        // Close alongside a wall, only a wide curve keeps the tail from swinging into it.
        moves.extend(turns_from(yaw, turn_step(2)).map(|turn| Arc::bend(radius, turn)));
    }
    moves
}

/// The turn of one move, in radians. Its multiples include the grid's axes and diagonals, as most walls do.
pub fn turn_step(level: u8) -> f64 {
    PI / f64::from(12_u32 << level)
}

/// The turns to the left and to the right that end on a multiple of `step`.
pub fn turns_from(yaw: f64, step: f64) -> [f64; 2] {
    let nearest = (yaw / step).round();
    [1.0, -1.0].map(|side| (nearest + side) * step - yaw)
}
