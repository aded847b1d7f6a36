//! Publishes a plan's markers.

use anyhow::Result;
use r2r::geometry_msgs::msg::{Point, Vector3};
use r2r::std_msgs::msg::{ColorRGBA, Header};
use r2r::visualization_msgs::msg as visualization;

use super::convert::pose_message;
use crate::costmap::Costs;
use crate::markers::{Figure, Marker};
use crate::ros::decisions::{Maps, Report};
use crate::ros::runtime::{LATCHED, Node, Publisher, Signals};

pub struct MarkerTopic {
    publisher: Publisher<visualization::MarkerArray>,
    /// How many subscribers have the open and closed cells of the latest plan.
    served: usize,
}

impl MarkerTopic {
    pub fn new(node: &mut Node) -> Result<Self> {
        Ok(Self { publisher: node.publisher("~/markers", LATCHED)?, served: 0 })
    }

    /// Does what can wait until the answer is out: the explanation, and markers if there is news or a new subscriber.
    pub fn follow_up(&mut self, report: &mut Report, maps: &Maps, header: &Header, signals: &Signals) {
        let has_news = report.follow_up(maps.attempt(), &|| signals.needed_elsewhere());
        let subscribers = self.publisher.subscribers();
        if has_news || subscribers > self.served {
            // With nobody watching, the message only keeps the latched one from being out of date.
            let attempt = maps.attempt().filter(|_| subscribers > 0);
            let markers = report.markers(maps.costmap().map(Costs::view), attempt);
            let markers = markers.into_iter().map(|marker| message(header.clone(), marker)).collect();
            self.publisher.publish(&visualization::MarkerArray { markers });
        }
        self.served = subscribers;
    }
}

fn message(header: Header, marker: Marker) -> visualization::Marker {
    let [r, g, b, a] = marker.colour;
    let mut message = visualization::Marker {
        header,
        ns: marker.namespace.into(),
        id: marker.id,
        pose: pose_message(marker.pose),
        scale: Vector3 { x: 1.0, y: 1.0, z: 1.0 },
        color: ColorRGBA { r, g, b, a },
        ..Default::default()
    };
    message.pose.position.z = marker.elevation;
    match marker.figure {
        Figure::Nothing => message.action = visualization::Marker::DELETE as i32,
        Figure::Triangles(corners) => {
            message.type_ = visualization::Marker::TRIANGLE_LIST as i32;
            // A colour for each triangle turns RViz's lighting off, which would darken them.
            message.colors = vec![ColorRGBA { r, g, b, a: 1.0 }; corners.len() / 3];
            message.points = corners.iter().map(|corner| Point { x: corner.x, y: corner.y, z: 0.0 }).collect();
        }
        Figure::Text { text, height } => {
            message.type_ = visualization::Marker::TEXT_VIEW_FACING as i32;
            // The x scale is the width of a space.
            message.scale = Vector3 { x: height / 2.0, y: height, z: height };
            message.text = text;
        }
    }
    message
}
