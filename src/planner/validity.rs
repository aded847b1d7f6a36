//! Whether a path can still be driven.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::context::Context;
use super::escape::{ClearanceMap, Escape, WOBBLE};
use crate::collision::{Body, Sweep};
use crate::costmap::{CostView, INSCRIBED, LETHAL};
use crate::map::{Cell, GridPose, Pose};
use crate::motion::LONGEST_ESCAPE;
use crate::path::{against_the_flow, cells_along};
use crate::settings::Planning;

pub(super) fn invalid_poses(costs: CostView, poses: &[Pose], settings: &Planning) -> Vec<usize> {
    let (geometry, scratch) = (costs.geometry(), RefCell::default());
    let Ok(context) = Context::new(costs, settings, &scratch, &|| false) else { return (0..poses.len()).collect() };
    let has_heading = context.body.has_heading;
    let is_on_map = |pose: &Pose| geometry.cell_at(pose.position).is_some() && (pose.yaw.is_finite() || !has_heading);
    let (mut invalid, mut first) = (Vec::new(), 0);
    for run in poses.chunk_by(|a, b| is_on_map(a) == is_on_map(b)) {
        if is_on_map(&run[0]) {
            let run: Vec<_> = run.iter().map(|&pose| geometry.pose_to_grid(pose)).collect();
            let (mut hits, way_out) = if has_heading {
                (polygon_hits(&context.body, &run), polygon_way_out(&context.body, &run))
            } else {
                (circle_hits(&context, &run), circle_way_out(&context, &run))
            };
            hits.extend(against_the_flow(costs, &run));
            let excused = way_out.filter(|_| first == 0).unwrap_or(0);
            invalid.extend(hits.into_iter().filter(|&index| index >= excused).map(|index| first + index));
        } else {
            invalid.extend(first..first + run.len());
        }
        first += run.len();
    }
    invalid
}

pub(super) fn polygon_hits(body: &Body, poses: &[GridPose]) -> BTreeSet<usize> {
    let enters_wall = |&index: &usize| {
        body.is_on_wall(poses[index].position)
            || body.crosses_wall(poses[index.saturating_sub(1)].position, poses[index].position)
    };
    body.contacts(poses, body.hit).chain((0..poses.len()).filter(enters_wall)).collect()
}

/// How many of the first poses lead out of a wall without going deeper.
pub(super) fn polygon_way_out(body: &Body, poses: &[GridPose]) -> Option<usize> {
    let free = body.hit + 2.0 * body.slack;
    let gap = |pose: GridPose| body.gap(&Sweep::straight(pose.into(), pose.into()), free);
    let mut shallowest = gap(poses[0]);
    for (index, pair) in poses.windows(2).enumerate() {
        if shallowest >= free && !body.is_on_wall(pair[0].position) {
            return Some(index + usize::from(index > 0));
        }
        let is_no_worse = (pair[1].position - poses[0].position).norm() <= 2.0 * LONGEST_ESCAPE * body.reach()
            && body.keeps(
                &Sweep::straight(pair[0].into(), pair[1].into()),
                shallowest - WOBBLE / body.costs.geometry().resolution(),
            )
            && !body.crosses_wall(pair[0].position, pair[1].position);
        if !is_no_worse {
            return None;
        }
        shallowest = shallowest.max(gap(pair[1]));
    }
    (shallowest >= body.hit && !body.is_on_wall(poses[poses.len() - 1].position)).then_some(poses.len())
}

fn circle_hits(context: &Context, poses: &[GridPose]) -> BTreeSet<usize> {
    let hits = |&index: &usize| {
        let (from, to) = (poses[index.saturating_sub(1)].position, poses[index].position);
        cells_along(from, to).any(|cell| matches!(context.costs.cost(cell), INSCRIBED | LETHAL))
            || !context.circle_fits(from, to, 0.0)
    };
    (0..poses.len()).filter(hits).collect()
}

/// How many of the first points make a safe way out of a blocked start.
fn circle_way_out(context: &Context, poses: &[GridPose]) -> Option<usize> {
    let (costs, points) = (context.costs, poses.iter().map(|pose| pose.position).collect::<Vec<_>>());
    let is_out =
        |a, b| cells_along(a, b).all(|cell| context.surface.is_passable(cell)) && context.circle_fits(a, b, 0.0);
    let start = Some(Cell::containing(points[0])).filter(|_| !is_out(points[0], points[0]))?;
    let clearance = ClearanceMap::around(costs, start, Escape::reach(costs));
    let mut best = clearance.at(start)?;
    for (index, pair) in points.windows(2).enumerate() {
        if is_out(pair[0], pair[1]) {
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
    is_out(*points.last()?, *points.last()?).then_some(points.len())
}
