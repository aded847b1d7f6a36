//! The library and the command line, without ROS. Tests that need `../shared` are ignored unless asked for.

mod classic_searches;
mod cli;
mod costmap;
mod explanations;
mod layers;
mod map_files;
mod nav2_file;
mod path_quality;
mod plain;
mod planning;
mod planning_properties;
mod polylines;
mod search;
mod settings;
mod support;
mod whole_body;
