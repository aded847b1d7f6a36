//! The standalone node's worker: passes events to its mission, and plans when that says so.

use std::mem;
use std::time::{Duration, Instant};

use anyhow::Result;
use r2r::ServiceRequest;
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::std_srvs::srv::Trigger;

use super::diagnostics::Diagnostics;
use super::options::Options;
use super::outputs::Outputs;
use crate::costmap::Costs;
use crate::map::{OccupancyGrid, Pose};
use crate::markers::Overview;
use crate::planner::{PlanOptions, Planner, Request, RouteMemory};
use crate::ros::common::{Job, MarkerTopic, pose_refusal, tf_refusal};
use crate::ros::decisions::{
    Answer, Demo, FramedGrid, MapChange, Maps, Mission, Pinned, Planned, Refusal, Report, prompt,
};
use crate::ros::runtime::node::respond;
use crate::ros::runtime::{Clock, IDLE_PERIOD, Node, Signals, Stale, Tf, Worker, frame_name, worker};

/// How long a pose waits for the transforms of its stamp, as in Nav2.
const TRANSFORM_PATIENCE: Duration = Duration::from_millis(300);
/// How long a map may take to come before the user is asked for one.
const MAP_PATIENCE: Duration = Duration::from_secs(3);

pub enum Event {
    Options(Box<Options>),
    MapPublisherFound,
    Map(MapChange),
    Estimate(PoseStamped),
    Goal(PoseStamped),
    Cancel(ServiceRequest<Trigger::Service>),
    Job(Job),
}

impl worker::Event for Event {
    fn supersedes(&self, older: &Self) -> bool {
        match (self, older) {
            (Self::Map(new), Self::Map(old)) => new.supersedes(old),
            (Self::Job(new), Self::Job(old)) => new.supersedes(old),
            (Self::Cancel(_), _) => false,
            _ => mem::discriminant(self) == mem::discriminant(older),
        }
    }

    fn is_request(&self) -> bool {
        matches!(self, Self::Goal(_) | Self::Cancel(_) | Self::Job(_))
    }

    fn interrupts(&self) -> bool {
        matches!(self, Self::Cancel(_))
    }
}

pub struct Session {
    options: Options,
    map_topic: String,
    maps: Maps,
    planner: Planner,
    memory: RouteMemory,
    mission: Mission,
    tf: Tf,
    clock: Clock,
    outputs: Outputs,
    markers: MarkerTopic,
    report: Report,
    diagnostics: Diagnostics,
    jobs: Vec<Job>,
    /// Since when the status says what to do next, for want of a request to report on.
    prompting_since: Option<Instant>,
    /// As they came. Only the newest is transformed, since each may wait for TF.
    new_estimate: Option<PoseStamped>,
    new_goal: Option<PoseStamped>,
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
            Event::Cancel(request) => respond(request, self.cancel()),
            Event::Job(job) => job.join(&mut self.jobs),
        }
    }

    fn work(&mut self, signals: &Signals) -> Duration {
        if self.robot_ends_demo() {
            self.end_demo();
        } else if self.mission.begin_demo(&self.options.global_frame, Instant::now()) {
            self.serve_demo_map();
        }
        if let Some(estimate) = self.new_estimate.take() {
            self.set_estimate(&estimate);
        }
        if let Some(goal) = self.new_goal.take() {
            self.set_goal(&goal);
        }
        if self.mission.follow(self.robot().ok(), Instant::now()) {
            self.report.announce("The robot has reached the goal");
        }
        // After new requests, but before new maps, of which there may be no end.
        if !self.mission.is_due(Instant::now()) && self.jobs.is_empty() {
            self.prompt();
            let header = self.clock.header(self.maps.costmap_frame().unwrap_or(&self.options.global_frame));
            self.markers.follow_up(&mut self.report, &self.maps, &header, signals);
        }

        let showed_search = self.maps.attempt().is_some();
        let costs_changed = !self.maps.apply().is_empty();
        if costs_changed {
            self.mission.replan_by(Instant::now());
        }
        if showed_search && self.maps.attempt().is_none() {
            self.report.redraw();
        }
        let goal = self.mission.take_due(Instant::now());
        let is_busy = costs_changed || goal.is_some() || !self.jobs.is_empty();
        if let Some(goal) = goal {
            self.replan(&goal, signals);
        }
        if !self.jobs.is_empty() {
            let job = self.jobs.remove(0);
            self.serve(job, signals);
        }
        if let Some(costmap) = self.maps.costmap().filter(|_| costs_changed) {
            let (frame, overview) = (self.frame().to_owned(), Overview::of(costmap.view()));
            self.outputs.publish_costmap(&frame, costmap);
            // The stock layout fits the demo, and RViz is fitted only once, to a real map.
            if self.mission.demo == Demo::Over {
                self.outputs.publish_overview(&frame, overview);
            } else {
                self.outputs.anchor(&frame, overview.centre);
            }
        }
        self.diagnostics.tick(&self.maps, self.report.outcome.as_ref());
        if is_busy { Duration::ZERO } else { IDLE_PERIOD }
    }
}

