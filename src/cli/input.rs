//! Arguments that several subcommands share: the map and the request.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;

use super::setting_flags::SettingFlags;
use crate::costmap::Costmap;
use crate::map::{DEMO_GOAL, DEMO_START, OccupancyGrid, Point, files_of_map};
use crate::planner::{Request, Stop};
use crate::settings::{Planning, Settings};

#[derive(Args)]
pub struct MapArgs {
    /// A map YAML file or a Moving AI .map file [default: the demo map]
    map: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingFlags,
}

impl MapArgs {
    /// The costmap and the planner's settings, over these defaults. Refuses `outputs` that it has to read.
    pub fn load<'a>(
        &self,
        defaults: Settings,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<(Costmap, Planning)> {
        let settings = self.settings.resolve(defaults)?;
        let zones = settings.get("zones_file").map(|file| PathBuf::from(file.to_string()));
        let Settings { robot, inflation, planning } = settings;
        let mut outputs = outputs.into_iter().filter(|output| output.is_file()).peekable();
        if outputs.peek().is_some() {
            let maps = self.map.as_deref().into_iter().chain([Path::new(&inflation.keepout_file)]);
            refuse_to_overwrite(maps.flat_map(files_of_map).chain(self.settings.file.clone()).chain(zones), outputs)?;
        }
        let map = self.map.as_deref().map_or_else(|| Ok(OccupancyGrid::demo()), OccupancyGrid::load)?;
        Ok((Costmap::new(map, &robot, &inflation)?, planning))
    }
}

pub fn refuse_to_overwrite<'a>(
    inputs: impl IntoIterator<Item = PathBuf>,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let inputs: Vec<_> = inputs.into_iter().filter(|file| file.is_file()).collect();
    for output in outputs.into_iter().filter(|output| output.is_file()) {
        if inputs.iter().any(|input| same_file::is_same_file(input, output).unwrap_or(false)) {
            bail!("{} is an input, and would be overwritten; write to another file", output.display());
        }
    }
    Ok(())
}

#[derive(Args)]
pub struct RequestArgs {
    /// Where the robot is, in metres and radians in the map's frame
    #[arg(long, value_name = "X,Y[,YAW]", allow_hyphen_values = true, value_parser = stop)]
    start: Option<Stop>,
    /// Where it should go
    #[arg(long, value_name = "X,Y[,YAW]", allow_hyphen_values = true, value_parser = stop)]
    goal: Option<Stop>,
    /// A waypoint to pass through; repeat for more
    #[arg(long, value_name = "X,Y[,YAW]", allow_hyphen_values = true, value_parser = stop)]
    via: Vec<Stop>,
}

impl RequestArgs {
    pub fn request(&self, map: &MapArgs) -> Result<Request> {
        let or_demo = |given: Option<Stop>, demo| given.or(map.map.is_none().then_some(Stop::from(demo)));
        let (Some(start), Some(goal)) = (or_demo(self.start, DEMO_START), or_demo(self.goal, DEMO_GOAL)) else {
            bail!("a map file needs both --start and --goal");
        };
        let request = Request { start, via: self.via.clone(), goal };
        warn_of_degrees(request.places().map(|(_, stop)| stop));
        Ok(request)
    }
}

/// Says once if any yaw is more than a full turn.
pub fn warn_of_degrees(stops: impl IntoIterator<Item = Stop>) {
    let mut yaws = stops.into_iter().filter_map(|stop| stop.yaw);
    if let Some(yaw) = yaws.find(|yaw| yaw.abs() > 6.3) {
        log::warn!(
            "yaws are radians, and {yaw} is more than a full turn; {yaw} degrees would be {:.3}",
            yaw.to_radians()
        );
    }
}

pub fn stop(text: &str) -> Result<Stop, &'static str> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|number: &f64| number.is_finite())).collect();
    match numbers.as_deref() {
        Some(&[x, y, ref yaw @ ..]) if yaw.len() <= 1 => {
            Ok(Stop { position: Point::new(x, y), yaw: yaw.first().copied() })
        }
        _ => Err("expected finite numbers with commas between them, such as 1.5,-2"),
    }
}
