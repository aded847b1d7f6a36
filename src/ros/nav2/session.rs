//! The server's worker: keeps the costmap up to date, and answers goals on it.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use r2r::builtin_interfaces::msg::Time;
use r2r::nav_msgs::msg as nav;

use super::costmap_topics::CostmapTopics;
use super::event::Event;
use super::filters::Masks;
use super::keepout::Keepouts;
use super::rotation::Rotations;
use super::sensors::Sensors;
use super::server::robot;
use super::speed::SpeedFilters;
use crate::costmap::Costs;
use crate::map::Window;
use crate::planner::{Nav2Code, PlanOptions, Planner, RouteMemory};
use crate::ros::common::{Job, MarkerTopic, PathQuery, convert, tf_refusal};
use crate::ros::decisions::{Answer, MapChange, Maps, Planned, Refusal, Report};
use crate::ros::runtime::{Clock, IDLE_PERIOD, LIVE, Node, Publisher, Signals, Tf, Worker, arguments, frame_name};
use crate::settings::nav2::Nav2Config;

/// How often a waiting goal looks for the scan or the transform that it needs.
const RETRY_PERIOD: Duration = Duration::from_millis(5);

pub struct Session {
    config: Arc<Nav2Config>,
    map_topic: String,
    active: bool,
    clock: Clock,
    tf: Tf,
    maps: Maps,
    rotations: Rotations,
    sensors: Sensors,
    masks: Masks,
    keepouts: Keepouts,
    speeds: SpeedFilters,
    topics: CostmapTopics,
    planner: Planner,
    /// By planner id.
    memories: HashMap<String, RouteMemory>,
    waiting: Vec<Job>,
    path: Publisher<nav::Path>,
    markers: MarkerTopic,
    report: Report,
    updated: Instant,
}

impl Worker for Session {
    type Event = Event;

    fn receive(&mut self, event: Event) {
        match event {
            Event::Config(config) => {
                self.maps.configure(&config.robot, &config.inflation);
                if mem::replace(&mut self.config, config).map_frame != self.config.map_frame {
                    self.reset();
                }
            }
            Event::Active(active) => self.active = active,
            Event::Reset => self.reset(),
            Event::Map(MapChange::Replace(map)) => {
                self.maps.receive(MapChange::Replace(self.rotations.ignore("the map", map)));
            }
            Event::Map(update) => self.maps.receive(update),
            Event::FilterInfo(index, info) => self.speeds.receive(index, info),
            Event::Mask(index, mask) => self.masks.receive(index, self.rotations.ignore("a filter's mask", mask)),
            Event::Clear(clearing) => self.sensors.clear(clearing),
            Event::Job(job) => self.receive_job(job),
        }
    }

    fn work(&mut self, signals: &Signals) -> Duration {
        self.waiting.retain(|job| !job.goal.has_ended());
        if self.waiting.is_empty() {
            self.markers.follow_up(&mut self.report, &self.maps, &self.clock.header(&self.config.map_frame), signals);
        }
        let period = Duration::try_from_secs_f64(self.config.update_frequency.recip()).unwrap_or(Duration::MAX);
        let is_due = self.active && self.updated.elapsed() >= period;
        self.update_costs(is_due || !self.waiting.is_empty());
        if is_due {
            self.updated = Instant::now();
            self.topics.publish_footprint(&self.tf, &self.config);
        }

        let ready = self.waiting.iter().position(|job| !self.should_wait(job));
        if let Some(job) = ready.map(|index| self.waiting.remove(index)) {
            self.serve(job, signals);
        }
        if let Some(map) = self.maps.costmap().filter(|_| self.active) {
            self.topics.publish_costs(map.view(), &self.config);
        }
        match self.waiting.as_slice() {
            _ if ready.is_some() => Duration::ZERO,
            [] if self.active => period.saturating_sub(self.updated.elapsed()).max(RETRY_PERIOD),
            [] => IDLE_PERIOD,
            _ => RETRY_PERIOD,
        }
    }
}

impl Session {
    pub fn new(node: &mut Node, config: Arc<Nav2Config>, mut maps: Maps, tf: Tf) -> Result<Self> {
        maps.configure(&config.robot, &config.inflation);
        Ok(Self {
            map_topic: arguments::resolve_topic(&node.ros, &config.layers.map.topic)?,
            active: false,
            clock: node.clock(),
            sensors: Sensors::subscribe(node, &config.layers.sensors, tf.clone())?,
            rotations: Rotations::default(),
            masks: Masks::default(),
            keepouts: Keepouts::default(),
            speeds: SpeedFilters::new(node, &config.layers.filters)?,
            topics: CostmapTopics::new(node)?,
            planner: Planner::default(),
            memories: HashMap::new(),
            waiting: Vec::new(),
            path: node.publisher("plan", LIVE.keep_last(1))?,
            markers: MarkerTopic::new(node)?,
            report: Report::default(),
            updated: Instant::now(),
            config,
            maps,
            tf,
        })
    }

