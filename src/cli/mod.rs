//! The `astar` command.

mod answer;
mod compare;
mod input;
mod matrix;
mod nav2;
mod output;
mod plan;
mod queries;
mod reach;
mod scenario;
mod setting_flags;
mod table;

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use answer::BAD_INPUT;
use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use image::{DynamicImage, ImageFormat, ImageResult};
use input::MapArgs;
use output::Output;

use crate::costmap::Costs;
use crate::planner::Planner;
use crate::render;
use crate::settings::Settings;

/// Plans paths on occupancy grids, without ROS.
#[derive(Parser)]
#[command(name = "astar", version, after_help = "Exit status: 0 done, 1 could not plan, 2 bad input.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Plan a path, or one for each row of a CSV file
    Plan(plan::PlanArgs),
    /// Print the travel distances between all stations, as a CSV table of metres from row to column
    Matrix(matrix::MatrixArgs),
    /// Show what the robot can reach from a point, and the passages that decide it
    Reach(reach::ReachArgs),
    /// Run every algorithm on one query, unsmoothed unless asked
    Compare(compare::CompareArgs),
    /// Check a Moving AI scenario against its published lengths, for a point robot unless asked
    Scenario(scenario::ScenarioArgs),
    /// Say whether a Nav2 parameter file gets the server or the plugin, and which keys have no effect
    Nav2(nav2::Nav2Args),
    /// Write the inflated costs, 0 to 255, as a grey image, or draw them for people
    Costmap {
        /// The grey image to write, with a pixel for each cell
        #[arg(long, value_name = "F.png", required_unless_present = "picture")]
        out: Option<PathBuf>,
        /// Draw walls, inflation and unknown space, with coordinates
        #[arg(long, value_name = "F.png")]
        picture: Option<PathBuf>,
        #[command(flatten)]
        map: MapArgs,
    },
}

/// Runs the command on the process's arguments.
pub fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("info"))
        .format(|out, record| writeln!(out, "{}: {}", record.level().as_str().to_lowercase(), record.args()))
        .init();
    run(Arguments::parse().command).unwrap_or_else(|error| {
        log::error!("{error:#}");
        BAD_INPUT.into()
    })
}

fn run(command: Command) -> Result<ExitCode> {
    let mut out = Output::new();
    let status = match command {
        Command::Plan(arguments) => arguments.run(&mut out)?,
        Command::Matrix(arguments) => arguments.run(&mut out)?,
        Command::Reach(arguments) => arguments.run(&mut out)?,
        Command::Compare(arguments) => arguments.run(&mut out)?,
        Command::Scenario(arguments) => arguments.run(&mut out)?,
        Command::Nav2(arguments) => arguments.run(&mut out)?,
        Command::Costmap { out, picture, map } => {
            let (costmap, settings) = map.load(Settings::default(), out.iter().chain(&picture))?;
            let costmap = Planner::new(&settings).with_zones(costmap);
            out.map_or(Ok(()), |file| save_png(render::raw_costs(costmap.view()), &file))?;
            picture.map_or(Ok(()), |file| save_png(render::costs_image(costmap.view()), &file))?;
            ExitCode::SUCCESS
        }
    };
    out.flush()?;
    Ok(status)
}

/// Encodes first, so that a failure there leaves no broken file.
fn save(path: &Path, encode: impl FnOnce(&mut Cursor<Vec<u8>>) -> ImageResult<()>) -> Result<()> {
    let mut bytes = Cursor::default();
    encode(&mut bytes)?;
    std::fs::write(path, bytes.into_inner()).with_context(|| format!("cannot write {}", path.display()))
}

fn save_png(image: impl Into<DynamicImage>, path: &Path) -> Result<()> {
    save(path, |png| image.into().write_to(png, ImageFormat::Png))
}
