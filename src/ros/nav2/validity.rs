//! The `is_path_valid` service.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result};
use r2r::nav2_msgs::srv::IsPathValid;

use super::server::{Server, robot};
use crate::costmap::{Costs, UNKNOWN};
use crate::map::Pose;
use crate::planner::Planner;
use crate::ros::common::distribution;
use crate::ros::runtime::{Node, flatten, frame_name, isometry};
use crate::settings::Settings;

pub(super) fn serve(node: &mut Node, server: Server) -> Result<()> {
    // It keeps the zones as they fall on the map.
    let planner = Planner::default();
    node.serve::<IsPathValid::Service>("is_path_valid", move |request| {
        let invalid =
            check(&server, &planner, request).inspect_err(|error| log::debug!("Cannot check a path: {error:#}"));
        distribution::path_verdict(invalid.ok())
    })
}

/// The invalid poses from the one nearest to the robot on, or from the first if the robot's pose is not known.
fn check(server: &Server, planner: &Planner, request: &IsPathValid::Request) -> Result<Vec<i32>> {
    let (config, wanted) = (server.config(), distribution::path_check(request)?);
    let mut settings = Settings { robot: config.robot.clone(), ..Settings::default() };
    if !wanted.footprint.is_empty() {
        settings.set("footprint", &wanted.footprint.into())?;
    }
    let frame = Some(frame_name(&request.path.header.frame_id)).filter(|frame| !frame.is_empty());
    let link = server.tf.lookup(&config.map_frame, frame.unwrap_or(&config.global_frame), 0, Duration::ZERO)?;
    let poses = request.path.poses.iter().map(|pose| Ok(flatten(&(link * isometry(&pose.pose)?))));
    let poses: Vec<Pose> = poses.collect::<Result<_>>()?;

    let start = poses.first().context("it is empty")?;
    let robot = robot(&server.tf, &config).unwrap_or(*start).position;
    let distance = |index: &usize| (poses[*index].position - robot).norm_squared();
    let first = (0..poses.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
    let mut metres = 0.0;
    let is_in_range = |pair: &&[Pose]| {
        metres += pair[0].position.distance(pair[1].position);
        wanted.lookahead.is_none_or(|most| metres <= most)
    };
    let ahead = &poses[first..][..=poses[first..].windows(2).take_while(is_in_range).count()];

    let invalid = server.map.read(|costmap| {
        let costs = costmap.view().for_robot(&settings.robot);
        let is_too_dear = |pose: &Pose| match costs.geometry().cell_at(pose.position).map(|cell| costs.cost(cell)) {
            Some(UNKNOWN) => wanted.unknown_is_obstacle,
            cost => wanted.max_cost.is_some_and(|limit| cost >= Some(limit)),
        };
        let too_dear = (0..ahead.len()).filter(|&index| is_too_dear(&ahead[index]));
        too_dear
            .chain(planner.with_settings(&config.planners[0].1).invalid_poses(costs, ahead))
            .collect::<BTreeSet<_>>()
    });
    let most = if wanted.first_only { 1 } else { usize::MAX };
    Ok(invalid.context("there is no map")?.into_iter().take(most).map(|index| (first + index) as i32).collect())
}
