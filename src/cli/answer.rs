//! One request's outcome, as JSON and as text.

use std::fmt;
use std::io::{self, Write};
use std::time::Instant;

use serde::Serialize;

use crate::costmap::CostView;
use crate::map::Point;
use crate::path;
use crate::planner::{Explanation, Plan, PlanError, Planner, Request};
use crate::render::Picture;
use crate::search::Trace;
use crate::settings::Settings;

pub struct Answer {
    /// A plan with its clearance, or a failure whose message includes the explanation.
    pub outcome: Result<(Plan, f64), PlanError>,
    explanation: Option<Explanation>,
    pub planning_ms: f64,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Json<'a> {
    Planned {
        ok: bool,
        poses: Vec<[f64; 3]>,
        length: f64,
        clearance: f64,
        grid_cost: f64,
        planning_ms: f64,
        notes: Vec<String>,
    },
    Failed {
        ok: bool,
        error: &'a str,
        message: &'a str,
        planning_ms: f64,
    },
}

impl Answer {
    pub fn new(planner: &mut Planner, costs: CostView, request: &Request, settings: &Settings) -> Self {
        let began = Instant::now();
        let result = planner.plan(costs, request, settings, &|| false);
        let planning_ms = began.elapsed().as_nanos() as f64 / 1e6;
        let explanation = planner.explain(costs, &|| false);
        let outcome = match (result, explanation) {
            (Ok(plan), _) => {
                let clearance = path::clearance(costs, &plan.poses);
                Ok((plan, clearance))
            }
            (Err(error), Some(why)) => Err(PlanError { message: format!("{error}: {why}"), ..error }),
            (Err(error), None) => Err(error),
        };
        Self { outcome, explanation, planning_ms }
    }

    /// The outcome as a picture, with no caption.
    pub fn picture<'a>(&'a self, trace: &'a Trace, stops: &'a [Point]) -> Picture<'a> {
        let path = self.outcome.as_ref().map_or(&[][..], |(plan, _)| &plan.poses);
        Picture {
            trace: Some(trace),
            path,
            stops,
            tightest: self.explanation.as_ref().and_then(Explanation::point),
            ..Picture::default()
        }
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        let planning_ms = self.planning_ms;
        let json = match &self.outcome {
            Ok((plan, clearance)) => Json::Planned {
                ok: true,
                poses: plan.poses.iter().map(|pose| [pose.position.x, pose.position.y, pose.yaw]).collect(),
                length: plan.length(),
                clearance: *clearance,
                grid_cost: plan.grid_cost,
                planning_ms,
                notes: plan.notes.iter().map(ToString::to_string).collect(),
            },
            Err(error) => Json::Failed { ok: false, error: error.failure.name(), message: &error.message, planning_ms },
        };
        serde_json::to_writer(&mut *out, &json)?;
        writeln!(out)
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.outcome {
            Ok((plan, clearance)) => {
                let (length, poses, time) = (plan.length(), plan.poses.len(), self.planning_ms);
                write!(
                    f,
                    "Path found: {length:.2} m, {poses} poses, clearance {clearance:.2} m, planned in {time:.2} ms"
                )?;
                plan.notes.iter().try_for_each(|note| write!(f, "\nNote: {note}"))
            }
            Err(error) => write!(f, "No path ({}): {error}", error.failure.name()),
        }
    }
}
