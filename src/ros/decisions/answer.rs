//! What a node has to say to a request: the planner's attempt, or why there was none.

use std::fmt::Display;
use std::sync::Arc;

use crate::costmap::Costmap;
use crate::map::Pose;
use crate::planner::{Attempt, Nav2Code, Plan, Stop};
use crate::settings::nav2::Nav2Config;

pub type Planned = Attempt<Arc<Costmap>>;

/// Why there is no path: the planner's failure, or the lack of a map or a pose to give it.
#[derive(Clone)]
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

    /// A pose that is merely late gets a code from which Nav2 recovers.
    pub fn of_tf(cause: impl Display, is_stale: bool) -> Self {
        Self::new("tf_error", if is_stale { Nav2Code::Timeout } else { Nav2Code::TfError }, cause)
    }

    /// The seconds for which the server holds a goal back, since what is missing may yet come.
    pub fn patience(&self, config: &Nav2Config) -> f64 {
        if self.code == Nav2Code::TfError { config.transform_tolerance } else { config.costmap_update_timeout }
    }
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
        attempt.result().map_err(|error| Refusal::new(error.failure.name(), code(), error))
    }

    /// The path; empty if there is none.
    pub fn poses(&self) -> &[Pose] {
        self.result().map_or(&[], |plan| &plan.poses)
    }
}