    fn reset(&mut self) {
        self.sensors.reset();
        self.memories.clear();
        self.maps.keep(None);
        self.report.clear();
    }

    fn receive_job(&mut self, mut job: Job) {
        // Nav2 needs no TF for these, so its navigator repeats a goal with a stamp that TF has long forgotten.
        for pose in job.query.start.iter_mut().chain(&mut job.query.stops) {
            if frame_name(&pose.header.frame_id) == self.config.global_frame {
                pose.header.stamp = Time::default();
            }
        }
        job.join(&mut self.waiting);
    }

    fn update_costs(&mut self, with_sensors: bool) {
        let mut changed = self.maps.apply().union(self.rotations.ignore_in_keepout_file(&mut self.maps));
        if with_sensors || !changed.is_empty() || self.sensors.has_clearings() {
            let robot = robot(&self.tf, &self.config).ok();
            let seen = self.sensors.update(&mut self.maps, &self.config, robot, !changed.is_empty());
            let (filters, frame) = (&self.config.layers.filters, &self.config.map_frame);
            self.masks.place(&self.tf, frame);
            let zones = self.keepouts.update(&mut self.maps, filters, &self.masks, robot);
            if self.active {
                self.speeds.update(filters, &self.masks, robot, &self.clock.header(frame));
            }
            changed = [seen, zones].into_iter().fold(changed, Window::union);
        }
        self.topics.note(changed);
    }

    /// Why no request can be answered now.
    fn hindrance(&self) -> Option<Refusal> {
        let has_map = self.maps.costmap_frame() == Some(&self.config.map_frame);
        let no_map = (!has_map).then(|| Refusal::no_map(&self.map_topic));
        no_map.or_else(|| {
            self.sensors.overdue(&self.config).map(|cause| Refusal::new("timeout", Nav2Code::Timeout, cause))
        })
    }

    /// Whether a goal lacks something that may yet come within Nav2's timeouts.
    fn should_wait(&self, job: &Job) -> bool {
        let robot = || robot(&self.tf, &self.config).err().map(|error| tf_refusal(&error));
        let missing = self.hindrance().or_else(|| job.query.start.is_none().then(robot)?);
        missing.is_some_and(|refusal| job.goal.age().as_secs_f64() < refusal.patience(&self.config))
    }

    fn serve(&mut self, job: Job, signals: &Signals) {
        let answer = Answer::new(self.plan(&job.query, &|| job.goal.has_ended() || signals.stopping()));
        if job.goal.has_ended() {
            return;
        }
        let header = self.clock.header(&self.config.map_frame);
        job.answer(header.clone(), &answer);
        if !answer.poses().is_empty() && self.path.subscribers() > 0 {
            self.path.publish(&convert::path_message(header, answer.poses()));
        }
        self.report.answer(&answer);
        self.maps.keep(answer.attempt.ok());
    }

    fn plan(&mut self, query: &PathQuery, cancelled: &dyn Fn() -> bool) -> Result<Planned, Refusal> {
        self.hindrance().map_or(Ok(()), Err)?;
        let (config, map) = (&*self.config, self.maps.begin_attempt().ok_or_else(|| Refusal::no_map(&self.map_topic))?);
        let robot = || robot(&self.tf, config).map_err(|error| tf_refusal(&error.context("the robot's pose")));
        let patience = Duration::from_secs_f64(config.transform_tolerance);
        let request = query.request(&self.tf, &config.map_frame, patience, robot)?;
        let (id, settings) = config.planner(&query.planner_id).ok_or_else(|| {
            let ids: Vec<_> = config.planners.iter().map(|(id, _)| id.as_str()).collect();
            let cause = format!("there is no planner '{}', only {}", query.planner_id, ids.join(", "));
            Refusal::new("invalid_planner", Nav2Code::InvalidPlanner, cause)
        })?;
        self.masks.warn_of_missing(&config.layers.filters);
        self.sensors.warn_of_silence(config);
        let memory = Some(self.memories.entry(id.clone()).or_default());
        Ok(self.planner.with_settings(settings).plan_with(
            map,
            &request.with_waypoint_headings(settings),
            PlanOptions { memory, cancelled: Some(cancelled) },
        ))
    }
}
