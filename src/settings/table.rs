//! The one table of settings. ROS parameters, command-line flags and parameter files all come from it.

use super::choices::{Algorithm, Connectivity, Heuristic, Reversing, Side};
use super::field::{Descriptor, Field, SettingsError, parse};
use super::footprint::Footprint;
use super::zones::Zones;
use crate::value::Value;

macro_rules! settings {
    (@range) => { None };
    (@range $range:expr) => { Some($range) };
    ($(#[doc = $purpose:literal] $group:ident: $Group:ident {
        $(#[doc = $description:literal] $name:ident: $kind:ty = $default:expr $(, in $range:expr)?;)*
    })*) => {
        $(
            #[doc = $purpose]
            #[derive(Clone, Debug, PartialEq)]
            pub struct $Group {
                $(#[doc = $description] pub $name: $kind,)*
            }

            impl Default for $Group {
                fn default() -> Self {
                    Self { $($name: $default,)* }
                }
            }

            impl $Group {
                /// The names of its settings.
                pub const NAMES: &[&str] = &[$(stringify!($name),)*];

                /// Checks the ranges of numbers that were assigned directly.
                pub(crate) fn validate(&self) -> Result<(), SettingsError> {
                    $($(parse::<$kind>(stringify!($name), Some($range), &self.$name.to_value())?;)?)*
                    Ok(())
                }
            }
        )*

        /// All settings. Change them directly, or by their flat names with [`Settings::set`].
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Settings {
            $(#[doc = $purpose] pub $group: $Group,)*
        }

        impl Settings {
            /// Every setting, in the order of the manual.
            pub const DESCRIPTORS: &[Descriptor] = &[$($(Descriptor {
                name: stringify!($name),
                description: $description.trim_ascii(),
                range: settings!(@range $($range)?),
            },)*)*];

            /// A setting's value, in the type that its ROS parameter has.
            pub fn get(&self, name: &str) -> Option<Value> {
                match name {
                    $($(stringify!($name) => Some(self.$group.$name.to_value()),)*)*
                    _ => None,
                }
            }

            /// Changes a setting. Text is parsed, and whole numbers serve as real ones.
            ///
            /// # Errors
            /// If there is no such setting or the value does not suit it. Nothing changes then.
            pub fn set(&mut self, name: &str, value: &Value) -> Result<(), SettingsError> {
                match name {
                    $($(stringify!($name) => {
                        self.$group.$name = parse(stringify!($name), settings!(@range $($range)?), value)?;
                    })*)*
                    _ => return Err(SettingsError::Unknown(name.to_owned())),
                }
                Ok(())
            }
        }
    };
}

settings! {
    /// The robot's body.
    robot: Robot {
        /// Radius of a round robot in metres; 0 is a point.
        robot_radius: f64 = 0.22, in 0.0..=50.0;
        /// The robot's outline in metres, as "[[x, y], ...]"; replaces the radius unless empty.
        footprint: Option<Footprint> = None;
        /// Margin in metres added to the radius or footprint.
        footprint_padding: f64 = 0.01, in 0.0..=10.0;
    }
    /// How a map becomes costs.
    inflation: Inflation {
        /// Distance from a wall in metres up to which cells cost extra.
        inflation_radius: f64 = 0.7, in 0.0..=100.0;
        /// How fast the extra cost falls with the distance from a wall, per metre.
        cost_scaling_factor: f64 = 3.0, in 0.0..=1000.0;
        /// Occupancy from which a cell is a wall.
        lethal_cost_threshold: u32 = 65, in 1.0..=100.0;
        /// Whether unknown cells stay unknown; false makes them free.
        track_unknown_space: bool = true;
        /// Whether unknown cells near a wall take its graded cost.
        inflate_unknown: bool = false;
        /// Whether unknown cells are inflated as walls are.
        inflate_around_unknown: bool = false;
        /// A map YAML file whose occupied cells the robot's body stays out of, and whose graded ones cost extra; empty for none.
        keepout_file: String = String::new();
    }
    /// How paths are found on those costs.
    planning: Planning {
        /// Weight of cell costs against distance; 0 gives the shortest path.
        cost_travel_multiplier: f64 = 4.0, in 0.0..=100.0;
        /// Whether paths may cross unknown cells, at the highest cost.
        allow_unknown: bool = true;
        /// How far in metres a goal may move when the robot cannot stand on it, or a polygon cannot drive into it.
        tolerance: f64 = 0.5, in 0.0..=100.0;
        /// The tightest turn of a car-like robot, in metres at the middle of its fixed axle; 0 turns on the spot.
        minimum_turning_radius: f64 = 0.0, in 0.0..=1000.0;
        /// Whether an omnidirectional robot with a footprint may slide where that is cheaper than turning.
        allow_sideways: bool = false;
        /// Where a car or a robot with a footprint may drive backwards: never, `to_leave` a place where it cannot go on, or anywhere.
        reversing: Reversing = Reversing::ToLeave;
        /// A metre backwards costs as much as this many forwards.
        reverse_penalty: f64 = 2.0, in 1.0..=100.0;
        /// The side of corridors to keep to, where there is room for two: none, right or left.
        keep_side: Side = Side::None;
        /// A YAML file of keepout, avoid and one-way zones; empty for none.
        zones_file: Zones = Zones::default();
        /// How much cheaper, as a fraction, another route must be before a replan leaves the present one.
        route_switch_margin: f64 = 0.05, in 0.0..=1.0;
        /// Whether to smooth the path; false gives the centres of the route's cells.
        smooth: bool = true;
        /// Whether the last pose faces along the path instead of as the goal does.
        use_final_approach_orientation: bool = false;
        /// Whether waypoints that come from ROS keep their headings; false passes them facing any way.
        use_waypoint_orientations: bool = false;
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
    }
}
