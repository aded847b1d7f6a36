//! `planner_node`: plans to each goal on `goal_pose`, and again as the map changes.

mod diagnostics;
mod map_file;
mod maps;
mod options;
mod outputs;
mod session;

use std::process::ExitCode;

use anyhow::Result;
use r2r::geometry_msgs::msg::{PoseStamped, PoseWithCovarianceStamped};

use super::node::{self, LIVE, Node};
use super::worker::Inbox;
use super::{arguments, map_topic, parameters};
use map_file::MapFile;
use maps::Maps;
use options::Options;
use session::{Event, Session};

const MAP_TOPIC: &str = "map";
/// Each update changes other cells, so none may be lost.
const UPDATE_QUEUE: usize = 100;

/// Runs the node until it is interrupted.
pub fn run() -> ExitCode {
    node::run("astar_planner", set_up)
}

fn set_up(node: &mut Node) -> Result<()> {
    let map_topic = arguments::resolve_topic(&node.ros, MAP_TOPIC)?;
    let maps = Maps::default();
    let settings_check = maps.settings_check();
    let session = Session::new(node, map_topic.clone(), maps)?;
    let inbox = node.start_worker(session)?;

    let map_file = MapFile::serve(node);
    let worker = inbox.clone();
    parameters::serve(node, Options::default(), move |options: &Options| {
        settings_check.check(&options.settings)?;
        map_file.load(options)?;
        worker.send(Event::Options(Box::new(options.clone())));
        Ok(())
    })?;

    // Maps come before requests, so that a request which arrives with a map is planned on it.
    watch_for_publisher(node, map_topic, inbox.clone());
    let worker = inbox.clone();
    map_topic::subscribe(node, MAP_TOPIC, move |map| worker.send(Event::Map(map)))?;
    let worker = inbox.clone();
    node.subscribe("map_updates", LIVE.keep_last(UPDATE_QUEUE), move |update| worker.send(Event::MapUpdate(update)))?;

    let worker = inbox.clone();
    node.subscribe_to_requests("initialpose", move |estimate: PoseWithCovarianceStamped| {
        worker.send(Event::Estimate(PoseStamped { header: estimate.header, pose: estimate.pose.pose }));
    })?;
    node.subscribe_to_requests("goal_pose", move |goal| inbox.send(Event::Goal(goal)))
}

fn watch_for_publisher(node: &mut Node, topic: String, worker: Inbox<Event>) {
    let mut found = false;
    node.after_spin(move |ros| {
        if !found && ros.get_publishers_info_by_topic(&topic, false).is_ok_and(|publishers| !publishers.is_empty()) {
            found = true;
            worker.send(Event::MapPublisherFound);
        }
    });
}
