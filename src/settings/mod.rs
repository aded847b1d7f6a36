//! The planner's settings, and the files that they come in.

mod choices;
mod field;
mod footprint;
mod load;
pub mod nav2;
mod parameter_file;
mod robot;
mod table;
mod zones;

pub use choices::{Algorithm, Connectivity, Heuristic, Reversing, Side};
pub use field::{Descriptor, SettingsError};
pub use footprint::Footprint;
pub use parameter_file::ParameterFile;
pub use robot::DEEPEST_GRAZE;
pub use table::{Inflation, Planning, Robot, Settings};
pub use zones::{Rule, Zone, Zones};

pub use crate::value::Value;
