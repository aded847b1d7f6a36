//! Maps and short cuts that the tests share.

use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use astar_planner::internals::*;
use fastrand::Rng;
use proptest::test_runner::{Config, RngSeed};

pub const CELL: f64 = 0.05;

pub fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Config::default() }
}

pub fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

pub fn shared_map_file(name: &str) -> PathBuf {
    let mut files = std::fs::read_dir(shared("maps").join(name)).unwrap().map(|entry| entry.unwrap().path());
    files.find(|path| path.extension().is_some_and(|extension| extension == "yaml")).unwrap()
}

pub fn shared_map(name: &str) -> OccupancyGrid {
    OccupancyGrid::load(shared_map_file(name)).unwrap()
}

pub fn geometry(width: usize, height: usize) -> Geometry {
    Geometry::new(width, height, CELL, Pose::new(0.0, 0.0, 0.0)).unwrap()
}

pub fn open(side: usize) -> OccupancyGrid {
    OccupancyGrid::filled(geometry(side, side), 0)
}

pub fn block(x: RangeInclusive<i32>, y: RangeInclusive<i32>) -> Window {
    Window::around([Cell::new(*x.start(), *y.start()), Cell::new(*x.end(), *y.end())])
}

pub fn with(mut grid: OccupancyGrid, window: Window, value: i8) -> OccupancyGrid {
    grid.fill(window, value);
    grid
}

/// 100 x 100 cells with column 50 occupied, which blocks columns 46 to 54.
pub fn wall() -> OccupancyGrid {
    with(open(100), block(50..=50, 0..=99), 100)
}

/// [`wall`] with a door from row 46.
pub fn door(cells: i32) -> OccupancyGrid {
    with(wall(), block(50..=50, 46..=45 + cells), 0)
}

pub fn centre(x: i32, y: i32) -> Point {
    Point::new((f64::from(x) + 0.5) * CELL, (f64::from(y) + 0.5) * CELL)
}

pub fn point_robot() -> Settings {
    settings!(robot.robot_radius = 0.0, inflation.inflation_radius = 0.0)
}

/// Walls, boxes, specks and unknown patches, at an awkward size and origin.
pub fn random_map(rng: &mut Rng, largest: usize) -> OccupancyGrid {
    let (width, height) = (rng.usize(1..=largest), rng.usize(1..=largest));
    let origin = Pose::new(rng.f64() * 9.0 - 5.0, rng.f64() * -9.0, if rng.bool() { 0.0 } else { rng.f64() * 6.0 });
    let mut grid = OccupancyGrid::filled(Geometry::new(width, height, CELL, origin).unwrap(), 0);
    for _ in 0..rng.usize(..=2 + width * height / 250) {
        let corner = random_cell(rng, grid.geometry()).offset((-3, -3));
        let (width, height) =
            [(1, 1), (rng.i32(1..70), 1), (1, rng.i32(1..70)), (rng.i32(1..16), rng.i32(1..16))][rng.usize(..4)];
        grid.fill(Window::new(corner, width, height), [100, 100, 100, -1, 0][rng.usize(..5)]);
    }
    grid
}

pub fn random_cell(rng: &mut Rng, geometry: &Geometry) -> Cell {
    Cell::new(rng.i32(geometry.window().columns()), rng.i32(geometry.window().rows()))
}

pub fn inflate(map: OccupancyGrid, settings: &Settings) -> Result<Costmap, CostmapError> {
    Costmap::new(map, &settings.robot, &settings.inflation)
}

/// Costs that come from no map, for the default robot.
pub fn bare<'a>(geometry: &'a Geometry, costs: &'a [u8]) -> CostView<'a> {
    static ROBOT: LazyLock<Robot> = LazyLock::new(Robot::default);
    CostView::new(geometry, costs, &ROBOT)
}

/// Tries a property on seeded cases. Each says how often it got as far as the check, which must be `least` in all.
#[track_caller]
pub fn holds(cases: u32, least: u32, property: impl Fn(&mut Rng) -> u32) {
    let only = std::env::var("SEED").ok().map(|seed| seed.parse::<u32>().unwrap());
    let case = |seed: u32| {
        let outcome = catch_unwind(AssertUnwindSafe(|| property(&mut Rng::with_seed(seed.into()))));
        outcome.unwrap_or_else(|_| panic!("it fails with SEED={seed}"))
    };
    let checked: u32 = only.map_or(0..seeded(cases).cases, |seed| seed..seed + 1).map(case).sum();
    assert!(checked >= least || only.is_some(), "only {checked} cases were checked, not {least}");
}

/// A costmap with its planner.
pub struct World {
    pub costmap: Costmap,
    pub settings: Settings,
    pub memory: RouteMemory,
    planner: Planner,
}

impl World {
    pub fn new(map: OccupancyGrid) -> Self {
        Self::with(map, Settings::default())
    }

    pub fn with(map: OccupancyGrid, settings: Settings) -> Self {
        Self {
            costmap: inflate(map, &settings).unwrap(),
            settings,
            memory: RouteMemory::default(),
            planner: Planner::default(),
        }
    }

    pub fn planner(&self) -> Planner {
        self.planner.with_settings(&self.settings.planning)
    }

    pub fn attempt(&self, start: impl Into<Stop>, goal: impl Into<Stop>) -> Attempt<&Costmap> {
        self.planner().plan(&self.costmap, &Request::new(start, goal))
    }

    pub fn plan(&self, start: impl Into<Stop>, goal: impl Into<Stop>) -> Result<Plan, PlanError> {
        self.ask(&Request::new(start, goal))
    }

    pub fn ask(&self, request: &Request) -> Result<Plan, PlanError> {
        self.planner().plan(&self.costmap, request).result().cloned().map_err(PlanError::clone)
    }

    pub fn replan(&mut self, start: impl Into<Stop>, goal: impl Into<Stop>) -> Plan {
        let (planner, options) = (self.planner(), PlanOptions { memory: Some(&mut self.memory), cancelled: None });
        planner.plan_with(&self.costmap, &Request::new(start, goal), options).into_result().unwrap()
    }

    /// Why there is no path.
    #[track_caller]
    pub fn explain(&self, start: impl Into<Stop>, goal: impl Into<Stop>) -> Explanation {
        let attempt = self.attempt(start, goal);
        assert_eq!(attempt.result().map(Plan::length).unwrap_err().failure, Failure::NoValidPath);
        attempt.explain().unwrap()
    }

    pub fn is_passable(&self, cell: Cell) -> bool {
        let cost = self.costmap.view().cost(cell);
        cost < 253 || (cost == 255 && self.settings.planning.allow_unknown)
    }

    /// A random passable cell that is not unknown.
    pub fn random_floor(&self, rng: &mut Rng) -> Option<Cell> {
        let cells = std::iter::repeat_with(|| random_cell(rng, self.costmap.geometry()));
        cells.take(10_000).find(|&cell| self.costmap.view().cost(cell) < 253)
    }

    #[track_caller]
    pub fn assert_drivable(&self, poses: &[Pose]) {
        assert_eq!(crate::plain::first_touched(self.costmap.geometry(), poses, |cell| !self.is_passable(cell)), None);
        assert!(Planner::new(&self.settings.planning).invalid_poses(self.costmap.view(), poses).is_empty());
        for pair in poses.windows(2) {
            let step = (pair[1].position - pair[0].position).norm();
            assert!(step > 1e-8 && (step <= 0.05 + 1e-6 || !self.settings.planning.smooth), "a step of {step} m");
            assert!(pair[0].yaw.is_finite());
        }
    }
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
