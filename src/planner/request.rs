//! What the planner is asked.

use super::outcome::{Failure, Place, PlanError};
use crate::map::{Geometry, Point, Pose};
use crate::settings::Planning;

/// The most waypoints that one request may have.
pub const MAX_WAYPOINTS: usize = 10_000;

/// Where a path starts, passes or ends, with a heading if that matters. It converts from `(x, y)` and `(x, y, yaw)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    /// Metres.
    pub position: Point,
    /// Radians.
    pub yaw: Option<f64>,
}

impl From<Pose> for Stop {
    fn from(pose: Pose) -> Self {
        Self { position: pose.position, yaw: Some(pose.yaw) }
    }
}

impl From<Point> for Stop {
    fn from(position: Point) -> Self {
        Self { position, yaw: None }
    }
}

impl From<(f64, f64)> for Stop {
    fn from((x, y): (f64, f64)) -> Self {
        Point::new(x, y).into()
    }
}

impl From<(f64, f64, f64)> for Stop {
    fn from((x, y, yaw): (f64, f64, f64)) -> Self {
        Pose::new(x, y, yaw).into()
    }
}

/// Where to go from, through and to.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// Where the robot is.
    pub start: Stop,
    /// Where to pass through, in order.
    pub via: Vec<Stop>,
    /// Without a heading, the path's last pose faces along it.
    pub goal: Stop,
}

impl Request {
    /// A request with no waypoints.
    pub fn new(start: impl Into<Stop>, goal: impl Into<Stop>) -> Self {
        Self { start: start.into(), via: Vec::new(), goal: goal.into() }
    }

    /// For a request from ROS, where every pose has a heading whether it is meant or not.
    #[doc(hidden)]
    #[must_use]
    pub fn with_waypoint_headings(mut self, settings: &Planning) -> Self {
        self.via.iter_mut().for_each(|stop| stop.yaw = stop.yaw.filter(|_| settings.use_waypoint_orientations));
        self
    }

    /// The start, the waypoints and the goal, in order.
    pub(crate) fn places(&self) -> impl Iterator<Item = (Place, Stop)> {
        let waypoints = self.via.iter().enumerate().map(|(index, &stop)| (Place::Waypoint(index), stop));
        [(Place::Start, self.start)].into_iter().chain(waypoints).chain([(Place::Goal, self.goal)])
    }

    pub(super) fn check(&self, geometry: &Geometry) -> Result<(), PlanError> {
        if self.via.len() > MAX_WAYPOINTS {
            return Err(Failure::BadInput
                .because(format!("{} waypoints are more than the limit of {MAX_WAYPOINTS}", self.via.len())));
        }
        for (place, Stop { position, yaw }) in self.places() {
            let (x, y, yaw) = (position.x, position.y, yaw.unwrap_or(0.0));
            if ![x, y, yaw].iter().all(|value| value.is_finite()) {
                return Err(
                    Failure::BadInput.because(format!("{place} must be finite, not x {x:?}, y {y:?}, yaw {yaw:?}"))
                );
            }
            if geometry.cell_at(position).is_none() {
                let failure = if place == Place::Start { Failure::StartOutsideMap } else { Failure::GoalOutsideMap };
                return Err(
                    failure.because(format!("{place} {position:.3} is outside the map, which spans {geometry}"))
                );
            }
        }
        Ok(())
    }
}
