//! The topics that only the standalone node has.

use anyhow::Result;
use r2r::geometry_msgs::msg::{Point32, Polygon, PolygonStamped, TransformStamped, Vector3};
use r2r::nav_msgs::msg as nav;
use r2r::tf2_msgs::msg::TFMessage;

use crate::costmap::{Costmap, Costs};
use crate::map::{Geometry, OccupancyGrid, Point, Pose};
use crate::markers::Overview;
use crate::ros::common::convert;
use crate::ros::runtime::{Clock, LATCHED, Node, Publisher};

pub struct Outputs {
    clock: Clock,
    path: Publisher<nav::Path>,
    costmap: Publisher<nav::OccupancyGrid>,
    tf_static: Publisher<TFMessage>,
    overview: Publisher<PolygonStamped>,
    last_overview: Option<(String, Overview)>,
}

impl Outputs {
    pub fn new(node: &mut Node) -> Result<Self> {
        Ok(Self {
            clock: node.clock(),
            path: node.publisher("plan", LATCHED)?,
            costmap: node.publisher("~/costmap", LATCHED)?,
            tf_static: node.publisher("/tf_static", LATCHED)?,
            overview: node.publisher("~/overview", LATCHED)?,
            last_overview: None,
        })
    }

    /// Gives RViz's camera a frame to follow. That also makes `frame` known to TF, without which RViz warns.
    pub fn anchor(&self, frame: &str, centre: Point) {
        let (header, child_frame_id) = (self.clock.header(frame), format!("{frame}_anchor"));
        let mut link = TransformStamped { header, child_frame_id, ..Default::default() };
        link.transform.translation = Vector3 { x: centre.x, y: centre.y, z: 0.0 };
        link.transform.rotation.w = 1.0;
        self.tf_static.publish(&TFMessage { transforms: vec![link] });
    }

    /// Tells a viewer what to open on, and puts the anchor in the middle of that.
    ///
    /// Small changes are left out, or the camera would twitch with every map from SLAM.
    pub fn publish_overview(&mut self, frame: &str, overview: Overview) {
        if self.last_overview.as_ref().is_some_and(|last| last.0 == frame && last.1.is_like(overview)) {
            return;
        }
        self.last_overview = Some((frame.into(), overview));
        self.anchor(frame, overview.centre);
        let points = overview.corners().map(|corner| Point32 { x: corner.x as f32, y: corner.y as f32, z: 0.0 });
        let (header, polygon) = (self.clock.header(frame), Polygon { points: points.into() });
        self.overview.publish(&PolygonStamped { header, polygon });
    }

    /// Publishes a path, or an empty one so that no old path looks current.
    pub fn publish_path(&self, frame: &str, poses: &[Pose]) {
        self.path.publish(&convert::path_message(self.clock.header(frame), poses));
    }

    pub fn publish_costmap(&self, frame: &str, costmap: &Costmap) {
        self.costmap.publish(&convert::costmap_message(self.clock.header(frame), costmap.view()));
    }

    /// Takes back the path and the costmap, and turns the camera to where the status will be.
    pub fn withdraw(&self, frame: &str) {
        self.anchor(frame, Overview::default().centre);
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
