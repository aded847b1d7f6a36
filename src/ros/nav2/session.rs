//! The server's worker: keeps the costmap up to date, and answers goals on it.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use r2r::nav_msgs::msg as nav;

use super::costmap_topics::CostmapTopics;
use super::keepout::Keepouts;
use super::lasers::{Clearing, Lasers};
use super::robot;
use crate::map::Window;
use crate::planner::{Nav2Code, Planner};
use crate::ros::action::{Job, Query};
use crate::ros::clock::Clock;
use crate::ros::map_topic::Map;
use crate::ros::maps::{MapChange, Maps};
use crate::ros::node::{LIVE, Node, Publisher};
use crate::ros::report::{Answer, Refusal, Report};
use crate::ros::tf::Tf;
use crate::ros::worker::{self, IDLE_PERIOD, Signals, Worker};
use crate::ros::{arguments, convert};
use crate::settings::nav2::Nav2Config;

/// How often a waiting goal looks for the scan or the transform that it needs.
const RETRY_PERIOD: Duration = Duration::from_millis(5);

pub enum Event {
    Config(Arc<Nav2Config>),
    Active(bool),
    /// Forget what the sensors have seen, and the last route.
    Reset,
    Map(MapChange),
    /// The mask of the keepout filter with this index.
    Mask(usize, Map),
    Clear(Clearing),
    Job(Job),
}

impl worker::Event for Event {
    fn supersedes(&self, older: &Self) -> bool {
        match (self, older) {
            (Self::Map(new), Self::Map(old)) => new.supersedes(old),
            (Self::Mask(new, _), Self::Mask(old, _)) => new == old,
            (Self::Clear(new), Self::Clear(old)) => new == old,
            (Self::Job(new), Self::Job(old)) => new.supersedes(old),
            _ => mem::discriminant(self) == mem::discriminant(older),
        }
    }

    fn is_request(&self) -> bool {
        matches!(self, Self::Job(_))
    }
}

pub struct Session {
    config: Arc<Nav2Config>,
    map_topic: String,
    active: bool,
    clock: Clock,
    tf: Tf,
    maps: Maps,
    lasers: Lasers,
    keepouts: Keepouts,
    topics: CostmapTopics,
    planner: Planner,
    /// Whose route the planner remembers.
    planner_id: String,
    waiting: Vec<Job>,
    path: Publisher<nav::Path>,
    report: Report,
    updated: Instant,
}

impl Worker for Session {
    type Event = Event;

    fn receive(&mut self, event: Event) {
        match event {
            Event::Config(config) => {
                self.maps.configure(&config.costmap);
                self.config = config;
            }
            Event::Active(active) => self.active = active,
            Event::Reset => {
                self.lasers.reset();
                self.planner = Planner::default();
                self.report.clear();
            }
            Event::Map(change) => self.receive_map(change),
            Event::Mask(index, mask) => self.keepouts.receive(index, mask),
            Event::Clear(clearing) => self.lasers.clear(clearing),
            Event::Job(job) => job.join(&mut self.waiting),
        }
    }

