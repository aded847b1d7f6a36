//! What planning from one stop to the next gives, whatever the robot's shape.

use super::context::{Context, GridStop};
use super::outcome::{Failure, Note, Obstruction, PlanError};
use crate::map::{Cell, GridPose};
use crate::motion::Stuck;

/// The longest path in metres. A longer one's poses would fill the memory, as on a map in the wrong unit.
const LONGEST: f64 = 100_000.0;

pub(super) struct Leg {
    /// Both ends included.
    pub poses: Vec<GridPose>,
    /// In cells of free travel.
    pub cost: f64,
    pub notes: Vec<Note>,
}

impl Leg {
    /// Why it ends elsewhere than at its stop, if it does.
    pub fn moved(&self) -> Option<Obstruction> {
        self.notes.iter().find_map(|note| if let Note::Moved { from, .. } = note { Some(*from) } else { None })
    }
}

/// A failure, with what it takes to explain it.
pub(super) struct Failed(pub PlanError, pub Option<Box<Impasse>>);

impl From<PlanError> for Failed {
    fn from(error: PlanError) -> Self {
        Self(error, None)
    }
}

/// Two stops that no path joins.
#[derive(Debug)]
pub(super) struct Impasse {
    pub stops: [GridStop; 2],
    /// The cells that a 2D route could have begun and ended in.
    pub cells: [Vec<Cell>; 2],
    /// What the search over poses found, if it ran.
    pub stuck: Option<Stuck>,
}

pub(super) fn check_length(context: &Context, cells: f64) -> Result<(), PlanError> {
    let metres = cells * context.costs.geometry().resolution();
    if metres <= LONGEST {
        return Ok(());
    }
    Err(Failure::BadInput.because(format!("the path would be about {metres:.0} m long; the limit is {LONGEST} m")))
}

/// A note of where the body's padding touches walls, given the indices of those poses.
pub(super) fn graze_note(context: &Context, poses: &[GridPose], contacts: &[usize]) -> Option<Note> {
    let (geometry, first) = (context.costs.geometry(), poses[*contacts.first()?]);
    let places =
        contacts.chunk_by(|&a, &b| (poses[b].position - poses[a].position).norm() * geometry.resolution() < 1.0);
    Some(Note::Grazes { at: geometry.to_world(first.position), places: places.count() })
}
