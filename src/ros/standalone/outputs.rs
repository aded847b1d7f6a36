//! Tells the world of each answer: the path first, then the log, the explanation and the markers.

use std::mem::{self, Discriminant};
use std::time::Duration;

use anyhow::Result;
use r2r::geometry_msgs::msg::TransformStamped;
use r2r::nav_msgs::msg as nav;
use r2r::tf2_msgs::msg::TFMessage;

use super::diagnostics::{Diagnostics, Outcome};
use super::maps::Current;
use crate::map::{Geometry, OccupancyGrid, Pose};
use crate::markers::Scene;
use crate::planner::{Note, Plan, PlanError, Planner};
use crate::ros::clock::Clock;
use crate::ros::convert;
use crate::ros::markers::MarkerTopic;
use crate::ros::node::{LATCHED, Node, Publisher};
use crate::search::Trace;

/// Why there is no path: the planner's failure, or the lack of a map or a pose to give it.
pub struct Refusal {
    pub name: &'static str,
    pub message: String,
}

impl Refusal {
    pub fn new(name: &'static str, cause: impl std::fmt::Display) -> Self {
        Self { name, message: format!("{cause:#}") }
    }
}

impl From<PlanError> for Refusal {
    fn from(error: PlanError) -> Self {
        Self { name: error.failure.name(), message: error.message }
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

/// What the log knows of the present request. A replan that adds nothing is logged for debugging only.
#[derive(Default)]
struct Logged {
    outcome: Option<(Option<&'static str>, Vec<Discriminant<Note>>)>,
    explanation: String,
}

pub struct Outputs {
    clock: Clock,
    path: Publisher<nav::Path>,
    costmap: Publisher<nav::OccupancyGrid>,
    tf_static: Publisher<TFMessage>,
    markers: MarkerTopic,
    diagnostics: Diagnostics,
    outcome: Option<Outcome>,
    logged: Logged,
    scene: Scene,
    scene_changed: bool,
    /// Whether the planner's last search gave the last answer, on the costs as they are now.
    search_is_current: bool,
}

impl Outputs {
    pub fn new(node: &mut Node) -> Result<Self> {
        Ok(Self {
            clock: node.clock(),
            path: node.publisher("plan", LATCHED)?,
            costmap: node.publisher("~/costmap", LATCHED)?,
            tf_static: node.publisher("/tf_static", LATCHED)?,
            markers: MarkerTopic::new(node)?,
            diagnostics: Diagnostics::new(node)?,
            outcome: None,
            logged: Logged::default(),
            scene: Scene::default(),
            scene_changed: false,
            search_is_current: false,
        })
    }

    /// Makes `frame` known to TF. RViz warns of a fixed frame that is in no transform.
    pub fn anchor(&self, frame: &str) {
        let (header, child_frame_id) = (self.clock.header(frame), format!("{frame}_anchor"));
        let mut link = TransformStamped { header, child_frame_id, ..Default::default() };
        link.transform.rotation.w = 1.0;
        self.tf_static.publish(&TFMessage { transforms: vec![link] });
    }

    /// Has the next answer logged even if it is like the last.
    pub fn begin_request(&mut self) {
        self.logged = Logged::default();
    }

    /// Publishes the path, or an empty one so that no old path looks current.
    pub fn answer(&mut self, frame: &str, Answer { start, goal, result, planning_time }: Answer) {
        let (poses, notes) = result.as_ref().map_or((&[][..], &[][..]), |plan| (&plan.poses, &plan.notes));
        self.path.publish(&convert::path_message(self.clock.header(frame), poses));

        self.search_is_current = planning_time.is_some();
        let planning_time = planning_time.unwrap_or_default();
        let milliseconds = planning_time.as_secs_f64() * 1e3;
        let error = result.as_ref().err().map(|refusal| refusal.name);
        let message = match &result {
            Ok(plan) => format!("Path of {:.2} m found in {milliseconds:.2} ms", plan.length()),
            Err(refusal) => format!("Cannot plan: {}", refusal.message),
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

    /// Reports the robot's arrival.
    pub fn arrive(&mut self) {
        log::info!("The robot has reached the goal");
        self.show(Scene { status: "The robot has reached the goal".into(), ..self.scene.clone() });
    }

    /// Takes back all that was published of a map and its plans.
    pub fn withdraw(&mut self, frame: &str) {
        let header = self.clock.header(frame);
        self.path.publish(&convert::path_message(header.clone(), &[]));
        // RViz refuses an empty grid, and would go on showing the old one.
        if let Ok(speck) = Geometry::new(1, 1, 0.01, Pose::new(0.0, 0.0, 0.0)) {
            self.costmap.publish(&convert::grid_message(header, &speck, vec![OccupancyGrid::UNKNOWN]));
        }
        (self.outcome, self.search_is_current) = (None, false);
        self.show(Scene::default());
    }

    /// Notes that the last search no longer fits the costs.
    pub fn forget_search(&mut self) {
        self.scene_changed |= mem::take(&mut self.search_is_current);
    }

    pub fn publish_costmap(&self, map: &Current) {
        self.costmap.publish(&convert::costmap_message(self.clock.header(&map.frame), map.costmap.view()));
    }

    pub fn publish_diagnostics(&mut self, map: Option<&Current>) {
        self.diagnostics.tick(map, self.outcome.as_ref());
    }

    /// Does what can wait until the answer is out: the explanation and the markers.
    pub fn follow_up(&mut self, frame: &str, map: Option<&Current>, planner: &Planner, stopping: &dyn Fn() -> bool) {
        let changed = mem::take(&mut self.scene_changed);
        let costs = map.map(|map| map.costmap.view());
        let searched = costs.filter(|_| self.search_is_current);
        if let Some(explanation) = searched.filter(|_| changed).and_then(|costs| planner.explain(costs, stopping)) {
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
        self.markers.refresh(changed, &self.clock.header(frame), |watched| {
            let trace = searched.filter(|_| watched).map_or_else(Trace::default, |costs| planner.trace(costs));
            self.scene.markers(costs.map(|costs| costs.geometry()), &trace)
        });
    }

    fn show(&mut self, scene: Scene) {
        (self.scene, self.scene_changed) = (scene, true);
    }
}
