//! The curves that join two poses.

use astar_planner::internals::*;
use fastrand::Rng;

use crate::support::holds;

/// Where some arcs lead, by small steps. Each is a length, a turn and a slip.
fn drive(from: Frame, arcs: impl Iterator<Item = [f64; 3]>) -> Frame {
    let (mut position, mut yaw) = (from.position, from.yaw);
    for [length, turn, slip] in arcs.flat_map(|arc| std::iter::repeat_n(arc.map(|value| value / 1000.0), 1000)) {
        let middle = yaw + turn / 2.0 + slip * 1000.0;
        let chord = if turn == 0.0 { length } else { length * (turn / 2.0).sin() / (turn / 2.0) };
        position += Vector::new(middle.cos(), middle.sin()) * chord;
        yaw += turn;
    }
    Frame::new(position, yaw)
}

fn random_frame(rng: &mut Rng) -> Frame {
    Frame::new(GridPoint::new(rng.f64(), rng.f64()) * 60.0 * rng.f64(), 7.0 * rng.f64())
}

#[test]
fn a_drives_joins_end_at_the_pose_that_they_are_for() {
    let spinning = || Differential::new(10.0, 20.0);
    for robot in [&spinning() as &dyn Drive, &Omni(spinning()), &Car::new(12.0, 10.0, 20.0)] {
        holds(300, 600, |rng| {
            let (from, to, sign) = (random_frame(rng), random_frame(rng), [1.0, -1.0][rng.usize(..2)]);
            let span = Span::new(&from, &to, sign < 0.0);
            let curves = [robot.joins(span), robot.shunts(span)].concat();
            for curve in &curves {
                let end = drive(from, curve.iter().map(|arc| [sign * arc.length, arc.turn, arc.slip]));
                assert!((end.position - to.position).norm() + (end.ahead - to.ahead).norm() < 1e-5, "{curve:?}");
                assert!(curve.iter().all(|arc| arc.is_within(robot.least_radius())));
            }
            curves.len() as u32
        });
    }
}

/// Tries sequences of arcs and lines at random, and improves on each by trial and error while its end stays free.
#[test]
fn no_sequence_of_arcs_and_lines_is_shorter_than_the_shortest_curve() {
    holds(400, 400, |rng| {
        let (from, may_reverse) = (Frame::new(GridPoint::origin(), 0.0), rng.bool());
        let spare = |pieces: &[(f64, f64)]| {
            let to = pieces.iter().fold(from, |at, &(length, side)| track::arc_end(at, length, length * side));
            let pairs = Circles::of(Span::new(&from, &to, false), 1.0);
            let forwards = pairs.iter().flat_map(|pair| [pair.by_line(), pair.by_arc()]).flatten();
            let curves = forwards.chain(pairs.iter().filter(|_| may_reverse).flat_map(Circles::in_both_gears));
            let shortest = curves.map(|curve| curve_length(&curve)).fold(f64::INFINITY, f64::min);
            pieces.iter().map(|piece| piece.0.abs()).sum::<f64>() - shortest
        };
        let piece = |rng: &mut Rng| {
            let gear = if may_reverse && rng.bool() { -1.0 } else { 1.0 };
            (gear * (0.1 + rng.f64() * if may_reverse { 1.6 } else { 4.5 }), f64::from(rng.i8(-1..=1)))
        };
        let mut pieces: Vec<_> = (0..rng.usize(3..=5)).map(|_| piece(rng)).collect();
        for _ in 0..150 {
            let mut other = pieces.clone();
            other[rng.usize(..pieces.len())] = piece(rng);
            if spare(&other) < spare(&pieces) {
                pieces = other;
            }
        }
        assert!(spare(&pieces) > -1e-6, "{pieces:?}");
        1
    });
}
