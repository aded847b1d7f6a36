//! The cell-by-cell A* beside the peer.

use crate::case::{Case, mean, with};
use crate::{Filter, maps, peer};
use astar_planner::internals::*;

const QUERIES: usize = 30;

pub fn table(filter: &Filter) {
    let generated = [("offices", Some(maps::offices(1000, 0.05))), ("yard", Some(maps::yard(1500)))];
    let real = ["nav2_depot", "nav2_warehouse", "nav2_100by100_20"].map(|name| (name, maps::real(name)));
    println!("| Map | Peer ms | `classic` ms | Peer / `classic` |\n|---|---|---|---|");
    for (name, map) in real.into_iter().chain(generated).filter(|(name, _)| filter.wants_row(name)) {
        let Some(map) = map else { continue };
        let mut case = Case::new(name, map, with(&[("algorithm", "classic")]));
        case.ends.truncate(QUERIES);
        let (costs, method, mut search) =
            (case.costmap.view(), Method::new(&case.settings.planning), CellSearch::default());
        let peer = mean(&case.time_pass(|ends| peer::search(costs, &case.query(ends))));
        let ours = mean(&case.time_pass(|ends| search.search(costs, &case.query(ends), &method, Limits::NONE)));
        println!("| {name} | {peer:.1} | {ours:.2} | {:.1} |", peer / ours);
    }
}
