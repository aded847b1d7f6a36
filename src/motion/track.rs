//! Tracks: poses between which the robot drives an arc, a line or a turn on the spot, each under half a turn.

use std::f64::consts::PI;

use super::curves::{Arc, Curve};
use crate::collision::{Frame, Sweep};
use crate::map::GridPose;
use crate::path::SAME_POINT;

pub type Track = Vec<Frame>;

/// The most that one step of a track turns: well under half a turn, so that nobody can mistake the direction.
pub const LARGEST_TURN: f64 = 0.75 * PI;

/// Less of an angle between the heading and the direction of travel, in radians, is rounding or noise.
pub const LEAST_SLIP: f64 = 0.3;

/// What the robot is doing. A change from one to another takes a stop, except from rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gear {
    Rest,
    Forward,
    Backward,
    Sideways,
    Spin,
}

impl Gear {
    #[inline]
    pub fn of(from: &Frame, to: &Frame) -> Self {
        let way = to.position - from.position;
        if way.amax() < SAME_POINT {
            Self::Spin
        } else {
            let ahead = from.ahead + to.ahead;
            Self::rolling(way.dot(&ahead), way.perp(&ahead))
        }
    }

    pub fn between(from: GridPose, to: GridPose) -> Self {
        Self::of(&from.into(), &to.into())
    }

    /// By the parts of a motion along the heading and across it.
    #[inline]
    pub fn rolling(along: f64, across: f64) -> Self {
        if along < -1e-6 * across.abs() {
            Self::Backward
        } else if across.abs() > LEAST_SLIP * along {
            Self::Sideways
        } else {
            Self::Forward
        }
    }
}

pub fn sweeps(track: &[Frame]) -> impl Iterator<Item = Sweep> {
    track.windows(2).map(|pair| Sweep::arc(pair[0], pair[1]))
}

pub fn length(track: &[Frame]) -> f64 {
    sweeps(track).map(|sweep| sweep.length()).sum()
}

/// The poses after `from` of an arc of this signed length and turn. With no length, it is a turn on the spot.
pub fn arc(from: Frame, length: f64, turn: f64) -> impl Iterator<Item = Frame> {
    let steps = if length.abs() + turn.abs() < 1e-9 { 0 } else { (turn.abs() / LARGEST_TURN) as u32 + 1 };
    (1..=steps).map(move |step| {
        let share = f64::from(step) / f64::from(steps);
        arc_end(from, length * share, turn * share)
    })
}

/// The track along a curve that joins two poses, backwards if `sign` is negative.
pub fn along(from: Frame, curve: &Curve, sign: f64, to: Frame) -> Track {
    let mut track = Vec::with_capacity(5);
    track.push(from);
    for piece in curve {
        let last = track[track.len() - 1];
        if piece.slip == 0.0 {
            track.extend(arc(last, sign * piece.length, piece.turn));
        } else {
            track.push(after(last, piece, sign));
        }
    }
    let last = track.len() - 1;
    debug_assert!((track[last].position - to.position).norm() + (track[last].ahead - to.ahead).norm() < 1e-4);
    track[last] = to;
    track
}

/// Where an arc leads, backwards if `sign` is negative.
#[inline]
pub fn after(from: Frame, arc: &Arc, sign: f64) -> Frame {
    if arc.slip == 0.0 {
        return arc_end(from, sign * arc.length, arc.turn);
    }
    Frame { position: Frame::new(from.position, from.yaw + arc.slip).advanced(sign * arc.length).position, ..from }
}

/// The sine of the angle by which a sweep moves to the left of its heading.
pub fn slip(sweep: &Sweep) -> f64 {
    let ahead = sweep.from.ahead + sweep.to.ahead;
    ahead.perp(&(sweep.to.position - sweep.from.position)) / (ahead.norm() * sweep.chord).max(SAME_POINT)
}

#[inline]
pub fn arc_end(from: Frame, length: f64, turn: f64) -> Frame {
    if turn.abs() < 1e-9 {
        return from.advanced(length);
    }
    let (sin, cos) = (turn / 2.0).sin_cos();
    let along = from.ahead * cos + from.left() * sin;
    let ahead = from.ahead * (cos * cos - sin * sin) + from.left() * (2.0 * sin * cos);
    Frame { position: from.position + along * (2.0 * length * sin / turn), yaw: from.yaw + turn, ahead }
}

/// A path's poses: evenly spaced between stops, with one pose at a change of gear and as few as can be in a spin.
pub fn sample(track: &[Frame], spacing: f64) -> Vec<GridPose> {
    let mut poses = vec![track[0].pose()];
    let sweeps: Vec<_> = sweeps(track).collect();
    let is_smooth = |a: &Sweep, b: &Sweep| {
        let (gear, [before, after]) = (Gear::of(&a.from, &a.to), [a, b].map(slip));
        let slides = before.abs().max(after.abs()) > LEAST_SLIP / 2.0;
        gear == Gear::of(&b.from, &b.to) && (!slides || (before - after).abs() < 1e-3)
    };
    for run in sweeps.chunk_by(is_smooth) {
        let (first, last) = (run[0].from, run[run.len() - 1].to);
        if Gear::of(&first, &run[0].to) == Gear::Spin {
            poses.extend(arc(first, 0.0, run.iter().map(|sweep| sweep.turn).sum()).map(Frame::pose));
            continue;
        }
        let length: f64 = run.iter().map(Sweep::length).sum();
        let (count, mut index, mut passed) = ((length * 1.001 / spacing).ceil(), 1.0, 0.0);
        for sweep in run {
            while index < count && length * index / count <= passed + sweep.length() {
                poses.push(sweep.at((length * index / count - passed) / sweep.length()));
                index += 1.0;
            }
            passed += sweep.length();
        }
        poses.push(last.pose());
    }
    poses
}