impl Session {
    pub fn new(node: &mut Node, map_topic: String, maps: Maps) -> Result<Self> {
        Ok(Self {
            options: Options::new(&std::collections::BTreeMap::new())?,
            map_topic,
            maps,
            planner: Planner::default(),
            memory: RouteMemory::default(),
            mission: Mission::new(Instant::now()),
            tf: Tf::listen(node)?,
            clock: node.clock(),
            outputs: Outputs::new(node)?,
            markers: MarkerTopic::new(node)?,
            report: Report::default(),
            diagnostics: Diagnostics::new(node)?,
            jobs: Vec::new(),
            prompting_since: Some(Instant::now()),
            new_estimate: None,
            new_goal: None,
        })
    }

    fn frame(&self) -> &str {
        self.maps.frame().unwrap_or(&self.options.global_frame)
    }

    fn configure(&mut self, options: Options) {
        if !options.map_file.is_empty() {
            self.end_demo();
        }
        self.maps.configure(&options.settings.robot, &options.settings.inflation);
        if options.settings.planning != self.options.settings.planning {
            self.planner = self.planner.with_settings(&options.settings.planning);
            self.mission.replan_by(Instant::now());
        }
        self.mission.replan_distance = options.replan_distance;
        self.report.replay_duration = options.replay_duration;
        self.options = options;
        self.report.begin_request();
    }

    fn robot_ends_demo(&self) -> bool {
        self.mission.demo != Demo::Over && self.tf.knows(&self.options.robot_base_frame)
    }

    fn serve_demo_map(&mut self) {
        log::info!("Nobody publishes {} and TF knows no robot, so this is the demo map", self.map_topic);
        log::info!("Click 2D Goal Pose in RViz to plan on it, or launch with map:=FILE.yaml");
        let frame = self.options.global_frame.clone();
        self.prompting_since = None;
        self.maps.receive(MapChange::Replace(FramedGrid { frame, grid: OccupancyGrid::demo() }));
    }

    fn end_demo(&mut self) {
        if self.mission.end_demo() {
            log::info!("A map or a robot has appeared, so the demo is over");
            (self.new_estimate, self.new_goal, self.memory) = (None, None, RouteMemory::default());
            self.maps.clear();
            self.report.clear();
            self.outputs.withdraw(&self.options.global_frame);
            self.prompting_since = Some(Instant::now());
        }
    }

    /// Asks for the first thing that is missing: a map, a start or a goal.
    fn prompt(&mut self) {
        let Some(since) = self.prompting_since else { return };
        let start = self.mission.estimate.as_ref().and_then(|estimate| self.place(estimate).ok());
        let text = match (self.maps.costmap(), start) {
            (None, _) if since.elapsed() < MAP_PATIENCE || self.maps.frame().is_some() => return,
            (None, _) => prompt::for_a_map(&self.map_topic),
            (Some(costmap), Some(start)) => prompt::after_start(start, costmap, &self.planner),
            (Some(_), None) if self.robot().is_ok() => prompt::FOR_A_GOAL.into(),
            (Some(_), None) => prompt::FOR_A_START.into(),
        };
        self.report.prompt(start, text);
    }

    /// Until a map names its frame, the root of the pose's own tree is the one that moves least.
    fn pin(&self, pose: &PoseStamped) -> Result<Pinned> {
        let frame = self.maps.frame().map_or_else(|| self.tf.root(frame_name(&pose.header.frame_id)), String::from);
        Ok(Pinned { pose: self.tf.transform(pose, &frame, TRANSFORM_PATIENCE)?, frame })
    }

    /// A pinned pose in the frame that the map has now.
    fn place(&self, pinned: &Pinned) -> Result<Pose> {
        Ok(self.tf.latest(self.frame(), &pinned.frame)?.0.compose(pinned.pose))
    }