    fn work(&mut self, signals: &Signals) -> Duration {
        self.waiting.retain(|job| !job.goal.has_ended());
        if self.waiting.is_empty() {
            self.report.follow_up(&self.config.global_frame, self.maps.current(), &self.planner, signals);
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
        if let Some(map) = self.maps.current().filter(|_| self.active) {
            self.topics.publish_costs(map.costmap.view(), &self.config);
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
        maps.configure(&config.costmap);
        Ok(Self {
            map_topic: arguments::resolve_topic(&node.ros, &config.layers.map.topic)?,
            active: false,
            clock: node.clock(),
            lasers: Lasers::subscribe(node, &config.layers.scans, tf.clone())?,
            keepouts: Keepouts::default(),
            topics: CostmapTopics::new(node)?,
            planner: Planner::default(),
            planner_id: String::new(),
            waiting: Vec::new(),
            path: node.publisher("plan", LIVE.keep_last(1))?,
            report: Report::new(node)?,
            updated: Instant::now(),
            config,
            maps,
            tf,
        })
    }

    fn receive_map(&mut self, change: MapChange) {
        let frame = &self.config.global_frame;
        if let MapChange::Replace(map) = &change
            && map.frame != *frame
            && self.maps.frame() != Some(&map.frame)
        {
            log::warn!("The map is in the frame '{}'. As in Nav2, it is taken to be in '{frame}'", map.frame);
        }
        self.maps.receive(change);
    }

    fn update_costs(&mut self, with_sensors: bool) {
        let mut changed = self.maps.apply();
        if with_sensors || !changed.is_empty() || self.lasers.has_clearings() {
            let robot = robot(&self.tf, &self.config).ok();
            let seen = self.lasers.update(&mut self.maps, &self.config, robot, !changed.is_empty());
            let zones = self.keepouts.update(&mut self.maps, &self.config, &self.tf, robot);
            changed = [seen, zones].into_iter().fold(changed, Window::union);
        }
        if !changed.is_empty() {
            self.report.outdate_search();
            self.topics.note(changed);
        }
    }

    /// Why no request can be answered now.
    fn hindrance(&self) -> Option<Refusal> {
        let no_map = self.maps.current().is_none().then(|| Refusal::no_map(&self.map_topic));
        no_map.or_else(|| {
            self.lasers.overdue(&self.config).map(|cause| Refusal::new("timeout", Nav2Code::Timeout, cause))
        })
    }

    /// Whether a goal lacks something that may yet come within Nav2's timeouts.
    fn should_wait(&self, job: &Job) -> bool {
        let robot = || robot(&self.tf, &self.config).err().map(|error| Refusal::of_tf(&error));
        let patience = match self.hindrance().or_else(|| job.query.start.is_none().then(robot)?) {
            None => 0.0,
            Some(refusal) if refusal.code == Nav2Code::TfError => self.config.transform_tolerance,
            Some(_) => self.config.costmap_update_timeout,
        };
        job.goal.age().as_secs_f64() < patience
    }

    fn serve(&mut self, Job { query, goal, .. }: Job, signals: &Signals) {
        let answer = self.plan(&query, &|| goal.has_ended() || signals.stopping()).unwrap_or_else(Answer::from);
        if goal.has_ended() {
            return self.report.outdate_search();
        }
        let header = self.clock.header(&self.config.global_frame);
        goal.answer(header.clone(), &answer);
        if answer.result.is_ok() && self.path.subscribers() > 0 {
            self.path.publish(&convert::path_message(header, answer.poses()));
        }
        self.report.answer(answer);
    }

    fn plan(&mut self, query: &Query, cancelled: &dyn Fn() -> bool) -> Result<Answer, Refusal> {
        self.hindrance().map_or(Ok(()), Err)?;
        let (config, map) = (&*self.config, self.maps.current().ok_or_else(|| Refusal::no_map(&self.map_topic))?);
        let robot = || robot(&self.tf, config).map_err(|error| Refusal::of_tf(&error.context("the robot's pose")));
        let patience = Duration::from_secs_f64(config.transform_tolerance);
        let request = query.request(&self.tf, &config.global_frame, patience, robot)?;
        let settings = config.planner(&query.planner_id).ok_or_else(|| {
            let ids: Vec<_> = config.planners.iter().map(|(id, _)| id.as_str()).collect();
            let cause = format!("there is no planner '{}', only {}", query.planner_id, ids.join(", "));
            Refusal::new("invalid_planner", Nav2Code::InvalidPlanner, cause)
        })?;
        if config.planners.len() > 1 && mem::replace(&mut self.planner_id, query.planner_id.clone()) != query.planner_id
        {
            self.planner = Planner::default();
        }
        self.keepouts.warn_of_missing_masks(&config.layers.keepouts);
        Ok(Answer::plan(&mut self.planner, map.costmap.view(), &request, settings, cancelled))
    }
}
