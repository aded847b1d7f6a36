//! `astar plan`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::input::{MapArgs, RequestArgs, refuse_to_overwrite, warn_of_degrees};
use super::output::Output;
use super::{answer, queries, save, save_png};
use crate::costmap::Costs;
use crate::planner::Planner;
use crate::render::{Picture, Trip, trips_image};
use crate::settings::Settings;

#[derive(Args)]
pub struct PlanArgs {
    #[command(flatten)]
    request: RequestArgs,
    /// Print the whole result as JSON
    #[arg(long)]
    json: bool,
    /// Draw the search and the path or, with --queries, all paths
    #[arg(long, value_name = "F.png")]
    picture: Option<PathBuf>,
    /// Animate the search as it grows
    #[arg(long, value_name = "F.gif")]
    animation: Option<PathBuf>,
    /// Plan for each row of a CSV file, and print a line of JSON for each
    #[arg(long, value_name = "F.csv", conflicts_with_all = ["start", "goal", "via", "animation"])]
    queries: Option<PathBuf>,
    #[command(flatten)]
    map: MapArgs,
}

impl PlanArgs {
    pub fn run(&self, out: &mut Output) -> Result<ExitCode> {
        match &self.queries {
            Some(file) => self.plan_all(file, out),
            None => self.plan_one(out),
        }
    }

    fn plan_all(&self, file: &Path, out: &mut Output) -> Result<ExitCode> {
        let requests = queries::read(file)?;
        warn_of_degrees(requests.iter().flat_map(|(_, request)| [request.start, request.goal]));
        let (costmap, settings) = self.map.load(Settings::default(), &self.picture)?;
        refuse_to_overwrite([file.into()], &self.picture)?;
        let planner = Planner::new(&settings);
        let mut trips = Vec::new();
        for (name, request) in requests {
            let attempt = planner.plan(&costmap, &request);
            answer::write_json(&attempt, name.as_deref(), out)?;
            if self.picture.is_some() {
                let path = attempt.result().iter().flat_map(|plan| &plan.poses).map(|pose| pose.position).collect();
                trips.push(Trip { name, ends: [request.start.position, request.goal.position], path });
            } else if out.is_closed() {
                break;
            }
        }
        if let Some(file) = &self.picture {
            save_png(trips_image(planner.with_zones(&costmap).view(), &trips), file)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn plan_one(&self, out: &mut impl Write) -> Result<ExitCode> {
        let request = self.request.request(&self.map)?;
        let (costmap, settings) = self.map.load(Settings::default(), self.picture.iter().chain(&self.animation))?;
        let attempt = Planner::new(&settings).plan(&costmap, &request);
        if self.json {
            answer::write_json(&attempt, None, out)?;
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
