//! The drive that a section for Smac Hybrid-A* or Smac Lattice describes.

use std::error::Error;
use std::ops::RangeInclusive;
use std::path::Path;

use super::reader::Reader;
use crate::settings::field::Field;
use crate::settings::{Planning, Reversing, Value};
use crate::{text, yaml};

const MAX_LATTICE_BYTES: u64 = 8 << 20;
pub(super) const RADIUS: &str = "minimum_turning_radius";
/// The turning radii that a car may have, in metres.
const RADII: RangeInclusive<f64> = 0.05..=1000.0;

const MOTION_MODEL: &str = "motion_model_for_search";
const LATTICE_FILE: &str = "lattice_filepath";
const REVERSE_EXPANSION: &str = "allow_reverse_expansion";
const HYBRID_KEYS: [&str; 2] = [MOTION_MODEL, "angle_quantization_bins"];
/// Keys that Hybrid and Lattice both have, and no other planner.
const COMMON_KEYS: [&str; 4] = ["analytic_expansion_ratio", "change_penalty", "non_straight_penalty", "cost_penalty"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Smac {
    Hybrid,
    Lattice,
}

impl Smac {
    /// The one that a section was written for, before its `plugin` was changed to ours.
    pub fn left_in(reader: &Reader, section: &str) -> Option<Self> {
        let given = |key: &str| reader.given(&format!("{section}{key}"));
        let has_any = |keys: &[&str]| keys.iter().any(|key| given(key).is_some());
        let model = given(MOTION_MODEL).map(Value::to_string);
        if matches!(model.as_deref(), Some("MOORE" | "VON_NEUMANN" | "2D")) {
            None
        } else if has_any(&[LATTICE_FILE]) || (has_any(&[REVERSE_EXPANSION]) && !has_any(&HYBRID_KEYS)) {
            Some(Self::Lattice)
        } else {
            (has_any(&HYBRID_KEYS) || has_any(&COMMON_KEYS)).then_some(Self::Hybrid)
        }
    }

    /// Its defaults, and its keys that have another name here.
    pub fn read(self, reader: &mut Reader, section: &str) -> Planning {
        reader.clamp(section, "reverse_penalty", 1.0..=100.0);
        let mut planning = Planning {
            tolerance: 0.25,
            cost_travel_multiplier: reader.amount(section, "cost_penalty", 2.0).min(100.0),
            use_waypoint_orientations: true,
            ..Planning::default()
        };
        let reverses = if self == Self::Hybrid {
            // Smac turns no tighter than a cell either.
            reader.clamp(section, RADIUS, RADII);
            planning.minimum_turning_radius = 0.4;
            let model = reader.name(section, MOTION_MODEL, "DUBIN");
            if !["DUBIN", "REEDS_SHEPP"].contains(&model.as_str()) {
                reader.object(&format!("{section}{MOTION_MODEL}"), "must be DUBIN or REEDS_SHEPP");
            }
            model == "REEDS_SHEPP"
        } else {
            let file = reader.name(section, LATTICE_FILE, "");
            // Nav2's default lattice is for a car.
            match if file.is_empty() { Ok((0.5, false)) } else { lattice_drive(file.as_ref()) } {
                Ok(drive) => (planning.minimum_turning_radius, planning.allow_sideways) = drive,
                Err(cause) => reader.object(&format!("{section}{LATTICE_FILE}"), format!("{file}: {cause}")),
            }
            reader.value(section, REVERSE_EXPANSION, false)
        };
        Planning { reversing: if reverses { Reversing::Anywhere } else { Reversing::Never }, ..planning }
    }
}

/// The turning radius, and whether the robot may slide. The file is JSON, which YAML includes.
fn lattice_drive(file: &Path) -> Result<(f64, bool), Box<dyn Error>> {
    let document = yaml::parse(&text::read_under(file, MAX_LATTICE_BYTES)?)?;
    let metadata = document.get("lattice_metadata").ok_or("it has no lattice_metadata")?;
    let radius = metadata.get("turning_radius").and_then(f64::from_value).filter(|radius| RADII.contains(radius));
    match metadata.get("motion_model").map(Value::to_string).as_deref() {
        Some("ackermann") => Ok((radius.ok_or("its turning_radius must be from 0.05 to 1000")?, false)),
        Some("diff") => Ok((0.0, false)),
        Some("omni") => Ok((0.0, true)),
        _ => Err("its motion_model must be ackermann, diff or omni".into()),
    }
}
