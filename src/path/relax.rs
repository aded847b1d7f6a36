//! Moving a polyline's points sideways, as a stiff elastic band would settle among the costs.
//!
//! The band's energy is its cost of travel plus a price on curvature squared. Each round takes one
//! damped Newton step for all points at once, which is a five-diagonal linear system.

use super::Ground;
use crate::map::{Point, Vector};

/// The length, in metres, over which the band's stiffness spreads a bend on free floor.
const BENDING_LENGTH: f64 = 0.35;
/// How far to either side, in metres, a point feels the costs.
const FEELER: f64 = 0.05;
/// For each round, the length in metres over which a pull moves the band. Short ones settle it.
const ROUNDS: [f64; 4] = [2.5, 1.1, 0.55, 0.25];
/// How far to either side, in metres, a straight stretch must be free for its points to be left out.
const OPEN_WIDTH: f64 = 0.2;

/// Relaxes a clear, evenly spaced polyline into another. The ends stay.
pub fn relax(ground: &Ground, points: &[Point], is_clear: impl Fn(Point, Point) -> bool + Copy) -> Vec<Point> {
    let resolution = ground.costs.geometry().resolution();
    // On a coarse map, lengths keep their proportion to the cells.
    let cells = |metres: f64| metres / resolution.min(super::CONTROL_SPACING);
    let feeler = cells(FEELER).max(0.5);
    let mut points = thin_out(ground, points, cells(OPEN_WIDTH));
    if points.len() < 3 {
        return points;
    }
    let mut band = Band::default();
    let mut moved = points.clone();
    for reach in ROUNDS {
        band.pose(ground, &points, feeler, cells(BENDING_LENGTH).powi(2), cells(reach).powi(-2));
        band.solve();
        for ((moved, point), node) in moved.iter_mut().zip(&points).zip(&band.nodes) {
            *moved = point + node.normal * node.force.clamp(-2.0 * feeler, 2.0 * feeler);
        }
        undo_collisions(&points, &mut moved, is_clear);
        std::mem::swap(&mut points, &mut moved);
    }
    points
}

/// Leaves out points of straight stretches in the open: ever more of them, away from any bend or cost.
fn thin_out(ground: &Ground, points: &[Point], open_width: f64) -> Vec<Point> {
    let is_idle = |index: usize| {
        let (behind, ahead) = (points[index] - points[index - 1], points[index + 1] - points[index]);
        let side = Vector::new(-ahead.y, ahead.x) * (open_width / ahead.norm());
        behind.perp(&ahead).abs() < 1e-9 * behind.dot(&ahead)
            && [-side, Vector::zeros(), side].iter().all(|side| ground.is_free(points[index] + side))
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
fn undo_collisions(before: &[Point], moved: &mut [Point], is_clear: impl Fn(Point, Point) -> bool) {
    let mut index = 0;
    while index + 1 < moved.len() {
        let pair = index..index + 2;
        if is_clear(moved[index], moved[index + 1]) || moved[pair.clone()] == before[pair.clone()] {
            index += 1;
        } else {
            moved[pair.clone()].copy_from_slice(&before[pair]);
            index = index.saturating_sub(1);
        }
    }
}

/// One point's row of the system.
#[derive(Clone, Copy, Default)]
struct Node {
    normal: Vector,
    /// Its stiffness against its own move, and against those of the next two points.
    stiffness: [f64; 3],
    /// The push along the normal; once solved, the move.
    force: f64,
}

#[derive(Default)]
struct Band {
    nodes: Vec<Node>,
}

impl Band {
    /// Sets up the forces on the points, and how they change as the points move.
    fn pose(&mut self, ground: &Ground, points: &[Point], feeler: f64, bending: f64, damping: f64) {
        let nodes = &mut self.nodes;
        nodes.clear();
        nodes.resize(points.len(), Node::default());
        let segment = |index: usize| {
            let along = points[index + 1] - points[index];
            let length = along.norm().max(super::SAME_POINT);
            let inverse = length.recip();
            (along * inverse, length, inverse)
        };
        let (mut behind, per_feeler) = (segment(0), feeler.recip());
        for index in 1..points.len() - 1 {
            let ahead = segment(index);
            // Nearly of unit length, except at a sharp corner, where shorter moves do no harm.
            let tangent = (behind.0 + ahead.0) / 2.0;
            let normal = Vector::new(-tangent.y, tangent.x);
            let (turn, length) = ((ahead.0 - behind.0).dot(&normal), 0.5 * (behind.1 + ahead.1));

            let (point, side) = (points[index], normal * feeler);
            let (right, here, left) =
                (ground.extra_at(point - side), ground.extra_at(point), ground.extra_at(point + side));
            let slope = (left - right) / 2.0 * per_feeler;
            // A slope holds only as far as it was felt, so it counts as curvature too.
            let curvature = ((left - 2.0 * here + right) * per_feeler).max(slope.abs()) * per_feeler;
            let tension = 1.0 + here;

            // How the turn here changes as each of three points moves.
            let lever = [behind.2, -behind.2 - ahead.2, ahead.2];
            let rigidity = bending / length;
            for (first, node) in nodes[index - 1..index + 2].iter_mut().enumerate() {
                node.force -= rigidity * turn * lever[first];
                for second in first..3 {
                    node.stiffness[second - first] += rigidity * lever[first] * lever[second];
                }
            }
            // Each segment's tension is the mean of its two ends'.
            for (first, inverse_length) in [(index - 1, behind.2), (index, ahead.2)] {
                let pull = tension / 2.0 * inverse_length;
                nodes[first].stiffness[0] += pull;
                nodes[first].stiffness[1] -= pull;
                nodes[first + 1].stiffness[0] += pull;
            }
            let node = &mut nodes[index];
            node.normal = normal;
            node.force += tension * turn - slope * length;
            node.stiffness[0] += (curvature + damping) * length;
            behind = ahead;
        }
    }

    /// Turns the forces on all but the two ends into moves, by Gaussian elimination.
    fn solve(&mut self) {
        let last = self.nodes.len() - 1;
        for index in 1..last {
            let Node { stiffness: [own, next, second], force, .. } = self.nodes[index];
            let inverse = own.recip();
            self.nodes[index].stiffness = [1.0, next * inverse, second * inverse];
            self.nodes[index].force = force * inverse;
            let below = &mut self.nodes[index + 1];
            below.stiffness[0] -= next * next * inverse;
            below.stiffness[1] -= next * second * inverse;
            below.force -= next * force * inverse;
            if let Some(further) = self.nodes.get_mut(index + 2) {
                further.stiffness[0] -= second * second * inverse;
                further.force -= second * force * inverse;
            }
        }
        let mut moves_ahead = [0.0; 2];
        for node in self.nodes[1..last].iter_mut().rev() {
            node.force -= node.stiffness[1] * moves_ahead[0] + node.stiffness[2] * moves_ahead[1];
            moves_ahead = [node.force, moves_ahead[0]];
        }
    }
}
