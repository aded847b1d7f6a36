//! The standalone node's standing goal, and when to plan to it.

use std::mem;
use std::time::{Duration, Instant};

use crate::map::{DEMO_GOAL, DEMO_START, Point, Pose};

/// Time for discovery to find a robot, before the demo's path goes out on the topic that steers one.
const DEMO_DELAY: Duration = Duration::from_secs(2);
/// Time for a localiser to act on a pose estimate.
const RELOCALISATION: Duration = Duration::from_secs(1);
/// In metres, as for Nav2's goal checker.
const ARRIVAL_RADIUS: f64 = 0.25;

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
    /// Where the present path ends, which is not at the goal if that was moved.
    pub destination: Option<Point>,
    is_localised: bool,
    plan_at: Option<Instant>,
}

impl Mission {
    pub fn new(now: Instant) -> Self {
        let demo = Demo::Due(now + DEMO_DELAY);
        Self { demo, estimate: None, goal: None, destination: None, is_localised: false, plan_at: None }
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
            (self.estimate, self.goal, self.destination, self.plan_at) = (None, None, None, None);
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

    pub fn set_goal(&mut self, goal: Option<Pinned>, now: Instant) {
        (self.goal, self.destination, self.plan_at) = (goal, None, None);
        self.replan_by(now);
    }

    /// Takes the robot's pose, if TF has a fresh one, and says whether it has just arrived.
    pub fn follow(&mut self, robot: Option<Pose>, now: Instant) -> bool {
        let was_localised = mem::replace(&mut self.is_localised, robot.is_some());
        let Some(robot) = robot else { return false };
        if !was_localised {
            // If TF loses the robot again, it will long have left this place.
            self.estimate = None;
            self.replan_by(now);
        }
        let has_arrived =
            was_localised && self.destination.is_some_and(|end| end.distance(robot.position) <= ARRIVAL_RADIUS);
        if has_arrived {
            self.set_goal(None, now);
        }
        has_arrived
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
