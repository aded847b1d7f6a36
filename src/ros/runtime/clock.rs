//! ROS time, simulated or not.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use r2r::builtin_interfaces::msg::Time;
use r2r::std_msgs::msg::Header;

/// A node's clock, for any thread.
#[derive(Clone)]
pub struct Clock(Arc<Mutex<r2r::Clock>>);

impl Clock {
    pub fn of(node: &r2r::Node) -> Self {
        Self(node.get_ros_clock())
    }

    /// The time since the epoch; zero until a simulator has published its clock.
    pub fn now(&self) -> Duration {
        let now = self.0.lock().ok().and_then(|mut clock| clock.get_now().ok());
        now.unwrap_or_default()
    }

    pub fn header(&self, frame: &str) -> Header {
        Header { stamp: r2r::Clock::to_builtin_time(&self.now()), frame_id: frame.into() }
    }
}

/// A stamp in nanoseconds. One before the epoch counts as zero.
pub fn nanoseconds(stamp: &Time) -> u64 {
    u64::try_from(stamp.sec).map_or(0, |seconds| seconds * 1_000_000_000 + u64::from(stamp.nanosec))
}
