//! `astar scenario`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish};

use super::answer::COULD_NOT_PLAN;
use super::output::Output;
use super::setting_flags::SettingFlags;
use crate::costmap::Costmap;
use crate::map::{OccupancyGrid, Scenario};
use crate::planner::{Failure, Plan, PlanError, Planner, Request};
use crate::settings::{Robot, Settings};

/// Published lengths are rounded, some to two decimals.
const ROUNDING: f64 = 0.006;

#[derive(Args)]
pub struct ScenarioArgs {
    /// A Moving AI scenario file
    #[arg(value_name = "F.scen")]
    file: PathBuf,
    /// The map [default: the one that the scenario names, beside it]
    #[arg(long, value_name = "F.map")]
    map: Option<PathBuf>,
    /// Run only every Nth query
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    #[command(flatten)]
    settings: SettingFlags,
}

impl ScenarioArgs {
    pub fn run(&self, out: &mut Output) -> Result<ExitCode> {
        let mut point_robot = Settings { robot: Robot::round(0.0), ..Settings::default() };
        (point_robot.inflation.inflation_radius, point_robot.planning.tolerance) = (0.0, 0.0);
        point_robot.planning.smooth = false;
        let Settings { robot, inflation, planning } = self.settings.resolve(point_robot)?;
        let scenarios: Vec<_> = (1..).zip(Scenario::load_all(&self.file)?).step_by(self.every.get()).collect();
        let progress = ProgressBar::new(scenarios.len() as u64).with_finish(ProgressFinish::AndClear);
        let planner = Planner::new(&planning);
        let (mut differing, mut time) = (0, Duration::ZERO);

        for on_one_map in scenarios.chunk_by(|(_, a), (_, b)| (&a.map, a.size) == (&b.map, b.size)) {
            let Scenario { map, size: (width, height), .. } = &on_one_map[0].1;
            let map = self.map.as_ref().unwrap_or(map);
            let costmap = Costmap::new(OccupancyGrid::load(map)?, &robot, &inflation)?;
            let size = (costmap.geometry().width(), costmap.geometry().height());
            ensure!(
                size == (*width, *height),
                "{} is {} x {} cells, but the scenario is for {width} x {height}",
                map.display(),
                size.0,
                size.1
            );

            for (number, Scenario { start, goal, length, .. }) in on_one_map {
                let attempt = planner.plan(&costmap, &Request::new(*start, *goal));
                time += attempt.planning_time();
                let found = attempt.result().map(Plan::length);
                if !agrees(found, *length) {
                    differing += 1;
                    let found = found.map_or_else(ToString::to_string, |length| format!("{length:.3}"));
                    progress.suspend(|| writeln!(out, "query {number}: published {length:.3}, found {found}"))?;
                    if out.is_closed() {
                        return Ok(COULD_NOT_PLAN.into());
                    }
                }
                progress.inc(1);
            }
        }
        drop(progress);
        let (total, mean_ms) = (scenarios.len(), time.as_secs_f64() * 1e3 / scenarios.len() as f64);
        writeln!(out, "{} of {total} lengths equal the published ones; {mean_ms:.3} ms a query", total - differing)?;
        Ok(if differing == 0 { ExitCode::SUCCESS } else { COULD_NOT_PLAN.into() })
    }
}

/// Scenarios give a pair that no route joins the length 0 or, some of them, -1 or infinity.
fn agrees(found: Result<f64, &PlanError>, published: f64) -> bool {
    match found.map_err(|error| error.failure) {
        Ok(length) => (length - published).abs() <= ROUNDING,
        Err(Failure::NoValidPath | Failure::StartOccupied | Failure::GoalOccupied) => {
            published <= 0.0 || published.is_infinite()
        }
        Err(_) => false,
    }
}
