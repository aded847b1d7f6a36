//! What a client library would provide, and r2r does not. Nothing here knows of planning.

pub mod action;
pub mod bond;
pub mod clock;
pub mod lifecycle;
mod logging;
pub mod node;
pub mod parameters;
mod process;
mod reply;
pub mod tf;
pub mod worker;

pub use action::{Goal, Goals, Reply};
pub use bond::Bond;
pub use clock::{Clock, nanoseconds};
pub use lifecycle::State;
pub use node::{LATCHED, LIVE, Node, Publisher};
pub use parameters::{Parameters, Served};
pub use tf::{Stale, Tf, flatten, frame_name, isometry};
pub use worker::{IDLE_PERIOD, Inbox, Signals, Worker};

pub use super::arguments;
