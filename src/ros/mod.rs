//! The ROS 2 nodes, and the parts that any node of this package is made of.

mod action;
mod arguments;
mod clock;
mod convert;
mod distribution;
mod logging;
mod map_topic;
mod maps;
mod markers;
pub mod nav2;
mod node;
mod parameters;
mod process;
mod report;
pub mod standalone;
mod tf;
mod worker;
