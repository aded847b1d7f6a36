//! The peer: the `pathfinding` crate's A*, on the same integer costs.

use astar_planner::internals::*;

/// The cost of the cheapest route.
pub fn search(costs: CostView, query: &Query) -> Option<u32> {
    // A cell in one word hashes quickest, and needs no division to unpack.
    let pack = |cell: Cell| (cell.y << 16 | cell.x) as u32;
    let unpack = |node: u32| Cell::new((node & 0xffff) as i32, (node >> 16) as i32);
    let successors = |&node: &u32| {
        let cell = unpack(node);
        let step = move |&direction| Some((pack(cell.offset(direction)), query.steps.step(costs, cell, direction)?));
        query.steps.directions().iter().filter_map(step)
    };
    let heuristic = |&node: &u32| query.steps.lower_bound(unpack(node), query.goal);
    let found = pathfinding::prelude::astar(&pack(query.sources[0].cell), successors, heuristic, |&node| {
        node == pack(query.goal)
    });
    found.map(|(_, cost)| cost)
}
