//! `planner_server`: takes the place of Nav2's, and of the global costmap that it hosts.

#[cfg(any(nav2_service = "GetCost", nav2_service = "GetCosts"))]
mod cost_service;
mod costmap_services;
mod costmap_topics;
mod event;
mod feed;
mod filters;
mod keepout;
mod options;
mod reading;
mod rotation;
mod sensors;
mod server;
mod session;
mod speed;
mod validity;

use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use event::Event;
use options::Options;
use r2r::geometry_msgs::msg::Polygon;
use server::Server;
use session::Session;

use crate::ros::common::{Actions, map_topic};
use crate::ros::decisions::{Maps, controllers};
use crate::ros::runtime::{Bond, LATCHED, LIVE, Node, Served, State, Tf, lifecycle, node, parameters};
use crate::settings::Value;
use crate::settings::nav2::{COSTMAP, REORDERED, SERVER_NODE};

const HELP: &str = "\
Takes the place of Nav2's planner_server, and reads its sections of a Nav2 parameter file.

Usage: planner_server --ros-args --params-file FILE
   or: ros2 launch astar_planner nav2.launch.py map:=FILE.yaml params_file:=FILE
";

/// Runs the server until it is interrupted.
pub fn run() -> ExitCode {
    node::run(SERVER_NODE, || HELP.into(), set_up)
}

fn set_up(node: &mut Node) -> Result<()> {
    let options = Options::of(&node.ros)?;
    let maps = Maps::default();
    let map = maps.shared();
    let config =
        match options.config().and_then(|config| Ok(map.check(&config.robot, &config.inflation).map(|()| config)?)) {
            Ok(config) => config,
            Err(error) => {
                // The manager must find a node, and hear from it why it cannot be configured.
                parameters::serve(node, options.clone(), &options.given, |_| Ok(()))?;
                return lifecycle::serve(node, options.autostarts(), move |state| {
                    ensure!(state != State::Configuring, "{error:#}");
                    Ok(())
                });
            }
        };

    let planners = config.planners.iter().map(|(_, planning)| planning);
    if let Some(warning) = controllers::reversing_warning(&node.ros.namespace()?, &config.robot, planners) {
        log::warn!("{warning}");
    }
    let tf = Tf::listen(node)?;
    let session = Session::new(node, Arc::clone(&config), maps, tf.clone())?;
    let worker = node.start_worker(session)?;
    let server = Server::new(Arc::clone(&config), map, tf, worker);

    // Maps come before requests, so that a request which arrives with a map is planned on it.
    let layer = &config.layers.map;
    let qos = if layer.latched { LATCHED } else { LIVE.keep_last(1) };
    let mapped = server.clone();
    map_topic::subscribe(node, &layer.topic, &[qos], layer.updates, move |change| mapped.receive_map(change))?;
    filters::subscribe(node, &config.layers.filters, &server.worker)?;

    let changed = server.clone();
    let parameters = parameters::serve(node, options.clone(), &options.given, move |options| {
        let config = options.config()?;
        changed.map.check(&config.robot, &config.inflation)?;
        changed.configure(&config);
        Ok(())
    })?;
    let parameters = Rc::new(parameters);
    filters::serve_toggles(node, &server, &parameters)?;
    follow_footprint(node, parameters)?;
    costmap_services::serve(node, &server)?;
    #[cfg(any(nav2_service = "GetCost", nav2_service = "GetCosts"))]
    cost_service::serve(node, server.clone())?;
    validity::serve(node, server.clone())?;
    let actions = Actions::serve(node, "", server.worker.sender(Event::Job))?;

    let bond = Bond::new(node)?;
    lifecycle::serve(node, options.autostarts(), move |state| {
        pass(state, &server, &actions, &bond);
        Ok(())
    })
}

/// The subscriptions and the map outlast a clean-up, so the server can plan as soon as it is active again.
fn pass(state: State, server: &Server, actions: &Actions, bond: &Bond) {
    let config = server.config();
    match state {
        State::Configuring => {
            if !config.ignored.is_empty() {
                log::info!("These have no effect here: {}", config.ignored.join(", "));
            }
            if config.layers.is_reordered {
                log::warn!("{REORDERED}. This server applies them in that order all the same; the plugin would not");
            }
        }
        State::CleaningUp => server.worker.send(Event::Reset),
        State::Activating => {
            actions.set_result_life(Duration::from_secs_f64(config.action_server_result_timeout));
            bond.form(config.bond_heartbeat_period);
        }
        _ => bond.dissolve(),
    }
    server.worker.send(Event::Active(state == State::Activating));
    actions.set_open(state == State::Activating);
}

/// A polygon on the footprint topic sets the parameter, and is checked as that is.
fn follow_footprint(node: &mut Node, parameters: Rc<Served<Options>>) -> Result<()> {
    node.subscribe("global_costmap/footprint", LIVE.keep_last(1), move |polygon: Polygon| {
        let corners = polygon.points.iter().map(|corner| format!("[{:?}, {:?}]", corner.x, corner.y));
        let text = format!("[{}]", corners.collect::<Vec<_>>().join(", "));
        parameters.set(&format!("{COSTMAP}footprint"), Value::Text(text));
    })
}
