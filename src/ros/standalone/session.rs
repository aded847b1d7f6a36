//! The worker's state, and its decisions: when to plan, from where, and on which map.

use std::mem;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::std_msgs::msg::Header;

use super::diagnostics::Diagnostics;
use super::options::Options;
use super::outputs::Outputs;
use crate::map::{DEMO_GOAL, DEMO_START, OccupancyGrid, Point, Pose};
use crate::planner::{Planner, Request};
use crate::ros::action::{Job, Query};
use crate::ros::clock::Clock;
use crate::ros::convert;
use crate::ros::map_topic::Map;
use crate::ros::maps::{MapChange, Maps};
use crate::ros::node::Node;
use crate::ros::report::{Answer, Refusal, Report};
use crate::ros::tf::{Stale, Tf};
use crate::ros::worker::{self, IDLE_PERIOD, Signals, Worker};

/// Time for discovery to find a robot, before the demo's path goes out on the topic that steers one.
const DEMO_DELAY: Duration = Duration::from_secs(2);
/// How long a pose waits for the transforms of its stamp, as in Nav2.
const TRANSFORM_PATIENCE: Duration = Duration::from_millis(300);
/// Time for a localiser to act on a pose estimate.
const RELOCALISATION: Duration = Duration::from_secs(1);
/// In metres, as for Nav2's goal checker.
const ARRIVAL_RADIUS: f64 = 0.25;

pub enum Event {
    Options(Box<Options>),
    MapPublisherFound,
    Map(MapChange),
    Estimate(PoseStamped),
    Goal(PoseStamped),
    Job(Job),
}

impl worker::Event for Event {
    fn supersedes(&self, older: &Self) -> bool {
        match (self, older) {
            (Self::Map(new), Self::Map(old)) => new.supersedes(old),
            (Self::Job(new), Self::Job(old)) => new.supersedes(old),
            _ => mem::discriminant(self) == mem::discriminant(older),
        }
    }

    fn is_request(&self) -> bool {
        matches!(self, Self::Goal(_) | Self::Job(_))
    }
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
    clock: Clock,
    outputs: Outputs,
    report: Report,
    diagnostics: Diagnostics,
    jobs: Vec<Job>,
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
        if matches!(event, Event::MapPublisherFound | Event::Map(MapChange::Replace(_))) || self.robot_ends_demo() {
            self.end_demo();
        }
        match event {
            Event::Options(options) => self.configure(*options),
            Event::MapPublisherFound => {}
            Event::Map(change) => self.maps.receive(change),
            Event::Estimate(estimate) => self.new_estimate = Some(estimate),
            Event::Goal(goal) => self.new_goal = Some(goal),
            Event::Job(job) => job.join(&mut self.jobs),
        }
    }

    fn work(&mut self, signals: &Signals) -> Duration {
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
        if !self.plan_is_due() && self.jobs.is_empty() {
            let map = self.maps.current();
            let frame = map.map_or(&self.options.global_frame, |map| &map.frame);
            self.report.follow_up(frame, map, &self.planner, signals);
        }

        let costs_changed = !self.maps.apply().is_empty();
        if costs_changed {
            self.report.hide_search();
            self.replan_within(Duration::ZERO);
        }
        let planning = self.plan_is_due() || !self.jobs.is_empty();
        if self.plan_is_due() {
            self.replan(&|| signals.stopping());
        }
        if !self.jobs.is_empty() {
            let job = self.jobs.remove(0);
            self.serve(job, signals);
        }
        if let Some(map) = self.maps.current().filter(|_| costs_changed) {
            self.outputs.publish_costmap(map);
        }
        self.diagnostics.tick(&self.maps, self.report.outcome.as_ref());
        if costs_changed || planning { Duration::ZERO } else { IDLE_PERIOD }
    }
}

