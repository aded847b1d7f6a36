//! The search over exact poses, for every robot that is not round. Lengths are in cells.

mod curves;
mod differential;
mod drive;
mod escape;
mod guide;
mod lane;
mod manoeuvre;
mod model;
mod search;
mod shorten;
pub mod track;
mod tree;
mod way_out;

pub use curves::Span;
pub use differential::Differential;
#[cfg(feature = "internals")]
pub use drive::Drive;
pub use drive::turn_step;
pub use escape::{LONGEST_ESCAPE, ways_out};
pub use guide::anchor;
pub use lane::ROOM_IN_BENDS;
pub use manoeuvre::{Choice, Manoeuvre, Searches, Stuck};
pub use model::{Grazing, Model};
