//! The search over exact poses, for every robot whose heading matters. Lengths are in cells.

mod car;
mod circles;
mod curves;
mod differential;
mod drive;
mod escape;
mod guide;
mod lane;
mod manoeuvre;
mod model;
mod omni;
mod search;
mod shorten;
pub mod track;
mod tree;
mod way_in;
mod way_out;

pub use car::Car;
pub use curves::Span;
pub use differential::Differential;
pub use drive::{Drive, turn_step};
pub use escape::{LONGEST_ESCAPE, ways_out};
pub use guide::anchor;
pub use lane::ROOM_IN_BENDS;
pub use manoeuvre::{Choice, Manoeuvre, Searches, Stuck};
pub use model::{Grazing, Model};
pub use omni::Omni;
pub use search::Effort;
#[cfg(feature = "internals")]
pub use {circles::Circles, curves::curve_length};
