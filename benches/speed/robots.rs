//! One robot for each drive, as changes to the default settings.

use crate::case::with;
use astar_planner::internals::*;

const RECTANGLE: (&str, &str) = ("footprint", "[[0.45, 0.3], [0.45, -0.3], [-0.45, -0.3], [-0.45, 0.3]]");
pub const SMALL_CAR: &[(&str, &str)] = &[("minimum_turning_radius", "0.4"), ("reversing", "never")];
pub const CAR: &[(&str, &str)] = &[
    ("minimum_turning_radius", "1"),
    ("reversing", "anywhere"),
    ("inflation_radius", "1"),
    ("footprint", "[[0.8, 0.3], [0.8, -0.3], [-0.2, -0.3], [-0.2, 0.3]]"),
];

pub fn every_drive() -> [(&'static str, Settings); 5] {
    [
        ("round", with(&[])),
        ("polygon", with(&[RECTANGLE])),
        ("sideways", with(&[RECTANGLE, ("allow_sideways", "true")])),
        ("car", with(CAR)),
        ("forward car", with(SMALL_CAR)),
    ]
}
