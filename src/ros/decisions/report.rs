//! What follows an answer: the log, the explanation and the markers.

use std::mem::{self, Discriminant};
use std::time::{Duration, Instant};

use super::answer::{Answer, Planned};
use crate::costmap::CostView;
use crate::map::Pose;
use crate::markers::{Marker, Scene};
use crate::planner::Note;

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

#[derive(Default)]
pub struct Report {
    /// How long the markers take to replay a search; zero to show its end at once.
    pub replay_duration: Duration,
    pub outcome: Option<Outcome>,
    logged: Logged,
    scene: Scene,
    scene_changed: bool,
    replay_began: Option<Instant>,
}

impl Report {
    /// Has the next answer logged even if it is like the last.
    pub fn begin_request(&mut self) {
        self.logged = Logged::default();
    }

    /// Logs an answer that has been sent, and has the markers show it.
    pub fn answer(&mut self, answer: &Answer) {
        if answer.goal != self.scene.goal {
            self.begin_request();
        }
        self.replay_began = Some(Instant::now());
        let planning_time = answer.attempt.as_ref().map_or(Duration::ZERO, Planned::planning_time);
        let (milliseconds, result) = (planning_time.as_secs_f64() * 1e3, answer.result());
        let (message, error) = match &result {
            Ok(plan) => (format!("Path of {:.2} m found in {milliseconds:.2} ms", plan.length()), None),
            Err(refusal) => {
                let remedy = refusal.remedy.map(|remedy| format!("{remedy}.\n")).unwrap_or_default();
                (format!("{remedy}Cannot plan: {}", refusal.message), Some(refusal.name))
            }
        };
        let status = result.as_ref().map_or_else(|_| message.clone(), |plan| plan.with_notes(message.clone()));
        let message = message.replace('\n', " ");

        let outcome = Some((error, result.iter().flat_map(|plan| &plan.notes).map(mem::discriminant).collect()));
        let level = match (outcome == self.logged.outcome, error) {
            (true, _) => log::Level::Debug,
            (false, None) => log::Level::Info,
            (false, Some(_)) => log::Level::Warn,
        };
        self.logged.outcome = outcome;
        for line in if result.is_ok() { &status } else { &message }.lines() {
            log::log!(level, "{line}");
        }
        self.outcome = Some(Outcome { error, message, planning_time });
        self.show(Scene { start: answer.start, goal: answer.goal, status, obstacle: None });
    }

    /// Logs a line, and puts it in place of the status.
    pub fn announce(&mut self, status: &str) {
        log::info!("{status}");
        self.show(Scene { status: status.into(), ..self.scene.clone() });
    }

    /// Says what to do next, beside a start that has no goal yet. The same prompt again changes nothing.
    pub fn prompt(&mut self, start: Option<Pose>, status: String) {
        if (start, &status) != (self.scene.start, &self.scene.status) {
            log::info!("{}", status.replace('\n', " "));
            self.outcome = None;
            self.show(Scene { start, status, ..Scene::default() });
        }
    }

    /// Forgets the last answer, and deletes its markers.
    pub fn clear(&mut self) {
        self.outcome = None;
        self.show(Scene::default());
    }

    /// Has the markers sent again.
    pub const fn redraw(&mut self) {
        self.scene_changed = true;
    }

    /// Explains a new failure unless `interrupted`, and says whether the markers have changed since the last call.
    pub fn follow_up(&mut self, attempt: Option<&Planned>, interrupted: &dyn Fn() -> bool) -> bool {
        let changed = mem::take(&mut self.scene_changed);
        if let Some(explanation) = attempt.filter(|_| changed).and_then(|attempt| attempt.explain_unless(interrupted)) {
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
        let was_replaying = self.replay_began.is_some();
        self.replay_began.take_if(|began| attempt.is_none() || began.elapsed() >= self.replay_duration);
        changed || was_replaying
    }

    pub fn markers(&self, costs: Option<CostView>, attempt: Option<&Planned>) -> Vec<Marker> {
        let progress = self.replay_began.map_or(1.0, |began| began.elapsed().div_duration_f64(self.replay_duration));
        self.scene.markers(costs, attempt, progress.min(1.0))
    }

    fn show(&mut self, scene: Scene) {
        (self.scene, self.scene_changed) = (scene, true);
    }
}
