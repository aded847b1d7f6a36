//! ROS 2 parameter files.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use yaml_serde::Value as Yaml;

use super::{SettingsError, Value};
use crate::{text, yaml};

const PARAMETERS_KEY: &str = "ros__parameters";

/// The sections of a parameter file, in the file's order.
#[derive(Clone, Debug, Default)]
pub struct ParameterFile {
    sections: Vec<Section>,
}

#[derive(Clone, Debug)]
struct Section {
    /// The parts of a node's full name, where `*` is any one part and `**` any number of them.
    pattern: Vec<String>,
    parameters: BTreeMap<String, Value>,
}

impl ParameterFile {
    /// Reads a file.
    ///
    /// # Errors
    /// If it is missing, is not YAML, or has values outside any `ros__parameters`.
    pub fn read(path: &Path) -> Result<Self, SettingsError> {
        let read = || -> Result<Self, Box<dyn Error>> {
            let mut yaml = yaml::read(path)?;
            yaml.apply_merge()?;
            let mut file = Self::default();
            file.add_sections("", &yaml)?;
            Ok(file)
        };
        read().map_err(|cause| SettingsError::File { path: path.into(), cause: cause.to_string() })
    }

    fn add_sections(&mut self, name: &str, yaml: &Yaml) -> Result<(), String> {
        if !(yaml.is_mapping() || yaml.is_null()) {
            return Err(format!("`{name}` is not under a node's name and `{PARAMETERS_KEY}`"));
        }
        for (key, value) in entries(yaml) {
            if key == PARAMETERS_KEY {
                let mut parameters = BTreeMap::new();
                flatten("", value, &mut parameters);
                self.sections.push(Section { pattern: parts(name).map(String::from).collect(), parameters });
            } else {
                self.add_sections(format!("{name}/{key}").trim_start_matches('/'), value)?;
            }
        }
        Ok(())
    }

    /// The full name, or the pattern of names, that each section is for.
    pub fn section_names(&self) -> impl Iterator<Item = String> {
        self.sections.iter().map(|section| format!("/{}", section.pattern.join("/")))
    }

    /// The parameters for the node with this full name, nested keys joined by dots. Later sections win.
    pub fn for_node(&self, full_name: &str) -> BTreeMap<String, Value> {
        let name: Vec<_> = parts(full_name).collect();
        let sections = self.sections.iter().filter(|section| matches(&section.pattern, &name));
        sections.flat_map(|section| section.parameters.clone()).collect()
    }
}

fn entries(yaml: &Yaml) -> impl Iterator<Item = (String, &Yaml)> {
    yaml.as_mapping().into_iter().flatten().map(|(key, value)| (text::from_yaml(key), value))
}

fn flatten(prefix: &str, yaml: &Yaml, parameters: &mut BTreeMap<String, Value>) {
    for (key, value) in entries(yaml) {
        if value.is_mapping() {
            flatten(&format!("{prefix}{key}."), value, parameters);
        } else {
            parameters.insert(format!("{prefix}{key}"), value.into());
        }
    }
}

fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split('/').filter(|part| !part.is_empty())
}

fn matches(pattern: &[String], name: &[&str]) -> bool {
    match pattern {
        [] => name.is_empty(),
        [any, rest @ ..] if any == "**" => (0..=name.len()).any(|skipped| matches(rest, &name[skipped..])),
        [part, rest @ ..] => {
            name.first().is_some_and(|first| part == "*" || part == first) && matches(rest, &name[1..])
        }
    }
}
