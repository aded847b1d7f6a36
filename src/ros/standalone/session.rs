//! The worker's state, and its decisions: when to plan, from where, and on which map.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::map_msgs::msg::OccupancyGridUpdate;
use r2r::std_msgs::msg::Header;

use super::maps::Maps;
use super::options::Options;
use super::outputs::{Answer, Outputs, Refusal};
use crate::map::{DEMO_GOAL, DEMO_START, OccupancyGrid, Point, Pose};
use crate::planner::{Failure, Planner, Request};
use crate::ros::convert;
use crate::ros::map_topic::Map;
use crate::ros::node::Node;
use crate::ros::tf::Tf;
use crate::ros::worker::Worker;

/// Time for discovery to find a robot, before the demo's path goes out on the topic that steers one.
const DEMO_DELAY: Duration = Duration::from_secs(2);
/// How long a pose waits for the transforms of its stamp, as in Nav2.
const TRANSFORM_PATIENCE: Duration = Duration::from_millis(300);
/// Time for a localiser to act on a pose estimate.
const RELOCALISATION: Duration = Duration::from_secs(1);
/// In metres, as for Nav2's goal checker.
const ARRIVAL_RADIUS: f64 = 0.25;

const TF_ERROR: &str = "tf_error";
const NO_MAP: &str = "no_map";

pub enum Event {
    Options(Box<Options>),
    MapPublisherFound,
    Map(Map),
    MapUpdate(OccupancyGridUpdate),
    Estimate(PoseStamped),
    Goal(PoseStamped),
}

#[derive(Clone, Copy, PartialEq)]
enum Demo {
    Due(Instant),
    Serving,
    Over,
}

pub struct Session {
    options: Options,
    map_topic: String,
    maps: Maps,
    planner: Planner,
    tf: Tf,
    outputs: Outputs,
    demo: Demo,
    /// Whether TF has placed the robot on the map.
    localised: bool,
    /// As they came. Only the newest is transformed, since each may wait for TF.
    new_estimate: Option<PoseStamped>,
    new_goal: Option<PoseStamped>,
    estimate: Option<PoseStamped>,
    goal: Option<PoseStamped>,
    /// Where the present path ends, which is not at the goal if that was moved.
    destination: Option<Point>,
    plan_at: Option<Instant>,
}

impl Worker for Session {
    type Event = Event;

    fn receive(&mut self, event: Event) {
        // First, so that a robot's goal is never taken for one of the demo's.
        if matches!(event, Event::MapPublisherFound | Event::Map(_)) || self.robot_ends_demo() {
            self.end_demo();
        }
        match event {
            Event::Options(options) => self.configure(*options),
            Event::MapPublisherFound => {}
            Event::Map(map) => self.maps.replace(map),
            Event::MapUpdate(update) => self.maps.update(update),
            Event::Estimate(estimate) => self.new_estimate = Some(estimate),
            Event::Goal(goal) => self.new_goal = Some(goal),
        }
    }

    fn work(&mut self, stopping: &dyn Fn() -> bool) -> bool {
        match self.demo {
            _ if self.robot_ends_demo() => self.end_demo(),
            Demo::Due(time) if Instant::now() >= time => self.begin_demo(),
            _ => {}
        }
        if let Some(estimate) = self.new_estimate.take() {
            self.set_estimate(&estimate);
        }
        if let Some(goal) = self.new_goal.take() {
            self.set_goal(&goal);
        }
        self.follow_robot();
        // After new requests, but before new maps, of which there may be no end.
        if !self.plan_is_due() {
            let map = self.maps.current();
            let frame = map.map_or(&self.options.global_frame, |map| &map.frame);
            self.outputs.follow_up(frame, map, &self.planner, stopping);
        }

        let costs_changed = self.maps.apply();
        if costs_changed {
            self.outputs.forget_search();
            self.replan_within(Duration::ZERO);
        }
        let planning = self.plan_is_due();
        if planning {
            self.plan(stopping);
        }
        if let Some(map) = self.maps.current().filter(|_| costs_changed) {
            self.outputs.publish_costmap(map);
        }
        self.outputs.publish_diagnostics(self.maps.current());
        costs_changed || planning
    }
}

impl Session {
    pub fn new(node: &mut Node, map_topic: String, maps: Maps) -> Result<Self> {
        Ok(Self {
            options: Options::default(),
            map_topic,
            maps,
            planner: Planner::default(),
            tf: Tf::listen(node)?,
            outputs: Outputs::new(node)?,
            demo: Demo::Due(Instant::now() + DEMO_DELAY),
            localised: false,
            new_estimate: None,
            new_goal: None,
            estimate: None,
            goal: None,
            destination: None,
            plan_at: None,
        })
    }

    fn frame(&self) -> &str {
        self.maps.frame().unwrap_or(&self.options.global_frame)
    }

    fn configure(&mut self, options: Options) {
        if !options.map_file.is_empty() {
            self.end_demo();
            self.outputs.anchor(&options.global_frame);
        }
        self.maps.configure(&options.settings);
        self.options = options;
        self.outputs.begin_request();
    }

    fn robot_ends_demo(&self) -> bool {
        self.demo != Demo::Over && self.tf.knows(&self.options.robot_base_frame)
    }

