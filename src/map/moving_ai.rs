//! Maps and scenarios of the Moving AI benchmarks (N. Sturtevant, "Benchmarks for Grid-Based Pathfinding", 2012).

use std::error::Error;
use std::path::{Path, PathBuf};

use movingai::{Map2D, parser};

use super::file::file_name;
use super::{Cell, Geometry, MapError, OccupancyGrid, Point, Pose};
use crate::text;

/// One query of a scenario file.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// The map of the name that it gives, beside the scenario file.
    pub map: PathBuf,
    /// The width and height that the map should have.
    pub size: (usize, usize),
    /// In the frame of the loaded map.
    pub start: Point,
    /// In the frame of the loaded map.
    pub goal: Point,
    /// The published length of the shortest route.
    pub length: f64,
}

impl Scenario {
    pub fn load_all(path: &Path) -> Result<Vec<Self>, MapError> {
        let read = || -> Result<Vec<Self>, Box<dyn Error>> {
            let records = parser::parse_scen(&tidy(&text::read(path)?))?;
            let scenarios = records.iter().map(|record| {
                let centre =
                    |(x, y): (usize, usize)| Point::new(x as f64 + 0.5, record.map_height as f64 - y as f64 - 0.5);
                Self {
                    map: path.with_file_name(file_name(&record.map_file)),
                    size: (record.map_width, record.map_height),
                    start: centre(record.start_pos),
                    goal: centre(record.goal_pos),
                    length: record.optimal_length,
                }
            });
            if records.is_empty() { Err("it holds no query".into()) } else { Ok(scenarios.collect()) }
        };
        read().map_err(|cause| MapError::in_file(path, false, cause))
    }
}

/// Reads a `.map` file as cells of 1 m, with the origin at the bottom left.
pub(super) fn read_map(path: &Path) -> Result<OccupancyGrid, Box<dyn Error>> {
    let map = parser::parse_map(&tidy(&text::read(path)?))?;
    let geometry = Geometry::new(map.width(), map.height(), 1.0, Pose::new(0.0, 0.0, 0.0))?;
    let occupancy = |cell: Cell| match map.get((cell.x as usize, map.height() - 1 - cell.y as usize)) {
        '.' | 'G' | 'S' => OccupancyGrid::FREE,
        _ => OccupancyGrid::OCCUPIED,
    };
    Ok(OccupancyGrid::new(geometry, geometry.window().cells().map(occupancy).collect())?)
}

/// Plain line ends, and single tabs between fields, as the parser wants them.
fn tidy(text: &str) -> String {
    let with_tabs = |line: &str| {
        if line.contains('\t') { line.to_owned() } else { line.split_whitespace().collect::<Vec<_>>().join("\t") }
    };
    text.split(['\r', '\n']).map(|line| with_tabs(line.trim()) + "\n").collect()
}
