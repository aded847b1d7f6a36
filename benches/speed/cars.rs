//! Car-like robots, on the queries that Nav2's Smac Hybrid-A* was recorded on.

use astar_planner::internals::*;

use crate::case::{Case, mean, medians, quantile, time, with};
use crate::costmaps::status_bytes;
use crate::robots::{CAR, SMALL_CAR};
use crate::{Filter, maps, peer};

/// Smac's recorded mean over the peer's on the map's plain queries, for the two robots.
const SMAC: [(&str, [f64; 2]); 3] =
    [("nav2_depot", [24.0, 106.0]), ("nav2_warehouse", [1.5, 6.4]), ("nav2_100by100_20", [7.0, 14.0])];
const TURNS: usize = 3;

pub fn table(filter: &Filter) {
    println!("| Map | Robot | Solved | Peer ms | Mean ms | Slowest | Times faster than Smac | Process MiB |");
    println!("|---|---|---|---|---|---|---|---|");
    for (name, smac) in SMAC.into_iter().filter(|set| filter.wants_row(set.0)) {
        let Some((map, trips)) = maps::real(name).zip(maps::car_trips(name)) else { continue };
        let plain = Case::new(name, map.clone(), Settings::default());
        for ((robot, changes), smac) in [("small", SMALL_CAR), ("car", CAR)].into_iter().zip(smac) {
            let Case { costmap, settings, .. } = Case::new(name, map.clone(), with(changes));
            let planner = Planner::new(&settings.planning);
            let solved = trips.iter().filter(|trip| planner.plan(&costmap, trip).result().is_ok()).count();
            let (mebibytes, mut passes) = (status_bytes("VmRSS") / f64::from(1 << 20), <[Vec<_>; 2]>::default());
            for _ in 0..TURNS {
                passes[0].push(plain.time_pass(|ends| peer::search(plain.costmap.view(), &plain.query(ends))));
                passes[1]
                    .push(trips.iter().map(|trip| time(|| planner.plan(&costmap, trip).result().is_ok())).collect());
            }
            let [searches, plans] = passes.map(|passes| medians(&passes));
            let (peer, ours, slowest) = (mean(&searches), mean(&plans), quantile(plans.clone(), 1.0));
            println!(
                "| {name} | {robot} | {solved} | {peer:.1} | {ours:.2} | {slowest:.1} | {:.0} | {mebibytes:.0} |",
                smac * peer / ours
            );
        }
    }
}
