//! What a robot was last told, for each of its goals.

use std::sync::Arc;

use super::context::GridStop;
use super::resume::OldPath;
use super::steadiness::OldRoute;
use crate::map::{Geometry, GridPoint, Point, turn_between};
use crate::settings::Planning;

/// Legs that are remembered, and the points that they may have in all.
const MOST_LEGS: usize = 256;
const MOST_POINTS: usize = 1_000_000;
/// Legs of one tour that are remembered. Later ones are too far ahead to matter yet.
const LEGS_OF_A_TOUR: usize = 64;
/// A request that starts further than this from a leg, in metres, is not by a robot on it.
const FURTHEST_ASTRAY: f64 = 2.0;
/// Of legs that pass within so many metres of each other, the newest counts.
const ALIKE: f64 = 0.5;

/// The routes that were last planned, which keep replans steady. Pass it with each request.
///
/// A request gets the route to its own goal that passes by its start, so other queries do not disturb a robot's.
/// It holds 256 at most, and forgets first those that nobody has followed. Other settings make it forget all.
#[derive(Clone, Debug, Default)]
pub struct RouteMemory {
    /// What the legs were planned with.
    settings: Planning,
    /// The newest last.
    legs: Vec<OldLeg>,
    /// Nav2 asks a plugin for a tour leg by leg, so a request that starts where the last one ended continues its tour.
    tour: Option<(Point, usize)>,
}

#[derive(Clone, Debug)]
struct OldLeg {
    goal: Point,
    yaw: Option<f64>,
    /// Shared, so that a copy of the memory is cheap.
    way: Arc<Way>,
    /// The way's length, at hand.
    points: usize,
    is_followed: bool,
}

/// A leg as it was planned. It outlives a change of the map's size or origin.
#[derive(Clone, Debug)]
pub(super) enum Way {
    Cells(OldRoute),
    Poses(OldPath),
}

impl Way {
    fn len(&self) -> usize {
        match self {
            Self::Cells(route) => route.steps.len(),
            Self::Poses(path) => path.poses.len(),
        }
    }

    /// The metres from a point to the nearest of its first so many.
    fn distance(&self, from: Point, count: usize) -> f64 {
        let nearer = |least: f64, squared: f64| if squared < least { squared } else { least };
        match self {
            Self::Cells(route) => {
                let (from, cells) = (route.geometry.to_grid(from), route.cells().take(count));
                let squared = cells.map(|(cell, _)| (cell.centre() - from).norm_squared());
                squared.fold(f64::INFINITY, nearer).sqrt() * route.geometry.resolution()
            }
            Self::Poses(path) => {
                let squared = path.poses.iter().take(count).map(|(pose, _)| (pose.position - from).norm_squared());
                squared.fold(f64::INFINITY, nearer).sqrt()
            }
        }
    }
}

impl RouteMemory {
    /// An old path may be one that the robot can no longer drive, as with a new turning radius.
    pub(super) fn keep_only_for(&mut self, settings: &Planning) {
        if self.settings != *settings {
            *self = Self { settings: settings.clone(), ..Self::default() };
        }
    }

    /// Runs `plan` with the way that a request's robot was last given, if any, and remembers the new one with its end.
    pub(super) fn replan<T, E>(
        &mut self,
        geometry: &Geometry,
        [from, to]: [GridStop; 2],
        plan: impl FnOnce(Option<&Way>) -> Result<(T, Way, GridPoint), E>,
    ) -> Result<T, E> {
        let ([start, goal], cell) = ([from, to].map(|stop| geometry.to_world(stop.position)), geometry.resolution());
        let yaw = to.yaw.map(|yaw| yaw + geometry.origin().yaw);
        let is_same_goal = |leg: &OldLeg| {
            leg.goal.distance(goal) <= cell
                && leg.yaw.zip(yaw).map_or(leg.yaw == yaw, |(old, new)| turn_between(old, new).abs() < 0.05)
        };
        let distances = self.legs.iter().enumerate().rev().filter(|(_, leg)| is_same_goal(leg));
        let distances = distances.map(|(index, leg)| (index, leg.way.distance(start, leg.points)));
        let near = distances.filter(|&(_, distance)| distance <= FURTHEST_ASTRAY + cell);
        let old = near.min_by_key(|&(_, distance)| (distance / ALIKE) as u32).map(|(index, _)| index);

        // After a failure all stays as it is: a passing obstacle is no reason to forget the way.
        let (leg, way, end) = plan(old.map(|index| &*self.legs[index].way))?;
        let legs_before = self.tour.filter(|(end, _)| end.distance(start) <= cell).map_or(0, |(_, legs)| legs);
        self.tour = Some((geometry.to_world(end), legs_before + 1));
        // Somebody who joins further along may be another robot.
        let old = old.filter(|&index| self.legs[index].way.distance(start, 1) <= 2.0 * FURTHEST_ASTRAY + cell);
        let is_followed = old.map(|index| self.legs.remove(index)).is_some();
        if legs_before < LEGS_OF_A_TOUR {
            self.legs.push(OldLeg { goal, yaw, points: way.len(), way: way.into(), is_followed });
            self.trim();
        }
        Ok(leg)
    }

    fn trim(&mut self) {
        while self.legs.len() > MOST_LEGS || self.legs.iter().map(|leg| leg.points).sum::<usize>() > MOST_POINTS {
            let followed = self.legs.iter().filter(|leg| leg.is_followed).count();
            let idle = self.legs[..self.legs.len() - 1].iter().position(|leg| !leg.is_followed);
            self.legs.remove(idle.filter(|_| followed <= MOST_LEGS / 2).unwrap_or(0));
        }
    }
}
