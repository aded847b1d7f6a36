//! Saying why there is no path.

use std::fmt;

use super::outcome::Place;
use super::widest::{self, Bottleneck, FITS};
use crate::costmap::distance::squared_distances_to;
use crate::costmap::{CostView, INSCRIBED, LETHAL, MAX_REACH, Terrain, UNKNOWN};
use crate::map::{Cell, Point, Pose, Window};
use crate::search::{Limits, NoRoute};
use crate::settings::Planning;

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
                write!(f, "the widest route narrows to {width:.digits$} m at {at}; the robot needs {needed:.digits$} m")
            }
            Self::Forbidden { unknown: false, .. } => f.write_str("only a keepout zone is in the way"),
            Self::Forbidden { keepout: false, .. } => {
                f.write_str("only unknown space is in the way, and allow_unknown is false")
            }
            Self::Forbidden { .. } => {
                f.write_str("only a keepout zone and unknown space are in the way, and allow_unknown is false")
            }
            Self::CannotTurn(pose) => write!(f, "the robot fits the aisle but cannot turn at {}", pose.position),
            Self::Sealed(place) => write!(f, "{place} is sealed in: no gap of any size leads out"),
        }
    }
}

/// What there was no path for.
#[derive(Debug)]
pub(super) enum Impasse {
    Circle(Disconnection),
    /// With the pose at which the polygon was stuck.
    Body(Pose),
}

impl Impasse {
    pub fn explain(&self, costs: CostView, settings: &Planning, cancelled: &dyn Fn() -> bool) -> Option<Explanation> {
        match self {
            Self::Circle(gap) => gap
                .explain(costs, settings.allow_unknown, Limits::within(settings.max_planning_time, cancelled))
                .ok()?,
            Self::Body(pose) => Some(Explanation::CannotTurn(*pose)),
        }
    }
}

/// Two places that a search could not join, each with the cells that would have served.
#[derive(Debug)]
pub(super) struct Disconnection {
    pub ends: [(Place, Vec<Cell>); 2],
}

/// What a robot may enter.
#[derive(Clone, Copy)]
struct Permits {
    unknown: bool,
    keepout: bool,
}

impl Disconnection {
    fn explain(&self, costs: CostView, allow_unknown: bool, limits: Limits) -> Result<Option<Explanation>, NoRoute> {
        let geometry = costs.geometry();
        let needed = costs.robot().inscribed_radius();
        let bottleneck = |permits| {
            let measure = |window| clearance(costs, window, needed / geometry.resolution(), permits);
            widest::bottleneck(geometry.window(), [&self.ends[0].1, &self.ends[1].1], measure, limits)
        };
        // A rule that the user can lift comes first: it says more than some crack elsewhere does.
        for (unknown, keepout) in [(true, false), (false, true), (true, true)] {
            let applies = !(unknown && allow_unknown) && (!keepout || costs.has_keepout());
            if applies
                && matches!(
                    bottleneck(Permits { unknown: unknown || allow_unknown, keepout })?,
                    Bottleneck::Gate { clearance: FITS, .. }
                )
            {
                return Ok(Some(Explanation::Forbidden { unknown, keepout }));
            }
        }
        Ok(match bottleneck(Permits { unknown: allow_unknown, keepout: false })? {
            Bottleneck::Gate { clearance: FITS, .. } => None,
            Bottleneck::Gate { cell, clearance } => {
                let radius = f64::from(clearance).sqrt() * geometry.resolution();
                Some(Explanation::TooNarrow { at: geometry.centre(cell), radius, needed })
            }
            Bottleneck::Sealed(end) => Some(Explanation::Sealed(self.ends[end].0)),
        })
    }
}

/// The clearance in each cell of a window: `FITS`, the squared distance to a wall, or 0. `radius` is the robot's, in cells.
fn clearance(costs: CostView, window: Window, radius: f64, permits: Permits) -> Vec<u32> {
    let is_ample = |cost: u8| cost < INSCRIBED || (cost == UNKNOWN && permits.unknown);
    if window.cells().all(|cell| is_ample(costs.cost(cell))) {
        return vec![FITS; window.area()];
    }
    let is_wall = |cell| costs.cost(cell) == LETHAL && !(permits.keepout && costs.terrain(cell) == Terrain::Keepout);
    let reach = (radius as i32 + 1).min(MAX_REACH);
    let mut clearance = squared_distances_to(is_wall, costs.geometry().window(), window, reach);
    for (clearance, cell) in clearance.iter_mut().zip(window.cells()) {
        if is_ample(costs.cost(cell)) {
            *clearance = FITS;
        } else if !permits.unknown && costs.terrain(cell) == Terrain::Unknown {
            *clearance = 0;
        } else if permits.keepout && f64::from(*clearance) > radius * radius {
            *clearance = FITS;
        }
    }
    clearance
}
