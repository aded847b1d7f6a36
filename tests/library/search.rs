//! The tile search against a plain Dijkstra.

use std::cell::Cell as Counter;

use astar_planner::internals::*;
use fastrand::Rng;
use fearless_simd::Level;
use proptest::prelude::*;

use crate::plain;
use crate::support::*;

/// Every set of vector instructions that this machine has.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser =
        [best.as_sse2().map(Level::Sse2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser = [None];
    lesser.into_iter().flatten().chain([best]).collect()
}

/// Patches of one cost and of noise, on a grid whose sides are often next to a multiple of the tiles' stride.
pub fn random_costs(rng: &mut Rng, largest: usize) -> (Geometry, Vec<u8>) {
    let mut side =
        || if rng.bool() { rng.usize(1..largest) } else { (15 * rng.usize(..largest / 15) + rng.usize(..3)).max(1) };
    let geometry = geometry(side(), side());
    let mut costs = vec![[0, 0, 40, 255][rng.usize(..4)]; geometry.window().area()];
    for _ in 0..rng.usize(..40) {
        let mut side = || [1, rng.i32(1..8), rng.i32(1..largest as i32)][rng.usize(..3)];
        let (width, height) = (side(), side());
        let patch = Window::new(random_cell(rng, &geometry), width, height).intersection(geometry.window());
        let (kind, level) = (rng.usize(..6), rng.u8(..));
        for cell in patch.cells() {
            let speck = if rng.u8(..3) == 0 { 254 } else { 0 };
            costs[geometry.index(cell)] = [254, 0, level, 255, rng.u8(..), speck][kind];
        }
    }
    (geometry, costs)
}

pub fn random_query(rng: &mut Rng, costs: CostView, most_sources: usize) -> Option<Query> {
    let steps = StepCosts::new(
        &settings!(
            planning.cost_travel_multiplier = [0.0, 0.3, 4.0, 4.0, 100.0][rng.usize(..5)],
            planning.allow_unknown = rng.u8(..4) > 0,
            planning.connectivity = if rng.u8(..4) == 0 { Connectivity::Four } else { Connectivity::Eight }
        )
        .planning,
    );
    let passable = |rng: &mut Rng| {
        (0..100).map(|_| random_cell(rng, costs.geometry())).find(|&cell| steps.passable(costs.cost(cell)))
    };
    let sources =
        (0..rng.usize(1..=most_sources)).map(|index| Some(Source { cell: passable(rng)?, cost: index as u32 * 3000 }));
    Some(Query { steps, sources: sources.collect::<Option<_>>()?, goal: passable(rng)? })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn routes_and_traces_equal_dijkstras_at_every_instruction_level(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let mut searches: Vec<_> = levels().into_iter().map(TileSearch::with_level).collect();
        // Several maps for each search, so that it has to forget the last.
        for largest in [if seed.is_multiple_of(8) { 400 } else { 100 }, 50] {
            let (geometry, bytes) = random_costs(&mut rng, largest);
            let costs = bare(&geometry, &bytes);
            let Some(query) = random_query(&mut rng, costs, 3) else { continue };
            let best = plain::dijkstra(costs, &query);
            for search in &mut searches {
                let found = search.search(costs, &query, Limits::NONE);
                prop_assert_eq!(found.clone().map(|route| route.cost), best[geometry.index(query.goal)].ok_or(NoRoute::Disconnected));
                let Ok(route) = found else { continue };
                let steps = query.steps.route_cost(costs, &route.cells).unwrap() as u32;
                let source = Source { cell: route.cells[0], cost: route.cost - steps };
                prop_assert!(query.sources.contains(&source));
                prop_assert_eq!(route.cells.last(), Some(&query.goal));
            }

            let Ok(route) = searches[0].search(costs, &query, Limits::NONE) else { continue };
            let trace = searches[0].trace(costs, 1.0);
            let must_close = |cell| best[geometry.index(cell)].is_some_and(|g| g + query.steps.lower_bound(cell, query.goal) < route.cost);
            let mut closed: Vec<_> = geometry.window().cells().filter(|&cell| must_close(cell)).chain(route.cells.clone()).collect();
            closed.sort_by_key(|cell| (cell.y, cell.x));
            closed.dedup();
            prop_assert_eq!(trace.closed.cells().collect::<Vec<_>>(), closed);
            let is_open = |&cell: &Cell| {
                let leads_in = |&step| trace.closed.contains(cell.offset(step)) && query.steps.step(costs, cell, step).is_some();
                !trace.closed.contains(cell) && query.steps.directions().iter().any(leads_in)
            };
            prop_assert_eq!(trace.open.cells().collect::<Vec<_>>(), geometry.window().cells().filter(is_open).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_bounded_search_from_either_end_finds_the_cheapest_route_or_that_it_is_too_dear(seed: u64) {
        let (mut rng, mut search) = (Rng::with_seed(seed), TileSearch::default());
        let (geometry, bytes) = random_costs(&mut rng, 150);
        let costs = bare(&geometry, &bytes);
        let Some(mut query) = random_query(&mut rng, costs, 2) else { return Ok(()) };
        query.sources[0].cost = rng.u32(..2000);
        let Some(best) = plain::dijkstra(costs, &query)[geometry.index(query.goal)] else { return Ok(()) };
        let known = search.search(costs, &query, Limits::NONE).unwrap();
        let closed: Vec<_> = search.trace(costs, 1.0).closed.cells().collect();
        // Reversed, the known route often points to the other end.
        let reversed = Route { cells: known.cells.iter().rev().copied().collect(), ..known };
        for hint in [known, reversed] {
            prop_assert_eq!(search.search_below(costs, &query, &hint, best, Limits::NONE), Ok(None));
            let route = search.search_below(costs, &query, &hint, best + rng.u32(1..5000), Limits::NONE).unwrap().unwrap();
            let steps = query.steps.route_cost(costs, &route.cells).unwrap() as u32;
            let source = Source { cell: route.cells[0], cost: best - steps };
            prop_assert!(query.sources.contains(&source));
            prop_assert_eq!((route.cost, route.cells.last()), (best, Some(&query.goal)));
            prop_assert_eq!(&search.trace(costs, 1.0).closed.cells().collect::<Vec<_>>(), &closed);
        }
    }

    #[test]
    fn closed_discs_count_as_walls(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let (geometry, bytes) = random_costs(&mut rng, 100);
        let discs = [(); 4].map(|()| Disc { centre: random_cell(&mut rng, &geometry), radius: rng.f64() * 18.0 });
        let is_closed = |cell| discs.iter().any(|disc| disc.contains(cell));
        let walled: Vec<_> = geometry.window().cells().zip(&bytes).map(|(cell, &cost)| if is_closed(cell) { 254 } else { cost }).collect();
        let Some(query) = random_query(&mut rng, bare(&geometry, &walled), 3) else { return Ok(()) };
        let best = plain::dijkstra(bare(&geometry, &walled), &query)[geometry.index(query.goal)];
        let found = TileSearch::default().search_around(bare(&geometry, &bytes), &query, &discs, 0, Limits::NONE);
        prop_assert!(!found.iter().any(|route| route.cells.iter().copied().any(is_closed)));
        prop_assert_eq!(found.map(|route| route.cost), best.ok_or(NoRoute::Disconnected));
    }
}

#[test]
fn a_bounded_search_starts_from_the_end_that_the_detour_is_at() {
    let (geometry, mut search) = (geometry(1000, 600), TileSearch::default());
    let mut bytes = vec![0; geometry.window().area()];
    for cell in Window::new(Cell::new(950, 200), 2, 200).cells() {
        bytes[geometry.index(cell)] = 254;
    }
    let (costs, ends) = (bare(&geometry, &bytes), [Cell::new(20, 300), Cell::new(970, 300)]);
    let tiles = [[0, 1], [1, 0]].map(|[from, to]| {
        let query = query(&Settings::default(), ends[from], ends[to]);
        let known = search.search(costs, &query, Limits::NONE).unwrap();
        let whole = search.tiles_touched();
        search.search_below(costs, &query, &known, known.cost, Limits::NONE).unwrap();
        (whole, search.tiles_touched())
    });
    let [(towards_wall, bounded_towards), (from_wall, bounded_from)] = tiles;
    assert!(3 * from_wall < towards_wall && bounded_towards.max(bounded_from) <= from_wall, "{tiles:?}");
}

fn query(settings: &Settings, start: Cell, goal: Cell) -> Query {
    Query { steps: StepCosts::new(&settings.planning), sources: vec![start.into()], goal }
}

#[test]
fn a_step_costs_its_length_weighted_by_both_cells() {
    let (geometry, steps) = (geometry(2, 2), StepCosts::new(&Planning::default()));
    let cost = |bytes: [u8; 4], step| {
        steps.step(bare(&geometry, &bytes), Cell::new(0, 0), step).map(|cost| f64::from(cost) / f64::from(FREE_STEP))
    };
    assert_close(cost([0, 126, 0, 0], (1, 0)).unwrap(), 2.0, 1e-3);
    assert_close(cost([252, 0, 0, 255], (1, 1)).unwrap(), 5.0 * 2_f64.sqrt(), 1e-3);
    assert_eq!(cost([0, 253, 0, 0], (1, 1)), None);
}

#[test]
fn a_route_too_costly_to_count_is_not_called_missing() {
    let geometry = geometry(30_000, 1);
    let bytes = vec![252; 30_000];
    let settings = settings!(planning.cost_travel_multiplier = 100.0);
    let query = query(&settings, Cell::new(0, 0), Cell::new(29_999, 0));
    assert_eq!(TileSearch::default().search(bare(&geometry, &bytes), &query, Limits::NONE), Err(NoRoute::TooCostly));
}

#[test]
fn cancelling_stops_a_search_under_way() {
    let geometry = geometry(2000, 2000);
    let bytes = vec![100; 2000 * 2000];
    let asked = Counter::new(0);
    let limits = Limits { deadline: None, cancelled: &|| asked.replace(asked.get() + 1) == 3 };
    let mut search = TileSearch::default();
    let query = query(&Settings::default(), Cell::new(0, 0), Cell::new(1999, 1999));
    assert_eq!(search.search(bare(&geometry, &bytes), &query, limits), Err(NoRoute::Cancelled));
    assert!((1..400).contains(&search.tiles_touched()));
}

#[test]
fn open_ground_is_crossed_without_sweeping_all_the_tiles_of_equal_key() {
    let (geometry, mut search) = (geometry(3000, 3000), TileSearch::default());
    let mut bytes = vec![0; geometry.window().area()];
    let query = query(&Settings::default(), Cell::new(20, 20), Cell::new(2980, 1500));
    // The cheapest routes cover 10,000 tiles, and one of them crosses about 300.
    search.search(bare(&geometry, &bytes), &query, Limits::NONE).unwrap();
    assert!(search.tiles_touched() < 1000, "{}", search.tiles_touched());

    // The same when the way first leads round a wall.
    for cell in Window::new(Cell::new(40, 0), 2, 100).cells() {
        bytes[geometry.index(cell)] = 254;
    }
    search.search(bare(&geometry, &bytes), &query, Limits::NONE).unwrap();
    assert!(search.tiles_touched() < 1500, "{}", search.tiles_touched());
}
