//! `planner_node`: plans to each goal on `goal_pose`, and again as the map changes or the robot strays.

mod diagnostics;
mod map_file;
mod options;
mod outputs;
mod session;

use std::process::ExitCode;

use anyhow::Result;
use r2r::geometry_msgs::msg::{PoseStamped, PoseWithCovarianceStamped};

use crate::ros::common::{Actions, map_topic};
use crate::ros::decisions::Maps;
use crate::ros::runtime::{Inbox, LATCHED, LIVE, Node, arguments, node, parameters};
use map_file::{MAP_TOPIC, MapFile};
use options::Options;
use session::{Event, Session};

pub fn run() -> ExitCode {
    node::run("astar_planner", options::help, set_up)
}

fn set_up(node: &mut Node) -> Result<()> {
    let map_topic = arguments::resolve_topic(&node.ros, MAP_TOPIC)?;
    let maps = Maps::default();
    let map = maps.shared();
    let session = Session::new(node, map_topic.clone(), maps)?;
    let inbox = node.start_worker(session)?;

    let map_file = MapFile::serve(node);
    let worker = inbox.clone();
    let given = arguments::parameters(&node.ros.namespace()?, &node.ros.name()?)?;
    parameters::serve(node, Options::new(&given)?, &given, move |options: &Options| {
        map.check(&options.settings.robot, &options.settings.inflation)?;
        map_file.load(options)?;
        worker.send(Event::Options(Box::new(options.clone())));
        Ok(())
    })?;

    // Maps come before requests, so that a request which arrives with a map is planned on it.
    watch_for_publisher(node, map_topic, inbox.clone());
    map_topic::subscribe(node, MAP_TOPIC, &[LATCHED, LIVE.keep_last(1)], true, inbox.sender(Event::Map))?;
    Actions::serve(node, "~/", inbox.sender(Event::Job))?.set_open(true);

    let worker = inbox.clone();
    node.subscribe_to_requests("initialpose", move |estimate: PoseWithCovarianceStamped| {
        worker.send(Event::Estimate(PoseStamped { header: estimate.header, pose: estimate.pose.pose }));
    })?;
    node.subscribe_to_requests("goal_pose", inbox.sender(Event::Goal))?;
    // Last, so that it does not overtake the goal that it is meant for.
    node.serve_after_backlog("~/cancel", inbox.sender(Event::Cancel))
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
