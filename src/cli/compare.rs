//! `astar compare`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::input::{MapArgs, RequestArgs};
use super::{answer, save_png};
use crate::planner::Planner;
use crate::render::{self, Picture};
use crate::settings::{Algorithm, Planning, Settings};

#[derive(Args)]
pub struct CompareArgs {
    #[command(flatten)]
    request: RequestArgs,
    /// Draw a sheet with a panel for each algorithm
    #[arg(long, value_name = "F.png")]
    picture: Option<PathBuf>,
    #[command(flatten)]
    map: MapArgs,
}

impl CompareArgs {
    pub fn run(&self, out: &mut impl Write) -> Result<ExitCode> {
        let request = self.request.request(&self.map)?;
        // Smoothing would hide much of the difference.
        let planning = Planning { smooth: false, ..Planning::default() };
        let (costmap, settings) = self.map.load(Settings { planning, ..Settings::default() }, &self.picture)?;

        writeln!(
            out,
            "{:<9} {:>10} {:>10} {:>10} {:>8} {:>10}",
            "algorithm", "cost", "length m", "closed", "open", "time ms"
        )?;
        let mut results = Vec::new();
        for &algorithm in Algorithm::ALL {
            let (name, planner) = (algorithm.name(), Planner::new(&Planning { algorithm, ..settings.clone() }));
            // A first run takes the page faults, which should not be timed.
            drop(planner.plan(&costmap, &request));
            let attempt = planner.plan(&costmap, &request);
            let trace = attempt.trace(1.0);
            let (closed, open, time) = (trace.closed.len(), trace.open.len(), answer::planning_ms(&attempt));
            let caption = match attempt.result() {
                Ok(plan) => {
                    let (cost, length) = (plan.grid_cost, plan.length());
                    writeln!(out, "{name:<9} {cost:>10.3} {length:>10.3} {closed:>10} {open:>8} {time:>10.3}")?;
                    format!("{name}: cost {cost:.2}, length {length:.2} m, {closed} closed")
                }
                Err(error) => {
                    writeln!(out, "{name:<9} {:>21} {closed:>10} {open:>8} {time:>10.3}", error.failure.name())?;
                    format!("{name}: {}, {closed} closed", error.failure.name())
                }
            };
            results.push((attempt, caption));
        }

        if let Some(file) = &self.picture {
            let panels: Vec<_> = results.iter().map(|(attempt, caption)| Picture::new(attempt, caption)).collect();
            save_png(render::sheet(&panels), file)?;
        }
        match results.iter().find(|(attempt, _)| attempt.result().is_err()) {
            Some((failed, _)) => writeln!(out, "{}", answer::text(failed)).map(|()| Ok(answer::status(failed)))?,
            None => Ok(ExitCode::SUCCESS),
        }
    }
}
