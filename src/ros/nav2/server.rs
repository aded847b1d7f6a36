//! What the server's services share.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use r2r::builtin_interfaces::msg::Time;
use r2r::geometry_msgs::msg::PoseStamped;

use super::event::Event;
use crate::map::Pose;
use crate::ros::decisions::{MapChange, SharedMap};
use crate::ros::runtime::{Inbox, Tf};
use crate::settings::nav2::Nav2Config;

/// What callbacks on the spinning thread work with.
#[derive(Clone)]
pub struct Server {
    config: Rc<RefCell<Arc<Nav2Config>>>,
    /// The last map's.
    map_frame: Rc<RefCell<Option<String>>>,
    pub map: SharedMap,
    pub tf: Tf,
    pub worker: Inbox<Event>,
}

impl Server {
    pub fn new(config: Arc<Nav2Config>, map: SharedMap, tf: Tf, worker: Inbox<Event>) -> Self {
        Self { config: Rc::new(RefCell::new(config)), map_frame: Rc::default(), map, tf, worker }
    }

    pub fn configure(&self, config: &Nav2Config) {
        let map_frame = self.map_frame.borrow().clone().unwrap_or_else(|| config.global_frame.clone());
        let config = Arc::new(Nav2Config { map_frame, ..config.clone() });
        self.worker.send(Event::Config(Arc::clone(&config)));
        self.config.replace(config);
    }

    /// Walls stand still only in the map's own frame, so the server works in that.
    pub fn receive_map(&self, change: MapChange) {
        if let MapChange::Replace(map) = &change
            && self.map_frame.replace(Some(map.frame.clone())).as_ref() != Some(&map.frame)
        {
            let (frame, config) = (&map.frame, self.config());
            if *frame != config.global_frame {
                let global = &config.global_frame;
                log::warn!("global_frame is '{global}', but the map is in '{frame}'. So are the paths and the costmap");
            }
            self.configure(&config);
        }
        self.worker.send(Event::Map(change));
    }

    /// A pose in the map's frame, by the latest transforms.
    #[cfg_attr(humble, allow(dead_code, reason = "its services came later"))]
    pub fn place(&self, pose: &PoseStamped) -> Result<Pose> {
        let mut latest = pose.clone();
        latest.header.stamp = Time::default();
        self.tf.transform(&latest, &self.config().map_frame, Duration::ZERO)
    }

    pub fn config(&self) -> Arc<Nav2Config> {
        Arc::clone(&self.config.borrow())
    }
}

/// Where the robot is, unless that is older than Nav2 lets a transform or a costmap be.
pub fn robot(tf: &Tf, config: &Nav2Config) -> Result<Pose> {
    let timeout = Duration::from_secs_f64(config.transform_tolerance.max(config.costmap_update_timeout));
    tf.locate(&config.map_frame, &config.robot_base_frame, timeout)
}
