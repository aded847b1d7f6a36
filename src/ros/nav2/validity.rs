//! The `is_path_valid` service.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use r2r::nav2_msgs::srv::IsPathValid;

use super::{Server, robot};
use crate::costmap::UNKNOWN;
use crate::map::{Pose, distances_along};
use crate::planner::invalid_poses;
use crate::ros::node::Node;
use crate::ros::{convert, distribution};

pub(super) fn serve(node: &mut Node, server: Server) -> Result<()> {
    node.serve::<IsPathValid::Service>("is_path_valid", move |request| {
        let invalid = check(&server, request).inspect_err(|error| log::debug!("Cannot check a path: {error:#}"));
        distribution::path_verdict(invalid.ok())
    })
}

/// The invalid poses from the one nearest to the robot on, or from the first if the robot's pose is not known.
fn check(server: &Server, request: &IsPathValid::Request) -> Result<Vec<i32>> {
    let (config, wanted) = (server.config(), distribution::path_check(request)?);
    let mut settings = config.planners[0].1.clone();
    if !wanted.footprint.is_empty() {
        settings.set("footprint", &wanted.footprint.into())?;
    }
    let poses = request.path.poses.iter().map(|pose| Ok(convert::flatten(&convert::isometry(&pose.pose)?)));
    let poses: Vec<Pose> = poses.collect::<Result<_>>()?;

    let start = poses.first().context("it is empty")?;
    let robot = robot(&server.tf, &config).unwrap_or(*start).position;
    let distance = |index: &usize| (poses[*index].position - robot).norm_squared();
    let first = (0..poses.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
    let along = distances_along(poses[first..].iter().map(|pose| pose.position));
    let ahead = &poses[first..][..along.partition_point(|&metres| wanted.lookahead.is_none_or(|most| metres <= most))];

    let invalid = server.map.read(|costmap| {
        let costs = costmap.view();
        let is_too_dear = |pose: &Pose| match costs.geometry().cell_at(pose.position).map(|cell| costs.cost(cell)) {
            Some(UNKNOWN) => wanted.unknown_is_obstacle,
            cost => wanted.max_cost.is_some_and(|limit| cost >= Some(limit)),
        };
        let too_dear = (0..ahead.len()).filter(|&index| is_too_dear(&ahead[index]));
        too_dear.chain(invalid_poses(costs, ahead, &settings)).collect::<BTreeSet<_>>()
    });
    let most = if wanted.first_only { 1 } else { usize::MAX };
    Ok(invalid.context("there is no map")?.into_iter().take(most).map(|index| (first + index) as i32).collect())
}
