//! `astar nav2`: whether a Nav2 parameter file gets the server or the plugin.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::answer::COULD_NOT_PLAN;
use crate::settings::nav2::{self, COSTMAP_NODE, Decision, Host, SERVER_NODE};
use crate::settings::{ParameterFile, Value};

#[derive(clap::Args)]
pub struct Nav2Args {
    /// The parameter file
    #[arg(value_name = "F.yaml")]
    file: PathBuf,
    /// Take this one, or say why it cannot be done
    #[arg(long)]
    planner: Option<Host>,
    /// Print JSON, with the parameters that put the plugin in place
    #[arg(long)]
    json: bool,
}

impl Nav2Args {
    pub fn run(self, out: &mut impl Write) -> Result<ExitCode> {
        let file = ParameterFile::read(&self.file)?;
        for node in [SERVER_NODE, COSTMAP_NODE].into_iter().filter(|node| file.section_for(node).is_none()) {
            log::warn!("{} has no section for {node}, so Nav2's defaults apply", self.file.display());
        }
        let Decision { host, reason, ignored, overrides } = Decision::new(&nav2::sections_of(&file), self.planner);
        let planner = match host {
            Some(Host::Server) => "server",
            Some(Host::Plugin) => "plugin",
            None => "neither",
        };
        if self.json {
            let overrides: serde_json::Map<_, _> = overrides.into_iter().map(|(key, it)| (key, to_json(it))).collect();
            let decision = json!({"planner": planner, "reason": reason, "no_effect": ignored, "overrides": overrides});
            writeln!(out, "{decision}")?;
        } else {
            writeln!(out, "{planner}: {reason}")?;
            if !ignored.is_empty() {
                writeln!(out, "no effect: {}", ignored.join(", "))?;
            }
        }
        Ok(if host.is_some() { ExitCode::SUCCESS } else { COULD_NOT_PLAN.into() })
    }
}

fn to_json(value: Value) -> serde_json::Value {
    match value {
        Value::Bool(value) => value.into(),
        Value::Integer(value) => value.into(),
        Value::Double(value) => value.into(),
        other => other.to_string().into(),
    }
}
