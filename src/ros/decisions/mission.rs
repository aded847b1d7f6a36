//! The standalone node's standing goal, and when to plan to it.

use std::mem;
use std::time::{Duration, Instant};

use crate::map::{DEMO_GOAL, DEMO_START, GridPoint, Point, Pose, squared_distance};

/// Time for discovery to find a robot, before the demo's path goes out on the topic that steers one.
const DEMO_DELAY: Duration = Duration::from_secs(2);
/// Time for a localiser to act on a pose estimate.
const RELOCALISATION: Duration = Duration::from_secs(1);
/// In metres, as for Nav2's goal checker.
const ARRIVAL_RADIUS: f64 = 0.25;
/// In metres: more than a follower cuts off a corner.
pub const REPLAN_DISTANCE: f64 = 0.5;

/// A pose fixed in the map's frame, so that it does not drift with the frame that it came in.
#[derive(Clone, Debug, PartialEq)]
pub struct Pinned {
    pub frame: String,
    pub pose: Pose,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Demo {
    Due(Instant),
    Serving,
    Over,
}

pub struct Mission {
    pub demo: Demo,
    /// The start, while TF cannot place the robot.
    pub estimate: Option<Pinned>,
    pub goal: Option<Pinned>,
    /// How many metres the robot may stray from `route`.
    pub replan_distance: f64,
    /// The start of the last plan, and then its path if it found one. Empty without a start.
    route: Vec<Point>,
    is_localised: bool,
    plan_at: Option<Instant>,
}

impl Mission {
    pub fn new(now: Instant) -> Self {
        let demo = Demo::Due(now + DEMO_DELAY);
        let (replan_distance, route) = (REPLAN_DISTANCE, Vec::new());
        Self { demo, estimate: None, goal: None, replan_distance, route, is_localised: false, plan_at: None }
    }

    /// Begins the demo if its time has come, and says so.
    pub fn begin_demo(&mut self, frame: &str, now: Instant) -> bool {
        let is_due = matches!(self.demo, Demo::Due(time) if now >= time);
        if is_due {
            self.demo = Demo::Serving;
            self.estimate.get_or_insert(Pinned { frame: frame.into(), pose: DEMO_START });
            self.goal.get_or_insert(Pinned { frame: frame.into(), pose: DEMO_GOAL });
        }
        is_due
    }

    /// Rules the demo out for good, and says whether it was being served.
    pub fn end_demo(&mut self) -> bool {
        let was_serving = mem::replace(&mut self.demo, Demo::Over) == Demo::Serving;
        if was_serving {
            self.estimate = None;
            self.drop_goal();
        }
        was_serving
    }

    /// Takes a pose estimate as the start, unless TF has the robot and so the estimate is for its localiser.
    pub fn set_estimate(&mut self, estimate: Pinned, tf_has_robot: bool, now: Instant) {
        if !tf_has_robot {
            self.estimate = Some(estimate);
        }
        self.replan_by(if tf_has_robot { now + RELOCALISATION } else { now });
    }

    pub fn set_goal(&mut self, goal: Pinned, now: Instant) {
        self.drop_goal();
        self.goal = Some(goal);
        self.replan_by(now);
    }

    /// Says whether there was one.
    pub fn drop_goal(&mut self) -> bool {
        (self.route, self.plan_at) = (Vec::new(), None);
        self.goal.take().is_some()
    }

    /// Takes note of a plan to the goal. The path is empty if it failed.
    pub fn set_path(&mut self, start: Option<Pose>, path: &[Pose]) {
        self.route = start.iter().chain(path).map(|pose| pose.position).collect();
        // The pose may have been stale for just this moment, and `follow` must still see it return.
        self.is_localised &= start.is_some();
    }

    /// Takes the robot's pose, if TF has a fresh one, and says whether it has just arrived.
    ///
    /// Losing the robot makes a plan due too: it fails, which withdraws the path and says why.
    pub fn follow(&mut self, robot: Option<Pose>, now: Instant) -> bool {
        if mem::replace(&mut self.is_localised, robot.is_some()) != robot.is_some() {
            // If TF loses the robot again, it will long have left this place.
            self.estimate.take_if(|_| robot.is_some());
            self.replan_by(now);
            return false;
        }
        let Some(Pose { position, .. }) = robot else { return false };
        // The path does not end at the goal if that was moved.
        if matches!(self.route[..], [_, .., end] if end.distance(position) <= ARRIVAL_RADIUS) {
            return self.drop_goal();
        }
        if self.distance_from_route(position).is_some_and(|metres| metres > self.replan_distance) {
            self.replan_by(now);
        }
        false
    }

    fn distance_from_route(&self, robot: Point) -> Option<f64> {
        let corners = self.route.iter().map(|&corner| GridPoint::from(corner - robot));
        let segments = corners.clone().take(1).chain(corners.clone()).zip(corners);
        segments.map(|(from, to)| squared_distance(GridPoint::origin(), from, to)).reduce(f64::min).map(f64::sqrt)
    }

    pub fn replan_by(&mut self, time: Instant) {
        self.plan_at = self.goal.as_ref().map(|_| self.plan_at.map_or(time, |earlier| earlier.min(time)));
    }

    /// Until the demo is decided on, a goal without a map waits instead of failing.
    pub fn is_due(&self, now: Instant) -> bool {
        !matches!(self.demo, Demo::Due(_)) && self.plan_at.is_some_and(|time| now >= time)
    }

    /// The goal, if a plan to it is due. None is then due until there is a new reason.
    pub fn take_due(&mut self, now: Instant) -> Option<Pinned> {
        self.is_due(now).then(|| self.plan_at.take().and(self.goal.clone()))?
    }
}
