//! Moving a polyline's points sideways, as a stiff elastic band would settle among the costs.
//!
//! The band's energy is its cost of travel plus a price on curvature squared. Each round takes one
//! damped Newton step for all points at once, which is a five-diagonal linear system.

use super::CostSurface;
use crate::map::{GridPoint, Vector};

/// The length, in metres, over which the band's stiffness spreads a bend on free floor.
const BENDING_LENGTH: f64 = 0.35;
/// The step, in metres to either side, of the finite differences that give the costs' gradient.
const GRADIENT_STEP: f64 = 0.05;
/// Each round's damping, as the length in metres over which a force spreads. Later rounds only refine.
const ROUNDS: [f64; 4] = [2.5, 1.1, 0.55, 0.25];
/// How far to either side, in metres, a straight stretch must be free for its points to be left out.
const OPEN_WIDTH: f64 = 0.2;

/// Relaxes a clear, evenly spaced polyline into another. The ends stay.
pub fn relax(
    surface: &CostSurface,
    points: &[GridPoint],
    is_clear: impl Fn(GridPoint, GridPoint) -> bool + Copy,
) -> Vec<GridPoint> {
    let resolution = surface.costs.geometry().resolution();
    // On a coarse map, lengths keep their proportion to the cells.
    let cells = |metres: f64| metres / resolution.min(super::CONTROL_SPACING);
    let gradient_step = cells(GRADIENT_STEP).max(0.5);
    let mut points = thin_out(surface, points, cells(OPEN_WIDTH));
    if points.len() < 3 {
        return points;
    }
    let mut band = Band::default();
    let mut moved = points.clone();
    for reach in ROUNDS {
        let (per_step, damping) = (gradient_step.recip(), cells(reach).powi(-2));
        band.assemble(&points, cells(BENDING_LENGTH).powi(2), |index, normal| {
            let (point, side) = (points[index], normal * gradient_step);
            let (right, here, left) =
                (surface.extra_at(point - side), surface.extra_at(point), surface.extra_at(point + side));
            let slope = (left - right) / 2.0 * per_step;
            // The slope is known only within one step, so it also counts as curvature, which keeps moves that short.
            let curvature = ((left - 2.0 * here + right) * per_step).max(slope.abs()) * per_step;
            Load { slope, curvature: curvature + damping, tension: 1.0 + here }
        });
        band.solve();
        for ((moved, point), row) in moved.iter_mut().zip(&points).zip(&band.rows) {
            *moved = point + row.normal * row.force.clamp(-2.0 * gradient_step, 2.0 * gradient_step);
        }
        undo_collisions(&points, &mut moved, is_clear);
        std::mem::swap(&mut points, &mut moved);
    }
    points
}

/// Leaves out points of straight stretches in the open: ever more of them, away from any bend or cost.
fn thin_out(surface: &CostSurface, points: &[GridPoint], open_width: f64) -> Vec<GridPoint> {
    let is_idle = |index: usize| {
        let (behind, ahead) = (points[index] - points[index - 1], points[index + 1] - points[index]);
        let side = Vector::new(-ahead.y, ahead.x) * (open_width / ahead.norm());
        behind.perp(&ahead).abs() < 1e-9 * behind.dot(&ahead)
            && [-side, Vector::zeros(), side].iter().all(|side| surface.is_free(points[index] + side))
    };
    let last = points.len() - 1;
    let mut kept = Vec::with_capacity(points.len());
    kept.push(points[0]);
    let mut from = 0;
    for to in (1..=last).filter(|&index| index == last || !is_idle(index)) {
        let is_kept = |index: &usize| (index - from).min(to - index).count_ones() <= 1;
        kept.extend((from + 1..=to).filter(is_kept).map(|index| points[index]));
        from = to;
    }
    kept
}

/// Moves points back until every segment is clear.
fn undo_collisions(before: &[GridPoint], moved: &mut [GridPoint], is_clear: impl Fn(GridPoint, GridPoint) -> bool) {
    let mut index = 0;
    while index + 1 < moved.len() {
        let pair = index..index + 2;
        if moved[pair.clone()] == before[pair.clone()] || is_clear(moved[index], moved[index + 1]) {
            index += 1;
        } else {
            moved[pair.clone()].copy_from_slice(&before[pair]);
            index = index.saturating_sub(1);
        }
    }
}

