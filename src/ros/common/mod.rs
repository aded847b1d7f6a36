//! The messages, topics and actions that both nodes have.

pub mod actions;
pub mod convert;
pub mod distribution;
pub mod map_topic;
pub mod markers;
pub mod query;

pub use actions::{Actions, Job};
pub use distribution::SendUpdate;
pub(super) use distribution::answer_clearing;
pub use markers::MarkerTopic;
pub use query::{PathQuery, pose_refusal, tf_refusal};
