//! What the server's services share.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::event::Event;
use crate::map::Pose;
use crate::ros::decisions::SharedMap;
use crate::ros::runtime::{Inbox, Tf};
use crate::settings::nav2::Nav2Config;

/// What callbacks on the spinning thread work with.
#[derive(Clone)]
pub struct Server {
    pub config: Rc<RefCell<Arc<Nav2Config>>>,
    pub map: SharedMap,
    pub tf: Tf,
    pub worker: Inbox<Event>,
}

impl Server {
    pub fn config(&self) -> Arc<Nav2Config> {
        Arc::clone(&self.config.borrow())
    }
}

/// Where the robot is, unless that is older than Nav2 lets a transform or a costmap be.
pub fn robot(tf: &Tf, config: &Nav2Config) -> Result<Pose> {
    let timeout = Duration::from_secs_f64(config.transform_tolerance.max(config.costmap_update_timeout));
    tf.locate(&config.global_frame, &config.robot_base_frame, timeout)
}
