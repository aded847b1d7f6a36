//! How a failure is reported to Nav2.

use super::attempt::Attempt;
use super::outcome::Failure;
use crate::costmap::{Costs, LETHAL};

/// The error codes of Nav2's planning actions, with the numbers of `ComputePathToPose`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum Nav2Code {
    /// Anything without a code of its own.
    Unknown = 200,
    InvalidPlanner = 201,
    /// The robot's pose is not known, or a pose cannot be transformed.
    TfError = 202,
    StartOutsideMap = 203,
    /// The goal or a waypoint is off the map.
    GoalOutsideMap = 204,
    /// The goal or a waypoint is on an obstacle, and the tolerance is 0.
    GoalOccupied = 206,
    Timeout = 207,
    NoValidPath = 208,
    /// A request through poses names none.
    NoViapointsGiven = 209,
}

impl Nav2Code {
    /// The code for an attempt that failed. A cancelled one has none.
    ///
    /// Nav2's trees recover only from `Unknown`, `Timeout` and `NoValidPath`; any other code ends the mission.
    /// Clearing the costmap often frees an occupied start or goal, so these get the codes that `NavFn` gives them.
    pub fn of(attempt: &Attempt<impl Costs>) -> Option<Self> {
        let (failure, costs) = (attempt.result().err()?.failure, attempt.costs());
        let mut ends = attempt.request().places().skip(1).filter_map(|(_, end)| costs.geometry().cell_at(end.position));
        let is_hopeless = attempt.settings.tolerance == 0.0 && ends.any(|cell| costs.cost(cell) == LETHAL);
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
