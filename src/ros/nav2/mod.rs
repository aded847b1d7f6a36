//! `planner_server`: takes the place of Nav2's, and of the global costmap that it hosts.

mod bond;
mod costmap_services;
mod costmap_topics;
mod keepout;
mod lasers;
mod lifecycle;
mod options;
mod session;
mod validity;

use std::cell::RefCell;
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use bond::Bond;
use lifecycle::State;
use options::Options;
use r2r::geometry_msgs::msg::Polygon;
use session::{Event, Session};

use super::action::Actions;
use super::map_topic;
use super::maps::{Maps, SharedMap};
use super::node::{self, LATCHED, LIVE, Node};
use super::parameters::{self, Served};
use super::tf::Tf;
use super::worker::Inbox;
use crate::map::Pose;
use crate::settings::Value;
use crate::settings::nav2::{COSTMAP, Nav2Config, SERVER_NODE};

/// Runs the server until it is interrupted.
pub fn run() -> ExitCode {
    node::run(SERVER_NODE, set_up)
}

/// What callbacks on the spinning thread work with.
#[derive(Clone)]
struct Server {
    config: Rc<RefCell<Arc<Nav2Config>>>,
    map: SharedMap,
    tf: Tf,
    worker: Inbox<Event>,
}

impl Server {
    fn config(&self) -> Arc<Nav2Config> {
        Arc::clone(&self.config.borrow())
    }
}

/// Where the robot is, unless that is older than Nav2 lets a transform or a costmap be.
fn robot(tf: &Tf, config: &Nav2Config) -> Result<Pose> {
    let timeout = Duration::from_secs_f64(config.transform_tolerance.max(config.costmap_update_timeout));
    tf.locate(&config.global_frame, &config.robot_base_frame, timeout)
}

fn set_up(node: &mut Node) -> Result<()> {
    let options = Options::of(&node.ros)?;
    let maps = Maps::default();
    let map = maps.shared();
    let config = match options.config().and_then(|config| Ok(map.check(&config.costmap).map(|()| config)?)) {
        Ok(config) => config,
        Err(error) => {
            // The manager must find a node, and hear from it why it cannot be configured.
            parameters::serve(node, options.clone(), &options.given, |_| Ok(()))?;
            return lifecycle::serve(node, false, move |state| {
                ensure!(state != State::Configuring, "{error:#}");
                Ok(())
            });
        }
    };

    let tf = Tf::listen(node)?;
    let session = Session::new(node, Arc::clone(&config), maps, tf.clone())?;
    let worker = node.start_worker(session)?;
    let server = Server { config: Rc::new(RefCell::new(Arc::clone(&config))), map, tf, worker };

    // Maps come before requests, so that a request which arrives with a map is planned on it.
    let layer = &config.layers.map;
    let qos = if layer.latched { LATCHED } else { LIVE.keep_last(1) };
    map_topic::subscribe(node, &layer.topic, &[qos], layer.updates, server.worker.sender(Event::Map))?;
    keepout::subscribe(node, &config.layers.keepouts, &server.worker)?;

    let changed = server.clone();
    let parameters = parameters::serve(node, options.clone(), &options.given, move |options| {
        let config = options.config()?;
        changed.map.check(&config.costmap)?;
        changed.worker.send(Event::Config(Arc::clone(&config)));
        changed.config.replace(config);
        Ok(())
    })?;
    follow_footprint(node, parameters)?;
    costmap_services::serve(node, &server)?;
    validity::serve(node, server.clone())?;
    let actions = Actions::serve(node, "", server.worker.sender(Event::Job))?;

    let bond = Bond::new(node)?;
    lifecycle::serve(node, config.autostart_node, move |state| {
        pass(state, &server, &actions, &bond);
        Ok(())
    })
}

/// The subscriptions and the map outlast a clean-up, so the server can plan as soon as it is active again.
fn pass(state: State, server: &Server, actions: &Actions, bond: &Bond) {
    let config = server.config();
    match state {
        State::Configuring if !config.ignored.is_empty() => {
            log::info!("These have no effect here: {}", config.ignored.join(", "));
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
fn follow_footprint(node: &mut Node, parameters: Served<Options>) -> Result<()> {
    node.subscribe("global_costmap/footprint", LIVE.keep_last(1), move |polygon: Polygon| {
        let corners = polygon.points.iter().map(|corner| format!("[{:?}, {:?}]", corner.x, corner.y));
        let text = format!("[{}]", corners.collect::<Vec<_>>().join(", "));
        parameters.set(&format!("{COSTMAP}footprint"), Value::Text(text));
    })
}
