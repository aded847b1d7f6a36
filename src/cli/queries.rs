//! Requests from a CSV file.

use std::path::Path;

use anyhow::Result;

use super::table::Columns;
use crate::planner::Request;

const COLUMNS: Columns =
    Columns { required: &["start_x", "start_y", "goal_x", "goal_y"], optional: &["start_yaw", "goal_yaw", "name"] };

/// Each row's request, with its name if it has one.
pub fn read(path: &Path) -> Result<Vec<(Option<String>, Request)>> {
    COLUMNS.read(path, |row| {
        let (start, goal) =
            (row.stop(["start_x", "start_y", "start_yaw"])?, row.stop(["goal_x", "goal_y", "goal_yaw"])?);
        Ok((row.text("name").map(str::to_owned), Request::new(start, goal)))
    })
}
