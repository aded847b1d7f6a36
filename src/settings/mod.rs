//! The planner's settings. ROS parameters, command-line flags and parameter files all come from the table here.

mod choices;
mod field;
mod footprint;
pub mod nav2;
mod parameter_file;

use std::ops::RangeInclusive;

pub use choices::{Algorithm, Connectivity, Heuristic};
use field::Field;
pub use footprint::Footprint;
pub use parameter_file::ParameterFile;

pub use crate::value::Value;

/// Why a setting or a parameter file was refused.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    /// No setting has this name.
    #[error("there is no setting `{0}`")]
    Unknown(String),
    /// The value has the wrong type, or is out of range.
    #[error("{name} must be {expected}, not `{value}`")]
    Invalid {
        /// The setting.
        name: &'static str,
        /// What it takes.
        expected: String,
        /// What it was given.
        value: Value,
    },
    /// A parameter file is missing or broken.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file at fault.
        path: std::path::PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

/// What an interface needs to offer one setting.
#[derive(Clone, Debug)]
pub struct Descriptor {
    /// The parameter's name.
    pub name: &'static str,
    /// One sentence for the user.
    pub description: &'static str,
    /// The values that a number may take.
    pub range: Option<RangeInclusive<f64>>,
}

impl Descriptor {
    /// A value as a number in this parameter's range.
    ///
    /// # Errors
    /// If it is no such number.
    pub fn number(&self, value: &Value) -> Result<f64, SettingsError> {
        parse(self.name, self.range.clone(), value)
    }
}

macro_rules! settings {
    (@range) => { None };
    (@range $range:expr) => { Some($range) };
    ($(#[doc = $description:literal] $name:ident: $kind:ty = $default:expr $(, in $range:expr)?;)*) => {
        /// All settings. Change them by name with [`Settings::set`], which checks the value, or directly.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Settings {
            $(#[doc = $description] pub $name: $kind,)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Settings {
            /// Every setting, in the order of the manual.
            pub const DESCRIPTORS: &[Descriptor] = &[$(Descriptor {
                name: stringify!($name),
                description: $description.trim_ascii(),
                range: settings!(@range $($range)?),
            },)*];

            /// A setting's value, in the type that its ROS parameter has.
            pub fn get(&self, name: &str) -> Option<Value> {
                match name {
                    $(stringify!($name) => Some(self.$name.to_value()),)*
                    _ => None,
                }
            }

            /// Changes a setting. Text is parsed, and whole numbers serve as real ones.
            ///
            /// # Errors
            /// If there is no such setting or the value does not suit it. Nothing changes then.
            pub fn set(&mut self, name: &str, value: &Value) -> Result<(), SettingsError> {
                match name {
                    $(stringify!($name) => self.$name = parse(stringify!($name), settings!(@range $($range)?), value)?,)*
                    _ => return Err(SettingsError::Unknown(name.to_owned())),
                }
                Ok(())
            }
        }
    };
}

settings! {
    /// Radius of a round robot in metres; 0 is a point.
    robot_radius: f64 = 0.22, in 0.0..=50.0;
    /// The robot's outline in metres, as "[[x, y], ...]"; replaces the radius unless empty.
    footprint: Footprint = Footprint::default();
    /// Margin in metres added to the radius or footprint.
    footprint_padding: f64 = 0.01, in 0.0..=10.0;
    /// Distance from a wall in metres up to which cells cost extra.
    inflation_radius: f64 = 0.7, in 0.0..=100.0;
    /// How fast the extra cost falls with the distance from a wall, per metre.
    cost_scaling_factor: f64 = 3.0, in 0.0..=1000.0;
    /// Weight of cell costs against distance; 0 gives the shortest path.
    cost_travel_multiplier: f64 = 4.0, in 0.0..=100.0;
    /// Occupancy from which a cell is a wall.
    lethal_cost_threshold: u32 = 65, in 1.0..=100.0;
    /// Whether paths may cross unknown cells, at the highest cost.
    allow_unknown: bool = true;
    /// Whether unknown cells stay unknown; false makes them free.
    track_unknown_space: bool = true;
    /// Whether unknown cells near a wall take its graded cost.
    inflate_unknown: bool = false;
    /// Whether unknown cells are inflated as walls are.
    inflate_around_unknown: bool = false;
    /// How far in metres a goal may move when the robot cannot stand on it.
    tolerance: f64 = 0.5, in 0.0..=100.0;
    /// How much cheaper, as a fraction, another route must be before a replan leaves the present one.
    route_switch_margin: f64 = 0.05, in 0.0..=1.0;
    /// Whether to smooth the path; false gives the centres of the route's cells.
    smooth: bool = true;
    /// Whether the last pose faces along the path instead of as the goal does.
    use_final_approach_orientation: bool = false;
    /// Seconds after which planning gives up.
    max_planning_time: f64 = 5.0, in 0.0..=3600.0;
    /// The search: astar, or a cell-by-cell one: classic, dijkstra, bfs, greedy or local.
    algorithm: Algorithm = Algorithm::Astar;
    /// Neighbours of a cell: 8, or 4 for no diagonal steps.
    connectivity: Connectivity = Connectivity::Eight;
    /// The estimate that classic, greedy and local use: octile, euclidean, manhattan or blend.
    heuristic: Heuristic = Heuristic::Octile;
    /// Factor on that estimate; above 1, classic is quicker but may not find the cheapest route.
    heuristic_weight: f64 = 1.0, in 0.0..=100.0;
    /// Manhattan's share of the blend heuristic; the rest is Euclidean.
    heuristic_blend: f64 = 0.5, in 0.0..=1.0;
    /// Unless 0, the seed with which bfs takes a cell's neighbours in random order.
    shuffle_seed: u32 = 0, in 0.0..=1e9;
    /// A map YAML file whose occupied cells the robot's body stays out of; empty for none.
    keepout_file: String = String::new();
}

impl Settings {
    /// Checks values that were assigned directly.
    ///
    /// # Errors
    /// Names the first number that is out of range.
    pub fn validate(&self) -> Result<(), SettingsError> {
        for Descriptor { name, range, .. } in Self::DESCRIPTORS.iter().filter(|setting| setting.range.is_some()) {
            self.get(name).map(|value| parse::<f64>(name, range.clone(), &value)).transpose()?;
        }
        Ok(())
    }
}

fn parse<T: Field>(name: &'static str, range: Option<RangeInclusive<f64>>, value: &Value) -> Result<T, SettingsError> {
    let in_range = |range: &RangeInclusive<f64>| f64::from_value(value).is_some_and(|number| range.contains(&number));
    T::from_value(value).filter(|_| range.as_ref().is_none_or(in_range)).ok_or_else(|| {
        let limits = range.map(|range| format!(" from {} to {}", range.start(), range.end()));
        SettingsError::Invalid { name, expected: T::expected() + &limits.unwrap_or_default(), value: value.clone() }
    })
}
