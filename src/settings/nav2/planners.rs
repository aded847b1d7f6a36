//! The server's `planner_plugins`.

use super::Nav2Error;
use super::reader::Reader;
use crate::settings::{Planning, Settings};

/// Our plugin's class.
pub const PLUGIN: &str = "astar_planner::AStarPlanner";

pub(super) struct PlannerSection {
    pub id: String,
    pub planning: Planning,
    /// Whether this planner can take its place. If not, that is among the objections.
    pub is_replaced: bool,
}

/// Never none.
pub(super) fn read(reader: &mut Reader) -> Result<Vec<PlannerSection>, Nav2Error> {
    let default = || vec!["GridBased".to_owned()];
    let ids = Some(reader.value("", "planner_plugins", default())).filter(|ids| !ids.is_empty());

    let read = |id: String| {
        let (section, mut settings) = (format!("{id}."), Settings::default());
        let (class, planning) = (reader.class(&section, PLUGIN), &mut settings.planning);
        let objection = match class.as_str() {
            PLUGIN | "nav2_navfn_planner::NavfnPlanner" | "nav2_theta_star_planner::ThetaStarPlanner" => None,
            "nav2_smac_planner::SmacPlanner2D" => {
                (planning.tolerance, planning.cost_travel_multiplier, planning.max_planning_time) = (0.125, 1.0, 2.0);
                None
            }
            "nav2_smac_planner::SmacPlannerHybrid" | "nav2_smac_planner::SmacPlannerLattice" => {
                Some("a planner for car-like robots, which this one does not replace")
            }
            _ => Some("which this planner is not known to replace"),
        };
        let outcome = reader.settings(&section, Planning::NAMES, &mut settings);
        match objection {
            // Another planner's values need not suit ours.
            Some(why) => reader.object(&format!("{section}plugin"), format!("is {class}, {why}")),
            None => outcome?,
        }
        Ok(PlannerSection { id, planning: settings.planning, is_replaced: objection.is_none() })
    };
    ids.unwrap_or_else(default).into_iter().map(read).collect()
}
