//! Awkward work, each beside the ordinary work that it should not be much slower than.

use astar_planner::internals::*;
use fearless_simd::Level;

use crate::case::{Case, inflate, mean, median_time, quantile, time};
use crate::{Filter, costmaps, maps};

const PASSES: usize = 5;

pub fn table(_: &Filter) {
    println!("| Work | ms | Beside | ms | Ratio |\n|---|---|---|---|---|");
    row("One scan to updated costs, 16 M cells", costmaps::scan_ms(4000), "0.2 M cells", costmaps::scan_ms(450));
    sealed_pockets();
    let (name, map) = maps::real("nav2_warehouse")
        .map_or_else(|| ("offices", maps::offices(1500, 0.05)), |map| ("nav2_warehouse", map));
    let case = Case::new(name, map, Settings::default());
    plans(name, &case);
    instruction_sets(name, &case);
}

fn row(work: &str, work_ms: f64, other: &str, other_ms: f64) {
    println!("| {work} | {work_ms:.3} | {other} | {other_ms:.3} | {:.3} |", work_ms / other_ms);
}

fn sealed_pockets() {
    let mut map = maps::yard(4000);
    let mut enclose = |window: Window| {
        map.fill(window.grown(1), OccupancyGrid::OCCUPIED);
        map.fill(window, OccupancyGrid::FREE);
    };
    enclose(Window::new(Cell::new(1970, 1970), 60, 60));
    // From this corner, the search has to flood all the rest to be sure.
    enclose(Window::new(Cell::new(3400, 3400), 600, 600));
    map.fill(Window::new(Cell::new(0, 0), 60, 60), OccupancyGrid::FREE);
    let (settings, planner) = (Settings::default(), Planner::default());
    let costmap = inflate(map, &settings).unwrap();
    let refuse = |ends: [i32; 2], explain: bool| {
        let [start, goal] = ends.map(|place| costmap.geometry().centre(Cell::new(place, place)));
        median_time(|| {
            let attempt = planner.plan(costmap.view(), &Request::new(start, goal));
            attempt.result().unwrap_err();
            explain.then(|| attempt.explain().unwrap())
        })
    };
    let flood = refuse([30, 3700], false);
    row("Goal sealed in a 3 m pocket, 16 M cells", refuse([30, 2000], false), "a full flood", flood);
    row("Start sealed in it", refuse([2000, 30], false), "a full flood", flood);
    row("Goal sealed in it, with the explanation", refuse([30, 2000], true), "a full flood", flood);
}

fn plans(name: &str, case: &Case) {
    let (costs, planner) = (case.costmap.view(), Planner::default());
    let plan = |costs, ends| planner.plan(costs, &Case::request(ends)).result().is_ok();
    let times = case.time_each(PASSES, |ends| plan(costs, ends));
    let (usual, label) = (mean(&times), format!("a mean plan on {name}"));
    row("The 99th percentile plan", quantile(times, 0.99), &label, usual);

    let first_plan = |&ends| {
        let costmap = inflate(case.costmap.map().clone(), &case.settings).unwrap();
        time(|| Planner::default().plan(costmap.view(), &Case::request(ends)).result().is_ok())
    };
    row(
        "A new planner's first plan on a new map",
        mean(&case.ends.iter().map(first_plan).collect::<Vec<_>>()),
        &label,
        usual,
    );

    let foreign = CostView::new(case.costmap.geometry(), case.costmap.view().costs(), costs.robot());
    row(
        "A plan on bare costs, as in the plugin",
        mean(&case.time_each(PASSES, |ends| plan(foreign, ends))),
        &label,
        usual,
    );

    let markers = |&ends| {
        let attempt = planner.plan(costs, &Case::request(ends));
        time(|| Scene::default().markers(Some(costs), Some(&attempt), 1.0))
    };
    row(
        "Building the markers, after the path has gone out",
        mean(&case.ends.iter().map(markers).collect::<Vec<_>>()),
        &label,
        usual,
    );
}

fn instruction_sets(name: &str, case: &Case) {
    let search_ms = |level| {
        let mut search = TileSearch::with_level(level);
        mean(&case.time_each(PASSES, |ends| search.search(case.costmap.view(), &case.query(ends), Limits::NONE)))
    };
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser = [("AVX2", best.as_avx2().map(Level::Avx2)), ("SSE4.2", best.as_sse4_2().map(Level::Sse4_2))];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser: [(&str, Option<Level>); 0] = [];
    for (set, level) in lesser.into_iter().filter_map(|(set, level)| Some((set, level?))) {
        row(
            &format!("The search with only {set}"),
            search_ms(level),
            &format!("the best instructions, on {name}"),
            search_ms(best),
        );
    }
}
