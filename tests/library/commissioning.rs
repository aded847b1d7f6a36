//! The distance table and reach, in the library and on the command line.

use std::cell::Cell as Counter;

use astar_planner::internals::*;

use crate::cli::Folder;
use crate::inspector::rectangle;
use crate::support::*;

fn cart() -> Settings {
    rectangle(0.6, 0.4)
}

#[test]
fn a_flood_finds_the_cost_that_a_search_for_each_goal_does() {
    holds(60, 300, |rng| {
        let world = World::with(random_map(rng, 260), settings!(robot.robot_radius = 0.05));
        let (costs, steps, mut flood) = (world.costmap.view(), StepCosts::new(&Planning::default()), Flood::default());
        let Some(start) = world.random_floor(rng) else { return 0 };
        let goals: Vec<_> = (0..8).filter_map(|_| world.random_floor(rng)).collect();
        for &goal in &goals {
            let query = Query { steps, sources: vec![start.into()], goal };
            let found = flood.search(costs, &query, Limits::NONE);
            let expected = TileSearch::default().search(costs, &query, Limits::NONE).map(|route| route.cost);
            assert_eq!(found.clone().map(|route| route.cost), expected);
            if let Ok(Route { cells, cost }) = found {
                assert_eq!((cells[0], cells[cells.len() - 1]), (start, goal));
                assert_eq!(steps.route_cost(costs, &cells), Some(cost.into()));
            }
        }
        goals.len() as u32
    });
}

/// Returns how many pairs have a length.
fn assert_matrix_matches_plans(world: &World, stations: &[Stop]) -> u32 {
    let (matrix, mut found) = (world.planner().matrix(&world.costmap, stations).unwrap(), 0);
    for (from, to) in (0..stations.len()).flat_map(|from| (0..stations.len()).map(move |to| (from, to))) {
        let planned = if from == to { Ok(0.0) } else { world.plan(stations[from], stations[to]).map(|it| it.length()) };
        let gaps: Vec<_> = matrix.gaps.iter().filter(|gap| gap.pairs.contains(&(from, to))).collect();
        match planned {
            Ok(length) => assert_close(matrix.lengths[from][to].unwrap(), length, 0.03 * length),
            Err(error) => assert_eq!((matrix.lengths[from][to], gaps[0].error.failure), (None, error.failure)),
        }
        assert_eq!(gaps.len(), usize::from(matrix.lengths[from][to].is_none()));
        found += u32::from(from != to && gaps.is_empty());
    }
    found
}

#[test]
fn a_matrix_has_the_lengths_and_failures_of_plans() {
    holds(40, 200, |rng| {
        let world = World::with(random_map(rng, 140), settings!(robot.robot_radius = 0.1));
        let geometry = world.costmap.geometry();
        assert_matrix_matches_plans(&world, &[0; 5].map(|_| geometry.centre(random_cell(rng, geometry)).into()))
    });
}

