//! The node's parameters: the planner's settings, and those that only a node has.

use anyhow::{Result, bail, ensure};

use crate::ros::parameters::Parameters;
use crate::ros::tf::frame_name;
use crate::settings::{Descriptor, Settings, Value};

const OWN: [(&str, &str); 3] = [
    ("map_file", "A map YAML file to plan on and publish; empty to wait for the map topic."),
    ("global_frame", "The frame of map_file and of the demo map. A map from the topic keeps its own."),
    ("robot_base_frame", "The robot's frame in TF."),
];

#[derive(Clone)]
pub struct Options {
    pub settings: Settings,
    pub map_file: String,
    pub global_frame: String,
    pub robot_base_frame: String,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            map_file: String::new(),
            global_frame: "map".into(),
            robot_base_frame: "base_link".into(),
        }
    }
}

impl Parameters for Options {
    fn descriptors(&self) -> Vec<Descriptor> {
        let own = OWN.map(|(name, description)| Descriptor { name, description, range: None });
        [Settings::DESCRIPTORS, &own].concat()
    }

    fn get(&self, name: &str) -> Option<Value> {
        match name {
            "map_file" => Some(self.map_file.as_str().into()),
            "global_frame" => Some(self.global_frame.as_str().into()),
            "robot_base_frame" => Some(self.robot_base_frame.as_str().into()),
            _ => self.settings.get(name),
        }
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        match name {
            "map_file" => text(name, value)?.clone_into(&mut self.map_file),
            "global_frame" => self.global_frame = frame(name, value)?,
            "robot_base_frame" => self.robot_base_frame = frame(name, value)?,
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
