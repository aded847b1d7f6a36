//! The theory of the cell-by-cell searches as properties, and the commands that show them.

use std::collections::HashSet;

use astar_planner::internals::*;
use fastrand::Rng;
use image::AnimationDecoder;
use proptest::prelude::*;

use crate::cli::Folder;
use crate::plain;
use crate::search::{random_costs, random_query};
use crate::support::*;

/// A random query with every cell's true cost.
struct Problem {
    geometry: Geometry,
    bytes: Vec<u8>,
    query: Query,
    settings: Settings,
    best: Vec<Option<u32>>,
}

impl Problem {
    fn new(rng: &mut Rng) -> Option<Self> {
        let (geometry, bytes) = random_costs(rng, 60);
        let costs = bare(&geometry, &bytes);
        let mut query = random_query(rng, costs, 1)?;
        let settings = settings!(
            planning.algorithm = Algorithm::Classic,
            planning.connectivity = if rng.bool() { Connectivity::Four } else { Connectivity::Eight },
            planning.cost_travel_multiplier = [0.0, 4.0][rng.usize(..2)],
            planning.heuristic = *rng.choice(Heuristic::ALL)?,
            planning.heuristic_weight = [1.0, rng.f64(), 1.0 + 3.0 * rng.f64()][rng.usize(..3)],
            planning.heuristic_blend = rng.f64(),
            planning.shuffle_seed = rng.u32(..2)
        );
        query.steps = StepCosts::new(&settings.planning);
        let best = plain::dijkstra(costs, &query);
        Some(Self { geometry, bytes, query, settings, best })
    }

    fn solvable(rng: &mut Rng) -> Self {
        std::iter::repeat_with(|| Self::new(rng)).flatten().find(|problem| problem.optimum().is_some()).unwrap()
    }

