//! What an action's goal asks for, and what it gets.

use std::time::{Duration, Instant};

use r2r::geometry_msgs::msg::PoseStamped;
use r2r::std_msgs::msg::Header;

use crate::map::Pose;
use crate::planner::{Failure, Nav2Code, Place, Request};
use crate::ros::decisions::Refusal;
use crate::ros::runtime::{Reply, Stale, Tf, isometry};

/// A goal of either action, on any distribution.
pub struct PathQuery {
    /// Without one, the path starts at the robot.
    pub start: Option<PoseStamped>,
    /// The waypoints, and then the goal.
    pub stops: Vec<PoseStamped>,
    pub planner_id: String,
}

impl PathQuery {
    /// The request in `frame`. All its poses together wait up to `patience` for TF.
    pub fn request(
        &self,
        tf: &Tf,
        frame: &str,
        patience: Duration,
        robot: impl FnOnce() -> Result<Pose, Refusal>,
    ) -> Result<Request, Refusal> {
        let began = Instant::now();
        let place = |place: Place, pose| {
            let placed = tf.transform(pose, frame, patience.saturating_sub(began.elapsed()));
            placed.map_err(|error| pose_refusal(pose, &error.context(place)))
        };
        let Some((goal, via)) = self.stops.split_last() else {
            return Err(Refusal::new("no_viapoints_given", Nav2Code::NoViapointsGiven, "the list of goals is empty"));
        };
        let start = self.start.as_ref().map_or_else(robot, |start| place(Place::Start, start))?;
        let via = via.iter().enumerate().map(|(index, pose)| Ok(place(Place::Waypoint(index), pose)?.into()));
        Ok(Request { via: via.collect::<Result<_, Refusal>>()?, ..Request::new(start, place(Place::Goal, goal)?) })
    }
}

pub fn tf_refusal(error: &anyhow::Error) -> Refusal {
    Refusal::of_tf(error, error.is::<Stale>())
}

/// For a pose that could not be transformed.
pub fn pose_refusal(pose: &PoseStamped, error: &anyhow::Error) -> Refusal {
    let bad_input = |_| Refusal::new(Failure::BadInput.name(), Nav2Code::Unknown, error);
    isometry(&pose.pose).map_or_else(bad_input, |_| tf_refusal(error))
}

/// A result of either action.
#[derive(Clone, Default)]
pub struct PathReply {
    pub header: Header,
    pub poses: Vec<Pose>,
    pub planning_time: Duration,
    pub code: Option<Nav2Code>,
    pub message: String,
}

impl Reply for PathReply {
    fn size(&self) -> usize {
        self.poses.len()
    }

    fn aborted(cause: &str, is_fault: bool) -> Self {
        Self { code: is_fault.then_some(Nav2Code::Unknown), message: cause.into(), ..Self::default() }
    }
}
