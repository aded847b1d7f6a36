//! Saying why there is no path.

use std::fmt;

use super::Place;
use super::outcome::At;
use super::widest::{self, AMPLE, Limit};
use crate::costmap::distance::squared_distances_to;
use crate::costmap::{CostView, INSCRIBED, LETHAL, MAX_REACH, Terrain, UNKNOWN};
use crate::map::{Cell, Point, Pose, Window};
use crate::search::{Limits, NoRoute};
use crate::settings::Settings;

/// Why no path joins two places.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Explanation {
    /// A smaller robot would get through.
    TooNarrow {
        /// The tightest point of the widest route, in the map's frame.
        at: Point,
        /// The distance from there to a wall, in metres. Any robot with a smaller inscribed radius passes.
        radius: f64,
        /// This robot's inscribed radius.
        needed: f64,
    },
    /// The robot would get through if it were allowed into unknown space, keepout zones, or both.
    Forbidden {
        /// Whether it would have to cross unknown space.
        unknown: bool,
        /// Whether it would have to enter a keepout zone.
        keepout: bool,
    },
    /// Nothing of any size gets out of this place.
    Sealed(Place),
    /// The robot's inscribed circle gets through, but its polygon collides at this pose and has no other way.
    CannotTurn(Pose),
}

impl Explanation {
    /// The point to show the user, in the map's frame.
    pub const fn point(&self) -> Option<Point> {
        match self {
            Self::TooNarrow { at, .. } => Some(*at),
            Self::CannotTurn(pose) => Some(pose.position),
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
                write!(
                    f,
                    "the widest route narrows to {width:.digits$} m at {}; the robot needs {needed:.digits$} m",
                    At(at)
                )
            }
            Self::Forbidden { unknown: false, .. } => f.write_str("only a keepout zone is in the way"),
            Self::Forbidden { keepout: false, .. } => {
                f.write_str("only unknown space is in the way, and allow_unknown is false")
            }
            Self::Forbidden { .. } => {
                f.write_str("only a keepout zone and unknown space are in the way, and allow_unknown is false")
            }
            Self::CannotTurn(pose) => write!(f, "the robot fits the aisle but cannot turn at {}", At(pose.position)),
            Self::Sealed(place) => write!(f, "{place} is sealed in: no gap of any size leads out"),
        }
    }
}

/// What there was no path for.
#[derive(Debug)]
pub(super) enum Impasse {
    Circle(Box<Gap>),
    /// With the pose at which the polygon was stuck.
    Body(Pose),
}

impl Impasse {
    pub fn explain(&self, costs: CostView, cancelled: &dyn Fn() -> bool) -> Option<Explanation> {
        match self {
            Self::Circle(gap) => gap.explain(costs, Limits::within(gap.settings.max_planning_time, cancelled)).ok()?,
            Self::Body(pose) => Some(Explanation::CannotTurn(*pose)),
        }
    }
}

/// Two places that a search could not join, each with the cells that would have served.
#[derive(Debug)]
pub(super) struct Gap {
    pub ends: [(Place, Vec<Cell>); 2],
    pub settings: Settings,
}

/// What a robot may enter.
#[derive(Clone, Copy)]
struct Permits {
    unknown: bool,
    keepout: bool,
}

impl Gap {
    fn explain(&self, costs: CostView, limits: Limits) -> Result<Option<Explanation>, NoRoute> {
        let geometry = costs.geometry();
        let needed = self.settings.padded_footprint().inscribed_radius();
        let limit = |permits| {
            let measure = |window| room(costs, window, needed / geometry.resolution(), permits);
            widest::limit(geometry.window(), [&self.ends[0].1, &self.ends[1].1], measure, limits)
        };
        // A rule that the user can lift comes first: it says more than some crack elsewhere does.
        let allow_unknown = self.settings.allow_unknown;
        for (unknown, keepout) in [(true, false), (false, true), (true, true)] {
            let applies = !(unknown && allow_unknown) && (!keepout || costs.has_keepout());
            if applies
                && matches!(
                    limit(Permits { unknown: unknown || allow_unknown, keepout })?,
                    Limit::Gate { room: AMPLE, .. }
                )
            {
                return Ok(Some(Explanation::Forbidden { unknown, keepout }));
            }
        }
        Ok(match limit(Permits { unknown: allow_unknown, keepout: false })? {
            // The costs are no longer those that the search failed on.
            Limit::Gate { room: AMPLE, .. } => None,
            Limit::Gate { cell, room } => {
                let radius = f64::from(room).sqrt() * geometry.resolution();
                Some(Explanation::TooNarrow { at: geometry.centre(cell), radius, needed })
            }
            Limit::Sealed(end) => Some(Explanation::Sealed(self.ends[end].0)),
        })
    }
}

/// The room in each cell of a window: ample, the squared distance to a wall, or 0. `radius` is the robot's, in cells.
fn room(costs: CostView, window: Window, radius: f64, permits: Permits) -> Vec<u32> {
    let is_ample = |cost: u8| cost < INSCRIBED || (cost == UNKNOWN && permits.unknown);
    if window.cells().all(|cell| is_ample(costs.cost(cell))) {
        return vec![AMPLE; window.area()];
    }
    let is_wall = |cell| costs.cost(cell) == LETHAL && !(permits.keepout && costs.terrain(cell) == Terrain::Keepout);
    let reach = (radius as i32 + 1).min(MAX_REACH);
    let mut room = squared_distances_to(is_wall, costs.geometry().window(), window, reach);
    for (room, cell) in room.iter_mut().zip(window.cells()) {
        if is_ample(costs.cost(cell)) {
            *room = AMPLE;
        } else if !permits.unknown && costs.terrain(cell) == Terrain::Unknown {
            *room = 0;
        } else if permits.keepout && f64::from(*room) > radius * radius {
            *room = AMPLE;
        }
    }
    room
}
