//! How a failure is reported to Nav2.

use super::{Failure, Request};
use crate::costmap::{CostView, LETHAL};
use crate::settings::Settings;

/// The error codes of Nav2's planning actions, with the numbers of `ComputePathToPose`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum Nav2Code {
    /// Anything without a code of its own.
    Unknown = 200,
    /// No planner has the requested id.
    InvalidPlanner = 201,
    /// The robot's pose is not known, or a pose cannot be transformed.
    TfError = 202,
    /// The start is off the map.
    StartOutsideMap = 203,
    /// The goal or a waypoint is off the map.
    GoalOutsideMap = 204,
    /// The goal or a waypoint is on an obstacle, and the tolerance is 0.
    GoalOccupied = 206,
    /// Time ran out.
    Timeout = 207,
    /// There is no path.
    NoValidPath = 208,
    /// A request through poses names none.
    NoViapointsGiven = 209,
}

impl Nav2Code {
    /// The code for the failure of a request. A cancelled request has none.
    ///
    /// Nav2's trees recover only from `Unknown`, `Timeout` and `NoValidPath`; any other code ends the mission.
    /// Clearing the costmap often frees an occupied start or goal, so these get the codes that `NavFn` gives them.
    pub fn of(failure: Failure, costs: CostView, request: &Request, settings: &Settings) -> Option<Self> {
        let mut ends = request.places().skip(1).filter_map(|(_, end)| costs.geometry().cell_at(end.position));
        let is_hopeless = settings.tolerance == 0.0 && ends.any(|cell| costs.cost(cell) == LETHAL);
        Some(match failure {
            Failure::Cancelled => return None,
            Failure::BadInput => Self::Unknown,
            Failure::StartOutsideMap => Self::StartOutsideMap,
            Failure::GoalOutsideMap => Self::GoalOutsideMap,
            Failure::GoalOccupied if is_hopeless => Self::GoalOccupied,
            Failure::StartOccupied | Failure::GoalOccupied | Failure::NoValidPath => Self::NoValidPath,
            Failure::Timeout => Self::Timeout,
        })
    }

    /// The `error_code` of a `ComputePathToPose` result.
    pub const fn to_pose(self) -> u16 {
        self as u16
    }

    /// The `error_code` of a `ComputePathThroughPoses` result.
    pub const fn through_poses(self) -> u16 {
        self as u16 + 100
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::costmap::INSCRIBED;
    use crate::map::{Geometry, Point, Pose};

    #[test]
    fn an_occupied_end_is_recoverable_unless_an_exact_goal_is_on_an_obstacle() {
        let geometry = Geometry::new(2, 1, 1.0, Pose::new(0.0, 0.0, 0.0)).unwrap();
        let request = Request::new(Point::new(0.5, 0.5), Point::new(1.5, 0.5));
        let codes = |tolerance, goal_cost| {
            let (settings, costs) = (Settings { tolerance, ..Settings::default() }, [LETHAL, goal_cost]);
            [Failure::StartOccupied, Failure::GoalOccupied, Failure::Cancelled].map(|failure| {
                Nav2Code::of(failure, CostView::new(&geometry, &costs), &request, &settings).map(Nav2Code::to_pose)
            })
        };
        assert_eq!(codes(0.5, LETHAL), [Some(208), Some(208), None]);
        assert_eq!(codes(0.0, INSCRIBED), [Some(208), Some(208), None]);
        assert_eq!(codes(0.0, LETHAL), [Some(208), Some(206), None]);
    }
}
