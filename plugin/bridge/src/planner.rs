//! Answering requests, and keeping what it takes to explain and draw them afterwards.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use astar_planner::internals::decisions::controllers::reversing_warning;
use astar_planner::internals::{Margins, Nav2Code, Scene, lock};
use astar_planner::{Attempt, Failure, PlanOptions, Pose, Request, RouteMemory, Settings, SettingsError, Stop};

use crate::costs::Nav2Costs;
use crate::ffi::{self, Answer, Assignment, Cancellation, Outcome};
use crate::robot::robot_with;

/// How long an answer waits for its explanation.
const EXPLANATION_TIME: Duration = Duration::from_millis(100);
const UNDER_INFLATED: &str = "the costmap's last layer does not inflate to the robot's inscribed radius, \
    or its cells are coarse, so the planner blocks those cells in a copy of its own";

#[derive(Default)]
pub struct Planner {
    settings: Mutex<Settings>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    planner: astar_planner::Planner,
    memory: RouteMemory,
    margins: Option<Arc<Margins>>,
    /// The last one, if it is to be explained or drawn.
    attempt: Option<Attempt<Nav2Costs<'static>>>,
    scene: Scene,
    is_undrawn: bool,
}

#[allow(clippy::unnecessary_box_returns, reason = "C++ can own a Rust type only in a box")]
pub fn new_planner() -> Box<Planner> {
    Box::default()
}

impl Planner {
    pub fn configure(&self, changes: &[Assignment]) -> Result<(), SettingsError> {
        let mut settings = lock(&self.settings);
        let mut wanted = settings.clone();
        for Assignment { name, value } in changes {
            wanted.set(name, &value.as_str().into())?;
        }
        *settings = wanted;
        Ok(())
    }

    pub fn controller_warning(&self, robot_namespace: &str, footprint: &[ffi::Point], padding: f64) -> String {
        let (robot, settings) = (robot_with(footprint, padding).ok(), lock(&self.settings));
        robot.and_then(|robot| reversing_warning(robot_namespace, &robot, [&settings.planning])).unwrap_or_default()
    }

    pub fn plan(&self, costmap: &ffi::Costmap, request: &ffi::Request, cancellation: &Cancellation) -> Answer {
        let settings = lock(&self.settings).clone();
        let mut state = lock(&self.state);
        let answer = state.guarded(|state| state.plan(costmap, request, &settings, cancellation)).flatten();
        let answer = answer.unwrap_or_else(|error| refusal(Outcome::Unknown, error.to_string()));
        let status = match answer.outcome {
            Outcome::Planned => format!("Path found in {:.2} ms\n{}", answer.planning_ms, answer.message),
            _ => answer.message.clone(),
        };
        state.scene =
            Scene { start: Some(request.start.into()), goal: Some(request.goal.into()), status, obstacle: None };
        state.is_undrawn = true;
        answer
    }

    pub fn explain(&self, cancellation: &Cancellation) -> String {
        let mut state = lock(&self.state);
        let deadline = Instant::now() + EXPLANATION_TIME;
        let gives_up = || Instant::now() > deadline || cancellation.requested();
        let _ = state.guarded(|state| {
            let attempt = state.attempt.as_ref()?;
            (state.scene.obstacle, state.is_undrawn) = (attempt.explain_unless(&gives_up)?.point(), true);
            attempt.explained().err().map(|error| state.scene.status = error.message)
        });
        state.scene.status.clone()
    }

    pub fn take_markers(&self) -> Vec<ffi::Marker> {
        let Some(mut state) = self.state.try_lock().ok().filter(|state| state.is_undrawn) else { return Vec::new() };
        state.is_undrawn = false;
        let markers = state.guarded(|state| {
            let attempt = state.attempt.as_ref();
            state.scene.markers(attempt.map(Attempt::costs), attempt, 1.0)
        });
        markers.into_iter().flatten().map(Into::into).collect()
    }
}

impl State {
    fn plan(
        &mut self,
        costmap: &ffi::Costmap,
        &ffi::Request { start, ref via, goal, watched }: &ffi::Request,
        settings: &Settings,
        cancellation: &Cancellation,
    ) -> Result<Answer> {
        self.attempt = None;
        let robot = robot_with(costmap.footprint, costmap.footprint_padding)?;
        let costs = Nav2Costs::new(costmap, robot, self.margins.take())?;
        self.margins.clone_from(&costs.margins);
        let mut request = Request::new(Pose::from(start), Pose::from(goal));
        request.via.extend(via.iter().map(|&pose| Stop::from(Pose::from(pose))));

        let options = PlanOptions { memory: Some(&mut self.memory), cancelled: Some(&|| cancellation.requested()) };
        let attempt = self.planner.with_settings(&settings.planning).plan_with(
            costs,
            &request.with_waypoint_headings(&settings.planning),
            options,
        );
        let answer = match attempt.result() {
            Ok(plan) => {
                let notes = plan.notes.iter().map(ToString::to_string);
                Answer {
                    outcome: Outcome::Planned,
                    message: notes
                        .chain(self.margins.is_some().then(|| UNDER_INFLATED.into()))
                        .collect::<Vec<_>>()
                        .join("; "),
                    poses: plan.poses.iter().map(|&pose| pose.into()).collect(),
                    planning_ms: attempt.planning_time().as_secs_f64() * 1e3,
                }
            }
            Err(error) => refusal(outcome(Nav2Code::of(&attempt)), error.to_string()),
        };
        if watched || attempt.result().is_err_and(|error| error.failure == Failure::NoValidPath) {
            self.attempt = Some(attempt.map_costs(Nav2Costs::into_owned));
        }
        Ok(answer)
    }

    /// Turns a panic, which would abort Nav2's process, into an error and a fresh start.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| work(self))).map_err(|panic| {
            *self = Self::default();
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            anyhow!("internal error in the planner: {}", cause.unwrap_or("unknown cause"))
        })
    }
}

fn refusal(outcome: Outcome, message: String) -> Answer {
    Answer { outcome, message, poses: Vec::new(), planning_ms: 0.0 }
}

fn outcome(code: Option<Nav2Code>) -> Outcome {
    match code {
        None => Outcome::Cancelled,
        Some(Nav2Code::StartOutsideMap) => Outcome::StartOutsideMap,
        Some(Nav2Code::GoalOutsideMap) => Outcome::GoalOutsideMap,
        Some(Nav2Code::GoalOccupied) => Outcome::GoalOccupied,
        Some(Nav2Code::Timeout) => Outcome::Timeout,
        Some(Nav2Code::NoValidPath) => Outcome::NoValidPath,
        Some(_) => Outcome::Unknown,
    }
}
