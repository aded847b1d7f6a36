//! Between ROS messages and the library's types. What comes in is checked here.

use std::time::Duration;

use anyhow::Result;
use r2r::geometry_msgs::msg as geometry;
use r2r::map_msgs::msg::OccupancyGridUpdate;
use r2r::nav_msgs::msg as nav;
use r2r::nav2_msgs::msg as nav2;
use r2r::std_msgs::msg::Header;

use crate::costmap::{CostView, to_occupancy};
use crate::map::{Cell, Geometry, OccupancyGrid, Pose, Window};
use crate::ros::decisions::Patch;
use crate::ros::runtime::{flatten, frame_name, isometry};

pub fn pose_message(pose: Pose) -> geometry::Pose {
    let (z, w) = (pose.yaw / 2.0).sin_cos();
    geometry::Pose {
        position: geometry::Point { x: pose.position.x, y: pose.position.y, z: 0.0 },
        orientation: geometry::Quaternion { x: 0.0, y: 0.0, z, w },
    }
}

/// A path whose poses all carry its header.
pub fn path_message(header: Header, poses: &[Pose]) -> nav::Path {
    let stamped = |&pose| geometry::PoseStamped { header: header.clone(), pose: pose_message(pose) };
    nav::Path { poses: poses.iter().map(stamped).collect(), header }
}

pub fn grid(message: nav::OccupancyGrid) -> Result<OccupancyGrid> {
    let nav::MapMetaData { width, height, resolution, mut origin, .. } = message.info;
    // Map savers have been known to write NaN as the yaw, and map_server passes it on.
    if origin.orientation.z.is_nan() && origin.orientation.w.is_nan() {
        origin.orientation = pose_message(Pose::default()).orientation;
    }
    let origin = flatten(&isometry(&origin).map_err(|error| error.context("origin"))?);
    let geometry = Geometry::new(width as usize, height as usize, resolution.into(), origin)?;
    Ok(OccupancyGrid::new(geometry, message.data)?)
}

pub fn patch(update: OccupancyGridUpdate) -> Patch {
    let side = |cells: u32| cells.try_into().unwrap_or(i32::MAX);
    let window = Window::new(Cell::new(update.x, update.y), side(update.width), side(update.height));
    Patch { frame: frame_name(&update.header.frame_id).into(), window, data: update.data }
}

/// A map message with one value for each cell of `geometry`.
pub fn grid_message(header: Header, geometry: &Geometry, data: Vec<i8>) -> nav::OccupancyGrid {
    let info = nav::MapMetaData {
        map_load_time: header.stamp.clone(),
        resolution: geometry.resolution() as f32,
        width: geometry.width() as u32,
        height: geometry.height() as u32,
        origin: pose_message(geometry.origin()),
    };
    nav::OccupancyGrid { header, info, data }
}

/// Costs on the 0 to 100 scale on which Nav2 publishes them.
pub fn costmap_message(header: Header, costs: CostView) -> nav::OccupancyGrid {
    grid_message(header, costs.geometry(), costs.costs().iter().copied().map(to_occupancy).collect())
}

/// Costs as they are.
pub fn raw_costmap_message(header: Header, costs: CostView) -> nav2::Costmap {
    let geometry = costs.geometry();
    let metadata = nav2::CostmapMetaData {
        map_load_time: header.stamp.clone(),
        update_time: header.stamp.clone(),
        layer: "master".into(),
        resolution: geometry.resolution() as f32,
        size_x: geometry.width() as u32,
        size_y: geometry.height() as u32,
        origin: pose_message(geometry.origin()),
    };
    nav2::Costmap { header, metadata, data: costs.costs().to_vec() }
}

/// The costs of a window on the map, row by row.
pub fn costs_in(costs: CostView, window: Window) -> impl Iterator<Item = u8> {
    window.rows().flat_map(move |y| &costs.costs()[costs.geometry().span(y, window.columns())]).copied()
}

pub fn duration_message(duration: Duration) -> r2r::builtin_interfaces::msg::Duration {
    r2r::builtin_interfaces::msg::Duration { sec: duration.as_secs() as i32, nanosec: duration.subsec_nanos() }
}
