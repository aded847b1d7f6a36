//! Rounding a polyline's corners.

use crate::map::GridPoint;

/// The shares of the two segments that a curve may take, the roundest first.
const SHARES: [f64; 3] = [0.5, 0.25, 0.1];
/// The turn, in radians, that one piece of a curve makes at most.
const PIECE_TURN: f64 = 0.02;
const MAX_PIECES: f64 = 8.0;

/// Replaces each corner of a clear polyline by a quadratic Bézier curve, where one is clear too.
pub fn round(points: &[GridPoint], is_clear: impl Fn(GridPoint, GridPoint) -> bool) -> Vec<GridPoint> {
    let mut rounded = Vec::with_capacity(4 * points.len());
    rounded.push(points[0]);
    for corner in points.windows(3) {
        let (apex, behind, ahead) = (corner[1], corner[0] - corner[1], corner[2] - corner[1]);
        let turn =
            if behind.dot(&ahead) < 0.0 { (behind.perp(&ahead) / behind.dot(&ahead)).abs() } else { f64::INFINITY };
        let pieces = (turn / PIECE_TURN).min(MAX_PIECES) as u32;
        let done = rounded.len();
        let is_rounded = pieces > 0
            && SHARES.iter().any(|share| {
                rounded.truncate(done);
                rounded.extend((0..=pieces).map(|piece| {
                    let t = f64::from(piece) / f64::from(pieces);
                    apex + (behind * (1.0 - t).powi(2) + ahead * t.powi(2)) * *share
                }));
                // The middle is the likeliest to be blocked, and so comes first.
                let (first, second) =
                    (&rounded[done..=done + pieces as usize / 2], &rounded[done + pieces as usize / 2..]);
                second.windows(2).chain(first.windows(2)).all(|piece| is_clear(piece[0], piece[1]))
            });
        if !is_rounded {
            rounded.truncate(done);
            rounded.push(apex);
        }
    }
    rounded.extend(points[1..].last());
    rounded
}
