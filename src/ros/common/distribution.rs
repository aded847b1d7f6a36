//! The messages that differ between Nav2's interfaces on Humble, Jazzy and Lyrical. `build.rs` says which is in use.

use anyhow::Result;
use r2r::nav2_msgs::action::{ComputePathThroughPoses as ThroughPoses, ComputePathToPose as ToPose};
use r2r::nav2_msgs::srv::IsPathValid;
use r2r::std_msgs::msg::Header;

use super::convert::{duration_message, path_message};
use super::query::{PathQuery, PathReply};
use crate::costmap::CostView;
use crate::map::Window;
use crate::ros::runtime::Node;

/// An action that asks for a path.
pub trait PlanningAction: r2r::WrappedActionTypeSupport + 'static {
    const NAME: &str;
    fn query(goal: Self::Goal) -> PathQuery;
    fn result(reply: &PathReply) -> Self::Result;
}

impl PlanningAction for ToPose::Action {
    const NAME: &str = "compute_path_to_pose";

    fn query(goal: ToPose::Goal) -> PathQuery {
        #[cfg(not(lyrical))]
        let stops = vec![goal.goal];
        #[cfg(lyrical)]
        let stops = [goal.viapoints, vec![goal.goal]].concat();
        PathQuery { start: goal.use_start.then_some(goal.start), stops, planner_id: goal.planner_id }
    }

    fn result(reply: &PathReply) -> ToPose::Result {
        ToPose::Result {
            path: path_message(reply.header.clone(), &reply.poses),
            planning_time: duration_message(reply.planning_time),
            #[cfg(not(humble))]
            error_code: reply.code.map_or(0, crate::planner::Nav2Code::to_pose),
            #[cfg(not(humble))]
            error_msg: reply.message.clone(),
        }
    }
}

impl PlanningAction for ThroughPoses::Action {
    const NAME: &str = "compute_path_through_poses";

    fn query(goal: ThroughPoses::Goal) -> PathQuery {
        #[cfg(not(lyrical))]
        let stops = goal.goals;
        #[cfg(lyrical)]
        let stops = goal.goals.goals;
        PathQuery { start: goal.use_start.then_some(goal.start), stops, planner_id: goal.planner_id }
    }

    fn result(reply: &PathReply) -> ThroughPoses::Result {
        ThroughPoses::Result {
            path: path_message(reply.header.clone(), &reply.poses),
            planning_time: duration_message(reply.planning_time),
            #[cfg(lyrical)]
            last_reached_index: ThroughPoses::Result::ALL_GOALS as i16,
            #[cfg(not(humble))]
            error_code: reply.code.map_or(0, crate::planner::Nav2Code::through_poses),
            #[cfg(not(humble))]
            error_msg: reply.message.clone(),
        }
    }
}

/// What a request to `is_path_valid` asks beyond the path.
#[derive(Default)]
pub struct PathCheck<'a> {
    /// A pose on a known cell of this cost or more is invalid.
    pub max_cost: Option<u8>,
    pub unknown_is_obstacle: bool,
    /// In place of the robot's, unless empty.
    pub footprint: &'a str,
    /// How many metres of the path to check.
    pub lookahead: Option<f64>,
    pub first_only: bool,
}

#[cfg(not(lyrical))]
pub fn path_check(_: &IsPathValid::Request) -> Result<PathCheck<'_>> {
    #![expect(clippy::unnecessary_wraps, reason = "it can fail on Lyrical")]
    Ok(PathCheck::default())
}

#[cfg(lyrical)]
pub fn path_check(request: &IsPathValid::Request) -> Result<PathCheck<'_>> {
    anyhow::ensure!(request.layer_name.is_empty(), "layer_name is not supported");
    Ok(PathCheck {
        max_cost: Some(request.max_cost),
        unknown_is_obstacle: request.consider_unknown_as_obstacle,
        footprint: &request.footprint,
        lookahead: Some(request.max_lookahead_distance).filter(|&metres| metres > 0.0),
        first_only: request.stop_at_first_collision,
    })
}

/// The answer of `is_path_valid` from the invalid poses, if the path could be checked.
pub fn path_verdict(invalid: Option<Vec<i32>>) -> IsPathValid::Response {
    IsPathValid::Response {
        #[cfg(lyrical)]
        success: invalid.is_some(),
        is_valid: invalid.as_ref().is_some_and(Vec::is_empty),
        invalid_pose_indices: invalid.unwrap_or_default(),
    }
}

/// Answers a request to one of the clearing services. `$clear` takes the names of the layers, none
/// for all, and says whether it succeeded.
macro_rules! answer_clearing {
    ($service:ident, $request:expr, $clear:expr) => {{
        #[cfg(lyrical)]
        let response = r2r::nav2_msgs::srv::$service::Response { success: $clear(&$request.plugins) };
        #[cfg(not(lyrical))]
        let response = {
            let _ = ($request, $clear(&[]));
            r2r::nav2_msgs::srv::$service::Response::default()
        };
        response
    }};
}
pub(crate) use answer_clearing;

pub type SendUpdate = Box<dyn Fn(Header, CostView, Window) + Send>;

/// Advertises updates to the raw costmap, which Humble does not have.
#[cfg(not(humble))]
pub fn raw_updates(node: &mut Node, topic: &str) -> Result<Option<SendUpdate>> {
    let publisher = node.publisher(topic, crate::ros::runtime::node::LATCHED)?;
    Ok(Some(Box::new(move |header, costs, window| {
        publisher.publish(&r2r::nav2_msgs::msg::CostmapUpdate {
            header,
            x: window.min.x as u32,
            y: window.min.y as u32,
            size_x: window.width() as u32,
            size_y: window.height() as u32,
            data: super::convert::costs_in(costs, window).collect(),
        });
    })))
}

#[cfg(humble)]
pub fn raw_updates(_: &mut Node, _: &str) -> Result<Option<SendUpdate>> {
    Ok(None)
}
