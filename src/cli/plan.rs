//! `astar plan`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::answer::Answer;
use super::input::{MapArgs, RequestArgs};
use super::{COULD_NOT_PLAN, queries, save, save_png};
use crate::planner::Planner;
use crate::render::Picture;

const PICTURE_SIDE: u32 = 1200;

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
    /// Animate the search as it grows
    #[arg(long, value_name = "F.gif")]
    animation: Option<PathBuf>,
    /// Plan for each row of a CSV file, and print a line of JSON for each
    #[arg(long, value_name = "F.csv", conflicts_with_all = ["start", "goal", "via", "picture", "animation"])]
    queries: Option<PathBuf>,
    #[command(flatten)]
    map: MapArgs,
}

impl PlanArgs {
    pub fn run(&self, out: &mut impl Write) -> Result<ExitCode> {
        match &self.queries {
            Some(file) => self.plan_all(file, out),
            None => self.plan_one(out),
        }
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

        if self.picture.is_some() || self.animation.is_some() {
            let (trace, stops, caption) = (planner.trace(costs), request.stops(), answer.to_string());
            let outlines = planner.outlines(costs);
            let picture = Picture { caption: &caption, outlines: &outlines, ..answer.picture(&trace, &stops) };
            if let Some(file) = &self.picture {
                save_png(picture.draw(costs, picture.crop(costs), PICTURE_SIDE), file)?;
            }
            if let Some(file) = &self.animation {
                save(file, |gif| picture.animate(costs, |progress| planner.trace_at(costs, progress), gif))?;
            }
        }
        Ok(if answer.outcome.is_ok() { ExitCode::SUCCESS } else { COULD_NOT_PLAN.into() })
    }
}
