//! `astar plan`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::input::{MapArgs, RequestArgs, warn_of_degrees};
use super::{answer, queries, save, save_png};
use crate::planner::Planner;
use crate::render::Picture;
use crate::settings::Settings;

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
        warn_of_degrees(&requests);
        let (costmap, settings) = self.map.load(Settings::default())?;
        let planner = Planner::new(&settings);
        for request in &requests {
            answer::write_json(&planner.plan(&costmap, request), out)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn plan_one(&self, out: &mut impl Write) -> Result<ExitCode> {
        let request = self.request.request(&self.map)?;
        let (costmap, settings) = self.map.load(Settings::default())?;
        let attempt = Planner::new(&settings).plan(&costmap, &request);
        if self.json {
            answer::write_json(&attempt, out)?;
        } else {
            writeln!(out, "{}", answer::text(&attempt))?;
        }
        let picture = || Picture::new(&attempt, &answer::text(&attempt));
        if let Some(file) = &self.picture {
            save_png(picture().image(), file)?;
        }
        if let Some(file) = &self.animation {
            save(file, |gif| picture().animate(gif))?;
        }
        Ok(answer::status(&attempt))
    }
}
