//! What the planner answers: a plan with its notes, or a named failure.

use std::fmt;

use crate::map::{Point, Pose};
use crate::search::NoRoute;

/// A path from the start to the goal.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// In the map's frame, both ends included. Never empty.
    pub poses: Vec<Pose>,
    /// The cost of the route that the search found, in metres of free travel.
    pub grid_cost: f64,
    /// Whatever the planner did on its own.
    pub notes: Vec<Note>,
}

impl Plan {
    /// The path's length in metres.
    pub fn length(&self) -> f64 {
        crate::path::length(&self.poses)
    }

    /// The stretches that are driven backwards.
    pub fn backward_stretches(&self) -> Vec<&[Pose]> {
        let reverses = self.notes.iter().any(|note| matches!(note, Note::Reverses(_)));
        crate::path::backward_stretches(if reverses { &self.poses } else { &[] })
    }

    /// A headline, with a line under it for each note.
    pub(crate) fn with_notes(&self, headline: String) -> String {
        self.notes.iter().fold(headline, |text, note| format!("{text}\nNote: {note}"))
    }
}

/// One of the places that a request names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The start.
    Start,
    /// The waypoint with this index, counted from 0.
    Waypoint(usize),
    /// The goal.
    Goal,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start => f.write_str("the start"),
            Self::Waypoint(index) => write!(f, "waypoint {index}"),
            Self::Goal => f.write_str("the goal"),
        }
    }
}

/// Something that the planner did without being asked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Note {
    /// The robot cannot stand at the start, so the path first leads out.
    Escaped {
        /// Why not.
        from: Obstruction,
        /// Metres to the first place where the robot can stand.
        distance: f64,
    },
    /// The robot cannot stand at a goal or waypoint, so the path goes to a point nearby.
    Moved {
        /// Which one.
        place: Place,
        /// Why not.
        from: Obstruction,
        /// Where the path goes instead.
        to: Point,
        /// Metres between the two.
        distance: f64,
    },
    /// The path crosses this many metres of unknown space.
    CrossesUnknown(f64),
    /// The robot drives this many metres backwards.
    Reverses(f64),
    /// The body comes nearer to a wall than its padding, for want of room.
    Grazes {
        /// The first place where it does.
        at: Point,
        /// How many such places there are.
        places: usize,
    },
    /// No route keeps the whole body out of a keepout filter's zones, so only its centre stays out. It first overlaps here.
    OverlapsKeepout(Point),
    /// A replan kept its route although another is cheaper, by this fraction.
    KeptRoute(f64),
    /// The search does not guarantee the cheapest route, for this reason.
    MayNotBeCheapest(&'static str),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Escaped { from, distance } => {
                write!(f, "the start is {from}; the path leads out in {distance:.2} m")
            }
            Self::Moved { place, from, to, distance } => {
                write!(f, "{place} is {from}; moved it {distance:.2} m to {to}")
            }
            Self::MayNotBeCheapest(reason) => write!(f, "the route may not be the cheapest: {reason}"),
            Self::Reverses(length) => write!(f, "the robot drives {length:.2} m backwards"),
            Self::Grazes { at, places: 1 } => write!(f, "the robot grazes a wall at {at}"),
            Self::Grazes { at, places } => write!(f, "the robot grazes a wall at {places} places, first at {at}"),
            Self::CrossesUnknown(length) => write!(f, "the path crosses {length:.2} m of unknown space"),
            Self::OverlapsKeepout(at) => {
                write!(f, "only the robot's centre stays out of the keepout zone at {at}, for want of room")
            }
            Self::KeptRoute(saving) => write!(f, "kept the previous route; another is {:.1} % cheaper", 100.0 * saving),
        }
    }
}

/// Why the robot cannot stand somewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstruction {
    /// Its inscribed circle would touch an obstacle.
    InflatedZone,
    /// Its polygon does not fit at that heading, or cannot be driven there.
    TooTight,
    /// Its polygon fits, but could get there only by a long detour.
    Detour,
    /// It may not enter unknown space.
    Unknown,
    /// A keepout zone.
    Keepout,
    /// An obstacle.
    Wall,
}

impl fmt::Display for Obstruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InflatedZone => "in the inflated zone, too near an obstacle",
            Self::TooTight => "too tight for the robot's body at that heading",
            Self::Detour => "a long detour away for the robot's body at that heading",
            Self::Unknown => "in unknown space",
            Self::Keepout => "in a keepout zone",
            Self::Wall => "on an obstacle",
        })
    }
}

/// The kinds of failure, as Nav2 tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The request or the settings make no sense.
    BadInput,
    /// The start is off the map.
    StartOutsideMap,
    /// The goal or a waypoint is off the map.
    GoalOutsideMap,
    /// The robot can neither stand at the start nor get out.
    StartOccupied,
    /// The robot cannot stand at the goal or a waypoint, nor within the tolerance.
    GoalOccupied,
    /// No path joins the two.
    NoValidPath,
    /// `max_planning_time` ran out.
    Timeout,
    /// The caller withdrew the request.
    Cancelled,
}

impl Failure {
    /// The name that scripts see.
    pub const fn name(self) -> &'static str {
        match self {
            Self::BadInput => "bad_input",
            Self::StartOutsideMap => "start_outside_map",
            Self::GoalOutsideMap => "goal_outside_map",
            Self::StartOccupied => "start_occupied",
            Self::GoalOccupied => "goal_occupied",
            Self::NoValidPath => "no_valid_path",
            Self::Timeout => "timeout",
            Self::Cancelled => "cancelled",
        }
    }
}

impl From<NoRoute> for Failure {
    fn from(reason: NoRoute) -> Self {
        match reason {
            NoRoute::Disconnected | NoRoute::TooCostly => Self::NoValidPath,
            NoRoute::TimedOut => Self::Timeout,
            NoRoute::Cancelled => Self::Cancelled,
        }
    }
}

/// Why there is no plan.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PlanError {
    /// The kind of failure.
    pub failure: Failure,
    /// One line for the user, with the numbers.
    pub message: String,
}

impl Failure {
    pub(super) fn because(self, message: impl fmt::Display) -> PlanError {
        PlanError { failure: self, message: message.to_string() }
    }
}
