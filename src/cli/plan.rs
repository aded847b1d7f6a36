//! `astar plan`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::answer::Answer;
use super::input::{MapArgs, RequestArgs};
use super::{COULD_NOT_PLAN, queries, save_png};
use crate::planner::Planner;
use crate::render::Picture;

const PICTURE_SIDE: u32 = 1200;
const OUTPUT_BUFFER: usize = 1 << 16;

#[derive(Args)]
pub struct PlanArgs {
    #[command(flatten)]
    request: RequestArgs,
    /// Print the whole result as JSON
    #[arg(long)]
    json: bool,
    /// Draw the search and the path
    #[arg(long, value_name = "F.png")]
    picture: Option<PathBuf>,
    /// Plan for each row of a CSV file, and print a line of JSON for each
    #[arg(long, value_name = "F.csv", conflicts_with_all = ["start", "goal", "via", "picture"])]
    queries: Option<PathBuf>,
    #[command(flatten)]
    map: MapArgs,
}

impl PlanArgs {
    pub fn run(&self) -> Result<ExitCode> {
        let mut out = BufWriter::with_capacity(OUTPUT_BUFFER, io::stdout().lock());
        let status = match &self.queries {
            Some(file) => self.plan_all(file, &mut out)?,
            None => self.plan_one(&mut out)?,
        };
        out.flush()?;
        Ok(status)
    }

    fn plan_all(&self, file: &Path, out: &mut impl Write) -> Result<ExitCode> {
        let requests = queries::read(file)?;
        let (costmap, settings) = self.map.load()?;
        let mut planner = Planner::default();
        for request in &requests {
            Answer::new(&mut planner, costmap.view(), request, &settings).write_json(out)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn plan_one(&self, out: &mut impl Write) -> Result<ExitCode> {
        let request = self.request.request(&self.map)?;
        let (costmap, settings) = self.map.load()?;
        let (costs, mut planner) = (costmap.view(), Planner::default());
        let answer = Answer::new(&mut planner, costs, &request, &settings);
        if self.json {
            answer.write_json(out)?;
        } else {
            writeln!(out, "{answer}")?;
        }

        if let Some(file) = &self.picture {
            let picture = Picture {
                trace: Some(&planner.trace(costs)),
                path: answer.outcome.as_ref().map_or(&[], |(plan, _)| &plan.poses),
                stops: &[&[request.start.position], request.via.as_slice(), &[request.goal.position]].concat(),
                tightest: answer.tightest,
                caption: &answer.to_string(),
            };
            save_png(picture.draw(costs, picture.crop(costs), PICTURE_SIDE), file)?;
        }
        Ok(if answer.outcome.is_ok() { ExitCode::SUCCESS } else { COULD_NOT_PLAN.into() })
    }
}
