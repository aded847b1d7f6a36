//! One robot for each drive, as changes to the default settings.

const RECTANGLE: (&str, &str) = ("footprint", "[[0.45, 0.3], [0.45, -0.3], [-0.45, -0.3], [-0.45, 0.3]]");
pub const SMALL_CAR: &[(&str, &str)] = &[("minimum_turning_radius", "0.4"), ("reversing", "never")];
pub const CAR: &[(&str, &str)] = &[
    ("minimum_turning_radius", "1.0"),
    ("reversing", "anywhere"),
    ("inflation_radius", "1.0"),
    ("footprint", "[[0.8, 0.3], [0.8, -0.3], [-0.2, -0.3], [-0.2, 0.3]]"),
];

pub const DRIVES: [(&str, &[(&str, &str)]); 5] = [
    ("round", &[]),
    ("polygon", &[RECTANGLE]),
    ("sideways", &[RECTANGLE, ("allow_sideways", "true")]),
    ("car", CAR),
    ("forward car", SMALL_CAR),
];
