//! An answer to a request, and what follows it: the log, the explanation and the markers.

use std::fmt::Display;
use std::mem::{self, Discriminant};
use std::time::{Duration, Instant};

use anyhow::Result;
use r2r::geometry_msgs::msg::PoseStamped;

use super::clock::Clock;
use super::convert;
use super::maps::Current;
use super::markers::MarkerTopic;
use super::node::Node;
use super::tf::Stale;
use super::worker::Signals;
use crate::costmap::CostView;
use crate::map::Pose;
use crate::markers::Scene;
use crate::planner::{Endpoint, Failure, Nav2Code, Note, Plan, Planner, Request};
use crate::settings::Settings;

/// Why there is no path: the planner's failure, or the lack of a map or a pose to give it.
pub struct Refusal {
    pub name: &'static str,
    pub code: Nav2Code,
    pub message: String,
}

impl Refusal {
    pub fn new(name: &'static str, code: Nav2Code, cause: impl Display) -> Self {
        Self { name, code, message: format!("{cause:#}") }
    }

    pub fn no_map(topic: &str) -> Self {
        Self::new("no_map", Nav2Code::Timeout, format!("no map has arrived on {topic}"))
    }

    /// For a failed look-up. A pose that is merely late gets a code from which Nav2 recovers.
    pub fn of_tf(error: &anyhow::Error) -> Self {
        Self::new("tf_error", if error.is::<Stale>() { Nav2Code::Timeout } else { Nav2Code::TfError }, error)
    }

    /// For a pose that could not be transformed.
    pub fn of_pose(pose: &PoseStamped, error: &anyhow::Error) -> Self {
        if convert::isometry(&pose.pose).is_ok() {
            return Self::of_tf(error);
        }
        Self::new(Failure::BadInput.name(), Nav2Code::Unknown, error)
    }
}

/// A request and its result.
pub struct Answer {
    pub start: Option<Pose>,
    pub goal: Option<Pose>,
    pub result: Result<Plan, Refusal>,
    /// How long the planner took, if it was asked.
    pub planning_time: Option<Duration>,
}

impl Answer {
    /// Asks the planner.
    pub fn plan(
        planner: &mut Planner,
        costs: CostView,
        request: &Request,
        settings: &Settings,
        cancelled: &dyn Fn() -> bool,
    ) -> Self {
        let began = Instant::now();
        let result = planner.replan(costs, request, settings, cancelled).map_err(|error| {
            let code = Nav2Code::of(error.failure, costs, request, settings);
            Refusal::new(error.failure.name(), code.unwrap_or(Nav2Code::Unknown), error)
        });
        let pose = |end: Endpoint| Some(Pose { position: end.position, yaw: end.yaw.unwrap_or_default() });
        Self { start: pose(request.start), goal: pose(request.goal), result, planning_time: Some(began.elapsed()) }
    }

    /// The path; empty if there is none.
    pub fn poses(&self) -> &[Pose] {
        self.result.as_ref().map_or(&[], |plan| &plan.poses)
    }
}

impl From<Refusal> for Answer {
    fn from(refusal: Refusal) -> Self {
        Self { start: None, goal: None, result: Err(refusal), planning_time: None }
    }
}

/// How the last request ended.
pub struct Outcome {
    /// Nav2's name for the failure, in lower case, if it failed.
    pub error: Option<&'static str>,
    pub message: String,
    pub planning_time: Duration,
}

/// What the log knows of the present request. A replan that adds nothing is logged for debugging only.
#[derive(Default)]
struct Logged {
    outcome: Option<(Option<&'static str>, Vec<Discriminant<Note>>)>,
    explanation: String,
}

pub struct Report {
    /// How long the markers take to replay a search; zero to show its end at once.
    pub replay_duration: Duration,
    pub outcome: Option<Outcome>,
    clock: Clock,
    markers: MarkerTopic,
    logged: Logged,
    scene: Scene,
    scene_changed: bool,
    /// Whether the planner's last search gave the last answer, on the costs as they are now.
    search_is_current: bool,
    replay_began: Option<Instant>,
}

impl Report {
    pub fn new(node: &mut Node) -> Result<Self> {
        Ok(Self {
            replay_duration: Duration::ZERO,
            outcome: None,
            clock: node.clock(),
            markers: MarkerTopic::new(node)?,
            logged: Logged::default(),
            scene: Scene::default(),
            scene_changed: false,
            search_is_current: false,
            replay_began: None,
        })
    }

