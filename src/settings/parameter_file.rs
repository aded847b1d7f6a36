//! ROS 2 parameter files.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use super::{SettingsError, Value};
use crate::yaml;

const PARAMETERS_KEY: &str = "ros__parameters";
/// Every name repeats the keys above it, so long ones would multiply a file's size.
const LONGEST_NAME: usize = 255;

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
            let mut file = Self::default();
            for document in yaml::read_all(path)? {
                file.add_sections("", &document)?;
            }
            Ok(file)
        };
        read().map_err(|cause| SettingsError::File { path: path.into(), cause: cause.to_string() })
    }

    fn add_sections(&mut self, name: &str, yaml: &Value) -> Result<(), String> {
        if !matches!(yaml, Value::Map(_)) && *yaml != "".into() {
            return Err(format!("`{name}` is not under a node's name and `{PARAMETERS_KEY}`"));
        }
        for (key, value) in yaml.entries() {
            if key == PARAMETERS_KEY {
                flatten("", value, self.section(name))?;
            } else {
                self.add_sections(joined(name, "/", key)?.trim_start_matches('/'), value)?;
            }
        }
        Ok(())
    }

    /// As in ROS, a repeated section merges into the first of its name.
    fn section(&mut self, name: &str) -> &mut BTreeMap<String, Value> {
        let pattern: Vec<_> = parts(name).map(String::from).collect();
        let index = self.sections.iter().position(|section| section.pattern == pattern).unwrap_or_else(|| {
            self.sections.push(Section { pattern, parameters: BTreeMap::new() });
            self.sections.len() - 1
        });
        &mut self.sections[index].parameters
    }

    /// The full name, or the pattern of names, that each section is for.
    pub fn section_names(&self) -> impl Iterator<Item = String> {
        self.sections.iter().map(|section| format!("/{}", section.pattern.join("/")))
    }

    /// The first section that names a node, in any namespace.
    pub fn section_for(&self, node: &str) -> Option<String> {
        self.section_names().find(|name| name.ends_with(&format!("/{node}")))
    }

    /// The parameters for a node in the namespace of that section.
    pub fn in_any_namespace(&self, node: &str) -> BTreeMap<String, Value> {
        self.for_node(&self.section_for(node).unwrap_or(node.into()))
    }

    /// The parameters for the node with this full name, nested keys joined by dots. Later sections win.
    pub fn for_node(&self, full_name: &str) -> BTreeMap<String, Value> {
        let name: Vec<_> = parts(full_name).collect();
        let sections = self.sections.iter().filter(|section| matches(&section.pattern, &name));
        sections.flat_map(|section| section.parameters.clone()).collect()
    }
}

fn joined(prefix: &str, separator: &str, key: &str) -> Result<String, String> {
    let name = [prefix, key].join(separator);
    if name.len() <= LONGEST_NAME {
        Ok(name)
    } else {
        Err(format!("`{name:.40}...` is over {LONGEST_NAME} bytes long"))
    }
}

fn flatten(prefix: &str, yaml: &Value, parameters: &mut BTreeMap<String, Value>) -> Result<(), String> {
    for (key, value) in yaml.entries() {
        let name = joined(prefix, if prefix.is_empty() { "" } else { "." }, key)?;
        if let Value::Map(_) = value {
            flatten(&name, value, parameters)?;
        } else {
            parameters.insert(name, value.clone());
        }
    }
    Ok(())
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