    fn set_estimate(&mut self, estimate: &PoseStamped) {
        let estimate = match self.pin(estimate) {
            Ok(estimate) => estimate,
            Err(error) => return log::error!("Ignoring a pose estimate: {error:#}"),
        };
        let tf_has_robot = self.robot().is_ok();
        if !tf_has_robot && self.mission.goal.is_none() {
            self.maps.keep(None);
            self.prompting_since.get_or_insert_with(Instant::now);
        }
        self.mission.set_estimate(estimate, tf_has_robot, Instant::now());
        self.report.begin_request();
    }

    fn set_goal(&mut self, goal: &PoseStamped) {
        self.prompting_since = None;
        self.report.begin_request();
        match self.pin(goal) {
            Ok(pinned) => self.mission.set_goal(pinned, Instant::now()),
            Err(error) => {
                self.mission.drop_goal();
                self.publish(Answer::new(Err(pose_refusal(goal, &error.context("the goal")))));
            }
        }
    }

    fn cancel(&mut self) -> Trigger::Response {
        let success = self.mission.drop_goal() | self.new_goal.take().is_some();
        let message = if success { "The goal is cancelled" } else { "There is no goal to cancel" };
        self.outputs.publish_path(self.frame(), &[]);
        self.maps.keep(None);
        self.report.clear();
        self.report.announce(message);
        self.prompting_since.take_if(|_| success);
        Trigger::Response { success, message: message.into() }
    }

    fn robot(&self) -> Result<Pose> {
        self.tf.locate(self.frame(), &self.options.robot_base_frame, self.options.robot_pose_timeout)
    }

    /// The robot's pose or, without one, the last estimate.
    fn start(&self) -> Result<Pose, Refusal> {
        match (self.robot(), &self.mission.estimate) {
            (Err(_), Some(estimate)) => self.place(estimate).map_err(|error| tf_refusal(&error.context("the start"))),
            (Err(error), None) if !error.is::<Stale>() => {
                Err(tf_refusal(&error.context("no start is known")).with_remedy(prompt::FOR_A_START))
            }
            (robot, _) => robot.map_err(|error| tf_refusal(&error)),
        }
    }

    /// Plans to the standing goal.
    fn replan(&mut self, goal: &Pinned, signals: &Signals) {
        let (start, goal) = (self.start(), self.place(goal).map_err(|error| tf_refusal(&error.context("the goal"))));
        let request = start.clone().and_then(|start| Ok(Request::new(start, goal.clone()?)));
        let attempt = self.plan(request, &|| signals.interrupted());
        if signals.interrupted() {
            return;
        }
        let answer = Answer { start: start.ok(), goal: goal.ok(), attempt };
        if let (Some(frame), Some(pose)) = (self.maps.frame(), answer.goal) {
            self.mission.goal = Some(Pinned { frame: frame.into(), pose });
        }
        self.mission.set_path(answer.start, answer.poses());
        self.publish(answer);
    }

    fn publish(&mut self, answer: Answer) {
        self.outputs.publish_path(self.frame(), answer.poses());
        self.report.answer(&answer);
        self.maps.keep(answer.attempt.ok());
    }

    /// Answers an action's goal, which leaves the standing goal and its path alone.
    fn serve(&mut self, job: Job, signals: &Signals) {
        self.prompting_since = None;
        let request = match self.maps.costmap().filter(|_| self.mission.demo == Demo::Over) {
            Some(_) => job.query.request(&self.tf, self.frame(), TRANSFORM_PATIENCE, || self.start()),
            None => Err(Refusal::no_map(&self.map_topic)),
        };
        let answer = Answer::new(self.plan(request, &|| job.goal.has_ended() || signals.stopping()));
        job.answer(self.clock.header(self.frame()), &answer);
        self.report.answer(&answer);
        self.maps.keep(answer.attempt.ok());
    }

    /// Without a map, that is the refusal, whatever else is missing.
    fn plan(&mut self, request: Result<Request, Refusal>, cancelled: &dyn Fn() -> bool) -> Result<Planned, Refusal> {
        let costmap = self.maps.begin_attempt().ok_or_else(|| Refusal::no_map(&self.map_topic))?;
        let options = PlanOptions { memory: Some(&mut self.memory), cancelled: Some(cancelled) };
        Ok(self.planner.plan_with(costmap, &request?.with_waypoint_headings(&self.options.settings.planning), options))
    }
}
