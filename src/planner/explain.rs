//! Saying why there is no path.

use std::fmt;

use super::outcome::Place;
use crate::map::{Point, Pose};
use crate::settings::{Reversing, Rule};

/// Why no path joins two places.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Explanation {
    /// A smaller robot would get through.
    TooNarrow {
        /// The tightest point of the widest route, in the map's frame.
        at: Point,
        /// The distance from there to a wall, in metres. Any round robot with a smaller radius passes.
        radius: f64,
        /// Half of this robot's width, with its padding.
        needed: f64,
    },
    /// The robot would get through if it were allowed into unknown space, keepout zones, or both.
    Forbidden {
        /// Whether it would have to cross unknown space.
        unknown: bool,
        /// Whether it would have to enter a keepout zone.
        keepout: bool,
        /// Where it would first have to.
        at: Point,
    },
    /// The robot would get through without the zones of `zones_file`.
    Zone {
        /// The name of one that is in the way.
        name: String,
        /// Its rule.
        rule: Rule,
        /// Where the robot would first break that.
        at: Point,
        /// Whether it would get through without this zone alone.
        is_alone: bool,
    },
    /// The robot would get through if unknown space were not inflated like a wall.
    InflatedUnknown {
        /// Where it would first come too near.
        at: Point,
    },
    /// This stop is inside something, such as a rack, whose outline has only cracks.
    Enclosed {
        /// Which stop.
        place: Place,
        /// The widest crack.
        at: Point,
        /// Half of its width, in metres.
        radius: f64,
    },
    /// Nothing of any size gets out of this place.
    Sealed(Place),
    /// The way is wide enough, but the polygon gets no further than this pose.
    CannotTurn(Pose),
    /// The polygon cannot get away from where it starts.
    StuckAtStart(Pose),
    /// The polygon fits at this stop, but cannot be driven there.
    NoWayIn(Place, Pose),
    /// The body would get there if it could turn on the spot.
    TurningRadius {
        /// Where it would have to turn tighter.
        pose: Pose,
        /// Its `minimum_turning_radius`, in metres.
        radius: f64,
    },
    /// There is a path with another `reversing`.
    NeedsReversing {
        /// Where driving forwards does not do.
        pose: Pose,
        /// The stop that is there, if any.
        place: Option<Place>,
        /// The least that gives a path.
        reversing: Reversing,
    },
}

impl Explanation {
    /// The point to show the user, in the map's frame.
    pub fn point(&self) -> Option<Point> {
        match self {
            Self::TooNarrow { at, .. }
            | Self::Enclosed { at, .. }
            | Self::Forbidden { at, .. }
            | Self::Zone { at, .. }
            | Self::InflatedUnknown { at } => Some(*at),
            _ => self.pose().map(|pose| pose.position),
        }
    }

    /// The pose in which a polygon robot is stuck.
    pub const fn pose(&self) -> Option<Pose> {
        match self {
            Self::CannotTurn(pose)
            | Self::StuckAtStart(pose)
            | Self::NoWayIn(_, pose)
            | Self::TurningRadius { pose, .. }
            | Self::NeedsReversing { pose, .. } => Some(*pose),
            _ => None,
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TooNarrow { at, radius, needed } => {
                let (width, needed) = (2.0 * radius, 2.0 * needed);
                let digits = if needed - width < 0.01 { 3 } else { 2 };
                write!(f, "the widest route narrows to {width:.digits$} m at {at}; the robot needs {needed:.digits$} m")
            }
            Self::Forbidden { unknown, keepout, at } => {
                let rule = match (unknown, keepout) {
                    (false, _) => "a keepout zone is in the way",
                    (_, false) => "unknown space is in the way, and allow_unknown is false",
                    _ => "a keepout zone and unknown space are in the way, and allow_unknown is false",
                };
                write!(f, "only {rule}; the robot is stopped at {at}")
            }
            Self::Zone { ref name, rule, at, is_alone } => {
                let kind = if rule == Rule::Keepout { "keepout" } else { "one-way" };
                if is_alone {
                    write!(f, "only the {kind} zone `{name}` is in the way, at {at}")
                } else {
                    write!(f, "only zones are in the way, first the {kind} zone `{name}` at {at}")
                }
            }
            Self::InflatedUnknown { at } => {
                write!(
                    f,
                    "only unknown space is in the way, and inflate_around_unknown is true; the robot is stopped at {at}"
                )
            }
            Self::StuckAtStart(pose) => {
                write!(f, "the robot is stuck at {}: it has no room to get away", pose.position)
            }
            Self::NoWayIn(place, pose) => {
                write!(f, "the robot fits at {place} {}, but has no room to get into that pose", pose.position)
            }
            Self::NeedsReversing { pose, place, reversing } => {
                match place {
                    Some(Place::Goal) => write!(f, "the goal {} can only be entered backwards", pose.position),
                    Some(place) => write!(f, "at {place} {} the robot has to drive backwards", pose.position),
                    None => write!(f, "the robot gets past {} only by reversing", pose.position),
                }?;
                write!(f, "; set reversing to {}", reversing.name())
            }
            Self::TurningRadius { pose, radius } => write!(
                f,
                "the body would get there, but at {} there is no room for a turning radius of {radius} m",
                pose.position
            ),
            Self::CannotTurn(pose) => write!(f, "the robot fits the aisle but cannot turn at {}", pose.position),
            Self::Enclosed { place, at, radius } => {
                write!(f, "{place} is enclosed: only a crack of {:.2} m at {at} leads out", 2.0 * radius)
            }
            Self::Sealed(place) => write!(f, "{place} is sealed in: no gap of any size leads out"),
        }
    }
}
