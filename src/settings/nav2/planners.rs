//! The server's `planner_plugins`.

use std::collections::BTreeMap;

use super::Nav2Error;
use super::reader::Reader;
use super::smac::{RADIUS, Smac};
use crate::settings::{Planning, Settings, Value};

/// Our plugin's class.
pub const PLUGIN: &str = "astar_planner::AStarPlanner";

pub(super) struct PlannerSection {
    pub id: String,
    pub planning: Planning,
    /// Whether this planner can take its place. If not, that is among the objections.
    pub is_replaced: bool,
}

/// At least one section.
pub(super) fn read(reader: &mut Reader) -> Result<Vec<PlannerSection>, Nav2Error> {
    let default = || vec!["GridBased".to_owned()];
    let ids = Some(reader.value("", "planner_plugins", default())).filter(|ids| !ids.is_empty());

    ids.unwrap_or_else(default).into_iter().map(|id| read_section(reader, id)).collect()
}

fn read_section(reader: &mut Reader, id: String) -> Result<PlannerSection, Nav2Error> {
    let (section, objections) = (format!("{id}."), reader.objections.len());
    let class = reader.class(&section, PLUGIN);
    let smac = match class.as_str() {
        PLUGIN => Smac::left_in(reader, &section),
        "nav2_smac_planner::SmacPlannerHybrid" => Some(Smac::Hybrid),
        "nav2_smac_planner::SmacPlannerLattice" => Some(Smac::Lattice),
        _ => None,
    };
    let planning = match (smac, class.as_str()) {
        (Some(smac), _) => smac.read(reader, &section),
        (_, PLUGIN | "nav2_navfn_planner::NavfnPlanner" | "nav2_theta_star_planner::ThetaStarPlanner") => {
            Planning::default()
        }
        (_, "nav2_smac_planner::SmacPlanner2D") => {
            Planning { tolerance: 0.125, cost_travel_multiplier: 1.0, max_planning_time: 2.0, ..Planning::default() }
        }
        _ => {
            reader
                .object(&format!("{section}plugin"), format!("is {class}, which this planner is not known to replace"));
            Planning::default()
        }
    };
    let (is_replaced, mut settings) =
        (reader.objections.len() == objections, Settings { planning, ..Settings::default() });
    // Sections for other planners often hold a radius that was copied from Hybrid's, and had no effect.
    let takes_radius = smac.map_or(class == PLUGIN, |smac| smac == Smac::Hybrid);
    let names = Planning::NAMES.iter().filter(|&&name| is_replaced && (takes_radius || name != RADIUS));
    reader.settings(&section, &names.copied().collect::<Vec<_>>(), &mut settings)?;
    Ok(PlannerSection { id, planning: settings.planning, is_replaced })
}

/// The settings that the keys of the plugin's own section give, and those of the keys that have no effect.
///
/// # Errors
/// With the key at fault.
pub fn read_plugin_section(id: &str, given: &BTreeMap<String, Value>) -> Result<(Planning, Vec<String>), String> {
    let mut reader = Reader::new(given);
    let section = read_section(&mut reader, id.into()).map_err(|error| error.to_string())?;
    if section.is_replaced { Ok((section.planning, reader.ignored())) } else { Err(reader.objections.join("; ")) }
}
