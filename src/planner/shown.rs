//! What pictures and markers show of a polygon robot's plan.

use crate::collision::Body;
use crate::costmap::CostView;
use crate::map::{CellSet, GridPose, Point, Pose, Window, turn_between};
use crate::motion::Searches;
use crate::path::cells_along;
use crate::search::Trace;
use crate::settings::Planning;

const MOST_OUTLINES: usize = 200;

/// The unpadded body where it is near walls on a path. None for a round robot.
pub(super) fn outlines(costs: CostView, settings: &Planning, path: &[Pose]) -> Vec<Vec<Point>> {
    let (body, geometry, mut shown) = (Body::new(costs, settings), costs.geometry(), Vec::<GridPose>::new());
    let poses = path.iter().filter(|_| costs.robot().footprint.is_some()).map(|&pose| geometry.pose_to_grid(pose));
    for (index, pose) in poses.enumerate() {
        let is_new = |last: &GridPose| {
            (last.position - pose.position).norm() > body.reach() || turn_between(last.yaw, pose.yaw).abs() > 0.5
        };
        if (index + 1 == path.len() || shown.last().is_none_or(is_new))
            && (path.len() == 1 || !body.is_in_the_open(pose.position))
        {
            shown.push(pose);
        }
    }
    let outline = |&pose: &GridPose| body.corners_at(pose.into()).map(|corner| geometry.to_world(corner)).collect();
    shown.iter().step_by(shown.len().div_ceil(MOST_OUTLINES).max(1)).map(outline).collect()
}

/// The guide's cells, with those under the search's poses and under the path.
pub(super) fn pose_search(costs: CostView, searches: &Searches, path: &[Pose], progress: f64) -> Trace {
    let (geometry, guide) = (costs.geometry(), searches.guide.trace(costs, progress));
    if progress < 1.0 {
        return guide;
    }
    let driven = path
        .windows(2)
        .flat_map(|pair| cells_along(geometry.to_grid(pair[0].position), geometry.to_grid(pair[1].position)));
    let cells: Vec<_> = searches
        .cells
        .iter()
        .copied()
        .chain(driven.map(|cell| (cell, true)))
        .filter(|it| geometry.contains(it.0))
        .collect();
    let window = Window::around(cells.iter().map(|it| it.0)).union(guide.closed.window());
    let (mut closed, mut open) = (CellSet::new(window), CellSet::new(window));
    let of_kind = |is_closed| cells.iter().filter(move |it| it.1 == is_closed).map(|it| it.0);
    guide.closed.cells().chain(of_kind(true)).for_each(|cell| closed.insert(cell));
    guide.open.cells().chain(of_kind(false)).filter(|&cell| !closed.contains(cell)).for_each(|cell| open.insert(cell));
    Trace { closed, open }
}
