//! What the nodes decide: when to plan, what is stale and what to say. It needs no ROS, and neither do its tests.

pub mod answer;
pub mod controllers;
pub mod maps;
pub mod mission;
pub mod prompt;
pub mod report;

pub use answer::{Answer, Planned, Refusal};
pub use maps::{FramedGrid, MapChange, Maps, Patch, SharedMap};
pub use mission::{Demo, Mission, Pinned, REPLAN_DISTANCE};
pub use report::{Outcome, Report};
