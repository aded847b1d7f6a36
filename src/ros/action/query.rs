//! What an action's goal asks for, and how that becomes a request to the planner.

use std::time::{Duration, Instant};

use r2r::geometry_msgs::msg::PoseStamped;

use crate::map::Pose;
use crate::planner::{Nav2Code, Place, Request};
use crate::ros::report::Refusal;
use crate::ros::tf::Tf;

/// A goal of either action, on any distribution.
pub struct Query {
    /// Without one, the path starts at the robot.
    pub start: Option<PoseStamped>,
    /// The waypoints, and then the goal.
    pub stops: Vec<PoseStamped>,
    pub planner_id: String,
}

impl Query {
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
            placed.map_err(|error| Refusal::of_pose(pose, &error.context(place)))
        };
        let Some((goal, via)) = self.stops.split_last() else {
            return Err(Refusal::new("no_viapoints_given", Nav2Code::NoViapointsGiven, "the list of goals is empty"));
        };
        let start = self.start.as_ref().map_or_else(robot, |start| place(Place::Start, start))?;
        let via = via.iter().enumerate().map(|(index, pose)| Ok(place(Place::Waypoint(index), pose)?.position));
        Ok(Request { via: via.collect::<Result<_, Refusal>>()?, ..Request::new(start, place(Place::Goal, goal)?) })
    }
}