impl Session {
    pub fn new(node: &mut Node, map_topic: String, maps: Maps) -> Result<Self> {
        Ok(Self {
            options: Options::new(&std::collections::BTreeMap::new())?,
            map_topic,
            maps,
            planner: Planner::default(),
            tf: Tf::listen(node)?,
            clock: node.clock(),
            outputs: Outputs::new(node)?,
            report: Report::new(node)?,
            diagnostics: Diagnostics::new(node)?,
            jobs: Vec::new(),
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
        self.report.replay_duration = options.replay_duration;
        self.options = options;
        self.report.begin_request();
    }

    fn robot_ends_demo(&self) -> bool {
        self.demo != Demo::Over && self.tf.knows(&self.options.robot_base_frame)
    }

    fn begin_demo(&mut self) {
        log::info!("Nobody publishes {} and TF knows no robot, so this is the demo map", self.map_topic);
        let frame = &self.options.global_frame;
        self.demo = Demo::Serving;
        self.outputs.anchor(frame);
        self.maps.receive(MapChange::Replace(Map { frame: frame.clone(), grid: OccupancyGrid::demo() }));
        self.estimate.get_or_insert(timeless(frame, DEMO_START));
        self.goal.get_or_insert(timeless(frame, DEMO_GOAL));
    }

    fn end_demo(&mut self) {
        if mem::replace(&mut self.demo, Demo::Over) == Demo::Serving {
            log::info!("A map or a robot has appeared, so the demo is over");
            (self.new_estimate, self.estimate, self.new_goal, self.goal) = (None, None, None, None);
            (self.destination, self.plan_at) = (None, None);
            self.planner = Planner::default();
            self.maps.clear();
            self.report.clear();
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
                if self.goal.is_none() {
                    self.report
                        .await_goal(convert::isometry(&estimate.pose).ok().map(|start| convert::flatten(&start)));
                }
                self.estimate = Some(estimate);
                self.replan_within(Duration::ZERO);
            }
        }
        self.report.begin_request();
    }

    fn set_goal(&mut self, goal: &PoseStamped) {
        (self.goal, self.destination, self.plan_at) = (None, None, None);
        self.report.begin_request();
        match self.pin(goal) {
            Ok(goal) => {
                self.goal = Some(goal);
                self.replan_within(Duration::ZERO);
            }
            Err(error) => self.publish(Refusal::of_pose(goal, &error.context("the goal")).into()),
        }
    }

    fn robot(&self) -> Result<Pose> {
        self.tf.locate(self.frame(), &self.options.robot_base_frame, self.options.robot_pose_timeout)
    }

    fn follow_robot(&mut self) {
        let Ok(robot) = self.robot() else {
            self.localised = false;
            return;
        };
        if !mem::replace(&mut self.localised, true) {
            // If TF loses the robot again, it will long have left this place.
            self.estimate = None;
            self.replan_within(Duration::ZERO);
        } else if self.destination.take_if(|end| (*end - robot.position).norm() <= ARRIVAL_RADIUS).is_some() {
            (self.goal, self.plan_at) = (None, None);
            self.report.announce("The robot has reached the goal");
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

    /// The robot's pose or, without one, the last estimate.
    fn start(&self) -> Result<Pose> {
        match (self.robot(), &self.estimate) {
            (Err(_), Some(estimate)) => self.tf.transform(estimate, self.frame(), Duration::ZERO).context("the start"),
            (Err(error), None) if !error.is::<Stale>() => {
                Err(error.context("no start is known; localise the robot or give a 2D Pose Estimate"))
            }
            (robot, _) => robot,
        }
    }

    /// Plans to the standing goal.
    fn replan(&mut self, cancelled: &dyn Fn() -> bool) {
        self.plan_at = None;
        let Some(goal) = &self.goal else { return };
        let (start, goal) = (self.start(), self.tf.transform(goal, self.frame(), Duration::ZERO).context("the goal"));
        let answer = match (self.maps.current(), &start, &goal) {
            (None, ..) => Refusal::no_map(&self.map_topic).into(),
            (_, Err(error), _) | (.., Err(error)) => Refusal::of_tf(error).into(),
            (Some(map), &Ok(start), &Ok(goal)) => {
                let (costs, settings) = (map.costmap.view(), &self.options.settings);
                Answer::plan(&mut self.planner, costs, &Request::new(start, goal), settings, cancelled)
            }
        };
        self.destination = answer.poses().last().map(|end| end.position);
        self.publish(Answer { start: start.ok(), goal: goal.ok(), ..answer });
    }

    fn publish(&mut self, answer: Answer) {
        self.outputs.publish_path(self.frame(), answer.poses());
        self.report.answer(answer);
    }

    /// Answers an action's goal, which leaves the standing goal and its path alone.
    fn serve(&mut self, Job { query, goal, .. }: Job, signals: &Signals) {
        let answer = self.plan(&query, &|| goal.has_ended() || signals.stopping()).unwrap_or_else(Answer::from);
        goal.answer(self.clock.header(self.frame()), &answer);
        self.report.answer(answer);
    }

    fn plan(&mut self, query: &Query, cancelled: &dyn Fn() -> bool) -> Result<Answer, Refusal> {
        let map = self.maps.current().filter(|_| self.demo == Demo::Over);
        let map = map.ok_or_else(|| Refusal::no_map(&self.map_topic))?;
        let start = || self.start().map_err(|error| Refusal::of_tf(&error));
        let request = query.request(&self.tf, &map.frame, TRANSFORM_PATIENCE, start)?;
        Ok(Answer::plan(&mut self.planner, map.costmap.view(), &request, &self.options.settings, cancelled))
    }
}

/// A pose that holds at any time.
fn timeless(frame: &str, pose: Pose) -> PoseStamped {
    PoseStamped { header: Header { frame_id: frame.into(), ..Header::default() }, pose: convert::pose_message(pose) }
}
