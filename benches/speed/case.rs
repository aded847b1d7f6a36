//! A map with its settings and queries, and how to time work on it.

use std::hint::black_box;
use std::time::Instant;

use astar_planner::internals::*;
use fastrand::Rng;

use crate::maps;

const RANDOM_QUERIES: usize = 30;

pub struct Case {
    pub costmap: Costmap,
    pub settings: Settings,
    pub ends: Vec<[Point; 2]>,
}

impl Case {
    /// With the queries recorded under this name, or else seeded pairs of known floor that a route joins.
    pub fn new(name: &str, map: OccupancyGrid, settings: Settings) -> Self {
        let mut case = Self { costmap: inflate(map, &settings).unwrap(), settings, ends: Vec::new() };
        case.ends = maps::recorded_queries(name).unwrap_or_else(|| case.random_ends(RANDOM_QUERIES));
        case
    }

    pub fn random_ends(&self, count: usize) -> Vec<[Point; 2]> {
        self.joined_ends().take(count).collect()
    }

    pub fn joined_ends(&self) -> impl Iterator<Item = [Point; 2]> {
        let (costs, mut rng, mut search) = (self.costmap.view(), Rng::with_seed(5), TileSearch::default());
        let cells = std::iter::repeat_with(move || maps::random_cell(&mut rng, costs.geometry()));
        let mut floor =
            cells.filter(move |&cell| costs.cost(cell) < INSCRIBED).map(move |cell| costs.geometry().centre(cell));
        let pairs = std::iter::from_fn(move || Some([floor.next()?, floor.next()?]));
        pairs.filter(move |&ends| search.search(costs, &self.query(ends), Limits::NONE).is_ok())
    }

    pub fn request([start, goal]: [Point; 2]) -> Request {
        Request::new(start, goal)
    }

    pub fn query(&self, ends: [Point; 2]) -> Query {
        let [start, goal] = ends.map(|end| self.costmap.geometry().cell_at(end).unwrap());
        Query { steps: StepCosts::new(&self.settings.planning), sources: vec![start.into()], goal }
    }

    /// The milliseconds that each query takes, in one pass over all of them.
    pub fn time_pass<T>(&self, mut work: impl FnMut([Point; 2]) -> T) -> Vec<f64> {
        self.ends.iter().map(|&ends| time(|| work(ends))).collect()
    }

    /// The same as the median of several passes.
    pub fn time_each<T>(&self, passes: usize, mut work: impl FnMut([Point; 2]) -> T) -> Vec<f64> {
        medians(&(0..passes).map(|_| self.time_pass(&mut work)).collect::<Vec<_>>())
    }
}

/// The default settings with these changed.
pub fn with(changes: &[(&str, &str)]) -> Settings {
    let mut settings = Settings::default();
    for &(name, value) in changes {
        settings.set(name, &value.into()).unwrap();
    }
    settings
}

pub fn inflate(map: OccupancyGrid, settings: &Settings) -> Result<Costmap, CostmapError> {
    Costmap::new(map, &settings.robot, &settings.inflation)
}

/// In milliseconds.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    black_box(work());
    began.elapsed().as_secs_f64() * 1e3
}

/// Each query's median over some passes.
pub fn medians(passes: &[Vec<f64>]) -> Vec<f64> {
    (0..passes[0].len()).map(|query| quantile(passes.iter().map(|pass| pass[query]), 0.5)).collect()
}

pub fn median_time<T>(mut work: impl FnMut() -> T) -> f64 {
    quantile([0; 5].map(|_| time(&mut work)), 0.5)
}

pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
