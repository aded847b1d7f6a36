//! Polygon robots between poses beside walls, where every plan needs the search over poses.

use astar_planner::internals::*;

use crate::case::{Case, mean, medians, quantile, time, with};
use crate::{Filter, maps, peer};

const CENTRED: &str = "[[0.45, 0.3], [-0.45, 0.3], [-0.45, -0.3], [0.45, -0.3]]";
const OFF_CENTRE: &str = "[[1.0, 0.3], [-0.1, 0.3], [-0.1, -0.3], [1.0, -0.3]]";
/// A plain Hybrid A*'s recorded mean on each set of trips, and the peer's on the map's plain queries then, in ms.
const SETS: [(&str, &str, &str, [f64; 2]); 4] = [
    ("nav2_depot", "rect", CENTRED, [0.6, 0.72]),
    ("nav2_depot", "offset", OFF_CENTRE, [0.4, 0.72]),
    ("nav2_warehouse", "rect", CENTRED, [0.8, 37.0]),
    ("nav2_warehouse", "offset", OFF_CENTRE, [1.0, 37.0]),
];
const TURNS: usize = 3;

pub fn table(filter: &Filter) {
    println!("| Map | Body | Trips | Peer ms | Exact: mean ms | slowest | / Hybrid A* | Defaults: mean ms | slowest |");
    println!("|---|---|---|---|---|---|---|---|---|");
    for (name, body, footprint, [hybrid, peer_then]) in SETS.into_iter().filter(|set| filter.wants_row(set.0)) {
        let Some((map, trips)) = maps::real(name).zip(maps::tight_trips(name, body)) else { continue };
        let plain = Case::new(name, map.clone(), Settings::default());
        let Case { costmap, settings, .. } = Case::new(name, map, with(&[("footprint", footprint)]));
        let anywhere = Planning { reversing: Reversing::Anywhere, tolerance: 0.0, ..settings.planning.clone() };
        let mut passes = <[Vec<_>; 3]>::default();
        for _ in 0..TURNS {
            passes[0].push(plain.time_pass(|ends| peer::search(plain.costmap.view(), &plain.query(ends))));
            for (passes, planner) in passes[1..].iter_mut().zip([&anywhere, &settings.planning].map(Planner::new)) {
                let timed = |trip| time(|| assert!(planner.plan(&costmap, trip).result().is_ok(), "{trip:?}"));
                passes.push(trips.iter().map(timed).collect());
            }
        }
        let [searches, exact, usual] = passes.map(|passes| medians(&passes));
        let (peer, count) = (mean(&searches), trips.len());
        let ratio = mean(&exact) / (hybrid * peer / peer_then);
        let [exact, usual] = [exact, usual].map(|times| format!("{:.2} | {:.1}", mean(&times), quantile(times, 1.0)));
        println!("| {name} | {body} | {count} | {peer:.1} | {exact} | {ratio:.2} | {usual} |");
    }
}
