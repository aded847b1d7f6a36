//! The slowest of many plans beside the median one, for each drive.

use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use astar_planner::internals::*;
use fastrand::Rng;

use crate::case::{Case, quantile, time, with};
use crate::robots::DRIVES;
use crate::{Filter, maps};

const QUERIES: usize = 1000;
/// A row stops early after this long.
const PATIENCE: Duration = Duration::from_secs(20);
const MAPS: [&str; 8] = [
    "nav2_tb3_sandbox",
    "nav2_depot",
    "nav2_warehouse",
    "nav2_100by100_20",
    "isaac_hospital",
    "cob_plant",
    "f1tenth_stata",
    "robotnik_warehouse",
];

pub fn table(filter: &Filter) {
    println!(
        "| Map | Robot | Plans | Refused | Timed out | Median ms | 99th percentile / median | Slowest / median | Slowest ms |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for name in MAPS {
        let robots = DRIVES.into_iter().filter(|(robot, _)| filter.wants_row(&format!("{name} {robot}")));
        for (robot, changes) in robots {
            let Some(map) = maps::real(name) else { continue };
            let case = Case::new(name, map, with(changes));
            let (planner, requests) = (Planner::new(&case.settings.planning), requests(&case));
            let plan = |request: &Request| planner.plan(&case.costmap, request).result().err().map(|it| it.failure);
            let (mut failures, began) = (Vec::new(), Instant::now());
            let in_time = requests.iter().take_while(|_| began.elapsed() < PATIENCE);
            let first: Vec<_> = in_time.map(|request| time(|| failures.extend(plan(request)))).collect();
            let timeouts = failures.iter().filter(|&&failure| failure == Failure::Timeout).count();
            let (plans, refused) = (first.len(), failures.len() - timeouts);
            // An interrupt must not pass for a slow plan.
            let slow = quantile(first.clone(), 0.97);
            let again = |(&ms, request): (&f64, _)| if ms < slow { ms } else { ms.min(time(|| plan(request))) };
            let times: Vec<_> = first.iter().zip(&requests).map(again).collect();
            let [median, tail, slowest] = [0.5, 0.99, 1.0].map(|share| quantile(times.clone(), share));
            println!(
                "| {name} | {robot} | {plans} | {refused} | {timeouts} | {median:.2} | {:.0} | {:.0} | {slowest:.1} |",
                tail / median,
                slowest / median
            );
        }
    }
}

/// Between poses with any heading in which the body fits, and which a 2D route joins.
fn requests(case: &Case) -> Vec<Request> {
    let (planner, mut rng) = (Planner::new(&case.settings.planning), Rng::with_seed(7));
    let poses = case.joined_ends().map(|ends| ends.map(|position| Pose { position, yaw: rng.f64() * TAU }));
    let fitting = poses.filter(|ends| ends.iter().all(|&end| planner.invalid_poses(&case.costmap, &[end]).is_empty()));
    fitting.take(QUERIES).map(|[start, goal]| Request::new(start, goal)).collect()
}
