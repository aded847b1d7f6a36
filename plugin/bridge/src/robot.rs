//! The robot that Nav2's costmap was made for.

use anyhow::{Context, Result};
use astar_planner::{Footprint, Point, Robot};

use crate::ffi;

/// Metres within which two corners are the same. Footprints that come by topic have single precision.
const SAME_CORNER: f64 = 1e-6;

/// The robot with this padded footprint.
pub fn robot_with(footprint: &[ffi::Point], padding: f64) -> Result<Robot> {
    let corners: Vec<Point> = footprint.iter().map(|&corner| corner.into()).collect();
    if let Some(round) = as_round(&corners) {
        return Ok(round);
    }
    // Nav2 pads by moving corners away from both axes, which shrinks a concave body in places.
    let unpad = |value: f64| (value.abs() - padding).max(0.0).copysign(value);
    let footprint = Footprint::new(corners.iter().map(|corner| Point::new(unpad(corner.x), unpad(corner.y))).collect());
    let footprint =
        footprint.context("the costmap's footprint needs 3 to 256 corners within 50 m, and no crossing sides")?;
    Ok(Robot { footprint: Some(footprint), robot_radius: 0.0, footprint_padding: padding })
}

pub fn describe_robot(footprint: &[ffi::Point], padding: f64) -> String {
    match robot_with(footprint, padding) {
        Ok(robot) if robot.footprint.is_none() => {
            format!(
                "the robot is round, with radius {:.3} m and padding {:.3} m",
                robot.robot_radius, robot.footprint_padding
            )
        }
        Ok(robot) => format!(
            "the robot has {} corners and an inscribed radius of {:.3} m",
            footprint.len(),
            robot.inscribed_radius()
        ),
        Err(error) => error.to_string(),
    }
}

/// The round robot that Nav2 would turn into these corners, if there is one.
fn as_round(corners: &[Point]) -> Option<Robot> {
    // The first corner is (radius + padding, 0). Padding adds the same to both coordinates of the second.
    let [first, second, ..] = corners else { return None };
    let (sin, cos) = (std::f64::consts::TAU / corners.len() as f64).sin_cos();
    let robot_radius = ((second.x - second.y) / (cos - sin)).max(0.0);
    let round = Robot { robot_radius, footprint_padding: (first.x - robot_radius).max(0.0), footprint: None };
    let polygon = round.outline();
    let same = |(ours, theirs): (&Point, &Point)| ours.distance(*theirs) < SAME_CORNER;
    (polygon.len() == corners.len() && polygon.iter().zip(corners).all(same)).then_some(round)
}
