//! Searches and whole plans beside the peer.

use crate::case::{Case, mean, medians, quantile, with};
use crate::{Filter, maps, peer};
use astar_planner::internals::*;

/// Nav2's fastest planner's recorded time on a map, as a share of the peer's in the same runs.
const NAV2_SHARE: [(&str, f64); 4] =
    [("nav2_tb3_sandbox", 1.47), ("nav2_depot", 0.91), ("nav2_warehouse", 0.24), ("nav2_100by100_20", 0.61)];
const OTHER_REAL_MAPS: [&str; 4] = ["isaac_hospital", "cob_plant", "f1tenth_stata", "robotnik_warehouse"];
/// The peer and we take turns, so that a busy spell on the machine does not slow only one.
const TURNS: usize = 3;
const OUR_PASSES_A_TURN: usize = 3;

pub fn table(filter: &Filter) {
    println!(
        "| Map | M cells | Peer ms | Search ms | Peer / search | Plan ms | Slowest plan ms | Peer / plan | Nav2 / plan |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    let row = |name: &str, make: &dyn Fn() -> Option<OccupancyGrid>, settings| {
        if filter.wants_row(name) {
            match make() {
                Some(map) => measure(name, &Case::new(name, map, settings)),
                None => println!("| {name} | skipped: no ../shared |"),
            }
        }
    };
    let usual = Settings::default;
    for name in NAV2_SHARE.map(|(name, _)| name).into_iter().chain(OTHER_REAL_MAPS) {
        row(name, &|| maps::real(name), usual());
    }
    row("offices", &|| Some(maps::offices(1500, 0.05)), usual());
    row("yard", &|| Some(maps::yard(2000)), usual());
    row("yard, 3 m inflation", &|| Some(maps::yard(1500)), with(&[("inflation_radius", "3.0")]));
    row("offices, 1 cm cells", &|| Some(maps::offices(2000, 0.01)), usual());
    row("offices, noisy", &|| Some(maps::noisy(maps::offices(1500, 0.05))), usual());
    row("one-cell maze", &|| Some(maps::maze(513)), with(&[("robot_radius", "0.0"), ("inflation_radius", "0.0")]));
}

fn measure(name: &str, case: &Case) {
    let (costs, mut search) = (case.costmap.view(), TileSearch::default());
    let nav2_share = NAV2_SHARE.iter().find(|(map, _)| *map == name).map(|(_, share)| share);

    let (planner, mut passes) = (Planner::new(&case.settings.planning), <[Vec<_>; 3]>::default());
    for _ in 0..TURNS {
        let (mut optima, mut ours) = (Vec::new(), Vec::new());
        passes[0].push(case.time_pass(|ends| optima.push(peer::search(costs, &case.query(ends)))));
        for _ in 0..OUR_PASSES_A_TURN {
            passes[1].push(case.time_pass(|ends| {
                ours.push(search.search(costs, &case.query(ends), Limits::NONE).ok().map(|route| route.cost));
            }));
            assert_eq!(std::mem::take(&mut ours), optima, "a route is not optimal");
            passes[2].push(case.time_pass(|ends| planner.plan(costs, &Case::request(ends)).result().is_ok()));
        }
    }
    let [peers, searches, plans] = passes.map(|passes| medians(&passes));

    let (peer, search, plan, slowest) = (mean(&peers), mean(&searches), mean(&plans), quantile(plans, 1.0));
    let nav2 = nav2_share.map_or(String::new(), |share| format!("{:.0}", share * peer / plan));
    let cells = costs.costs().len() as f64 / 1e6;
    println!(
        "| {name} | {cells:.1} | {peer:.1} | {search:.3} | {:.0} | {plan:.3} | {slowest:.2} | {:.0} | {nav2} |",
        peer / search,
        peer / plan
    );
}