#[test]
fn a_matrix_serves_every_drive() {
    let stations = [(1.0, 1.0, 0.0).into(), (4.0, 1.2, 1.57).into(), (1.2, 4.0).into()];
    let omni = changed!(cart(), planning.allow_sideways = true);
    for settings in [settings!(planning.minimum_turning_radius = 0.4), cart(), omni] {
        assert_eq!(assert_matrix_matches_plans(&World::with(door(20), settings), &stations), 6);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_matrix_has_the_lengths_of_plans_on_real_maps() {
    for name in ["nav2_warehouse", "isaac_hospital", "nav2_100by100_20"] {
        let (world, rng) = (World::new(shared_map(name)), &mut fastrand::Rng::with_seed(1));
        let stations = [0; 20].map(|_| world.costmap.geometry().centre(world.random_floor(rng).unwrap()).into());
        assert!(assert_matrix_matches_plans(&world, &stations) > 100);
    }
}

#[test]
fn a_matrix_reports_progress_and_refuses_what_is_too_much() {
    let (world, stations, pairs) = (World::new(door(20)), [(1.0, 1.0).into(), (4.0, 1.0).into()], Counter::new(0));
    let run = |stations: &[Stop], options| world.planner().matrix_with(&world.costmap, stations, options);
    let count = || pairs.set(pairs.get() + 1);
    run(&stations, MatrixOptions { progress: Some(&count), cancelled: None }).unwrap();
    assert_eq!(pairs.get(), 4);
    let cancelled = run(&stations, MatrixOptions { progress: None, cancelled: Some(&|| true) });
    assert_eq!(cancelled.unwrap_err().failure, Failure::Cancelled);
    for stations in [vec![stations[0]; Matrix::MAX_STATIONS + 1], vec![(f64::NAN, 0.0).into()]] {
        assert_eq!(run(&stations, MatrixOptions::default()).unwrap_err().failure, Failure::BadInput);
    }
}

#[test]
fn reach_holds_the_floor_that_a_plain_flood_does() {
    holds(60, 40, |rng| {
        let settings = settings!(robot.robot_radius = 0.2 * rng.f64(), planning.allow_unknown = rng.bool());
        let world = World::with(random_map(rng, 150), settings);
        let (Some(start), geometry) = (world.random_floor(rng), world.costmap.geometry()) else { return 0 };
        let reach = world.planner().reach(&world.costmap, geometry.centre(start)).unwrap();
        let around = |&cell: &Cell| Cell::STEPS[..4].iter().map(move |&step| cell.offset(step));
        let flooded: std::collections::HashSet<_> =
            pathfinding::prelude::bfs_reach(start, |cell| around(cell).filter(|&it| world.is_passable(it))).collect();
        for cell in geometry.window().cells() {
            let (is_floor, is_flooded) = (world.costmap.view().cost(cell) <= MAX_GRADED, flooded.contains(&cell));
            assert_eq!(reach.reachable.contains(cell), is_floor && is_flooded);
            assert_eq!(reach.unreachable.contains(cell), is_floor && !is_flooded);
        }
        assert!(reach.passages.is_sorted_by(|a, b| a.width <= b.width));
        for passage in &reach.passages {
            assert_eq!(passage.passes, flooded.contains(&geometry.cell_at(passage.at).unwrap()));
        }
        1
    });
}

#[test]
fn a_passage_is_the_widest_door_and_as_wide_as_an_explanation_says() {
    for cells in 5..=30 {
        let world = World::new(with(door(cells), block(50..=50, 10..=13), 0));
        let reach = world.planner().reach(&world.costmap, (1.0, 1.0)).unwrap();
        assert_eq!(reach.unreachable.is_empty(), cells >= 9);
        let [passage] = &reach.passages[..] else {
            assert!(reach.passages.is_empty() && cells > 18, "{reach}");
            continue;
        };
        assert_close(passage.at.distance(centre(50, 46 + cells / 2)), 0.0, 0.08);
        assert_eq!((passage.passes, passage.margin > 0.0), (cells >= 9, cells >= 9));
        if !passage.passes {
            let Explanation::TooNarrow { radius, .. } = world.explain((1.0, 1.0), (4.0, 1.0)) else { panic!() };
            assert_close(passage.width, 2.0 * radius, 1e-9);
        }
    }
}

#[test]
fn every_door_out_of_the_starts_room_is_listed() {
    let walls = with(with(open(150), block(50..=50, 0..=149), 100), block(100..=100, 0..=149), 100);
    let world = World::new(with(with(walls, block(50..=50, 70..=76), 0), block(100..=100, 70..=74), 0));
    let reach = world.planner().reach(&world.costmap, centre(75, 20)).unwrap();
    let doors: Vec<_> = reach.passages.iter().map(|passage| (passage.at, passage.passes)).collect();
    assert_eq!(doors, [(centre(100, 72), false), (centre(50, 73), false)]);
}

#[test]
fn reach_drives_a_body_through_its_passages() {
    // Two rooms, and between them a corridor 0.65 m wide with a corner.
    let floor = [block(2..=60, 2..=60), block(60..=110, 25..=37), block(98..=110, 25..=90), block(70..=137, 85..=137)];
    let map = floor.into_iter().fold(OccupancyGrid::filled(geometry(140, 140), 100), |map, part| with(map, part, 0));
    let long = rectangle(1.6, 0.4);
    for (settings, passes) in [(cart(), true), (long, false)] {
        let world = World::with(map.clone(), changed!(settings, planning.max_planning_time = 60.0));
        let reach = world.planner().reach(&world.costmap, (1.5, 1.5, 0.0)).unwrap();
        assert_eq!(reach.reachable.contains(Cell::new(100, 110)), passes, "{reach}");
        assert_eq!(reach.passages.iter().all(|passage| passage.passes), passes, "{reach}");
        assert_eq!(reach.passages.iter().any(|passage| passage.obstacle.is_some()), !passes, "{reach}");
    }
}

#[test]
fn the_table_and_reach_keep_to_zones() {
    let folder = Folder::new();
    let door_zone = "{name: door, kind: one_way, yaw: 0, polygon: [[2, 1], [3, 1], [3, 4], [2, 4]]}";
    let stairs = "{name: stairs, kind: keepout, polygon: [[0, 4], [1, 4], [1, 5], [0, 5]]}";
    folder.write("zones.yaml", format!("zones: [{door_zone}, {stairs}]"));
    let zones = Zones::load(folder.0.path().join("zones.yaml")).unwrap();
    let stations = [(1.0, 1.0).into(), (4.0, 1.0).into(), (4.0, 4.0).into()];
    for robot in [Settings::default(), cart()] {
        let world = World::with(door(16), changed!(robot, planning.zones_file = zones.clone()));
        assert_eq!(assert_matrix_matches_plans(&world, &stations), 4);
        let matrix = world.planner().matrix(&world.costmap, &stations).unwrap();
        assert!(matrix.gaps[0].error.message.contains("zone `door`"), "{:?}", matrix.gaps);

        let [along, against] = [0, 1].map(|from| world.planner().reach(&world.costmap, stations[from]).unwrap());
        assert!(along.unreachable.is_empty() && !along.reachable.contains(Cell::new(10, 90)), "{along}");
        assert!(against.unreachable.contains(Cell::new(20, 20)), "{against}");
        assert_eq!([along.passages[0].passes, against.passages[0].passes], [true, false]);
    }
}

#[test]
fn the_table_leaves_gaps_and_says_why() {
    let folder = Folder::new();
    folder.write("s.csv", "Site 4\n\nY;Name;X\n1;dock;1\n2,5;Büro, 2;1\n1;007;4\n9;=1+1;9\n");
    let run = folder.astar("matrix map.yaml --stations s.csv --robot-radius 0.3");
    let rows: Vec<_> = run.out.lines().collect();
    assert_eq!(rows[0], "\u{feff}from,dock,\"Büro, 2\",\"=\"\"007\"\"\",\"=\"\"=1+1\"\"\"");
    assert_eq!((run.status, rows[1], rows.len()), (0, "dock,0.000,1.500,,", 5));
    assert!(run.log.contains("the widest route narrows") && run.log.contains("outside the map"), "{}", run.log);
    let plain = folder.astar("matrix map.yaml --stations s.csv --plain-names");
    assert!(plain.out.starts_with("from,dock,\"Büro, 2\",007,=1+1\n"), "{}", plain.out);
}

#[test]
fn a_bad_stations_file_names_the_line_and_the_cause() {
    let folder = Folder::new();
    let too_many = (0..=Matrix::MAX_STATIONS).fold("name,x,y".to_owned(), |text, name| format!("{text}\n{name},1,1"));
    for (text, cause) in [
        ("name,x,y\na,1,1\na,2,2", "line 3: there is a station `a` already"),
        ("name,x,y\n,1,1", "line 2: name is missing"),
        ("name,x,y\na,1,#N/A", "line 2: y must be a finite number"),
        ("x,y\n1,1", "no line names the columns name, x, y"),
        ("name,x,y\n", "there is no station"),
        (&too_many, "the limit is 2000 stations"),
    ] {
        folder.write("s.csv", text);
        let run = folder.astar("matrix map.yaml --stations s.csv");
        assert!(run.status == 2 && run.out.is_empty() && run.log.contains(cause), "{}", run.log);
    }
}

#[test]
fn reach_comes_as_text_json_and_a_picture() {
    let (folder, command) = (Folder::new(), "reach map.yaml --start 1,1 --robot-radius 0.3");
    let text = folder.astar(&format!("{command} --picture reach.png")).out;
    assert!(text.contains("1  fails   width 0.50 m  margin -0.1"), "{text}");
    let json = folder.astar(&format!("{command} --json")).json().remove(0);
    assert_close(json["passages"][0]["x"].as_f64().unwrap(), 2.525, 1e-6);
    assert_close(json["unreachable_area"].as_f64().unwrap(), 10.8, 0.3);
    let picture = folder.image("reach.png").into_rgb8();
    let [left, right] = [1, 3].map(|quarter| picture.get_pixel(picture.width() * quarter / 4, 300).0);
    assert!(left[1] > left[0] && right[0] > right[1], "green and orange, not {left:?} and {right:?}");

    let outside = folder.astar("reach map.yaml --start 9,9 --json");
    assert_eq!((outside.status, outside.json()[0]["error"].as_str()), (1, Some("start_outside_map")));
}

#[test]
fn queries_keep_their_names_and_share_a_picture() {
    let folder = Folder::new();
    folder.write("q.csv", "name,start_x,start_y,goal_x,goal_y\n007,1,1,4,1\n,1,4,4,4\n");
    let answers = folder.astar("plan map.yaml --queries q.csv --picture all.png").json();
    assert_eq!((answers[0]["name"].as_str(), answers[1].get("name")), (Some("007"), None));
    let shows =
        |file, colour: [u8; 3]| folder.image(file).into_rgb8().pixels().filter(|it| it.0 == colour).count() > 400;
    assert!(shows("all.png", [230, 0, 0]) && shows("all.png", [20, 70, 220]));
    folder.astar("costmap map.yaml --picture costs.png");
    assert!(shows("costs.png", [0, 0, 0]) && shows("costs.png", [165, 165, 170]));
}
