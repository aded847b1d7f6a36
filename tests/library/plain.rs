//! Slow, obvious routines that the fast ones are held to.

use astar_planner::internals::*;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The cheapest cost of each cell, row-major, by Dijkstra's algorithm.
pub fn dijkstra(costs: CostView, query: &Query) -> Vec<Option<u32>> {
    let mut best = vec![None; costs.costs().len()];
    let mut queue: BinaryHeap<_> = query.sources.iter().map(|source| Reverse((source.cost, source.cell))).collect();
    while let Some(Reverse((cost, cell))) = queue.pop() {
        if best[costs.geometry().index(cell)].is_none() {
            best[costs.geometry().index(cell)] = Some(cost);
            for &direction in query.steps.directions() {
                queue.extend(
                    query.steps.step(costs, cell, direction).map(|step| Reverse((cost + step, cell.offset(direction)))),
                );
            }
        }
    }
    best
}

/// Which cells, row-major, can be reached from `start`.
pub fn flood(geometry: &Geometry, start: Cell, passable: impl Fn(Cell) -> bool) -> Vec<bool> {
    let mut reached = vec![false; geometry.window().area()];
    let mut stack = vec![start];
    while let Some(cell) = stack.pop() {
        if geometry.contains(cell) && passable(cell) && !std::mem::replace(&mut reached[geometry.index(cell)], true) {
            stack.extend(Cell::STEPS[..4].iter().map(|&step| cell.offset(step)));
        }
    }
    reached
}

pub fn walls(costs: CostView) -> Vec<Cell> {
    costs.geometry().window().cells().filter(|&cell| costs.cost(cell) == 254).collect()
}

/// The distance from a point to the nearest wall's centre, all in cells.
pub fn distance_to(walls: &[Cell], point: GridPoint) -> f64 {
    walls.iter().map(|wall| (wall.centre() - point).norm()).fold(f64::INFINITY, f64::min)
}

/// The first blocked cell whose square a path touches, by clipping each segment to each square near it.
pub fn first_touched(geometry: &Geometry, poses: &[Pose], is_blocked: impl Fn(Cell) -> bool) -> Option<Cell> {
    poses.windows(2).find_map(|pair| {
        let [a, b] = [0, 1].map(|end| geometry.to_grid(pair[end].position));
        let touches = |cell: Cell| {
            let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
            for (from, to, low) in [(a.x, b.x, cell.x), (a.y, b.y, cell.y)] {
                let [near, far] = [low, low + 1].map(|bound| (f64::from(bound) - from) / (to - from));
                (enters, leaves) = (enters.max(near.min(far)), leaves.min(near.max(far)));
            }
            enters <= leaves
        };
        Window::around([a, b].map(Cell::containing)).grown(1).cells().find(|&cell| is_blocked(cell) && touches(cell))
    })
}
