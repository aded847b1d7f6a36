//! An action server on plain services and topics. r2r's own server keeps every result for ever.

mod goals;

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
pub use goals::{Goal, Goals, Reply};
use r2r::WrappedActionTypeSupport;
use r2r::action_msgs::srv::CancelGoal;

use crate::ros::runtime::node::{LATCHED, LIVE, Node, respond};

/// How long a result is kept unless the node says otherwise, as in Nav2.
const RESULT_LIFE: Duration = Duration::from_secs(10);

/// Offers an action, which rejects goals until it is opened. Of goals that come together, only the newest is submitted.
pub fn serve<A: WrappedActionTypeSupport + 'static, R: Reply>(
    node: &mut Node,
    action: &str,
    result: fn(&R) -> A::Result,
    submit: impl Fn(A::Goal, Goal<R>) + 'static,
) -> Result<Goals<R>> {
    let name = |part: &str| format!("{action}/_action/{part}");
    // Clients wait for the feedback topic, even if nothing is ever sent on it.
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
            slot.set(Some((message, goal)));
        }
    })?;
    let goals = all.clone();
    node.after_backlog(newest, move |(message, goal)| {
        submit(message, goal);
        goals.publish_status();
    });

    let goals = all.clone();
    node.serve_later::<A::GetResult>(&name("get_result"), move |request| {
        let id = A::destructure_result_request_msg(request.message.clone());
        let send = move |status, reply: &R| respond(request, A::make_result_response_msg(status, result(reply)));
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
