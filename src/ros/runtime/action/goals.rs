//! One action's goals from acceptance to expiry. Each ends exactly once, and their memory is bounded.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use r2r::action_msgs::msg::{GoalInfo, GoalStatus, GoalStatusArray};
use r2r::action_msgs::srv::CancelGoal::Response as CancelResponse;
use r2r::builtin_interfaces::msg::Time;
use r2r::unique_identifier_msgs::msg::UUID;

use crate::ros::runtime::clock::nanoseconds;
use crate::ros::runtime::node::Publisher;
use crate::sync::lock;

const UNKNOWN: i8 = GoalStatus::STATUS_UNKNOWN as i8;
const EXECUTING: i8 = GoalStatus::STATUS_EXECUTING as i8;
const SUCCEEDED: i8 = GoalStatus::STATUS_SUCCEEDED as i8;
const CANCELED: i8 = GoalStatus::STATUS_CANCELED as i8;
const ABORTED: i8 = GoalStatus::STATUS_ABORTED as i8;

/// Beyond so many results, or such a size of them together, the oldest expire early.
const MAX_RESULTS: usize = 4096;
const MAX_SIZE: usize = 50_000;
/// The status topic lists the unfinished goals and so many finished ones.
const LISTED_RESULTS: usize = 16;
/// How many requests may wait for one goal's result.
const MAX_LISTENERS: usize = 16;

/// An action's result, in a form that takes less memory than its message. The default is that of a cancelled goal.
pub trait Reply: Clone + Default + Send + Sync + 'static {
    /// What it counts for against the limit on kept results.
    fn size(&self) -> usize;
    /// The result of a goal that the server gives up, through a fault or not.
    fn aborted(cause: &str, is_fault: bool) -> Self;
}

/// Takes a goal's final status and its result.
type Listener<R> = Box<dyn FnOnce(i8, &R) + Send>;

struct Unfinished<R> {
    info: GoalInfo,
    ended: Arc<AtomicBool>,
    listeners: Vec<Listener<R>>,
}

struct Finished<R> {
    info: GoalInfo,
    status: i8,
    reply: Arc<R>,
    time: Instant,
}

struct Ledger<R> {
    open: bool,
    result_life: Duration,
    unfinished: Vec<Unfinished<R>>,
    /// The oldest first.
    finished: VecDeque<Finished<R>>,
    size: usize,
    status: Publisher<GoalStatusArray>,
}

impl<R> Ledger<R> {
    fn finished(&self, id: &UUID) -> Option<&Finished<R>> {
        self.finished.iter().rfind(|goal| goal.info.goal_id == *id)
    }

    fn position(&self, id: &UUID) -> Option<usize> {
        self.unfinished.iter().position(|goal| goal.info.goal_id == *id)
    }
}

/// A handle to the goals, for either thread.
#[derive(Clone)]
pub struct Goals<R>(Arc<Mutex<Ledger<R>>>);

impl<R: Reply> Goals<R> {
    pub fn new(status: Publisher<GoalStatusArray>, result_life: Duration) -> Self {
        let (unfinished, finished) = Default::default();
        Self(Arc::new(Mutex::new(Ledger { open: false, result_life, unfinished, finished, size: 0, status })))
    }

    pub fn set_result_life(&self, life: Duration) {
        lock(&self.0).result_life = life;
    }

    pub fn set_open(&self, open: bool) {
        lock(&self.0).open = open;
        for info in self.unfinished(|_| !open) {
            self.end(&info.goal_id, ABORTED, R::aborted("the server was deactivated", true));
        }
    }

    /// Accepts a goal, unless the server is closed or the id is taken.
    pub fn accept(&self, id: UUID, stamp: Time) -> Option<Goal<R>> {
        let mut ledger = lock(&self.0);
        (ledger.open && ledger.position(&id).is_none() && ledger.finished(&id).is_none()).then(|| {
            let (info, ended) = (GoalInfo { goal_id: id.clone(), stamp }, Arc::default());
            ledger.unfinished.push(Unfinished { info, ended: Arc::clone(&ended), listeners: Vec::new() });
            Goal { goals: self.clone(), id, ended, accepted: Instant::now() }
        })
    }

    /// Calls `listener` as soon as the goal has a result.
    pub fn on_result(&self, id: &UUID, listener: Listener<R>) {
        let mut ledger = lock(&self.0);
        if let Some(index) =
            ledger.position(id).filter(|&index| ledger.unfinished[index].listeners.len() < MAX_LISTENERS)
        {
            return ledger.unfinished[index].listeners.push(listener);
        }
        let known = ledger.finished(id).map(|goal| (goal.status, Arc::clone(&goal.reply)));
        drop(ledger);
        let (status, reply) = known.unwrap_or((UNKNOWN, Arc::default()));
        listener(status, &reply);
    }