    fn costs(&self) -> CostView<'_> {
        bare(&self.geometry, &self.bytes)
    }

    fn optimum(&self) -> Option<u32> {
        self.best[self.geometry.index(self.query.goal)]
    }

    fn run(&self) -> (Option<Route>, CellSearch) {
        let mut search = CellSearch::default();
        (search.search(self.costs(), &self.query, &Method::new(&self.settings.planning), Limits::NONE).ok(), search)
    }

    fn f(&self, cell: Cell, g: u32) -> u64 {
        u64::from(g) + Method::new(&self.settings.planning).estimate(cell, self.query.goal)
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn every_search_is_complete_and_is_optimal_unless_it_says_otherwise(seed: u64) {
        let Some(mut problem) = Problem::new(&mut Rng::with_seed(seed)) else { return Ok(()) };
        for &algorithm in &Algorithm::ALL[1..] {
            problem.settings.planning.algorithm = algorithm;
            let (route, search) = problem.run();
            prop_assert_eq!(route.is_some(), problem.optimum().is_some());
            let expanded: HashSet<_> = search.expansions().iter().map(|expansion| expansion.cell).collect();
            prop_assert_eq!(expanded.len(), search.expansions().len(), "a cell was expanded twice");
            let Some(route) = route else { continue };
            prop_assert_eq!(problem.query.steps.route_cost(problem.costs(), &route.cells), Some(route.cost.into()));
            prop_assert_eq!([route.cells[0], *route.cells.last().unwrap()], [problem.query.sources[0].cell, problem.query.goal]);
            prop_assert!(Method::new(&problem.settings.planning).caveat().is_some() || Some(route.cost) == problem.optimum());
        }
    }

    #[test]
    fn a_consistent_heuristic_expands_cells_at_their_best_g_in_order_of_f_up_to_the_optimum(seed: u64) {
        let mut problem = Problem::solvable(&mut Rng::with_seed(seed));
        problem.settings.planning.heuristic_weight = problem.settings.planning.heuristic_weight.min(1.0);
        if problem.settings.planning.connectivity == Connectivity::Eight {
            problem.settings.planning.heuristic = [Heuristic::Octile, Heuristic::Euclidean][seed as usize % 2];
        }
        prop_assert_eq!(Method::new(&problem.settings.planning).caveat(), None);
        let (_, search) = problem.run();
        prop_assert!(search.expansions().iter().all(|step| problem.best[problem.geometry.index(step.cell)] == Some(step.g)));
        let f: Vec<_> = search.expansions().iter().map(|step| problem.f(step.cell, step.g)).collect();
        prop_assert!(f.is_sorted());
        prop_assert_eq!(f.last().copied(), problem.optimum().map(u64::from));
    }

    #[test]
    fn a_better_informed_heuristic_skips_whatever_a_worse_one_does(seed: u64) {
        let mut problem = Problem::solvable(&mut Rng::with_seed(seed));
        (problem.settings.planning.heuristic, problem.settings.planning.heuristic_weight) = (Heuristic::Euclidean, 1.0);
        let (_, worse) = problem.run();
        problem.settings.planning.heuristic = Heuristic::Octile;
        for step in problem.run().1.expansions() {
            prop_assert!(worse.is_closed(step.cell) || problem.f(step.cell, step.g) >= problem.optimum().unwrap().into());
        }
    }

    #[test]
    fn a_weight_bounds_the_cost(seed: u64) {
        let mut problem = Problem::solvable(&mut Rng::with_seed(seed));
        problem.settings.planning.heuristic = Heuristic::Octile;
        let bound = problem.settings.planning.heuristic_weight.max(1.0) * f64::from(problem.optimum().unwrap());
        prop_assert!(f64::from(problem.run().0.unwrap().cost) <= bound);
    }

    #[test]
    fn bfs_takes_the_fewest_steps(seed: u64) {
        let mut problem = Problem::solvable(&mut Rng::with_seed(seed));
        problem.settings.planning.algorithm = Algorithm::Bfs;
        let (steps, costs) = (problem.query.steps, problem.costs());
        let neighbours = |&cell: &Cell| steps.directions().iter().filter_map(move |&to| steps.step(costs, cell, to).map(|_| cell.offset(to)));
        let fewest = pathfinding::prelude::bfs(&problem.query.sources[0].cell, neighbours, |&cell| cell == problem.query.goal);
        prop_assert_eq!(problem.run().0.unwrap().cells.len(), fewest.unwrap().len());
    }
}

#[test]
fn a_switch_of_algorithm_shows_its_own_route_with_a_note_if_that_may_be_dearer() {
    let mut world = World::new(OccupancyGrid::demo());
    for &algorithm in Algorithm::ALL.iter().chain(&[Algorithm::Astar]) {
        world.settings.planning.algorithm = algorithm;
        let plan = world.replan(DEMO_START.position, DEMO_GOAL.position);
        let fresh =
            World::with(OccupancyGrid::demo(), world.settings.clone()).plan(DEMO_START.position, DEMO_GOAL.position);
        assert_eq!(plan.poses, fresh.unwrap().poses);
        let warns = plan.notes.iter().any(|note| note.to_string().contains("may not be the cheapest"));
        assert_eq!(warns, matches!(algorithm, Algorithm::Bfs | Algorithm::Greedy | Algorithm::Local));
    }
}

#[test]
fn a_shuffle_depends_on_its_seed_alone() {
    let poses = |shuffle_seed| {
        let settings = settings!(
            planning.algorithm = Algorithm::Bfs,
            planning.shuffle_seed = shuffle_seed,
            planning.smooth = false
        );
        World::with(wall(), settings).plan(centre(5, 5), centre(25, 90)).unwrap().poses
    };
    assert!(poses(1) == poses(1) && poses(1) != poses(2));
}

