//! The planning actions, on plain services and topics. r2r's own server keeps every result for ever.

mod goals;
mod query;

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use goals::Goals;
pub use goals::{Goal, Reply};
pub use query::Query;
use r2r::WrappedActionTypeSupport;
use r2r::action_msgs::srv::CancelGoal;
use r2r::nav2_msgs::action::{ComputePathThroughPoses, ComputePathToPose};

use super::node::{LATCHED, LIVE, Node, respond};

/// How long a result is kept unless the node says otherwise, as in Nav2.
const RESULT_LIFE: Duration = Duration::from_secs(10);

/// An action that asks for a path.
pub trait Action: WrappedActionTypeSupport + 'static {
    /// Its name, without a namespace.
    const NAME: &str;
    /// What a goal asks for.
    fn query(goal: Self::Goal) -> Query;
    /// A reply as a message.
    fn result(reply: &Reply) -> Self::Result;
}

/// An accepted goal on its way to the worker.
pub struct Job {
    action: &'static str,
    pub query: Query,
    pub goal: Goal,
}

impl Job {
    /// As in Nav2, one goal of each action may wait, and a newer one takes its place.
    pub fn supersedes(&self, older: &Self) -> bool {
        self.action == older.action
    }

    /// Adds the job to those that the worker has not begun.
    pub fn join(self, waiting: &mut Vec<Self>) {
        waiting.retain(|older| !self.supersedes(older));
        waiting.push(self);
    }
}

/// The servers of both actions.
pub struct Actions([Goals; 2]);

impl Actions {
    /// Offers the actions with a `prefix` before their names. They reject goals until they are opened.
    pub fn serve(node: &mut Node, prefix: &str, submit: impl Fn(Job) + Clone + 'static) -> Result<Self> {
        let to_pose = serve::<ComputePathToPose::Action>(node, prefix, submit.clone())?;
        Ok(Self([to_pose, serve::<ComputePathThroughPoses::Action>(node, prefix, submit)?]))
    }

    /// Begins to accept goals, or else stops and aborts the unfinished ones.
    pub fn set_open(&self, open: bool) {
        self.0.iter().for_each(|goals| goals.set_open(open));
    }

    /// Sets how long a finished goal's result is kept.
    pub fn set_result_life(&self, life: Duration) {
        self.0.iter().for_each(|goals| goals.set_result_life(life));
    }
}

fn serve<A: Action>(node: &mut Node, prefix: &str, submit: impl Fn(Job) + 'static) -> Result<Goals> {
    let name = |part: &str| format!("{prefix}{}/_action/{part}", A::NAME);
    // Clients wait for the feedback topic, though a planner has nothing to say on it.
    node.publisher::<A::FeedbackMessage>(&name("feedback"), LIVE)?;
    let all = Goals::new(node.publisher(&name("status"), LATCHED)?, RESULT_LIFE);

    let newest = Rc::new(Cell::new(None));
    let (goals, clock, slot) = (all.clone(), node.clock(), Rc::clone(&newest));
    node.serve_later::<A::SendGoal>(&name("send_goal"), move |request| {
        let (id, message) = A::destructure_goal_request_msg(request.message.clone());
        let stamp = clock.header("").stamp;
        let goal = goals.accept(id, stamp.clone());
        respond(request, A::make_goal_response_msg(goal.is_some(), stamp));
        if let Some(goal) = goal {
            slot.set(Some(Job { action: A::NAME, query: A::query(message), goal }));
        }
    })?;
    let goals = all.clone();
    node.after_backlog(newest, move |job| {
        submit(job);
        goals.publish_status();
    });

    let goals = all.clone();
    node.serve_later::<A::GetResult>(&name("get_result"), move |request| {
        let id = A::destructure_result_request_msg(request.message.clone());
        let send = move |status, reply: &Reply| respond(request, A::make_result_response_msg(status, A::result(reply)));
        goals.on_result(&id, Box::new(send));
    })?;

    let goals = all.clone();
    node.serve_later::<CancelGoal::Service>(&name("cancel_goal"), move |request| {
        let wanted = request.message.goal_info.clone();
        goals.cancel(&wanted, |response| respond(request, response));
    })?;

    let goals = all.clone();
    node.after_spin(move |_| goals.expire());
    Ok(all)
}
