//! The `planner_server` and `global_costmap` sections of a Nav2 parameter file.

mod decision;
mod filters;
mod layers;
mod planners;
mod reader;
mod sensors;
mod smac;

use std::collections::BTreeMap;

pub use decision::{Decision, Host};
pub use filters::{Filter, FilterKind};
pub use layers::{LayerConfig, StaticLayer};
pub use planners::read_plugin_section;
use reader::{AMOUNTS, Reader};
pub use sensors::{DataType, MAX_VOXELS, SensorLayer, SensorSource, Voxels};

use super::{Descriptor, Inflation, ParameterFile, Planning, Robot, Settings, SettingsError, Value};

/// The server's node, relative to the robot's namespace.
pub const SERVER_NODE: &str = "planner_server";
/// The costmap's node, relative to the robot's namespace.
pub const COSTMAP_NODE: &str = "global_costmap/global_costmap";
/// Precedes the costmap's keys where they stand among the server's.
pub const COSTMAP: &str = "global_costmap.";

/// The message for [`LayerConfig::is_reordered`].
pub const REORDERED: &str = "global_costmap.plugins is not in the order map, sensors, inflation";

/// Settings that Nav2 keeps at the top of the costmap's section.
const COSTMAP_SETTINGS: [&str; 6] =
    ["robot_radius", "footprint", "footprint_padding", "lethal_cost_threshold", "track_unknown_space", "keepout_file"];
/// Those that it keeps in the inflation layer's. All others belong to a planner.
const INFLATION_SETTINGS: [&str; 4] =
    ["inflation_radius", "cost_scaling_factor", "inflate_unknown", "inflate_around_unknown"];

/// A setting in a Nav2 file has a value that it cannot take.
#[derive(Debug, thiserror::Error)]
#[error("{section}{cause}")]
pub struct Nav2Error {
    section: String,
    cause: SettingsError,
}

/// What the two sections ask for, with Nav2's defaults where they are silent. Times are in seconds.
#[derive(Clone, Debug)]
pub struct Nav2Config {
    pub robot: Robot,
    pub inflation: Inflation,
    /// Each planner's id and settings. Never empty.
    pub planners: Vec<(String, Planning)>,
    pub layers: LayerConfig,
    pub global_frame: String,
    /// The frame of the costmap and of paths: `global_frame`, until a map comes in another.
    pub map_frame: String,
    pub robot_base_frame: String,
    /// How long a request waits for a transform.
    pub transform_tolerance: f64,
    /// How long a request waits for a map, and for sensors that are overdue.
    pub costmap_update_timeout: f64,
    /// How long a finished goal's result is kept. A negative time in the file is for ever.
    pub action_server_result_timeout: f64,
    /// The time between heartbeats; 0 for no bond.
    pub bond_heartbeat_period: f64,
    /// How often a second scans are applied when nobody asks for a plan.
    pub update_frequency: f64,
    /// How often a second a changed costmap is published at most.
    pub publish_frequency: f64,
    /// Whether a change is published as a whole costmap instead of an update.
    pub always_send_full_costmap: bool,
    /// Every key that has an effect, with its value.
    pub parameters: BTreeMap<String, (Descriptor, Value)>,
    /// The given keys that have none.
    pub ignored: Vec<String>,
    /// What the server cannot honour, each starting with its key.
    pub objections: Vec<String>,
}

/// The parameters of both nodes as one set.
pub fn join_sections(server: BTreeMap<String, Value>, costmap: BTreeMap<String, Value>) -> BTreeMap<String, Value> {
    let costmap = costmap.into_iter().map(|(key, value)| (format!("{COSTMAP}{key}"), value));
    costmap.chain(server).collect()
}

/// The same from a file, in whichever namespace it has the nodes.
pub fn sections_of(file: &ParameterFile) -> BTreeMap<String, Value> {
    join_sections(file.in_any_namespace(SERVER_NODE), file.in_any_namespace(COSTMAP_NODE))
}

impl Nav2Config {
    /// Reads parameters that [`join_sections`] has joined.
    ///
    /// # Errors
    /// If a value of the planner's [`Settings`] is bad. Any other trouble is among the `objections`.
    pub fn read(given: &BTreeMap<String, Value>) -> Result<Self, Nav2Error> {
        let mut reader = Reader::new(given);
        let inflation = Inflation { inflation_radius: 0.0, track_unknown_space: false, ..Inflation::default() };
        let mut costmap = Settings { robot: Robot::round(0.1), inflation, ..Settings::default() };
        reader.clamp(COSTMAP, "lethal_cost_threshold", f64::MIN..=100.0);
        reader.settings(COSTMAP, &COSTMAP_SETTINGS, &mut costmap)?;
        let layers = LayerConfig::read(&mut reader, &mut costmap)?;
        let planners = planners::read(&mut reader)?.into_iter().map(|it| (it.id, it.planning)).collect();

        // The node reads this itself, since it counts for a refused file too.
        reader.value("", "autostart_node", false);
        reader.require(COSTMAP, "rolling_window", false);
        reader.require(COSTMAP, "trinary_costmap", true);
        reader.require(COSTMAP, "subscribe_to_stamped_footprint", false);
        reader.require("", "allow_partial_planning", false);
        if !matches!(reader.value(COSTMAP, "unknown_cost_value", 255.0), 255.0 | -1.0) {
            reader.object(&format!("{COSTMAP}unknown_cost_value"), "must be 255");
        }
        // Lyrical blocks the map's cells of this value, and by default those are walls here.
        if given.contains_key(&format!("{COSTMAP}inscribed_obstacle_cost_value"))
            && reader.value(COSTMAP, "inscribed_obstacle_cost_value", 99) < costmap.inflation.lethal_cost_threshold
        {
            reader.object(&format!("{COSTMAP}inscribed_obstacle_cost_value"), "is below lethal_cost_threshold");
        }
        if let Some(key) = given.keys().find(|key| key.starts_with(&format!("{COSTMAP}qos_overrides."))) {
            reader.object(key, "overrides a topic's QoS");
        }
        let global_frame = reader.name(COSTMAP, "global_frame", "map").trim_start_matches('/').to_owned();
        Ok(Self {
            robot: costmap.robot,
            inflation: costmap.inflation,
            planners,
            layers,
            map_frame: global_frame.clone(),
            global_frame,
            robot_base_frame: reader.name(COSTMAP, "robot_base_frame", "base_link").trim_start_matches('/').into(),
            transform_tolerance: reader.amount(COSTMAP, "transform_tolerance", 0.3),
            costmap_update_timeout: reader.amount("", "costmap_update_timeout", 1.0),
            action_server_result_timeout: Some(reader.value("", "action_server_result_timeout", 10.0))
                .filter(|seconds| AMOUNTS.contains(seconds))
                .unwrap_or(*AMOUNTS.end()),
            bond_heartbeat_period: reader.amount("", "bond_heartbeat_period", 0.1),
            update_frequency: reader.amount(COSTMAP, "update_frequency", 5.0),
            publish_frequency: reader.amount(COSTMAP, "publish_frequency", 1.0),
            always_send_full_costmap: reader.value(COSTMAP, "always_send_full_costmap", false),
            ignored: reader.ignored(),
            objections: reader.objections,
            parameters: reader.parameters,
        })
    }

    /// The planner with this id. As in Nav2, an only planner also answers to no id.
    pub fn planner(&self, id: &str) -> Option<&(String, Planning)> {
        let answers = |name: &str| name == id || (id.is_empty() && self.planners.len() == 1);
        self.planners.iter().find(|(name, _)| answers(name))
    }
}
