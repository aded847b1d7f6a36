//! From a track to poses that drive well: short cuts, curves where they fit, and even spacing.

use super::{Body, MAX_SLIP, heading, moves, reverses, rolls, turn_between, turn_on_the_spot};
use crate::map::{GridPoint as Point, GridPose as Pose};
use crate::path::{CostSurface, furthest, pose_spacing};

/// The longest, in radii, that a curve begins before its corner.
const LONGEST_ARM: f64 = 2.0;
/// The shares of the longest possible curve that are tried.
const SHARES: [f64; 4] = [1.0, 0.6, 0.35, 0.2];

/// A place where a track turns: the pose on arrival, and the turn in all.
#[derive(Clone, Copy)]
struct Corner {
    arrival: Pose,
    turn: f64,
}

impl Corner {
    fn departure(self) -> Pose {
        Pose { yaw: self.arrival.yaw + self.turn, ..self.arrival }
    }
}

/// A clear track's corners. Turns that follow each other add up, to one that sweeps no more than they do.
fn corners(track: &[Pose]) -> Vec<Corner> {
    let corner = |poses: &[Pose]| Corner {
        arrival: poses[0],
        turn: poses.windows(2).map(|pair| turn_between(pair[0].yaw, pair[1].yaw)).sum(),
    };
    track.chunk_by(|&a, &b| !moves(a, b)).map(corner).collect()
}

/// The same track with no needless poses.
pub fn tidy(track: &[Pose]) -> Vec<Pose> {
    corners(track)
        .into_iter()
        .flat_map(|corner| [corner.arrival].into_iter().chain(turn_on_the_spot(corner.arrival, corner.turn)))
        .collect()
}

