//! The server's parameters: the keys of a Nav2 file that have an effect here.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use crate::ros::runtime::{Parameters, arguments};
use crate::settings::nav2::{self, COSTMAP, COSTMAP_NODE, Nav2Config};
use crate::settings::{Descriptor, Value};
use crate::text;

#[derive(Clone)]
pub struct Options {
    pub given: BTreeMap<String, Value>,
    /// A bad file does not stop the node from starting: it makes configuring fail.
    config: Result<Arc<Nav2Config>, String>,
}

impl Options {
    /// Reads the command line.
    pub fn of(node: &r2r::Node) -> Result<Self> {
        let section = |name: &str| arguments::parameters(&node.namespace()?, name);
        Ok(Self::new(nav2::join_sections(section(&node.name()?)?, section(COSTMAP_NODE)?)))
    }

    fn new(given: BTreeMap<String, Value>) -> Self {
        let config = Nav2Config::read(&given).map_err(|error| error.to_string()).and_then(|config| {
            if config.objections.is_empty() {
                return Ok(Arc::new(config));
            }
            Err(format!(
                "{}. For what this server cannot do, keep Nav2's and give it the plugin astar_planner::AStarPlanner",
                config.objections.join("; ")
            ))
        });
        Self { given, config }
    }

    /// Also for a file that is refused, so that the reason is logged.
    pub fn autostarts(&self) -> bool {
        self.given.get("autostart_node").and_then(|value| text::boolean(&value.to_string())).unwrap_or(false)
    }

    pub fn config(&self) -> Result<Arc<Nav2Config>> {
        self.config.clone().map_err(|reason| anyhow!(reason))
    }
}

impl Parameters for Options {
    const GUEST: Option<(&str, &str)> = Some((COSTMAP_NODE, COSTMAP));

    fn descriptors(&self) -> Vec<(String, Descriptor)> {
        let parameters = self.config.iter().flat_map(|config| &config.parameters);
        parameters.map(|(key, (descriptor, _))| (key.clone(), descriptor.clone())).collect()
    }

    fn get(&self, name: &str) -> Option<Value> {
        self.config.as_ref().ok()?.parameters.get(name).map(|(_, value)| value.clone())
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        let old = self.config()?;
        if !old.parameters.contains_key(name) {
            bail!("{name} has no effect here");
        }
        let mut given = self.given.clone();
        given.insert(name.into(), value.clone());
        let changed = Self::new(given);
        let new = changed.config()?;
        ensure!(new.layers.subscriptions() == old.layers.subscriptions(), "{name} can be set only at start-up");
        *self = changed;
        Ok(())
    }
}
