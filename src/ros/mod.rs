//! The ROS 2 nodes, and the parts that any node of this package is made of.

mod arguments;
mod clock;
mod convert;
mod logging;
mod map_topic;
mod markers;
mod node;
mod parameters;
pub mod standalone;
mod tf;
mod worker;
