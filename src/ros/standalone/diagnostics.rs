//! The node's entry in `/diagnostics`.

use std::time::{Duration, Instant};

use anyhow::Result;
use r2r::diagnostic_msgs::msg::{DiagnosticArray, DiagnosticStatus, KeyValue};

use crate::ros::decisions::{Maps, Outcome};
use crate::ros::runtime::{Clock, LIVE, Node, Publisher};

const PERIOD: Duration = Duration::from_secs(1);

pub struct Diagnostics {
    publisher: Publisher<DiagnosticArray>,
    clock: Clock,
    node_name: String,
    due: Instant,
}

impl Diagnostics {
    pub fn new(node: &mut Node) -> Result<Self> {
        Ok(Self {
            publisher: node.publisher("/diagnostics", LIVE)?,
            clock: node.clock(),
            node_name: node.ros.fully_qualified_name()?.trim_start_matches('/').to_owned(),
            due: Instant::now(),
        })
    }

    /// Publishes if it is time to.
    pub fn tick(&mut self, maps: &Maps, outcome: Option<&Outcome>) {
        if Instant::now() < self.due {
            return;
        }
        self.due = Instant::now() + PERIOD;

        let (map, mut values) = (maps.costmap(), Vec::new());
        let mut add = |key: &str, value| values.push(KeyValue { key: key.into(), value });
        if let Some(map) = map {
            let geometry = map.geometry();
            add("map_size", format!("{} x {}", geometry.width(), geometry.height()));
            add("map_age_s", format!("{:.1}", maps.age().as_secs_f64()));
        }
        if let Some(outcome) = outcome {
            add("last_outcome", outcome.error.unwrap_or("ok").into());
            add("planning_ms", format!("{:.3}", outcome.planning_time.as_secs_f64() * 1e3));
        }
        let (healthy, message) = match (map, outcome) {
            (_, Some(outcome)) => (outcome.error.is_none(), outcome.message.as_str()),
            (Some(_), None) => (true, "Waiting for a goal"),
            (None, None) => (false, "Waiting for a map"),
        };
        let status = DiagnosticStatus {
            level: if healthy { DiagnosticStatus::OK as u8 } else { DiagnosticStatus::WARN as u8 },
            name: format!("{}: planner", self.node_name),
            message: message.into(),
            hardware_id: "none".into(),
            values,
        };
        self.publisher.publish(&DiagnosticArray { header: self.clock.header(""), status: vec![status] });
    }
}
