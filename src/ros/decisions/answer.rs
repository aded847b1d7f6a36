//! What a node has to say to a request: the planner's attempt, or why there was none.

use std::fmt::Display;
use std::sync::Arc;

use crate::costmap::Costmap;
use crate::map::Pose;
use crate::planner::{Attempt, Failure, Nav2Code, Plan, Stop};
use crate::settings::nav2::Nav2Config;

pub(super) const PUBLISH_A_MAP: &str = "Start a map server or SLAM";

pub type Planned = Attempt<Arc<Costmap>>;

/// Why there is no path: the planner's failure, or the lack of a map or a pose to give it.
#[derive(Clone)]
pub struct Refusal {
    pub name: &'static str,
    pub code: Nav2Code,
    pub message: String,
    /// What a person can do about it, as a sentence without its full stop.
    pub remedy: Option<&'static str>,
}

impl Refusal {
    pub fn new(name: &'static str, code: Nav2Code, cause: impl Display) -> Self {
        Self { name, code, message: format!("{cause:#}"), remedy: None }
    }

    #[must_use]
    pub fn with_remedy(self, remedy: &'static str) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    pub fn no_map(topic: &str) -> Self {
        Self::new("no_map", Nav2Code::Timeout, format!("no map has arrived on {topic}")).with_remedy(PUBLISH_A_MAP)
    }

    /// A pose that is merely late gets a code from which Nav2 recovers.
    pub fn of_tf(cause: impl Display, is_stale: bool) -> Self {
        let (code, remedy) = if is_stale {
            (Nav2Code::Timeout, "Check the robot's localisation")
        } else {
            (Nav2Code::TfError, "Check the frame's name, and that TF has it")
        };
        Self::new("tf_error", code, cause).with_remedy(remedy)
    }

    /// The seconds for which the server holds a goal back, since what is missing may yet come.
    pub fn patience(&self, config: &Nav2Config) -> f64 {
        if self.code == Nav2Code::TfError { config.transform_tolerance } else { config.costmap_update_timeout }
    }
}

const fn remedy_for(failure: Failure) -> Option<&'static str> {
    Some(match failure {
        Failure::StartOutsideMap => "Put the start inside the map",
        Failure::StartOccupied => "Put the start on free floor",
        Failure::GoalOutsideMap => "Choose a goal inside the map",
        Failure::GoalOccupied => "Choose a goal on free floor",
        Failure::NoValidPath => "Move the start or goal, or clear the way",
        Failure::Timeout => "Raise max_planning_time",
        Failure::BadInput | Failure::Cancelled => return None,
    })
}

/// The ends are there if they are known.
pub struct Answer {
    pub start: Option<Pose>,
    pub goal: Option<Pose>,
    pub attempt: Result<Planned, Refusal>,
}

impl Answer {
    pub fn new(attempt: Result<Planned, Refusal>) -> Self {
        let request = attempt.as_ref().ok().map(Attempt::request);
        let pose = |stop: Stop| Pose { position: stop.position, yaw: stop.yaw.unwrap_or_default() };
        Self { start: request.map(|it| pose(it.start)), goal: request.map(|it| pose(it.goal)), attempt }
    }

    pub fn result(&self) -> Result<&Plan, Refusal> {
        let attempt = self.attempt.as_ref().map_err(Refusal::clone)?;
        let code = || Nav2Code::of(attempt).unwrap_or(Nav2Code::Unknown);
        attempt.result().map_err(|error| Refusal {
            remedy: remedy_for(error.failure),
            ..Refusal::new(error.failure.name(), code(), error)
        })
    }

    /// The path; empty if there is none.
    pub fn poses(&self) -> &[Pose] {
        self.result().map_or(&[], |plan| &plan.poses)
    }
}
