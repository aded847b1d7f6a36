//! The two planning actions.

use std::time::Duration;

use anyhow::Result;
use r2r::nav2_msgs::action::{ComputePathThroughPoses, ComputePathToPose};
use r2r::std_msgs::msg::Header;

use super::distribution::PlanningAction;
use super::query::{PathQuery, PathReply};
use crate::ros::decisions::Answer;
use crate::ros::runtime::{Goal, Goals, Node, action};

/// An accepted goal on its way to the worker.
pub struct Job {
    action: &'static str,
    pub query: PathQuery,
    pub goal: Goal<PathReply>,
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

    pub fn answer(self, header: Header, answer: &Answer) {
        let mut reply = PathReply { header, planning_time: self.goal.age(), ..PathReply::default() };
        match answer.result() {
            Ok(plan) => reply.poses.clone_from(&plan.poses),
            Err(refusal) => (reply.code, reply.message) = (Some(refusal.code), refusal.message),
        }
        self.goal.finish(reply.code.is_none(), reply);
    }
}

pub struct Actions([Goals<PathReply>; 2]);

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

    pub fn set_result_life(&self, life: Duration) {
        self.0.iter().for_each(|goals| goals.set_result_life(life));
    }
}

fn serve<A: PlanningAction>(node: &mut Node, prefix: &str, submit: impl Fn(Job) + 'static) -> Result<Goals<PathReply>> {
    let submit = move |message, goal| submit(Job { action: A::NAME, query: A::query(message), goal });
    action::serve::<A, _>(node, &format!("{prefix}{}", A::NAME), A::result, submit)
}
