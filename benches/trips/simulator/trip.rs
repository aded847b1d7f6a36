//! One trip, from the first plan until the robot arrives, hits something or runs out of time.

use std::borrow::Cow;

use astar_planner::internals::*;
use fastrand::Rng;

use super::floor::{Floor, HIT, Visitor, contour};
use super::follower::{Follower, Following, TICK, with_turns};
use super::perception::{self, Mapper};

/// The most that a believed pose is off: in metres along each axis, and in radians.
const NOISE: (f64, f64) = (0.015, 0.01);
/// In a crowd, so many of the poses that it plans from are up to so many metres off. It then waits for the next.
const JUMPS: (f64, f64) = (0.03, 1.0);
/// A follower that is done must really be within so many metres and radians of its path's end.
const ARRIVED: f64 = 0.28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scene {
    Static,
    /// People and pallets come and go along the way, and the pose sometimes jumps.
    Crowd,
    /// The map is made on the way.
    Mapping,
}

pub struct Site {
    pub costmap: Costmap,
    pub settings: Settings,
    planner: Planner,
}

pub struct Trip {
    pub start: Pose,
    pub goal: Pose,
    pub scene: Scene,
    pub visitors: Vec<Visitor>,
    pub seed: u64,
}

impl Trip {
    pub const fn new(start: Pose, goal: Pose) -> Self {
        Self { start, goal, scene: Scene::Static, visitors: Vec::new(), seed: 0 }
    }
}

#[derive(Debug)]
pub struct Log {
    /// The first is from the true start, on the whole map with nobody there.
    pub plans: Vec<Plan>,
    pub failures: Vec<PlanError>,
    /// Where the robot really was at each tick.
    pub poses: Vec<Pose>,
    pub contact: Option<Point>,
    pub has_arrived: bool,
}

impl Log {
    pub fn metres(&self) -> f64 {
        length(&self.poses)
    }

    pub fn is_detour(&self) -> bool {
        self.metres() > 1.2 * self.plans[0].length() + 0.3
    }
}

impl Site {
    pub fn new(map: OccupancyGrid, settings: Settings) -> Self {
        let costmap = Costmap::new(map, &settings.robot, &settings.inflation).unwrap();
        // Time is simulated, so a busy machine must not change the outcome.
        Self {
            costmap,
            planner: Planner::new(&Planning { max_planning_time: 60.0, ..settings.planning.clone() }),
            settings,
        }
    }

    /// Nothing if there is no first plan.
    pub fn drive(&self, trip: &Trip, follower: Follower) -> Option<Log> {
        let (rng, mut memory) = (&mut Rng::with_seed(!trip.seed), RouteMemory::default());
        let plan_from = |costmap: &Costmap, start: Pose, memory: &mut RouteMemory| {
            let options = PlanOptions { memory: Some(memory), cancelled: None };
            self.planner.plan_with(costmap, &Request::new(start, trip.goal), options).into_result()
        };
        let first = plan_from(&self.costmap, trip.start, &mut memory).ok()?;
        let mut visitors = trip.visitors.clone();
        if trip.scene == Scene::Crowd {
            visitors.extend((0..=first.length() as usize / 8).map(|_| Visitor::on(&first.poses, rng)));
        }
        let mut mapper =
            (trip.scene == Scene::Mapping).then(|| Mapper::new(self.costmap.geometry(), trip.goal.position));
        if mapper.is_some() {
            memory = RouteMemory::default();
        }
        let seconds = (first.length() * if mapper.is_some() { 40.0 } else { 8.0 }) as u32 + 120;
        let (has_laser, mut floor) = (!visitors.is_empty(), Floor::new(self.costmap.map(), visitors));
        let [outline, inside] = [0.0, HIT].map(|depth| contour(&self.settings.robot, depth));
        let reach = outline.iter().map(|point| point.x.hypot(point.y)).fold(0.0, f64::max);
        let corners = self.settings.robot.footprint.as_ref().map_or(&outline[..], Footprint::corners);

        let mut log = Log {
            plans: vec![first],
            failures: Vec::new(),
            poses: vec![trip.start],
            contact: None,
            has_arrived: false,
        };
        let (mut costmap, mut real, mut is_at_goal) = (Cow::Borrowed(&self.costmap), trip.start, false);
        for second in 0..seconds {
            let mut error = |most: f64| most * (2.0 * rng.f64() - 1.0);
            let mut believed = Pose {
                position: real.position + Vector::new(error(NOISE.0), error(NOISE.0)),
                yaw: real.yaw + error(NOISE.1),
            };
            let jump = Vector::new(error(JUMPS.1), error(JUMPS.1));
            floor.advance_to(f64::from(second), real.position, reach);
            if has_laser {
                perception::scan(costmap.to_mut(), &floor, [real, believed], corners);
            }
            if let Some(mapper) = &mut mapper {
                mapper.update(&mut costmap, &floor, real.position);
            }
            if trip.scene == Scene::Crowd && rng.f64() < JUMPS.0 {
                _ = plan_from(&costmap, Pose { position: believed.position + jump, ..believed }, &mut memory);
                continue;
            }
            match plan_from(&costmap, believed, &mut memory) {
                Ok(plan) => log.plans.push(plan),
                Err(error) => {
                    // Nav2's navigator clears the costmap and tries again.
                    if has_laser {
                        costmap.to_mut().forget(0, |_| true);
                    }
                    log.failures.push(error);
                    continue;
                }
            }
            let path = &log.plans[log.plans.len() - 1].poses;
            let path = if self.settings.robot.footprint.is_some() { path.clone() } else { with_turns(path) };
            let mut following = Following::new(follower, believed, &path, is_at_goal);
            for _ in 0..(1.0 / TICK).round() as u32 {
                let Some((metres, turn)) = following.command(believed) else {
                    let end = path[path.len() - 1];
                    log.has_arrived = end.position.distance(real.position) < ARRIVED
                        && turn_between(end.yaw, real.yaw).abs() < ARRIVED;
                    following.is_at_goal = false;
                    break;
                };
                let lock = metres.abs() / self.settings.planning.minimum_turning_radius;
                let turn = if lock.is_finite() { turn.clamp(-lock, lock) } else { turn };
                let step = Pose::new(metres * (turn / 2.0).cos(), metres * (turn / 2.0).sin(), turn);
                (real, believed) = (real.compose(step), believed.compose(step));
                log.poses.push(real);
                let (sin, cos) = real.yaw.sin_cos();
                let placed = |at: &Point| real.position + Vector::new(at.x * cos - at.y * sin, at.x * sin + at.y * cos);
                log.contact = inside.iter().map(placed).find(|&point| floor.is_wall(point) || floor.is_visitor(point));
                if log.contact.is_some() {
                    return Some(log);
                }
            }
            if log.has_arrived {
                break;
            }
            is_at_goal = following.is_at_goal;
        }
        Some(log)
    }
}
