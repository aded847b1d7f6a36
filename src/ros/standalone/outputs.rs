//! The topics that only the standalone node has.

use anyhow::Result;
use r2r::geometry_msgs::msg::TransformStamped;
use r2r::nav_msgs::msg as nav;
use r2r::tf2_msgs::msg::TFMessage;

use crate::costmap::{Costmap, Costs};
use crate::map::{Geometry, OccupancyGrid, Pose};
use crate::ros::common::convert;
use crate::ros::runtime::{Clock, LATCHED, Node, Publisher};

pub struct Outputs {
    clock: Clock,
    path: Publisher<nav::Path>,
    costmap: Publisher<nav::OccupancyGrid>,
    tf_static: Publisher<TFMessage>,
}

impl Outputs {
    pub fn new(node: &mut Node) -> Result<Self> {
        Ok(Self {
            clock: node.clock(),
            path: node.publisher("plan", LATCHED)?,
            costmap: node.publisher("~/costmap", LATCHED)?,
            tf_static: node.publisher("/tf_static", LATCHED)?,
        })
    }

    /// Makes `frame` known to TF. RViz warns of a fixed frame that is in no transform.
    pub fn anchor(&self, frame: &str) {
        let (header, child_frame_id) = (self.clock.header(frame), format!("{frame}_anchor"));
        let mut link = TransformStamped { header, child_frame_id, ..Default::default() };
        link.transform.rotation.w = 1.0;
        self.tf_static.publish(&TFMessage { transforms: vec![link] });
    }

    /// Publishes a path, or an empty one so that no old path looks current.
    pub fn publish_path(&self, frame: &str, poses: &[Pose]) {
        self.path.publish(&convert::path_message(self.clock.header(frame), poses));
    }

    pub fn publish_costmap(&self, frame: &str, costmap: &Costmap) {
        self.costmap.publish(&convert::costmap_message(self.clock.header(frame), costmap.view()));
    }

    /// Takes back the path and the costmap.
    pub fn withdraw(&self, frame: &str) {
        self.publish_path(frame, &[]);
        // RViz refuses an empty grid, and would go on showing the old one.
        if let Ok(speck) = Geometry::new(1, 1, 0.01, Pose::default()) {
            self.costmap.publish(&convert::grid_message(
                self.clock.header(frame),
                &speck,
                vec![OccupancyGrid::UNKNOWN],
            ));
        }
    }
}
