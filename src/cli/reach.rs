//! `astar reach`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};

use super::input::{MapArgs, stop, warn_of_degrees};
use super::{answer, save_png};
use crate::planner::{Passage, Planner, Reach, Stop};
use crate::settings::Settings;

#[derive(Args)]
pub struct ReachArgs {
    /// Where the robot is, in metres and radians in the map's frame
    #[arg(long, value_name = "X,Y[,YAW]", allow_hyphen_values = true, value_parser = stop)]
    start: Stop,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Draw the floor in and out of reach, and the passages
    #[arg(long, value_name = "F.png")]
    picture: Option<PathBuf>,
    #[command(flatten)]
    map: MapArgs,
}

impl ReachArgs {
    pub fn run(&self, out: &mut impl Write) -> Result<ExitCode> {
        warn_of_degrees([self.start]);
        let (costmap, settings) = self.map.load(Settings::default(), &self.picture)?;
        let planner = Planner::new(&settings);
        let reach = planner.reach(&costmap, self.start);
        match (&reach, self.json) {
            (Ok(reach), false) => writeln!(out, "{reach}"),
            (Ok(reach), true) => writeln!(out, "{}", to_json(reach)),
            (Err(error), false) => writeln!(out, "No reach ({}): {error}", error.failure.name()),
            (Err(error), true) => {
                writeln!(out, "{}", json!({"ok": false, "error": error.failure.name(), "message": error.message}))
            }
        }?;
        if let (Ok(reach), Some(file)) = (&reach, &self.picture) {
            save_png(reach.image(planner.with_zones(&costmap)), file)?;
        }
        Ok(reach.map_or_else(|error| answer::failure_status(error.failure), |_| ExitCode::SUCCESS))
    }
}

fn to_json(reach: &Reach) -> Value {
    let passage = |it: &Passage| {
        json!({
            "x": it.at.x,
            "y": it.at.y,
            "width": it.width,
            "margin": it.margin,
            "passes": it.passes,
            "obstacle": it.obstacle,
        })
    };
    json!({
        "ok": true,
        "reachable_area": reach.reachable_area,
        "unreachable_area": reach.unreachable_area,
        "robot_width": reach.robot_width,
        "passages": reach.passages.iter().map(passage).collect::<Vec<_>>(),
        "notes": reach.notes.iter().map(ToString::to_string).collect::<Vec<_>>(),
    })
}
