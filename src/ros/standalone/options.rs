//! The node's parameters: the planner's settings, and those that only a node has.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use crate::ros::decisions;
use crate::ros::runtime::{Parameters, frame_name};
use crate::settings::{Descriptor, Settings, Value};

const OWN: [(&str, &str); 3] = [
    ("map_file", "A map YAML file to plan on and publish; empty to wait for the map topic."),
    ("global_frame", "The frame of map_file and of the demo map. A map from the topic keeps its own."),
    ("robot_base_frame", "The robot's frame in TF."),
];

const ROBOT_POSE_TIMEOUT: Descriptor = Descriptor {
    name: "robot_pose_timeout",
    description: "Seconds after which the robot's last pose in TF is too old to plan from.",
    range: Some(0.0..=1e9),
};
const REPLAN_DISTANCE: Descriptor = Descriptor {
    name: "replan_distance",
    description: "Metres that the robot may be off its path before the node plans again.",
    range: Some(0.05..=1e9),
};
const REPLAY_DURATION: Descriptor = Descriptor {
    name: "replay_duration",
    description: "Seconds over which the markers replay each search; 0 shows its end at once.",
    range: Some(0.0..=3600.0),
};

const USAGE: &str = "\
Plans from the robot's pose in TF to each goal on `goal_pose`, on the map from `map`, and publishes the path on `plan`.

Usage: planner_node [--ros-args [--params-file FILE] [-p NAME:=VALUE]... [-r FROM:=TO]...]
   or: ros2 launch astar_planner planner.launch.py [map:=FILE.yaml]

Parameters, with their defaults:
";

pub fn help() -> String {
    let Ok(defaults) = Options::new(&BTreeMap::new()) else { return USAGE.into() };
    let entry = |(name, descriptor): (String, Descriptor)| {
        let default = defaults.get(&name).map(|value| value.to_string()).unwrap_or_default();
        format!("  {name}:={default}\n      {}\n", descriptor.description)
    };
    std::iter::once(USAGE.into()).chain(defaults.descriptors().into_iter().map(entry)).collect()
}

#[derive(Clone)]
pub struct Options {
    pub settings: Settings,
    pub map_file: String,
    pub global_frame: String,
    pub robot_base_frame: String,
    pub robot_pose_timeout: Duration,
    pub replan_distance: f64,
    pub replay_duration: Duration,
}

impl Options {
    /// The defaults, overridden by what the command line has `given`.
    pub fn new(given: &BTreeMap<String, Value>) -> Result<Self> {
        let mut options = Self {
            settings: Settings::default(),
            map_file: String::new(),
            global_frame: "map".into(),
            robot_base_frame: "base_link".into(),
            robot_pose_timeout: Duration::from_secs(1),
            replan_distance: decisions::REPLAN_DISTANCE,
            replay_duration: Duration::ZERO,
        };
        for (name, value) in given.iter().filter(|(name, _)| *name != "use_sim_time") {
            match options.get(name) {
                Some(_) => options.set(name, value)?,
                None => log::warn!("The parameter {name} is unknown and has no effect"),
            }
        }
        Ok(options)
    }
}

impl Parameters for Options {
    fn descriptors(&self) -> Vec<(String, Descriptor)> {
        let own = OWN.map(|(name, description)| Descriptor { name, description, range: None });
        let all = [Settings::DESCRIPTORS, &own, &[ROBOT_POSE_TIMEOUT, REPLAN_DISTANCE, REPLAY_DURATION]].concat();
        all.into_iter().map(|descriptor| (descriptor.name.into(), descriptor)).collect()
    }

    fn get(&self, name: &str) -> Option<Value> {
        match name {
            "map_file" => Some(self.map_file.as_str().into()),
            "global_frame" => Some(self.global_frame.as_str().into()),
            "robot_base_frame" => Some(self.robot_base_frame.as_str().into()),
            "robot_pose_timeout" => Some(Value::Double(self.robot_pose_timeout.as_secs_f64())),
            "replan_distance" => Some(Value::Double(self.replan_distance)),
            "replay_duration" => Some(Value::Double(self.replay_duration.as_secs_f64())),
            _ => self.settings.get(name),
        }
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        match name {
            "map_file" => text(name, value)?.clone_into(&mut self.map_file),
            "global_frame" => self.global_frame = frame(name, value)?,
            "robot_base_frame" => self.robot_base_frame = frame(name, value)?,
            "robot_pose_timeout" => {
                self.robot_pose_timeout = Duration::from_secs_f64(ROBOT_POSE_TIMEOUT.number(value)?);
            }
            "replan_distance" => self.replan_distance = REPLAN_DISTANCE.number(value)?,
            "replay_duration" => self.replay_duration = Duration::from_secs_f64(REPLAY_DURATION.number(value)?),
            _ => self.settings.set(name, value)?,
        }
        Ok(())
    }
}

fn text<'a>(name: &str, value: &'a Value) -> Result<&'a str> {
    let Value::Text(text) = value else { bail!("{name} must be text, not `{value}`") };
    Ok(text)
}

fn frame(name: &str, value: &Value) -> Result<String> {
    let frame = frame_name(text(name, value)?);
    ensure!(!frame.is_empty(), "{name} must name a frame");
    Ok(frame.to_owned())
}
