//! Maps, robots and queries as files, for timing the other interfaces on.

use std::f64::consts::TAU;
use std::fmt::Write;
use std::path::Path;

use astar_planner::internals::*;
use fastrand::Rng;

use crate::case::{Case, inflate, quantile, time, with};
use crate::robots::DRIVES;
use crate::{maps, traffic};

const GOALS: usize = 100;

/// Writes two large maps to a folder each, for the benchmark of the interfaces.
pub fn large_maps(folder: &Path) {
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

/// Writes a small and a large map that nothing was tuned on, each with a folder for every drive and rule.
pub fn features(folder: &Path) {
    let stand_ins = [("offices", maps::offices(400, 0.05)), ("yard", maps::yard(2000))];
    for (name, stand_in) in ["aws_house", "f1tenth_vegas"].into_iter().zip(stand_ins) {
        let (name, map) = maps::real(name).map_or(stand_in, |map| (name, map));
        let (folder, case) = (folder.join(name), Case::new(name, map.clone(), Settings::default()));
        export_map(&folder, &case);
        let zones = folder.join("zones.yaml");
        std::fs::write(
            &zones,
            traffic::random_zones_file(&case, if case.costmap.geometry().width() > 1000 { 20 } else { 5 }),
        )
        .unwrap();
        let rules: [(_, &[_]); 2] =
            [("keep_side", &[("keep_side", "right")]), ("zones", &[("zones_file", zones.to_str().unwrap())])];
        for (index, (feature, changes)) in DRIVES.into_iter().chain(rules).enumerate() {
            let folder = folder.join(format!("{index} {feature}"));
            std::fs::create_dir_all(&folder).unwrap();
            let lines: Vec<_> = changes.iter().map(|(name, value)| format!("{name}={value}\n")).collect();
            std::fs::write(folder.join("settings"), lines.concat()).unwrap();
            std::fs::write(folder.join("queries.csv"), trips(&case, map.clone(), &with(changes))).unwrap();
        }
    }
}

/// Seeded goals that the robot can get to. All have one start, as on the standalone node's topic.
fn trips(round: &Case, map: OccupancyGrid, settings: &Settings) -> String {
    let (costmap, planner) = (inflate(map, settings).unwrap(), Planner::new(&settings.planning));
    let cost = |point| round.costmap.view().cost(round.costmap.geometry().cell_at(point).unwrap());
    let mut rng = Rng::with_seed(7);
    let mut poses = round.joined_ends().flatten().map(|position| Pose { position, yaw: rng.f64() * TAU });
    let is_roomy = |pose: &Pose| cost(pose.position) == 0 && planner.invalid_poses(&costmap, &[*pose]).is_empty();
    let start = poses.find(is_roomy).unwrap();
    let goals =
        poses.take(20 * GOALS).filter(|&goal| planner.plan(&costmap, &Request::new(start, goal)).result().is_ok());
    let mut table = String::from("start_x,start_y,goal_x,goal_y,start_yaw,goal_yaw\n");
    for Pose { position: goal, yaw } in goals.take(GOALS) {
        writeln!(table, "{},{},{},{},{},{yaw}", start.position.x, start.position.y, goal.x, goal.y, start.yaw).unwrap();
    }
    table
}
