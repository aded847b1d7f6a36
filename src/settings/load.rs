//! Settings from a parameter file, for programs that are not nodes.

use std::error::Error;
use std::path::Path;

use super::nav2::{self, COSTMAP_NODE, Nav2Config, SERVER_NODE};
use super::{ParameterFile, Settings, SettingsError};

const NODE: &str = "astar_planner";
/// Parameters of the node that mean nothing without ROS.
const NODE_ONLY: [&str; 7] = [
    "map_file",
    "global_frame",
    "robot_base_frame",
    "robot_pose_timeout",
    "replan_distance",
    "replay_duration",
    "use_sim_time",
];

impl Settings {
    /// These settings, overridden by the node's parameter file. From Nav2's, the robot, inflation and first planner.
    ///
    /// # Errors
    /// If the file is missing or broken, or a value in it is bad.
    pub fn with_file(mut self, path: impl AsRef<Path>) -> Result<Self, SettingsError> {
        let applied = apply_file(&ParameterFile::read(path.as_ref())?, &mut self);
        applied
            .map(|()| self)
            .map_err(|cause| SettingsError::File { path: path.as_ref().into(), cause: cause.to_string() })
    }
}

fn apply_file(file: &ParameterFile, settings: &mut Settings) -> Result<(), Box<dyn Error>> {
    let section = |node| file.section_for(node);
    if section(NODE).is_none() && section(SERVER_NODE).or(section(COSTMAP_NODE)).is_some() {
        *settings = first_planner(Nav2Config::read(&nav2::sections_of(file))?);
        return Ok(());
    }
    let parameters = file.in_any_namespace(NODE);
    if parameters.is_empty() {
        return Err(format!("there are no parameters for `{NODE}` or `{SERVER_NODE}`").into());
    }
    for (name, value) in parameters.iter().filter(|(name, _)| !NODE_ONLY.contains(&name.as_str())) {
        match settings.set(name, value) {
            Err(unknown @ SettingsError::Unknown(_)) => log::warn!("{unknown}, so it has no effect here"),
            other => other?,
        }
    }
    Ok(())
}

fn first_planner(mut config: Nav2Config) -> Settings {
    let (id, planning) = config.planners.swap_remove(0);
    log::warn!(
        "taking the robot, the inflation and the planner `{id}` from a Nav2 file; sensors and filters do not apply"
    );
    if !config.objections.is_empty() {
        log::warn!("{SERVER_NODE} would refuse this file: {}", config.objections.join("; "));
    }
    Settings { robot: config.robot, inflation: config.inflation, planning }
}
