//! Occupancy grids: where they lie in the world, and where they come from.

mod blocks;
mod cell;
mod cell_set;
mod demo;
mod file;
mod geometry;
mod grid;
mod image_file;
mod moving_ai;
mod plane;
mod units;

pub(crate) use blocks::Blocks;
pub use cell::{Cell, Window};
pub(crate) use cell_set::set_bits;
pub use cell_set::{CellSet, Run};
pub use demo::{DEMO_GOAL, DEMO_START};
pub(crate) use file::files_of_map;
pub use geometry::{Geometry, MAX_SIDE};
pub use grid::OccupancyGrid;
pub use moving_ai::Scenario;
pub use plane::{
    area, bounds, closest_on_segment, deviation_from_chord, distances_along, edges, encloses, signed_distance,
    squared_distance, turn_between,
};
pub use units::{GridPoint, GridPose, Point, Pose, Vector};

/// Why a map, or an update to one, was refused.
#[derive(Debug, thiserror::Error)]
pub enum MapError {
    /// The size, resolution, origin or data make no sense.
    #[error("{0}")]
    Invalid(String),
    /// A file is missing or broken.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file at fault.
        path: std::path::PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

impl MapError {
    fn in_file(path: &std::path::Path, is_image: bool, cause: impl std::fmt::Display) -> Self {
        let cause = image_file::mistaken_for(path, is_image).map_or_else(|| cause.to_string(), String::from);
        Self::File { path: path.into(), cause }
    }
}
