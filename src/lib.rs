//! A global planner for occupancy grids: exact A* on Nav2's costs, on vector instructions.
//!
//! ```
//! use astar_planner::{Costmap, Inflation, OccupancyGrid, Planner, Request, Robot};
//!
//! let costmap = Costmap::new(OccupancyGrid::demo(), &Robot::round(0.3), &Inflation::default())?;
//! let plan = Planner::default().plan(&costmap, &Request::new((1.1, 1.1), (9.1, 9.1))).into_result()?;
//! assert!(plan.length() > 20.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Costmap`] is a map inflated for a [`Robot`]. A [`Planner`] turns a [`Request`] on it into an [`Attempt`], which
//! holds the [`Plan`] or the [`PlanError`] and can explain itself.

// Much of the code serves only the nodes, the plugin and the command line.
#![cfg_attr(not(all(feature = "internals", feature = "cli")), allow(dead_code, unused_imports))]
// The API must be documented, which a build without `internals` checks.
#![cfg_attr(feature = "internals", allow(missing_docs, clippy::missing_errors_doc))]

#[cfg(feature = "cli")]
mod cli;
mod collision;
mod costmap;
mod map;
mod markers;
mod motion;
mod path;
mod planner;
#[cfg(feature = "pictures")]
mod render;
#[cfg(feature = "internals")]
mod ros;
mod search;
mod settings;
mod sync;
mod text;
mod value;
mod yaml;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use costmap::{CostView, Costmap, CostmapError, Costs};
pub use map::{Cell, CellSet, Geometry, MapError, OccupancyGrid, Point, Pose, Window};
pub use planner::{
    Attempt, Explanation, Failure, Gap, Matrix, MatrixOptions, Note, Obstruction, Passage, Place, Plan, PlanError,
    PlanOptions, Planner, Reach, Request, RouteMemory, Stop,
};
#[cfg(feature = "pictures")]
pub use render::Picture;
pub use search::Trace;
pub use settings::{
    Algorithm, Connectivity, Footprint, Heuristic, Inflation, Planning, Reversing, Robot, Rule, Settings,
    SettingsError, Side, Value, Zone, Zones,
};

/// What this package's own nodes, plugin, tests and benchmarks use. It may change in any release.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    #[cfg(feature = "pictures")]
    pub use crate::render::*;
    pub use crate::{
        collision::*, costmap::*, map::*, markers::*, motion::*, path::*, planner::*, ros::*, search::*, settings::*,
        sync::*,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
