//! Making and updating costmaps, and how time and memory grow with the map.

use crate::case::{inflate, median_time, quantile, time};
use crate::{Filter, maps};
use astar_planner::internals::*;

/// 4 M, 40 M and 400 M cells.
const SIDES: [usize; 3] = [2000, 6325, 20_000];

/// A figure of this process's memory.
pub fn status_bytes(name: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let figure = |line: &str| line.strip_prefix(name)?.trim_matches(|it: char| !it.is_ascii_digit()).parse().ok();
    status.lines().find_map(figure).unwrap_or(f64::NAN) * 1024.0
}

pub fn scale_table(filter: &Filter) {
    println!(
        "| M cells | Inflation ms | ns a cell | Bytes a cell after these plans | 60 m plan ms | Corner to corner ms | ns a cell of the tiles touched |"
    );
    println!("|---|---|---|---|---|---|---|");
    for side in SIDES.into_iter().filter(|side| filter.wants_row(&side.to_string())) {
        let (before, cells, settings) = (status_bytes("VmRSS"), (side * side) as f64, Settings::default());
        let (map, mut costmap) = (maps::offices(side, 0.05), None);
        let inflation = time(|| costmap = inflate(map, &settings).ok());
        let (costmap, planner) = (costmap.unwrap(), Planner::default());

        // The same corner of two rooms.
        let (start, rooms) = (Point::new(9.0, 9.0), (side as f64 * 0.05 / 8.0).floor() - 2.0);
        let requests = [5.0, rooms].map(|rooms| Request::new(start, start + Vector::new(8.0, 8.0) * rooms));
        let [near, far] = requests
            .each_ref()
            .map(|request| median_time(|| planner.plan(costmap.view(), request).into_result().unwrap()));
        let per_cell = far * 1e6 / (planner.plan(&costmap, &requests[1]).tiles_touched() * 15 * 15) as f64;
        let bytes = (status_bytes("VmRSS") - before) / cells;
        println!(
            "| {:.0} | {inflation:.1} | {:.2} | {bytes:.2} | {near:.2} | {far:.1} | {per_cell:.1} |",
            cells / 1e6,
            inflation * 1e6 / cells
        );
    }
}

/// The milliseconds from a scan of 360 rays, up to 3 m long, to the updated costs.
pub fn scan_ms(side: usize) -> f64 {
    let mut costmap = inflate(maps::offices(side, 0.05), &Settings::default()).unwrap();
    let times = (0..200).map(|scan| {
        let robot = Point::new(10.0 + 0.01 * f64::from(scan), 10.0);
        let ray = |degrees: i32| {
            let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
            [robot, robot + Vector::new(cos, sin) * (2.0 + (f64::from(degrees + scan) / 20.0).sin())]
        };
        let rays: Vec<_> = (0..360).map(ray).collect();
        let observation = Observation { hits: rays.iter().map(|ray| ray[1]).collect(), rays, ..Observation::default() };
        time(|| assert!(!costmap.observe(0, &observation).is_empty()))
    });
    quantile(times, 0.5)
}
