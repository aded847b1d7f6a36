//! Whether a path can still be driven.

use super::escape::{ClearanceMap, Escape};
use crate::body::Body;
use crate::costmap::{CostView, INSCRIBED, LETHAL};
use crate::map::{Cell, Geometry, GridPoint, Pose};
use crate::path::cells_along;
use crate::search::StepCosts;
use crate::settings::Planning;

pub(super) fn invalid_poses(costs: CostView, poses: &[Pose], settings: &Planning) -> Vec<usize> {
    let geometry = costs.geometry();
    if let Some(body) = Body::new(costs, settings) {
        return invalid_for_body(&body, geometry, poses);
    }
    let on_map = |pose: &Pose| geometry.cell_at(pose.position).map(|_| geometry.to_grid(pose.position));
    let points: Vec<_> = poses.iter().map(on_map).collect();
    let is_valid = |index: usize| match (points[index.saturating_sub(1)], points[index]) {
        (Some(from), Some(to)) => !cells_along(from, to).any(|cell| matches!(costs.cost(cell), INSCRIBED | LETHAL)),
        _ => false,
    };
    let on_map: Vec<_> = points.iter().map_while(|&point| point).collect();
    (way_out(costs, &on_map, settings).unwrap_or(0)..poses.len()).filter(|&index| !is_valid(index)).collect()
}

fn invalid_for_body(body: &Body, geometry: &Geometry, poses: &[Pose]) -> Vec<usize> {
    let is_on_map = |pose: &Pose| geometry.cell_at(pose.position).is_some() && pose.yaw.is_finite();
    let (mut invalid, mut first) = (Vec::new(), 0);
    for run in poses.chunk_by(|a, b| is_on_map(a) == is_on_map(b)) {
        if is_on_map(&run[0]) {
            let run: Vec<_> = run.iter().map(|&pose| geometry.pose_to_grid(pose)).collect();
            let way_out = if first == 0 { body.length_of_way_out(&run) } else { 0 };
            invalid.extend(body.collisions(&run).filter(|&index| index >= way_out).map(|index| first + index));
        } else {
            invalid.extend(first..first + run.len());
        }
        first += run.len();
    }
    invalid
}

/// How many of the first points make a safe way out of a blocked start.
fn way_out(costs: CostView, points: &[GridPoint], settings: &Planning) -> Option<usize> {
    let steps = StepCosts::new(settings);
    let is_passable = |cell| steps.passable(costs.cost(cell));
    let start = Some(Cell::containing(*points.first()?)).filter(|&cell| !is_passable(cell))?;
    let clearance = ClearanceMap::around(costs, start, Escape::reach(costs));
    let mut best = clearance.at(start)?;
    for (index, pair) in points.windows(2).enumerate() {
        if cells_along(pair[0], pair[1]).all(is_passable) {
            return Some(index + 1);
        }
        let here = clearance.at(Cell::containing(pair[1]))?;
        let enters_wall = best > 0.0 && cells_along(pair[0], pair[1]).any(|cell| costs.cost(cell) == LETHAL);
        // A diagonal step may brush a cell that is one nearer to the wall.
        if here < best - 1.0 || enters_wall {
            return None;
        }
        best = best.max(here);
    }
    is_passable(Cell::containing(*points.last()?)).then_some(points.len())
}
