//! The services that get and clear the costmap. None waits for the worker.

use anyhow::Result;
use r2r::nav2_msgs::srv::{ClearCostmapAroundRobot, ClearCostmapExceptRegion, ClearEntireCostmap, GetCostmap};

use super::event::Event;
use super::sensors::{Clearing, Region};
use super::server::{Server, robot};
use crate::costmap::Costs;
use crate::map::{Point, Pose};
use crate::ros::common::{answer_clearing, convert};
use crate::ros::runtime::Node;

pub(super) fn serve(node: &mut Node, shared: &Server) -> Result<()> {
    let (server, clock) = (shared.clone(), node.clock());
    node.serve::<GetCostmap::Service>("global_costmap/get_costmap", move |_| {
        let header = clock.header(&server.config().map_frame);
        let map = server.map.read(|costmap| convert::raw_costmap_message(header, costmap.view()));
        GetCostmap::Response { map: map.unwrap_or_default() }
    })?;

    let server = shared.clone();
    node.serve::<ClearEntireCostmap::Service>("global_costmap/clear_entirely_global_costmap", move |request| {
        answer_clearing!(ClearEntireCostmap, request, |layers| server.clear(layers, Region::Everywhere))
    })?;
    let server = shared.clone();
    node.serve::<ClearCostmapAroundRobot::Service>("global_costmap/clear_around_global_costmap", move |request| {
        let clear = |layers| server.clear_at_robot(layers, Region::Inside, request.reset_distance);
        answer_clearing!(ClearCostmapAroundRobot, request, clear)
    })?;
    #[cfg(nav2_service = "ClearCostmapAroundPose")]
    {
        use r2r::nav2_msgs::srv::ClearCostmapAroundPose::Service;
        let server = shared.clone();
        node.serve::<Service>("global_costmap/clear_around_pose_global_costmap", move |request| {
            let centre = server.place(&request.pose);
            let clear = |layers| server.clear_at(layers, centre, Region::Inside, request.reset_distance);
            answer_clearing!(ClearCostmapAroundPose, request, clear)
        })?;
    }
    let server = shared.clone();
    node.serve::<ClearCostmapExceptRegion::Service>("global_costmap/clear_except_global_costmap", move |request| {
        let clear = |layers| server.clear_at_robot(layers, Region::Outside, request.reset_distance);
        answer_clearing!(ClearCostmapExceptRegion, request, clear)
    })
}

impl Server {
    /// Has the worker clear these layers before its next plan, and says whether all exist.
    fn clear(&self, layers: &[String], region: Region) -> bool {
        self.worker.send(Event::Clear(Clearing { layers: layers.to_vec(), region }));
        layers.iter().all(|name| self.config().layers.sensors.iter().any(|layer| layer.name == *name))
    }

    fn clear_at_robot(&self, layers: &[String], square: fn(Point, f64) -> Region, side: f32) -> bool {
        self.clear_at(layers, robot(&self.tf, &self.config()), square, side.into())
    }

    fn clear_at(&self, layers: &[String], centre: Result<Pose>, square: fn(Point, f64) -> Region, side: f64) -> bool {
        let centre = centre.inspect_err(|error| log::error!("Cannot clear: {error:#}"));
        centre.is_ok_and(|centre| self.clear(layers, square(centre.position, side)))
    }
}