    /// Cancels the goal with an id and those accepted by a time, or all if both are zero. They end at
    /// once, whatever the worker is busy with.
    pub fn cancel(&self, wanted: &GoalInfo, respond: impl FnOnce(CancelResponse)) {
        let (has_id, until) = (wanted.goal_id.uuid.iter().any(|&byte| byte != 0), nanoseconds(&wanted.stamp));
        let is_wanted = |goal: &GoalInfo| match until {
            0 => !has_id || goal.goal_id == wanted.goal_id,
            _ => goal.goal_id == wanted.goal_id || nanoseconds(&goal.stamp) <= until,
        };
        let cancelled =
            |goal: &GoalInfo| self.settle(&goal.goal_id, CANCELED, R::default()).map(|tell| (goal.clone(), tell));
        let (goals_canceling, tellers): (Vec<_>, Vec<_>) =
            self.unfinished(is_wanted).iter().filter_map(cancelled).unzip();
        let return_code = match (goals_canceling.is_empty(), has_id) {
            (false, _) => CancelResponse::ERROR_NONE as i8,
            (true, false) => CancelResponse::ERROR_REJECTED as i8,
            _ if lock(&self.0).finished(&wanted.goal_id).is_some() => CancelResponse::ERROR_GOAL_TERMINATED as i8,
            _ => CancelResponse::ERROR_UNKNOWN_GOAL_ID as i8,
        };
        respond(CancelResponse { return_code, goals_canceling });
        for tell in tellers {
            tell();
        }
    }

    pub fn expire(&self) {
        let ledger = &mut *lock(&self.0);
        while let Some(oldest) = ledger.finished.front() {
            let is_surplus =
                ledger.finished.len() > MAX_RESULTS || (ledger.size > MAX_SIZE && ledger.finished.len() > 1);
            if !is_surplus && oldest.time.elapsed() < ledger.result_life {
                break;
            }
            ledger.size -= oldest.reply.size();
            ledger.finished.pop_front();
        }
    }

    pub fn publish_status(&self) {
        let ledger = lock(&self.0);
        let finished = ledger.finished.iter().rev().take(LISTED_RESULTS).rev().map(|goal| (&goal.info, goal.status));
        let all = finished.chain(ledger.unfinished.iter().map(|goal| (&goal.info, EXECUTING)));
        let status_list = all.map(|(info, status)| GoalStatus { goal_info: info.clone(), status }).collect();
        ledger.status.publish(&GoalStatusArray { status_list });
    }

    fn unfinished(&self, is_wanted: impl Fn(&GoalInfo) -> bool) -> Vec<GoalInfo> {
        lock(&self.0).unfinished.iter().map(|goal| &goal.info).filter(|info| is_wanted(info)).cloned().collect()
    }

    fn end(&self, id: &UUID, status: i8, reply: R) {
        if let Some(tell) = self.settle(id, status, reply) {
            tell();
        }
    }

    /// Gives a goal its result unless it has one, and returns what tells the clients.
    fn settle(&self, id: &UUID, status: i8, reply: R) -> Option<impl FnOnce() + use<'_, R>> {
        let mut ledger = lock(&self.0);
        let index = ledger.position(id)?;
        let (Unfinished { info, ended, listeners }, reply) = (ledger.unfinished.remove(index), Arc::new(reply));
        ended.store(true, Ordering::Relaxed);
        ledger.size += reply.size();
        ledger.finished.push_back(Finished { info, status, reply: Arc::clone(&reply), time: Instant::now() });
        Some(move || {
            for listener in listeners {
                listener(status, &reply);
            }
            self.publish_status();
        })
    }
}

/// The duty to answer a goal. Dropping it aborts the goal, so none is ever lost.
pub struct Goal<R: Reply> {
    goals: Goals<R>,
    id: UUID,
    ended: Arc<AtomicBool>,
    accepted: Instant,
}

impl<R: Reply> Goal<R> {
    /// Whether it has been cancelled or aborted, so that work on it should stop.
    pub fn has_ended(&self) -> bool {
        self.ended.load(Ordering::Relaxed)
    }

    pub fn age(&self) -> Duration {
        self.accepted.elapsed()
    }

    pub fn finish(self, has_succeeded: bool, reply: R) {
        self.goals.end(&self.id, if has_succeeded { SUCCEEDED } else { ABORTED }, reply);
    }
}

impl<R: Reply> Drop for Goal<R> {
    fn drop(&mut self) {
        if !self.has_ended() {
            let reply = if std::thread::panicking() {
                R::aborted("the planning thread has died", true)
            } else {
                R::aborted("a newer goal took this one's place, or the planner is stopping", false)
            };
            self.goals.end(&self.id, ABORTED, reply);
        }
    }
}
