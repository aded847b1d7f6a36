//! The benchmark's maps: generated ones for everybody, and real ones where `../shared` is there.

use std::path::{Path, PathBuf};

use astar_planner::internals::*;
use fastrand::Rng;

const WALL: i8 = OccupancyGrid::OCCUPIED;
const FLOOR: i8 = OccupancyGrid::FREE;

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

pub fn real(name: &str) -> Option<OccupancyGrid> {
    let mut files = std::fs::read_dir(shared("maps").join(name)).ok()?.map(|entry| entry.unwrap().path());
    let yaml = files.find(|path| path.extension().is_some_and(|extension| extension == "yaml"))?;
    Some(OccupancyGrid::load(&yaml).unwrap())
}

/// The queries that Nav2's planners were timed on.
pub fn recorded_queries(name: &str) -> Option<Vec<[Point; 2]>> {
    let mut table = csv::Reader::from_path(shared(&format!("nav2/baseline/{name}.queries.csv"))).ok()?;
    let ends =
        |[start_x, start_y, goal_x, goal_y]: [f64; 4]| [Point::new(start_x, start_y), Point::new(goal_x, goal_y)];
    Some(table.deserialize().map(|row| ends(row.unwrap())).collect())
}

/// Trips that start and end within 10 cm of a wall.
pub fn tight_trips(name: &str, body: &str) -> Option<Vec<Request>> {
    let mut table = csv::Reader::from_path(shared(&format!("cases/{name}.tight_{body}.csv"))).ok()?;
    let trip = |[x, y, yaw, to_x, to_y, to_yaw, _]: [f64; 7]| Request::new((x, y, yaw), (to_x, to_y, to_yaw));
    Some(table.deserialize().map(|row| trip(row.unwrap())).collect())
}

/// The trips that Smac was timed on.
pub fn car_trips(name: &str) -> Option<Vec<Request>> {
    let mut table = csv::Reader::from_path(shared(&format!("nav2/smac/{name}.queries.csv"))).ok()?;
    let trip = |[x, y, yaw, to_x, to_y, to_yaw]: [f64; 6]| Request::new((x, y, yaw), (to_x, to_y, to_yaw));
    Some(table.deserialize().map(|row| trip(row.unwrap())).collect())
}

pub fn random_cell(rng: &mut Rng, geometry: &Geometry) -> Cell {
    Cell::new(rng.i32(geometry.window().columns()), rng.i32(geometry.window().rows()))
}

pub fn filled(side: usize, resolution: f64, value: i8) -> OccupancyGrid {
    OccupancyGrid::filled(Geometry::new(side, side, resolution, Pose::new(0.0, 0.0, 0.0)).unwrap(), value)
}

/// Rooms 8 m square with some furniture. Most walls have a door, 1 to 2 m wide.
pub fn offices(side: usize, resolution: f64) -> OccupancyGrid {
    let (mut grid, mut rng) = (filled(side, resolution, FLOOR), Rng::with_seed(1));
    let cells = |metres: f64| (metres / resolution) as i32;
    let (room, thickness) = (cells(8.0), cells(0.15));
    let rooms = side as i32 / room + 1;
    for corner in Window::new(Cell::new(0, 0), rooms, rooms).cells().map(|at| Cell::new(at.x * room, at.y * room)) {
        for upright in [false, true] {
            let along_wall = |from, length| {
                let (offset, width, height) =
                    if upright { ((0, from), thickness, length) } else { ((from, 0), length, thickness) };
                Window::new(corner.offset(offset), width, height)
            };
            grid.fill(along_wall(0, room), WALL);
            if rng.f64() < 0.8 {
                grid.fill(along_wall(cells(1.0 + 4.0 * rng.f64()), cells(1.0 + rng.f64())), FLOOR);
            }
        }
        for _ in 0..2 {
            let [x, y, width, height] =
                [(1.5, 4.0), (1.5, 4.0), (0.4, 1.2), (0.4, 1.2)].map(|(least, more)| cells(least + more * rng.f64()));
            grid.fill(Window::new(corner.offset((x, y)), width, height), WALL);
        }
    }
    grid
}

/// Boxes up to 4 m wide, scattered over open ground.
pub fn yard(side: usize) -> OccupancyGrid {
    let (mut grid, mut rng) = (filled(side, 0.05, FLOOR), Rng::with_seed(2));
    for _ in 0..side * side / 16_000 {
        grid.fill(Window::new(random_cell(&mut rng, grid.geometry()), rng.i32(10..80), rng.i32(10..80)), WALL);
    }
    grid
}

/// A map with stray hits and unseen streaks, as SLAM leaves them.
pub fn noisy(mut grid: OccupancyGrid) -> OccupancyGrid {
    let mut rng = Rng::with_seed(3);
    for _ in 0..grid.data().len() / 3000 {
        grid.fill(Window::new(random_cell(&mut rng, grid.geometry()), 1, 1), WALL);
        grid.fill(Window::new(random_cell(&mut rng, grid.geometry()), rng.i32(1..12), 1), OccupancyGrid::UNKNOWN);
    }
    grid
}

/// A maze whose corridors and walls are one cell wide.
pub fn maze(side: usize) -> OccupancyGrid {
    let (mut grid, mut rng) = (filled(side, 0.05, WALL), Rng::with_seed(4));
    let geometry = *grid.geometry();
    let mut trail = vec![Cell::new(1, 1)];
    while let Some(&cell) = trail.last() {
        let ways = Cell::STEPS[..4].iter().map(|(dx, dy)| cell.offset((2 * dx, 2 * dy)));
        let solid: Vec<_> =
            ways.filter(|&next| geometry.contains(next) && grid.data()[geometry.index(next)] == WALL).collect();
        if let Some(next) = rng.choice(solid) {
            grid.fill(Window::around([cell, next]), FLOOR);
            trail.push(next);
        } else {
            trail.pop();
        }
    }
    grid
}
