//! The library and the command line, without ROS. Tests that need `../shared` are ignored unless asked for.

/// Some settings with these changed.
macro_rules! changed {
    ($base:expr, $($group:ident.$name:ident = $value:expr),+ $(,)?) => {{
        let mut settings: astar_planner::Settings = $base;
        $(settings.$group.$name = $value;)+
        settings
    }};
}

/// The default settings with these changed.
macro_rules! settings {
    ($($changes:tt)+) => { changed!(astar_planner::Settings::default(), $($changes)+) };
}

mod bodies;
mod body_properties;
mod buildings;
mod classic_searches;
mod cli;
mod collision;
mod commissioning;
mod costmap;
mod curves;
mod decisions;
mod drives;
mod explanations;
mod inspector;
mod keepout_zones;
mod layers;
mod map_files;
mod markers;
mod nav2_file;
mod path_quality;
mod plain;
mod planning;
mod planning_properties;
mod polylines;
mod search;
mod settings;
mod support;
mod traffic;
mod under_way;
