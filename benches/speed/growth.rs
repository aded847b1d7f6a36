//! How time grows with ten times the waypoints, zones or stations.

use astar_planner::internals::*;

use crate::case::{Case, median_time, with};
use crate::robots::DRIVES;
use crate::{Filter, maps, traffic};

pub fn table(filter: &Filter) {
    println!("| Work | Usual ms | At ten times | Time grows | The job grows |\n|---|---|---|---|---|");
    let row = |name: &str, job: u32, [usual, tenfold]: [usize; 2], time: &dyn Fn(usize) -> f64| {
        if filter.wants_row(name) {
            let (small, large) = (time(usual), time(tenfold));
            println!("| {usual} {name} | {small:.1} | {large:.1} | {:.1} | {job} |", large / small);
        }
    };
    let case = Case::new("offices", maps::offices(1500, 0.05), with(&[]));
    // In the same corner of each room, where every robot has room to turn.
    let corner = |room: usize| Stop::from(Point::new(9.2 + 8.0 * (room % 4) as f64, 9.2 + 8.0 * (room / 4 % 4) as f64));
    for (robot, changes) in DRIVES.into_iter().take(2) {
        let case = Case::new("offices", case.costmap.map().clone(), with(changes));
        row(&format!("waypoints, {robot}"), 10, [48, 480], &|count| {
            let request = Request { via: (1..count).map(corner).collect(), ..Request::new(corner(0), corner(count)) };
            let (planner, mut memory) = (Planner::new(&case.settings.planning), RouteMemory::default());
            median_time(|| {
                let options = PlanOptions { memory: Some(&mut memory), cancelled: None };
                planner.plan_with(&case.costmap, &request, options).into_result().unwrap()
            })
        });
    }
    row("zones, with 30 plans", 10, [20, 200], &|count| {
        let settings = Planning { zones_file: traffic::random_zones(&case, count), ..Planning::default() };
        median_time(|| {
            let planner = Planner::new(&settings);
            case.time_pass(|ends| planner.plan(&case.costmap, &Case::request(ends)).result().is_ok())
        })
    });
    row("stations", 100, [10, 100], &|count| {
        let stations: Vec<_> = case.random_ends(count).into_iter().map(|[at, _]| Stop::from(at)).collect();
        median_time(|| Planner::default().matrix(&case.costmap, &stations).unwrap())
    });
}
