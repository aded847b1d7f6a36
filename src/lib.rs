//! A global planner for occupancy grids: exact A* on Nav2's costs, on vector instructions.

pub mod costmap;
pub mod map;
pub mod path;
pub mod planner;
pub mod search;
pub mod settings;
mod text;
