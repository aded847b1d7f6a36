//! Making and updating costmaps, and how time and memory grow with the map.

use std::fmt::Write;
use std::path::Path;

use crate::case::{Case, inflate, median_time, quantile, time};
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

/// Writes two large maps to a folder each, for the benchmark of the interfaces.
pub fn export(folder: &Path) {
    let stand_ins = [("offices", maps::offices(1300, 0.05)), ("yard", maps::yard(2000))];
    for (name, stand_in) in ["nav2_warehouse", "nav2_100by100_20"].into_iter().zip(stand_ins) {
        let (name, map) = maps::real(name).map_or(stand_in, |map| (name, map));
        export_map(&folder.join(name), &Case::new(name, map, Settings::default()));
    }
}

/// With its costs, its queries and the time to inflate it.
fn export_map(folder: &Path, case: &Case) {
    std::fs::create_dir_all(folder).unwrap();
    let write = |file: &str, header: String, body: &[u8]| {
        std::fs::write(folder.join(file), [header.as_bytes(), body].concat()).unwrap();
    };
    let (map, geometry) = (case.costmap.map(), case.costmap.geometry());
    let inflation = [0; 15].map(|_| map.clone()).map(|map| time(|| inflate(map, &case.settings)));
    write("inflation_ms", quantile(inflation, 0.5).to_string(), &[]);

    let (width, height, cell) = (geometry.width(), geometry.height(), geometry.resolution());
    let Point { x, y } = geometry.origin().position;
    let grey = |&value: &i8| match value {
        OccupancyGrid::OCCUPIED => 0,
        OccupancyGrid::UNKNOWN => 205,
        _ => 254,
    };
    let greys: Vec<_> = map.data().chunks(width).rev().flatten().map(grey).collect();
    write("map.pgm", format!("P5 {width} {height} 255\n"), &greys);
    let thresholds = "negate: 0, occupied_thresh: 0.65, free_thresh: 0.196";
    write("map.yaml", format!("{{image: map.pgm, resolution: {cell}, origin: [{x}, {y}, 0], {thresholds}}}"), &[]);
    write("costs", format!("{width} {height} {cell} {x} {y}\n"), case.costmap.view().costs());
    let mut queries = String::from("start_x,start_y,goal_x,goal_y\n");
    for [start, goal] in &case.ends {
        writeln!(queries, "{},{},{},{}", start.x, start.y, goal.x, goal.y).unwrap();
    }
    write("queries.csv", queries, &[]);
}
