//! The `get_cost` service. Jazzy's takes one position, later ones take poses, and Humble has none.

use anyhow::Result;
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav2_msgs::srv;

use super::sensors::outline;
use super::server::Server;
use crate::costmap::{CostView, Costs, LETHAL};
use crate::map::{Point, edges};
use crate::path::cells_along;
use crate::ros::runtime::Node;

const NAME: &str = "global_costmap/get_cost_global_costmap";

#[cfg(nav2_service = "GetCost")]
pub(super) fn serve(node: &mut Node, server: Server) -> Result<()> {
    node.serve::<srv::GetCost::Service>(NAME, move |request| {
        let mut stamped = PoseStamped::default();
        stamped.header.frame_id.clone_from(&server.config().global_frame);
        let pose = crate::map::Pose::new(request.x.into(), request.y.into(), request.theta.into());
        stamped.pose = crate::ros::common::convert::pose_message(pose);
        let cost = cost_at(&server, &stamped, request.use_footprint).ok().flatten();
        srv::GetCost::Response { cost: cost.map_or(-1.0, f32::from) }
    })
}

#[cfg(nav2_service = "GetCosts")]
pub(super) fn serve(node: &mut Node, server: Server) -> Result<()> {
    node.serve::<srv::GetCosts::Service>(NAME, move |request| {
        let costs: Vec<_> = request.poses.iter().map(|pose| cost_at(&server, pose, request.use_footprint)).collect();
        let or_worst = |cost: &Result<_>| {
            cost.as_ref().map_or(crate::costmap::UNKNOWN, |cost: &Option<u8>| cost.unwrap_or(LETHAL))
        };
        srv::GetCosts::Response {
            success: costs.iter().all(|cost| matches!(cost, Ok(Some(_)))),
            costs: costs.iter().map(or_worst).map(f32::from).collect(),
        }
    })
}

/// The cost under a pose, which has none off the map, or the highest under the robot's outline there.
fn cost_at(server: &Server, pose: &PoseStamped, with_footprint: bool) -> Result<Option<u8>> {
    let pose = server.place(pose)?;
    let cost = server.map.read(|costmap| {
        if with_footprint {
            Some(outline_cost(costmap.view(), &outline(&server.config(), pose)))
        } else {
            costmap.geometry().cell_at(pose.position).map(|cell| costmap.view().cost(cell))
        }
    });
    Ok(cost.flatten())
}

/// A wall counts for more than unknown space, and so does a corner off the map.
fn outline_cost(costs: CostView, corners: &[Point]) -> u8 {
    let geometry = costs.geometry();
    if corners.iter().any(|&corner| geometry.cell_at(corner).is_none()) {
        return LETHAL;
    }
    let cells = edges(corners).flat_map(|(a, b)| cells_along(geometry.to_grid(a), geometry.to_grid(b)));
    cells.map(|cell| costs.cost(cell)).max_by_key(|&cost| (cost == LETHAL, cost)).unwrap_or(LETHAL)
}