    /// Has the next answer logged even if it is like the last.
    pub fn begin_request(&mut self) {
        self.logged = Logged::default();
    }

    /// Logs an answer that has been sent, and has the markers show it.
    pub fn answer(&mut self, Answer { start, goal, result, planning_time }: Answer) {
        if goal != self.scene.goal {
            self.begin_request();
        }
        self.search_is_current = planning_time.is_some();
        self.replay_began = Some(Instant::now());
        let planning_time = planning_time.unwrap_or_default();
        let milliseconds = planning_time.as_secs_f64() * 1e3;
        let error = result.as_ref().err().map(|refusal| refusal.name);
        let (message, notes) = match result {
            Ok(plan) => (format!("Path of {:.2} m found in {milliseconds:.2} ms", plan.length()), plan.notes),
            Err(refusal) => (format!("Cannot plan: {}", refusal.message), Vec::new()),
        };
        let lines: Vec<_> =
            [message.clone()].into_iter().chain(notes.iter().map(|note| format!("Note: {note}"))).collect();

        let outcome = Some((error, notes.iter().map(mem::discriminant).collect()));
        let level = match (outcome == self.logged.outcome, error) {
            (true, _) => log::Level::Debug,
            (false, None) => log::Level::Info,
            (false, Some(_)) => log::Level::Warn,
        };
        self.logged.outcome = outcome;
        for line in &lines {
            log::log!(level, "{line}");
        }
        self.outcome = Some(Outcome { error, message, planning_time });
        self.show(Scene { start, goal, status: lines.join("\n"), ..Scene::default() });
    }

    /// Logs a line, and puts it in place of the status.
    pub fn announce(&mut self, status: &str) {
        log::info!("{status}");
        self.show(Scene { status: status.into(), ..self.scene.clone() });
    }

    /// Shows a start that has no goal yet.
    pub fn await_goal(&mut self, start: Option<Pose>) {
        self.clear();
        self.scene.start = start;
        self.announce("The start is set; waiting for a goal");
    }

    /// Forgets the last answer, and deletes its markers.
    pub fn clear(&mut self) {
        (self.outcome, self.search_is_current) = (None, false);
        self.show(Scene::default());
    }

    /// Notes that the last search no longer fits the costs. Its cells stay in view until the markers are next sent.
    pub fn outdate_search(&mut self) {
        self.search_is_current = false;
    }

    /// Takes the last search's cells out of the markers.
    pub fn hide_search(&mut self) {
        self.scene_changed |= mem::take(&mut self.search_is_current);
    }

    /// Does what can wait until the answer is out: the explanation and the markers.
    pub fn follow_up(&mut self, frame: &str, map: Option<&Current>, planner: &Planner, signals: &Signals) {
        let mut changed = mem::take(&mut self.scene_changed);
        let costs = map.map(|map| map.costmap.view());
        let searched = costs.filter(|_| self.search_is_current);
        let explain = |costs| planner.explain(costs, &|| signals.needed_elsewhere());
        if let Some(explanation) = searched.filter(|_| changed).and_then(explain) {
            let line = format!("Why: {explanation}");
            if line != self.logged.explanation {
                log::warn!("{line}");
            }
            if let Some(outcome) = &mut self.outcome {
                outcome.message = format!("{}: {explanation}", outcome.message);
            }
            self.scene.status = format!("{}\n{line}", self.scene.status);
            self.scene.obstacle = explanation.point();
            self.logged.explanation = line;
        }

        changed |= self.replay_began.is_some();
        self.replay_began.take_if(|began| searched.is_none() || began.elapsed() >= self.replay_duration);
        let progress = self.replay_began.map_or(1.0, |began| began.elapsed().div_duration_f64(self.replay_duration));
        self.markers.refresh(changed, &self.clock.header(frame), |watched| {
            let trace = searched.filter(|_| watched).map(|costs| planner.trace_at(costs, progress.min(1.0)));
            let outlines = searched.filter(|_| watched).map(|costs| planner.outlines(costs));
            self.scene.markers(
                costs.map(|costs| costs.geometry()),
                &trace.unwrap_or_default(),
                &outlines.unwrap_or_default(),
            )
        });
    }

    fn show(&mut self, scene: Scene) {
        (self.scene, self.scene_changed) = (scene, true);
    }
}
