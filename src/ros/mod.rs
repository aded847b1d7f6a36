//! The ROS 2 nodes. All but `arguments` and `decisions` needs a ROS to build against.

pub mod arguments;
#[cfg(feature = "ros")]
mod common;
pub mod decisions;
#[cfg(feature = "ros")]
mod nav2;
#[cfg(feature = "ros")]
mod runtime;
#[cfg(feature = "ros")]
mod standalone;

#[cfg(feature = "ros")]
pub use {nav2::run as run_server, standalone::run as run_node};
