//! What the standalone node asks of its user before there is a goal. Each text begins with what to do.

use super::answer::PUBLISH_A_MAP;
use crate::costmap::{Costmap, Costs, Terrain};
use crate::map::Pose;
use crate::planner::{Obstruction, Planner};

pub const FOR_A_START: &str = "Click 2D Pose Estimate to set the start, or localise the robot";
pub const FOR_A_GOAL: &str = "Click 2D Goal Pose to set the goal";

pub fn for_a_map(topic: &str) -> String {
    format!("{PUBLISH_A_MAP}, or launch with map:=FILE.yaml.\nNo map has arrived on {topic}")
}

/// Asks for a goal, or for a better start.
pub fn after_start(start: Pose, costmap: &Costmap, planner: &Planner) -> String {
    let (costs, at) = (planner.with_zones(costmap), start.position);
    let again = |cause: &str| format!("Click 2D Pose Estimate on free floor.\nThe start {at} is {cause}");
    match costmap.geometry().cell_at(at).map(|cell| costs.view().terrain(cell)) {
        None => again("outside the map"),
        Some(Terrain::Wall) => again(&Obstruction::Wall.to_string()),
        Some(Terrain::Keepout) => again(&Obstruction::Keepout.to_string()),
        Some(_) if planner.invalid_poses(costmap, &[start]).is_empty() => FOR_A_GOAL.into(),
        Some(_) => format!("{FOR_A_GOAL}.\nAt the start {at} the robot touches an obstacle, so the path must lead out"),
    }
}