/// One point's row of the system.
#[derive(Clone, Copy, Default)]
struct Row {
    normal: Vector,
    /// Its stiffness against its own move, and against those of the next two points.
    stiffness: [f64; 3],
    /// The push along the normal; once solved, the move.
    force: f64,
}

/// What acts on one point: how the energy changes to its left, and the pull along the band.
struct Load {
    slope: f64,
    curvature: f64,
    tension: f64,
}

#[derive(Default)]
pub struct Band {
    rows: Vec<Row>,
}

impl Band {
    /// How the points move if only springs pull them. Each spring gives the distance to the left at which it is at
    /// rest, and its strength.
    pub fn pull(points: &[GridPoint], bending: f64, spring: impl Fn(usize) -> (f64, f64)) -> Vec<Vector> {
        let mut band = Self::default();
        band.assemble(points, bending, |index, _| {
            let (rest, strength) = spring(index);
            Load { slope: -strength * rest, curvature: strength, tension: 0.0 }
        });
        band.solve();
        band.rows.iter().map(|row| row.normal * row.force).collect()
    }

    /// Sets up the forces on the points, and how they change as the points move. `load` gets a point's index and normal.
    fn assemble(&mut self, points: &[GridPoint], bending: f64, load: impl Fn(usize, Vector) -> Load) {
        let rows = &mut self.rows;
        rows.clear();
        rows.resize(points.len(), Row::default());
        let segment = |index: usize| {
            let along = points[index + 1] - points[index];
            let length = along.norm().max(super::SAME_POINT);
            let inverse = length.recip();
            (along * inverse, length, inverse)
        };
        let mut behind = segment(0);
        for index in 1..points.len() - 1 {
            let ahead = segment(index);
            // Nearly of unit length, except at a sharp corner, where shorter moves do no harm.
            let tangent = (behind.0 + ahead.0) / 2.0;
            let normal = Vector::new(-tangent.y, tangent.x);
            let (turn, length) = ((ahead.0 - behind.0).dot(&normal), 0.5 * (behind.1 + ahead.1));

            let Load { slope, curvature, tension } = load(index, normal);

            // How the turn here changes as each of three points moves.
            let lever = [behind.2, -behind.2 - ahead.2, ahead.2];
            let rigidity = bending / length;
            for (first, row) in rows[index - 1..index + 2].iter_mut().enumerate() {
                row.force -= rigidity * turn * lever[first];
                for second in first..3 {
                    row.stiffness[second - first] += rigidity * lever[first] * lever[second];
                }
            }
            // Each segment's tension is the mean of its two ends'.
            for (first, inverse_length) in [(index - 1, behind.2), (index, ahead.2)] {
                let pull = tension / 2.0 * inverse_length;
                rows[first].stiffness[0] += pull;
                rows[first].stiffness[1] -= pull;
                rows[first + 1].stiffness[0] += pull;
            }
            let row = &mut rows[index];
            row.normal = normal;
            row.force += tension * turn - slope * length;
            row.stiffness[0] += curvature * length;
            behind = ahead;
        }
    }

    /// Turns the forces on all but the two ends into moves, by Gaussian elimination.
    fn solve(&mut self) {
        let last = self.rows.len() - 1;
        for index in 1..last {
            let Row { stiffness: [own, next, second], force, .. } = self.rows[index];
            let inverse = own.recip();
            self.rows[index].stiffness = [1.0, next * inverse, second * inverse];
            self.rows[index].force = force * inverse;
            let below = &mut self.rows[index + 1];
            below.stiffness[0] -= next * next * inverse;
            below.stiffness[1] -= next * second * inverse;
            below.force -= next * force * inverse;
            if let Some(further) = self.rows.get_mut(index + 2) {
                further.stiffness[0] -= second * second * inverse;
                further.force -= second * force * inverse;
            }
        }
        let mut moves_ahead = [0.0; 2];
        for row in self.rows[1..last].iter_mut().rev() {
            row.force -= row.stiffness[1] * moves_ahead[0] + row.stiffness[2] * moves_ahead[1];
            moves_ahead = [row.force, moves_ahead[0]];
        }
    }
}
