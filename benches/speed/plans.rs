//! Searches and whole plans beside the peer.

use astar_planner::map::OccupancyGrid;
use astar_planner::search::{Limits, TileSearch};
use astar_planner::settings::Settings;

use crate::case::{Case, mean, quantile};
use crate::{Filter, maps, peer};

/// Nav2's fastest planner's recorded time on a map, as a share of the peer's in the same runs.
const NAV2_SHARE: [(&str, f64); 4] =
    [("nav2_tb3_sandbox", 1.47), ("nav2_depot", 0.91), ("nav2_warehouse", 0.24), ("nav2_100by100_20", 0.61)];
const OTHER_REAL_MAPS: [&str; 4] = ["isaac_hospital", "cob_plant", "f1tenth_stata", "robotnik_warehouse"];
const PASSES: usize = 9;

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
    row("yard, 3 m inflation", &|| Some(maps::yard(1500)), Settings { inflation_radius: 3.0, ..usual() });
    row("offices, 1 cm cells", &|| Some(maps::offices(2000, 0.01)), usual());
    row("offices, noisy", &|| Some(maps::noisy(maps::offices(1500, 0.05))), usual());
    row("one-cell maze", &|| Some(maps::maze(513)), Settings { robot_radius: 0.0, inflation_radius: 0.0, ..usual() });
}

fn measure(name: &str, case: &Case) {
    let (costs, mut search) = (case.costmap.view(), TileSearch::default());
    let nav2_share = NAV2_SHARE.iter().find(|(map, _)| *map == name).map(|(_, share)| share);

    let mut optima = Vec::new();
    let peer = mean(&case.time_each(if nav2_share.is_some() { 3 } else { 1 }, |ends| {
        optima.push(peer::search(costs, &case.query(ends)));
    }));
    let mut our_search = |ends| search.search(costs, &case.query(ends), Limits::NONE).ok().map(|route| route.cost);
    assert!(case.ends.iter().zip(optima).all(|(&ends, optimum)| our_search(ends) == optimum), "a route is not optimal");
    let search = mean(&case.time_each(PASSES, our_search));
    let plans = case.time_plans(PASSES);

    let (plan, slowest) = (mean(&plans), quantile(plans, 1.0));
    let nav2 = nav2_share.map_or(String::new(), |share| format!("{:.0}", share * peer / plan));
    let cells = costs.costs().len() as f64 / 1e6;
    println!(
        "| {name} | {cells:.1} | {peer:.1} | {search:.3} | {:.0} | {plan:.3} | {slowest:.2} | {:.0} | {nav2} |",
        peer / search,
        peer / plan
    );
}
