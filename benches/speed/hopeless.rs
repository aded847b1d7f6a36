//! Goals that cannot be reached, on 16 M cells. Each runs in a process of its own, so that its peak memory shows.

use std::f64::consts::PI;
use std::process::Command;

use astar_planner::internals::*;

use crate::case::{inflate, median_time, time, with};
use crate::costmaps::status_bytes;
use crate::robots::{CAR, SMALL_CAR};
use crate::{Filter, maps};

const LONG_BODY: &[(&str, &str)] = &[("footprint", "[[1.3, 0.3], [1.3, -0.3], [-0.3, -0.3], [-0.3, 0.3]]")];
const ROBOTS: [(&str, &[(&str, &str)]); 4] =
    [("round", &[]), ("polygon", LONG_BODY), ("car", CAR), ("forward car", SMALL_CAR)];
/// Left, bottom, width and height in cells.
type Area = [i32; 4];
/// Each goal is in this solid block.
const BLOCK: Area = [3400, 3400, 300, 300];
const ROOM: Area = [3450, 3450, 200, 200];
const IN_THE_ROOM: (f64, f64, f64) = (177.5, 177.5, 0.0);
/// A name, more walls, the areas that are cut out, and the pose.
type Goal = (&'static str, &'static [Area], &'static [Area], (f64, f64, f64));
const GOALS: [Goal; 6] = [
    ("reachable", &[], &[ROOM, [3400, 3520, 50, 60]], IN_THE_ROOM),
    ("sealed room", &[], &[ROOM], IN_THE_ROOM),
    ("other half of the map", &[[0, 2000, 4000, 4]], &[ROOM, [3400, 3520, 50, 60]], IN_THE_ROOM),
    ("narrow door", &[], &[ROOM, [3400, 3540, 50, 7]], IN_THE_ROOM),
    ("tight corner", &[], &[ROOM, [3400, 3410, 140, 14], [3526, 3410, 14, 40]], IN_THE_ROOM),
    ("facing out of a dead end", &[], &[[3400, 3540, 200, 15]], (178.0, 177.375, PI)),
];

pub fn table(filter: &Filter) {
    println!("| Goal | Robot | Outcome | Answer ms | Peak MiB | Explanation ms | Peak MiB with it |");
    println!("|---|---|---|---|---|---|---|");
    for (goal, robot) in GOALS.iter().flat_map(|goal| ROBOTS.map(|robot| (goal.0, robot.0))) {
        if filter.wants_row(&format!("{goal} {robot}")) {
            let row = Command::new(std::env::current_exe().unwrap()).args(["hopeless-row", goal, robot]).status();
            assert!(row.unwrap().success());
        }
    }
}

pub fn row(goal_name: &str, robot: &str) {
    let (_, walls, openings, goal) = GOALS.into_iter().find(|goal| goal.0 == goal_name).unwrap();
    let settings = with(ROBOTS.into_iter().find(|it| it.0 == robot).unwrap().1);
    let mut map = maps::yard(4000);
    let mut fill = |areas: &[Area], value| {
        for &[x, y, width, height] in areas {
            map.fill(Window::new(Cell::new(x, y), width, height), value);
        }
    };
    fill(&[[0, 0, 200, 200], [3300, 3300, 500, 500]], OccupancyGrid::FREE);
    fill(&[&[BLOCK], walls].concat(), OccupancyGrid::OCCUPIED);
    fill(openings, OccupancyGrid::FREE);
    let (costmap, planner) = (inflate(map, &settings).unwrap(), Planner::new(&settings.planning));
    let request = Request::new((5.0, 5.0, 0.0), goal);

    // Resets the peak to what is resident now.
    std::fs::write("/proc/self/clear_refs", "5").unwrap();
    let before = status_bytes("VmRSS");
    let peak = || (status_bytes("VmHWM") - before) / f64::from(1 << 20);
    let answer = median_time(|| planner.plan(&costmap, &request).result().is_ok());
    let (attempt, answer_peak) = (planner.plan(&costmap, &request), peak());
    let (outcome, explanation) =
        (attempt.result().map_or_else(|error| error.failure.name(), |_| "path"), time(|| attempt.explain()));
    println!(
        "| {goal_name} | {robot} | {outcome} | {answer:.1} | {answer_peak:.0} | {explanation:.1} | {:.0} |",
        peak()
    );
}
