//! A global planner for occupancy grids: exact A* on Nav2's costs, on vector instructions.
//!
//! ```
//! use astar_planner::costmap::Costmap;
//! use astar_planner::map::{DEMO_GOAL, DEMO_START, OccupancyGrid};
//! use astar_planner::planner::{Planner, Request};
//! use astar_planner::settings::Settings;
//!
//! let settings = Settings { robot_radius: 0.3, ..Settings::default() };
//! let costmap = Costmap::new(OccupancyGrid::demo(), &settings)?;
//! let request = Request::new(DEMO_START, DEMO_GOAL);
//! let plan = Planner::default().plan(costmap.view(), &request, &settings, &|| false)?;
//! assert_eq!(plan.poses.last(), Some(&DEMO_GOAL));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Data flows one way: [`map`], [`costmap`], [`search`], [`path`], `body`,  [`planner`], and then an interface.

mod body;
pub mod cli;
pub mod costmap;
pub mod map;
pub mod markers;
pub mod path;
pub mod planner;
pub mod render;
#[cfg(feature = "ros")]
pub mod ros;
pub mod search;
pub mod settings;
mod text;
mod value;
mod yaml;
