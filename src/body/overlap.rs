//! Getting out of a pose in which the body covers a wall.

use std::f64::consts::PI;

use super::shape::PIECE_TURN;
use super::{Body, End, direction, lattice, turn_on_the_spot};
use crate::costmap::{INSCRIBED, LETHAL, Terrain};
use crate::map::{Cell, GridPoint as Point, GridPose as Pose};
use crate::path::cells_along;

/// The furthest that the robot drives to get out, in radii.
const LONGEST_RUN: f64 = 5.0;
/// Cells between the poses at which the overlap is measured.
const RUN_STEP: f64 = 0.5;
/// How much deeper, in cells, the overlap may get if no way out avoids that. A robot that lies along a
/// wall cannot turn its nose away without its tail swinging in.
const SWING: f64 = 0.5;
const NOISE: f64 = 0.02;
/// Small turns are tried more finely than large ones.
const FINE_TURNS: u32 = 8;

impl Body<'_> {
    /// A track that turns on the spot and then drives straight until the body is free, if one makes nothing worse.
    pub fn way_out(&self, start: End) -> Option<Vec<Pose>> {
        let poses = lattice::yaws().map(|yaw| Pose { position: start.position, yaw });
        let start =
            start.pose().or_else(|| poses.into_iter().min_by(|&a, &b| self.overlap(a).total_cmp(&self.overlap(b))))?;
        [NOISE, SWING].into_iter().find_map(|allowance| {
            let limit = self.overlap(start).max(0.0) + allowance;
            // The best so far: the distance that the corners travel, the turn and the last pose.
            let mut best: Option<(f64, f64, Pose)> = None;
            for sign in [1.0, -1.0] {
                let fine = (0..FINE_TURNS).map(|index| f64::from(index) * PIECE_TURN / 4.0);
                let coarse = (FINE_TURNS / 4..(PI / PIECE_TURN) as u32).map(|index| f64::from(index) * PIECE_TURN);
                let turned = fine.chain(coarse).map(|turn| (turn, Pose { yaw: start.yaw + sign * turn, ..start }));
                for (turn, pose) in turned.take_while(|&(_, pose)| self.overlap(pose) <= limit) {
                    for gear in [1.0, -1.0] {
                        let spent = turn * self.reach();
                        let budget = best.map_or(f64::INFINITY, |best| best.0 - spent).min(LONGEST_RUN * self.reach());
                        if let Some((run, out)) = self.run_out(pose, gear, budget, limit) {
                            best = Some((spent + run, sign * turn, out));
                        }
                    }
                }
            }
            best.map(|(_, turn, out)| [start].into_iter().chain(turn_on_the_spot(start, turn)).chain([out]).collect())
        })
    }

    /// How far the robot must drive straight to be free, and where it then is.
    fn run_out(&self, from: Pose, gear: f64, budget: f64, limit: f64) -> Option<(f64, Pose)> {
        let ahead = direction(from.yaw) * gear;
        for run in (0..).map(|step| f64::from(step) * RUN_STEP).take_while(|&run| run < budget) {
            let pose = Pose { position: from.position + ahead * run, ..from };
            let overlap = self.overlap(pose);
            if overlap > limit || !self.centre_may_pass(from.position, pose.position) {
                return None;
            } else if overlap < -self.margin - NOISE && self.costs.cost(Cell::containing(pose.position)) != INSCRIBED {
                return Some((run, pose));
            }
        }
        None
    }

    /// The overlap stops growing once a wall reaches the body's middle, so that alone would let the robot through it.
    fn centre_may_pass(&self, from: Point, to: Point) -> bool {
        let start = self.costs.terrain(Cell::containing(from));
        let may_enter =
            |cell| self.costs.cost(cell) != LETHAL || (start != Terrain::Floor && self.costs.terrain(cell) == start);
        self.costs.geometry().contains(Cell::containing(to))
            && cells_along(from, to).all(may_enter)
            && (start == Terrain::Unknown || self.keeps_to_known(from, to))
    }

    /// How many of a path's first poses lead out of an overlap without making it worse. 0 if it starts in none, or they do not.
    pub fn length_of_way_out(&self, poses: &[Pose]) -> usize {
        let Some(&start) = poses.first().filter(|&&start| !self.is_clear(&[start])) else { return 0 };
        let limit = self.overlap(start).max(0.0) + SWING + NOISE;
        let is_no_worse = |pose: &&Pose| {
            (pose.position - start.position).norm() <= LONGEST_RUN * self.reach() + 1.0
                && self.overlap(**pose) <= limit
                && self.centre_may_pass(start.position, pose.position)
        };
        // A wall's cells pass under the body one by one, so it may be free for a moment before it is out.
        let no_worse = poses.iter().take_while(is_no_worse).count();
        let last_hit = self.collisions(&poses[..no_worse]).last().unwrap_or(0);
        if no_worse > 0 && self.is_clear(&poses[last_hit..=last_hit]) { last_hit + 1 } else { 0 }
    }
}
