//! Two controllers for a robot that cannot slide sideways. Each gives the metres and radians to move in one tick.

use std::f64::consts::FRAC_PI_4;

use astar_planner::internals::*;

/// In seconds.
pub const TICK: f64 = 0.05;
/// The most metres and radians in a tick.
const STRIDE: f64 = 0.5 * TICK;
const TURN: f64 = 1.0 * TICK;
/// The obeying follower steers back to the path over so many metres.
const CONVERGENCE: f64 = 1.5;
/// It turns on the spot where a heading is further than this from the way to the next pose.
const CORNER: f64 = 0.25;
/// A round robot does not turn about for the last so many metres.
const NEAR_ENOUGH: f64 = 0.06;
/// As in Nav2's stock file: the lookahead, the radius below which it slows down, and the goal checker's tolerances.
const LOOKAHEAD: f64 = 0.6;
const SLOW_RADIUS: f64 = 0.9;
const GOAL_TOLERANCE: (f64, f64) = (0.25, 0.25);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Follower {
    /// Obeys headings and gears.
    Obeying,
    /// Pure pursuit, forwards and by positions alone.
    Plain,
}

/// A follower with a path.
pub struct Following {
    follower: Follower,
    /// What is left, the next pose last.
    poses: Vec<Pose>,
    goal: Pose,
    /// Once it is near enough, it only turns.
    pub is_at_goal: bool,
}

impl Following {
    pub fn new(follower: Follower, robot: Pose, path: &[Pose], is_at_goal: bool) -> Self {
        let mut poses = if follower == Follower::Obeying { ticks(robot, path) } else { path.to_vec() };
        poses.reverse();
        Self { follower, poses, goal: path[path.len() - 1], is_at_goal }
    }

    /// Nothing once it has arrived.
    pub fn command(&mut self, robot: Pose) -> Option<(f64, f64)> {
        if self.follower == Follower::Plain {
            return self.pursue(robot);
        }
        let target = self.poses.pop()?;
        let way = seen_from(robot, target.position);
        let correction = (way.y / CONVERGENCE * way.x / STRIDE).clamp(-0.1, 0.1);
        Some((way.x, turn_between(robot.yaw, target.yaw + correction)))
    }

    fn pursue(&mut self, robot: Pose) -> Option<(f64, f64)> {
        let distance = |pose: &Pose| pose.position.distance(robot.position);
        self.is_at_goal |= distance(&self.goal) < GOAL_TOLERANCE.0;
        if self.is_at_goal {
            let turn = turn_between(robot.yaw, self.goal.yaw);
            return (turn.abs() > GOAL_TOLERANCE.1).then_some((0.0, turn.clamp(-TURN, TURN)));
        }
        let soon = self.poses.len().saturating_sub(50)..self.poses.len();
        let nearest = soon.min_by(|&a, &b| distance(&self.poses[a]).total_cmp(&distance(&self.poses[b])))?;
        self.poses.truncate(nearest + 1);
        let carrot = self.poses.iter().rev().find(|pose| distance(pose) >= LOOKAHEAD).unwrap_or(&self.goal);
        let way = seen_from(robot, carrot.position);
        let (bearing, curvature) = (way.y.atan2(way.x), 2.0 * way.y / way.norm_squared());
        if bearing.abs() > FRAC_PI_4 {
            return Some((0.0, TURN.copysign(bearing)));
        }
        let stride = STRIDE * (SLOW_RADIUS * curvature.abs()).recip().clamp(0.5, 1.0);
        Some((stride, stride * curvature))
    }
}

fn seen_from(robot: Pose, point: Point) -> Vector {
    let (way, (sin, cos)) = (point - robot.position, robot.yaw.sin_cos());
    Vector::new(way.x * cos + way.y * sin, way.y * cos - way.x * sin)
}

/// A round robot's path has corners without a turn on the spot. This adds them.
pub fn with_turns(path: &[Pose]) -> Vec<Pose> {
    if length(path) < NEAR_ENOUGH {
        return vec![Pose { position: path[0].position, ..path[path.len() - 1] }];
    }
    let mut poses = vec![path[0]];
    for pair in path.windows(2) {
        let way = pair[1].position - pair[0].position;
        let yaw = way.y.atan2(way.x);
        if pair.iter().any(|pose| turn_between(pose.yaw, yaw).abs() > CORNER) {
            poses.extend(pair.iter().map(|&pose| Pose { yaw, ..pose }));
        }
        poses.push(pair[1]);
    }
    poses
}

/// Where the robot should be after each tick.
fn ticks(robot: Pose, path: &[Pose]) -> Vec<Pose> {
    let stations = [&[robot], path].concat();
    let (mut poses, mut spare) = (Vec::new(), 0.0);
    let mut last_way = Vector::zeros();
    for pair in stations.windows(2) {
        let (way, turn) = (pair[1].position - pair[0].position, turn_between(pair[0].yaw, pair[1].yaw));
        let duration = (way.norm() / STRIDE).max(turn.abs() / TURN);
        // It stops to change gear.
        if way.dot(&std::mem::replace(&mut last_way, way)) < 0.0 {
            poses.push(pair[0]);
            spare = 0.0;
        }
        let mut time = 1.0 - spare;
        while time <= duration {
            poses.push(Pose {
                position: pair[0].position + way * (time / duration),
                yaw: pair[0].yaw + turn * time / duration,
            });
            time += 1.0;
        }
        spare = 1.0 - (time - duration);
    }
    poses.push(path[path.len() - 1]);
    poses
}
