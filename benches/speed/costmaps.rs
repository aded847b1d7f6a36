//! How time and memory grow with the map.

use astar_planner::costmap::Costmap;
use astar_planner::map::{Point, Vector};
use astar_planner::planner::{Planner, Request};
use astar_planner::settings::Settings;

use crate::case::{median_time, time};
use crate::{Filter, maps};

/// 4 M, 40 M and 400 M cells.
const SIDES: [usize; 3] = [2000, 6325, 20_000];

fn resident_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim_end_matches("kB").trim().parse().ok());
    kibibytes.unwrap_or(f64::NAN) * 1024.0
}

pub fn scale_table(filter: &Filter) {
    println!(
        "| M cells | Inflation ms | ns a cell | Bytes a cell after these plans | 60 m plan ms | Corner to corner ms | ns a cell of the tiles touched |"
    );
    println!("|---|---|---|---|---|---|---|");
    for side in SIDES.into_iter().filter(|side| filter.wants_row(&side.to_string())) {
        let (before, cells, settings) = (resident_bytes(), (side * side) as f64, Settings::default());
        let (map, mut costmap) = (maps::offices(side, 0.05), None);
        let inflation = time(|| costmap = Costmap::new(map, &settings).ok());
        let (costmap, mut planner) = (costmap.unwrap(), Planner::default());

        // The same corner of two rooms.
        let (start, rooms) = (Point::new(9.0, 9.0), (side as f64 * 0.05 / 8.0).floor() - 2.0);
        let [near, far] = [5.0, rooms].map(|rooms| {
            let request = Request::new(start, start + Vector::new(8.0, 8.0) * rooms);
            median_time(|| planner.plan(costmap.view(), &request, &settings, &|| false).unwrap())
        });
        let per_cell = far * 1e6 / (planner.tiles_touched() * 15 * 15) as f64;
        let bytes = (resident_bytes() - before) / cells;
        println!(
            "| {:.0} | {inflation:.1} | {:.2} | {bytes:.2} | {near:.2} | {far:.1} | {per_cell:.1} |",
            cells / 1e6,
            inflation * 1e6 / cells
        );
    }
}