impl Body<'_> {
    /// Replaces stretches of a clear track by straight runs in the same gear that cost no more and have no less room.
    pub(super) fn shorten(&self, surface: &CostSurface, track: &[Pose]) -> Vec<Pose> {
        let cost = |a: Point, b: Point| (b - a).norm() + surface.extra_cost(a, b, f64::INFINITY);
        let corners = corners(track);
        let mut costs = vec![0.0];
        for pair in corners.windows(2) {
            costs.push(costs[costs.len() - 1] + cost(pair[0].arrival.position, pair[1].arrival.position));
        }
        let backwards = |index: usize| reverses(corners[index].departure(), corners[index + 1].arrival);
        let room_into = |pair: &[Corner]| self.room_along(&[pair[0].departure(), pair[1].arrival]);
        let rooms: Vec<_> = corners.windows(2).map(room_into).collect();
        let mut short = vec![track[0]];
        let mut from = 0;
        while from + 1 < corners.len() {
            let (here, gear) = (short[short.len() - 1], backwards(from));
            let link = |to: usize| {
                let there = corners[to].departure();
                let yaw = heading(here.position, there.position, gear);
                [here, Pose { yaw, ..here }, Pose { yaw, ..there }, there]
            };
            let is_better = |to: usize| {
                let [a, .., b] = link(to).map(|pose| pose.position);
                // A little dearer is still better than a zigzag.
                (from..to).all(|index| backwards(index) == gear)
                    && moves(here, corners[to].arrival)
                    && cost(a, b) <= 1.03 * (costs[to] - costs[from])
                    && self.keeps_to_known(a, b)
                    && self.with_room(rooms[from..to].iter().copied().min().unwrap_or(0)).is_clear(&link(to)[1..3])
                    && self.is_clear(&link(to))
            };
            let to = furthest(from + 1, corners.len() - 1, is_better);
            if to > from + 1 {
                short.extend(link(to));
            } else {
                let [before, after] = [corners[from], corners[to]];
                short.extend(turn_on_the_spot(here, if from == 0 { before.turn } else { 0.0 }));
                short.extend([after.arrival].into_iter().chain(turn_on_the_spot(after.arrival, after.turn)));
            }
            from = to;
        }
        if corners.len() == 1 { track.to_vec() } else { short }
    }

    /// Densely spaced poses along a track. A corner becomes a curve where one fits, and stays a turn on the spot elsewhere.
    pub(super) fn finish(&self, track: &[Pose]) -> Vec<Pose> {
        let spacing = pose_spacing(self.costs.geometry());
        let corners = corners(track);
        let mut poses = vec![corners[0].arrival];
        for (index, corner) in corners.iter().enumerate() {
            let neighbours = index.checked_sub(1).and_then(|before| corners.get(before..index + 2));
            let curve = neighbours.and_then(|three| self.curve(three, spacing));
            let stop = || [corner.arrival].into_iter().chain(turn_on_the_spot(corner.arrival, corner.turn)).collect();
            let next: Vec<_> = curve.unwrap_or_else(stop);
            poses.extend(evenly(&[poses[poses.len() - 1], next[0]], spacing).into_iter().skip(1));
            poses.extend(&next[1..]);
        }
        // Spacing evenly across the joints moves the poses by a hair, which may be too much.
        let backwards = |pair: &[Pose]| reverses(pair[0], pair[1]);
        let steps: Vec<_> = poses.windows(2).collect();
        let mut even = vec![poses[0]];
        for run in steps.chunk_by(|a, b| moves(a[0], a[1]) && moves(b[0], b[1]) && backwards(a) == backwards(b)) {
            let run: Vec<_> = [run[0][0]].into_iter().chain(run.iter().map(|pair| pair[1])).collect();
            let spaced =
                Some(evenly(&run, spacing)).filter(|spaced| run.len() > 2 && rolls(spaced) && self.is_drivable(spaced));
            even.extend(&spaced.unwrap_or(run)[1..]);
        }
        even
    }

    fn is_drivable(&self, poses: &[Pose]) -> bool {
        poses.windows(2).all(|pair| self.keeps_to_known(pair[0].position, pair[1].position)) && self.is_clear(poses)
    }

    /// A quadratic Bézier curve in place of the middle one of three corners, with as much room as that has.
    fn curve(&self, three: &[Corner], spacing: f64) -> Option<Vec<Pose>> {
        let &[before, corner, after] = three else { return None };
        let backwards = reverses(before.departure(), corner.arrival);
        if backwards != reverses(corner.departure(), after.arrival) || corner.turn.abs() > 2.5 {
            return None;
        }
        let apex = corner.arrival.position;
        let [behind, ahead] = [before, after].map(|other| other.arrival.position - apex);
        let longest = (behind.norm().min(ahead.norm()) / 2.0).min(LONGEST_ARM * self.reach());
        let curve = |share: f64| {
            let [behind, ahead] = [behind, ahead].map(|arm| arm.normalize() * longest * share);
            let pieces = (2.0 * longest * share / spacing).ceil() as u32;
            let pose = |t: f64| {
                let yaw = heading(Point::from(behind * (1.0 - t)), Point::from(ahead * t), backwards);
                Pose { position: apex + behind * (1.0 - t).powi(2) + ahead * t.powi(2), yaw }
            };
            (0..=pieces).map(|piece| pose(f64::from(piece) / f64::from(pieces))).collect::<Vec<_>>()
        };
        let full = curve(1.0);
        // A stop for a slight turn would cost more than the room is worth.
        let room = if corner.turn.abs() > MAX_SLIP {
            self.room_along(&[full[0], corner.arrival, corner.departure(), full[full.len() - 1]])
        } else {
            0
        };
        let body = self.with_room(room);
        SHARES.into_iter().map(curve).take_while(|curve| rolls(curve)).find(|curve| body.is_drivable(curve))
    }
}

/// Poses at most `spacing` apart along others that all move, with the headings interpolated.
pub fn evenly(poses: &[Pose], spacing: f64) -> Vec<Pose> {
    let length = crate::path::grid_length(poses);
    if poses.len() == 2 && !moves(poses[0], poses[1]) {
        return poses[..1].to_vec();
    }
    let count = (length / spacing).ceil() as u32;
    let (mut segment, mut passed) = (0, 0.0);
    let between = (1..count).map(|index| {
        let distance = length * f64::from(index) / f64::from(count);
        loop {
            let (from, to) = (poses[segment], poses[segment + 1]);
            let step = (to.position - from.position).norm();
            if distance <= passed + step || segment + 2 == poses.len() {
                let share = (distance - passed) / step;
                break Pose {
                    position: from.position.lerp(&to.position, share),
                    yaw: from.yaw + turn_between(from.yaw, to.yaw) * share,
                };
            }
            (segment, passed) = (segment + 1, passed + step);
        }
    });
    [poses[0]].into_iter().chain(between).chain([poses[poses.len() - 1]]).collect()
}
