//! The cell-by-cell A* beside the peer.

use crate::case::{Case, mean, with};
use crate::{Filter, maps, peer};
use astar_planner::internals::*;

const QUERIES: usize = 30;

pub fn table(filter: &Filter) {
    let generated =
        [("offices", maps::offices(1000, 0.05)), ("yard", maps::yard(1500)), ("one-cell maze", maps::maze(513))];
    let real = ["nav2_depot", "nav2_warehouse", "nav2_100by100_20"].map(|name| (name, maps::real(name)));
    println!(
        "| Map | Peer ms | `classic` ms | Peer / `classic` | A whole plan with `astar` / `classic` |\n|---|---|---|---|---|"
    );
    for (name, map) in real
        .into_iter()
        .chain(generated.map(|(name, map)| (name, Some(map))))
        .filter(|(name, _)| filter.wants_row(name))
    {
        let Some(map) = map else { continue };
        let point = [("robot_radius", "0.0"), ("inflation_radius", "0.0")];
        let mut case = Case::new(name, map, with(if name.ends_with("maze") { &point } else { &[] }));
        case.ends.truncate(QUERIES);
        let (costs, method, mut search) =
            (case.costmap.view(), Method::new(&with(&[("algorithm", "classic")]).planning), CellSearch::default());
        let peer = mean(&case.time_pass(|ends| peer::search(costs, &case.query(ends))));
        let ours = mean(&case.time_each(3, |ends| search.search(costs, &case.query(ends), &method, Limits::NONE)));
        let planner = Planner::default();
        let plan = mean(&case.time_each(3, |ends| planner.plan(costs, &Case::request(ends)).result().is_ok()));
        println!("| {name} | {peer:.1} | {ours:.2} | {:.1} | {:.2} |", peer / ours, plan / ours);
    }
}
