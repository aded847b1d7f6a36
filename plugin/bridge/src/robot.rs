//! The robot that Nav2's costmap was made for.

use anyhow::{Context, Result};
use astar_planner::map::Point;
use astar_planner::settings::{Footprint, Settings};

use crate::ffi;

/// Metres within which two corners are the same. Footprints that come by topic have single precision.
const SAME_CORNER: f64 = 1e-6;

/// The settings for a robot with this padded footprint.
pub fn with_robot(settings: &Settings, footprint: &[ffi::Point]) -> Result<Settings> {
    let corners: Vec<Point> = footprint.iter().map(|&corner| corner.into()).collect();
    if let Some(round) = as_round(&corners, settings) {
        return Ok(round);
    }
    let footprint = Footprint::new(corners).context("the costmap's footprint needs 3 to 256 corners within 50 m")?;
    Ok(Settings { footprint, robot_radius: 0.0, footprint_padding: 0.0, ..settings.clone() })
}

pub fn describe_robot(footprint: &[ffi::Point]) -> String {
    match with_robot(&Settings::default(), footprint) {
        Ok(robot) if robot.footprint.corners().is_empty() => {
            format!(
                "the robot is round, with radius {:.3} m and padding {:.3} m",
                robot.robot_radius, robot.footprint_padding
            )
        }
        Ok(robot) => format!(
            "the robot has {} corners and an inscribed radius of {:.3} m",
            footprint.len(),
            robot.padded_footprint().inscribed_radius()
        ),
        Err(error) => error.to_string(),
    }
}

/// The round robot that Nav2 would turn into these corners, if there is one.
fn as_round(corners: &[Point], settings: &Settings) -> Option<Settings> {
    // The first corner is (radius + padding, 0). Padding adds the same to both coordinates of the second.
    let [first, second, ..] = corners else { return None };
    let (sin, cos) = (std::f64::consts::TAU / corners.len() as f64).sin_cos();
    let robot_radius = ((second.x - second.y) / (cos - sin)).max(0.0);
    let round = Settings { robot_radius, footprint_padding: (first.x - robot_radius).max(0.0), ..settings.clone() };
    let polygon = round.padded_footprint();
    let same = |(ours, theirs): (&Point, &Point)| (ours - theirs).norm() < SAME_CORNER;
    (polygon.corners().len() == corners.len() && polygon.corners().iter().zip(corners).all(same)).then_some(round)
}
