//! The settings as parameters of the plugin.

use astar_planner::internals::{Descriptor, Planning, Settings, Value};

use crate::ffi::{Kind, Parameter};

pub fn parameters() -> Vec<Parameter> {
    let defaults = Settings::default();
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
