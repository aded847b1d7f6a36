//! One request's outcome, as JSON and as text.

use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;

use crate::costmap::Costs;
use crate::path;
use crate::planner::{Attempt, Failure};

pub const COULD_NOT_PLAN: u8 = 1;
pub const BAD_INPUT: u8 = 2;

#[derive(Serialize)]
#[serde(untagged)]
enum Json {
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
        error: &'static str,
        message: String,
        planning_ms: f64,
    },
}

#[derive(Serialize)]
struct Named<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(flatten)]
    json: Json,
}

pub fn status(attempt: &Attempt<impl Costs>) -> ExitCode {
    attempt.result().map_or_else(|error| failure_status(error.failure), |_| ExitCode::SUCCESS)
}

pub fn failure_status(failure: Failure) -> ExitCode {
    if failure == Failure::BadInput { BAD_INPUT } else { COULD_NOT_PLAN }.into()
}

pub fn planning_ms(attempt: &Attempt<impl Costs>) -> f64 {
    attempt.planning_time().as_nanos() as f64 / 1e6
}

pub fn write_json(attempt: &Attempt<impl Costs>, name: Option<&str>, out: &mut impl Write) -> io::Result<()> {
    let planning_ms = planning_ms(attempt);
    let json = match attempt.explained() {
        Ok(plan) => Json::Planned {
            ok: true,
            poses: plan.poses.iter().map(|pose| [pose.position.x, pose.position.y, pose.yaw]).collect(),
            length: plan.length(),
            clearance: path::clearance(attempt.costs(), &plan.poses),
            grid_cost: plan.grid_cost,
            planning_ms,
            notes: plan.notes.iter().map(ToString::to_string).collect(),
        },
        Err(error) => Json::Failed { ok: false, error: error.failure.name(), message: error.message, planning_ms },
    };
    serde_json::to_writer(&mut *out, &Named { name, json })?;
    writeln!(out)
}

pub fn text(attempt: &Attempt<impl Costs>) -> String {
    match attempt.explained() {
        Ok(plan) => {
            let (length, poses, time) = (plan.length(), plan.poses.len(), planning_ms(attempt));
            let clearance = path::clearance(attempt.costs(), &plan.poses);
            plan.with_notes(format!(
                "Path found: {length:.2} m, {poses} poses, clearance {clearance:.2} m, planned in {time:.2} ms"
            ))
        }
        Err(error) => format!("No path ({}): {error}", error.failure.name()),
    }
}
