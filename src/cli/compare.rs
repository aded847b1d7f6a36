//! `astar compare`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::answer::Answer;
use super::input::{MapArgs, RequestArgs};
use super::{COULD_NOT_PLAN, save_png};
use crate::planner::Planner;
use crate::render::{self, Picture};
use crate::settings::{Algorithm, Settings};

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
        let (costmap, settings) = self.map.load_over(Settings { smooth: false, ..Settings::default() })?;
        let (costs, mut planner) = (costmap.view(), Planner::default());

        writeln!(
            out,
            "{:<9} {:>10} {:>10} {:>10} {:>8} {:>10}",
            "algorithm", "cost", "length m", "closed", "open", "time ms"
        )?;
        let mut results = Vec::new();
        for &algorithm in Algorithm::ALL {
            let (name, settings) = (algorithm.name(), Settings { algorithm, ..settings.clone() });
            // Otherwise the first algorithms would be timed with the page faults of all.
            let _warm_up = planner.plan(costs, &request, &settings, &|| false);
            let answer = Answer::new(&mut planner, costs, &request, &settings);
            let trace = planner.trace(costs);
            let (closed, open, time) = (trace.closed.len(), trace.open.len(), answer.planning_ms);
            let caption = match &answer.outcome {
                Ok((plan, _)) => {
                    let (cost, length) = (plan.grid_cost, plan.length());
                    writeln!(out, "{name:<9} {cost:>10.3} {length:>10.3} {closed:>10} {open:>8} {time:>10.3}")?;
                    format!("{name}: cost {cost:.2}, length {length:.2} m, {closed} closed")
                }
                Err(error) => {
                    writeln!(out, "{name:<9} {:>21} {closed:>10} {open:>8} {time:>10.3}", error.failure.name())?;
                    format!("{name}: {}, {closed} closed", error.failure.name())
                }
            };
            results.push((answer, trace, caption));
        }

        if let Some(file) = &self.picture {
            let stops = request.stops();
            let panels =
                results.iter().map(|(answer, trace, caption)| Picture { caption, ..answer.picture(trace, &stops) });
            save_png(render::sheet(costs, &panels.collect::<Vec<_>>()), file)?;
        }
        match results.iter().map(|(answer, ..)| answer).find(|answer| answer.outcome.is_err()) {
            Some(failed) => writeln!(out, "{failed}").map(|()| Ok(COULD_NOT_PLAN.into()))?,
            None => Ok(ExitCode::SUCCESS),
        }
    }
}
