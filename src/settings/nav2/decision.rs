//! Which of our two ways into Nav2 a parameter file takes.

use std::collections::BTreeMap;

use super::planners::{self, PLUGIN};
use super::reader::Reader;
use super::{COSTMAP, Nav2Config, REORDERED};
use crate::settings::{Planning, Settings, Value};

/// What plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Host {
    /// Our server, with its own costmap
    Server,
    /// Our plugin, in Nav2's server
    Plugin,
}

/// The decision for one file.
#[derive(Clone, Debug, Default)]
pub struct Decision {
    /// None if the file is refused.
    pub host: Option<Host>,
    pub reason: String,
    /// The given keys that have no effect there.
    pub ignored: Vec<String>,
    /// What Nav2's server needs beside the file, to run the plugin in place of the file's planners.
    pub overrides: BTreeMap<String, Value>,
}

impl Decision {
    /// The `wanted` host, or else our server if it can honour the parameters that [`super::join_sections`] has joined.
    pub fn new(given: &BTreeMap<String, Value>, wanted: Option<Host>) -> Self {
        let (objections, ignored) = match Nav2Config::read(given) {
            Ok(mut config) => {
                let prefers_plugin = config.layers.is_reordered && wanted.is_none();
                config.objections.extend(prefers_plugin.then(|| REORDERED.into()));
                (config.objections, config.ignored)
            }
            Err(error) => (vec![error.to_string()], Vec::new()),
        };
        let (asked, objections) = ("it was asked for".to_owned(), objections.join("; "));
        match wanted {
            Some(Host::Plugin) => Self::plugin(given, asked),
            None if !objections.is_empty() => {
                Self::plugin(given, format!("the server cannot honour this: {objections}"))
            }
            _ if !objections.is_empty() => Self::refusal(objections),
            _ => {
                let reason = wanted.map_or_else(|| "it can honour the whole file".into(), |_| asked);
                Self { host: Some(Host::Server), reason, ignored, ..Self::default() }
            }
        }
    }

    fn refusal(reason: String) -> Self {
        Self { reason, ..Self::default() }
    }

    /// Planners that ours does not replace stay as they are.
    fn plugin(given: &BTreeMap<String, Value>, reason: String) -> Self {
        let mut reader = Reader::new(given);
        let (replaced, kept): (Vec<_>, Vec<_>) = match planners::read(&mut reader) {
            Ok(sections) => sections.into_iter().partition(|section| section.is_replaced),
            Err(error) => return Self::refusal(error.to_string()),
        };
        if replaced.is_empty() {
            return Self::refusal(reader.objections.join("; "));
        }
        if given.get(&format!("{COSTMAP}keepout_file")).is_some_and(|file| *file != "".into()) {
            return Self::refusal(format!("the plugin would lose the zones of {COSTMAP}keepout_file, and {reason}"));
        }

        let (mut overrides, defaults) = (BTreeMap::new(), Settings::default());
        for section in &replaced {
            overrides.insert(format!("{}.plugin", section.id), PLUGIN.into());
            // The old planner's own defaults, and whatever it took otherwise than as it is written.
            let settings = Settings { planning: section.planning.clone(), ..Settings::default() };
            for name in Planning::NAMES {
                let (key, mut as_written) = (format!("{}.{name}", section.id), defaults.clone());
                let is_valid = given.get(&key).is_none_or(|value| as_written.set(name, value).is_ok());
                let differs = !is_valid || as_written.get(name) != settings.get(name);
                overrides.extend(settings.get(name).filter(|_| differs).map(|value| (key, value)));
            }
        }
        let is_ours = |key: &String| replaced.iter().any(|section| key.starts_with(&format!("{}.", section.id)));
        let ignored = reader.ignored().into_iter().filter(is_ours).collect();
        let reason = kept.iter().fold(reason, |reason, section| format!("{reason}; {} keeps its planner", section.id));
        Self { host: Some(Host::Plugin), reason, ignored, overrides }
    }
}