    fn begin_demo(&mut self) {
        log::info!("Nobody publishes {} and TF knows no robot, so this is the demo map", self.map_topic);
        let frame = &self.options.global_frame;
        self.demo = Demo::Serving;
        self.outputs.anchor(frame);
        self.maps.replace(Map { frame: frame.clone(), grid: OccupancyGrid::demo() });
        self.estimate.get_or_insert(timeless(frame, DEMO_START));
        self.goal.get_or_insert(timeless(frame, DEMO_GOAL));
    }

    fn end_demo(&mut self) {
        if std::mem::replace(&mut self.demo, Demo::Over) == Demo::Serving {
            log::info!("A map or a robot has appeared, so the demo is over");
            (self.new_estimate, self.estimate, self.new_goal, self.goal) = (None, None, None, None);
            (self.destination, self.plan_at) = (None, None);
            self.planner = Planner::default();
            self.maps.clear();
            self.outputs.withdraw(&self.options.global_frame);
        }
    }

    /// Fixes a pose in the map's frame, so that it does not drift with the frame that it came in.
    fn pin(&self, pose: &PoseStamped) -> Result<PoseStamped> {
        Ok(timeless(self.frame(), self.tf.transform(pose, self.frame(), TRANSFORM_PATIENCE)?))
    }

    fn set_estimate(&mut self, estimate: &PoseStamped) {
        match self.pin(estimate) {
            Err(error) => return log::error!("Ignoring a pose estimate: {error:#}"),
            Ok(_) if self.robot().is_ok() => self.replan_within(RELOCALISATION),
            Ok(estimate) => {
                self.estimate = Some(estimate);
                self.replan_within(Duration::ZERO);
            }
        }
        self.outputs.begin_request();
    }

    fn set_goal(&mut self, goal: &PoseStamped) {
        (self.goal, self.destination, self.plan_at) = (None, None, None);
        self.outputs.begin_request();
        match self.pin(goal) {
            Ok(goal) => {
                self.goal = Some(goal);
                self.replan_within(Duration::ZERO);
            }
            Err(error) => {
                let name = if convert::isometry(&goal.pose).is_ok() { TF_ERROR } else { Failure::BadInput.name() };
                let result = Err(Refusal::new(name, error.context("the goal")));
                let frame = self.frame().to_owned();
                self.outputs.answer(&frame, Answer { start: None, goal: None, result, planning_time: None });
            }
        }
    }

    fn robot(&self) -> Result<Pose> {
        self.tf.locate(self.frame(), &self.options.robot_base_frame)
    }

    fn follow_robot(&mut self) {
        let Ok(robot) = self.robot() else {
            self.localised = false;
            return;
        };
        if !std::mem::replace(&mut self.localised, true) {
            // If TF loses the robot again, it will long have left this place.
            self.estimate = None;
            self.replan_within(Duration::ZERO);
        } else if self.destination.take_if(|end| (*end - robot.position).norm() <= ARRIVAL_RADIUS).is_some() {
            (self.goal, self.plan_at) = (None, None);
            self.outputs.arrive();
        }
    }

    fn replan_within(&mut self, delay: Duration) {
        let time = Instant::now() + delay;
        self.plan_at = self.goal.as_ref().map(|_| self.plan_at.map_or(time, |earlier| earlier.min(time)));
    }

    /// Until the demo is decided on, a goal without a map waits instead of failing.
    fn plan_is_due(&self) -> bool {
        !matches!(self.demo, Demo::Due(_)) && self.plan_at.is_some_and(|time| Instant::now() >= time)
    }

    fn plan(&mut self, stopping: &dyn Fn() -> bool) {
        self.plan_at = None;
        let frame = self.frame().to_owned();
        let Some(goal) = &self.goal else { return };
        let goal = self.tf.transform(goal, &frame, Duration::ZERO).context("the goal");
        let start = match (self.robot(), &self.estimate) {
            (Err(_), Some(estimate)) => self.tf.transform(estimate, &frame, Duration::ZERO).context("the start"),
            (robot, _) => robot.context("no start is known; localise the robot or give a 2D Pose Estimate"),
        };

        let mut planning_time = None;
        let result = match (self.maps.current(), &start, &goal) {
            (None, ..) => Err(Refusal::new(NO_MAP, format!("no map has arrived on {}", self.map_topic))),
            (_, Err(error), _) | (.., Err(error)) => Err(Refusal::new(TF_ERROR, error)),
            (Some(map), &Ok(start), &Ok(goal)) => {
                let (request, began) = (Request::new(start, goal), Instant::now());
                let result = self.planner.replan(map.costmap.view(), &request, &self.options.settings, stopping);
                planning_time = Some(began.elapsed());
                result.map_err(Refusal::from)
            }
        };
        self.destination = result.as_ref().ok().and_then(|plan| plan.poses.last()).map(|end| end.position);
        self.outputs.answer(&frame, Answer { start: start.ok(), goal: goal.ok(), result, planning_time });
    }
}

/// A pose that holds at any time.
fn timeless(frame: &str, pose: Pose) -> PoseStamped {
    PoseStamped { header: Header { frame_id: frame.into(), ..Header::default() }, pose: convert::pose_message(pose) }
}