#[test]
fn a_replay_only_grows_and_ends_on_the_whole_search() {
    for &algorithm in Algorithm::ALL {
        let world = World::with(OccupancyGrid::demo(), settings!(planning.algorithm = algorithm));
        let attempt = world.attempt(DEMO_START, DEMO_GOAL);
        let traces = [0.3, 0.6, 1.0].map(|progress| attempt.trace(progress));
        for pair in traces.windows(2) {
            assert!(
                pair[0].closed.len() < pair[1].closed.len()
                    && pair[0].closed.cells().all(|cell| pair[1].closed.contains(cell))
            );
            assert!(!pair[0].open.is_empty() && pair[0].open.cells().all(|cell| !pair[0].closed.contains(cell)));
        }
    }
}

#[test]
fn compare_prints_a_row_and_draws_a_panel_for_each_algorithm() {
    let folder = Folder::new();
    let run = folder.astar("compare --robot-radius 0 --inflation-radius 0 --picture sheet.png");
    let rows: Vec<Vec<_>> = run.out.lines().skip(1).map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(
        rows.iter().map(|row| row[0]).collect::<Vec<_>>(),
        ["astar", "classic", "dijkstra", "bfs", "greedy", "local"]
    );
    assert!(rows[..3].iter().all(|row| row[1..3] == ["19.588"; 2]), "{}", run.out);
    assert!(folder.image("sheet.png").width() > 1500);

    let run = folder.astar("compare map.yaml --start 1,1 --goal 4,1 --robot-radius 0.3");
    assert!(
        run.status == 1 && run.out.matches("no_valid_path").count() == 7 && run.out.contains("narrows"),
        "{}",
        run.out
    );
}

#[test]
fn an_animation_grows_and_ends_on_the_path() {
    let folder = Folder::new();
    assert_eq!(folder.astar("plan --algorithm dijkstra --animation search.gif").status, 0);
    let file = std::io::BufReader::new(std::fs::File::open(folder.0.path().join("search.gif")).unwrap());
    let frames = image::codecs::gif::GifDecoder::new(file).unwrap().into_frames().collect_frames().unwrap();
    let count = |index: usize, wanted: fn([u8; 4]) -> bool| {
        frames[index].buffer().pixels().take(500 * 500).filter(|pixel| wanted(pixel.0)).count()
    };
    let yellow = [0, 20, 39].map(|index| count(index, |[red, green, blue, _]| red > 200 && green > 180 && blue < 150));
    assert!(yellow[0] < yellow[1] && yellow[1] < yellow[2]);
    assert_eq!([38, 39].map(|index| count(index, |[red, green, ..]| red > 180 && green < 80) > 0), [false, true]);
}

#[test]
fn a_scenario_exits_with_1_if_a_length_differs() {
    let folder = Folder::new();
    folder.write("tiny.map", "type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n.T.\r\n...\r\n\r\n");
    let run = |size: &str, length: &str| {
        folder.write("tiny.scen", format!("version 1\n0\tmaps/dao/tiny.map\t{size}\t0\t0\t2\t0\t{length}\n\n"));
        folder.astar("scenario tiny.scen")
    };
    assert!(run("3\t2", "4.00").out.starts_with("1 of 1 lengths equal"));
    let wrong = run("3\t2", "2.83");
    assert!(wrong.status == 1 && wrong.out.starts_with("query 1: published 2.830, found 4.000"));
    assert!(run("4\t2", "4").log.contains("is 3 x 2 cells, but the scenario is for 4 x 2"));
}

#[test]
#[ignore = "needs ../shared"]
fn the_exact_searches_give_the_published_lengths() {
    let files = std::fs::read_dir(shared("movingai")).unwrap().map(|entry| entry.unwrap().path());
    let scenarios: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|extension| extension == "scen")).collect();
    assert_eq!(scenarios.len(), 9);
    for scenario in scenarios {
        for sample in ["--every 50", "--every 700 --algorithm classic", "--every 700 --algorithm dijkstra"] {
            let run = Folder::new().astar(&format!("scenario {} {sample}", scenario.display()));
            assert_eq!(run.status, 0, "{}{}", run.out, run.log);
        }
    }
}
