//! Answering requests, and keeping what it takes to explain and draw them afterwards.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use astar_planner::costmap::CostView;
use astar_planner::map::{Geometry, Pose};
use astar_planner::markers::Scene;
use astar_planner::planner::{self, Failure, Nav2Code, Request};
use astar_planner::settings::{Settings, SettingsError};

use crate::ffi::{self, Answer, Assignment, Cancellation, Outcome};
use crate::robot::with_robot;

/// How long an answer waits for its explanation.
const EXPLANATION_TIME: Duration = Duration::from_millis(100);
const UNDER_INFLATED: &str = "the costmap's last layer does not inflate to the robot's inscribed radius, \
    so each plan first blocks those cells in a copy, which is slower";

#[derive(Default)]
pub struct Planner {
    settings: Mutex<Settings>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    planner: planner::Planner,
    geometry: Option<Geometry>,
    /// The last request's costs, or none if nothing needs them. Nav2's own change once its lock is released.
    snapshot: Vec<u8>,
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
        if let Ok(Some(explanation)) = state.guarded(|state| state.planner.explain(state.costs()?, &gives_up)) {
            state.scene.status = format!("{}: {explanation}", state.scene.status);
            (state.scene.obstacle, state.is_undrawn) = (explanation.point(), true);
        }
        state.scene.status.clone()
    }

    pub fn take_markers(&self) -> Vec<ffi::Marker> {
        let Some(mut state) = self.state.try_lock().ok().filter(|state| state.is_undrawn) else { return Vec::new() };
        state.is_undrawn = false;
        let markers = state.guarded(|state| {
            let trace = state.costs().map(|costs| state.planner.trace(costs));
            let outlines = state.costs().map(|costs| state.planner.outlines(costs));
            state.scene.markers(state.geometry.as_ref(), &trace.unwrap_or_default(), &outlines.unwrap_or_default())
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
        self.snapshot.clear();
        let geometry = *self.geometry.insert(costmap.geometry()?);
        let settings = with_robot(settings, costmap.footprint)?;
        let bytes = costmap.safe_costs(geometry, &settings)?;
        let costs = CostView::new(&geometry, &bytes);
        let mut request = Request::new(Pose::from(start), Pose::from(goal));
        request.via.extend(via.iter().map(|&point| astar_planner::map::Point::from(point)));

        let result = self.planner.replan(costs, &request, &settings, &|| cancellation.requested());
        if watched || result.as_ref().is_err_and(|error| error.failure == Failure::NoValidPath) {
            self.snapshot.extend_from_slice(&bytes);
        }
        Ok(match result {
            Ok(plan) => {
                let mut notes: Vec<_> = plan.notes.iter().map(ToString::to_string).collect();
                notes.extend(matches!(bytes, Cow::Owned(_)).then(|| UNDER_INFLATED.into()));
                Answer {
                    outcome: Outcome::Planned,
                    message: notes.join("; "),
                    poses: plan.poses.into_iter().map(Into::into).collect(),
                    planning_ms: plan.planning_time.as_secs_f64() * 1e3,
                }
            }
            Err(error) => refusal(outcome(Nav2Code::of(error.failure, costs, &request, &settings)), error.message),
        })
    }

    fn costs(&self) -> Option<CostView<'_>> {
        let geometry = self.geometry.as_ref().filter(|_| !self.snapshot.is_empty())?;
        Some(CostView::new(geometry, &self.snapshot))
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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
