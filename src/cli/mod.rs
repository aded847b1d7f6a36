//! The `astar` command.

mod answer;
mod input;
mod plan;
mod queries;
mod setting_flags;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use image::{DynamicImage, ImageFormat};
use input::MapArgs;

use crate::render;

const COULD_NOT_PLAN: u8 = 1;
const BAD_INPUT: u8 = 2;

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
    /// Write the inflated costs, 0 to 255, as a grey image
    Costmap {
        /// The PNG file to write
        #[arg(long, value_name = "F.png")]
        out: PathBuf,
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
        if error.downcast_ref().is_some_and(|error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        log::error!("{error:#}");
        BAD_INPUT.into()
    })
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Plan(arguments) => arguments.run(),
        Command::Costmap { out, map } => {
            save_png(render::raw_costs(map.load()?.0.view()), &out)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn save_png(image: impl Into<DynamicImage>, path: &Path) -> Result<()> {
    image.into().save_with_format(path, ImageFormat::Png).with_context(|| format!("cannot write {}", path.display()))
}
