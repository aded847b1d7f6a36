//! The settings as parameters of the plugin.

use astar_planner::internals::nav2::read_plugin_section;
use astar_planner::internals::{Descriptor, Planning, Settings, Value};

use crate::ffi::{Assignment, Kind, Parameter, Section};

pub fn parameters() -> Vec<Parameter> {
    with_defaults(&Settings::default())
}

pub fn read_section(name: &str, given: &[Assignment]) -> Result<Section, String> {
    let given = given.iter().map(|given| (given.name.clone(), given.value.as_str().into())).collect();
    let (planning, unused) = read_plugin_section(name, &given)?;
    Ok(Section { parameters: with_defaults(&Settings { planning, ..Settings::default() }), unused: unused.join(", ") })
}

fn with_defaults(defaults: &Settings) -> Vec<Parameter> {
    let parameter = |Descriptor { name, description, range, .. }: &Descriptor| {
        let default = defaults.get(name)?;
        Some(Parameter {
            name: (*name).into(),
            description: (*description).into(),
            constraints: range
                .as_ref()
                .map(|range| format!("from {} to {}", range.start(), range.end()))
                .unwrap_or_default(),
            kind: match default {
                Value::Bool(_) => Kind::Bool,
                Value::Integer(_) => Kind::Integer,
                Value::Double(_) => Kind::Double,
                _ => Kind::Text,
            },
            default_text: default.to_string(),
        })
    };
    Settings::DESCRIPTORS
        .iter()
        .filter(|setting| Planning::NAMES.contains(&setting.name))
        .filter_map(parameter)
        .collect()
}
