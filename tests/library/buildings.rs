//! Bodies in real buildings.

use std::f64::consts::PI;

use astar_planner::internals::*;
use fastrand::Rng;

use crate::inspector::{Inspector, OFFSET, RECT, polygon, reversed};
use crate::support::*;

/// Every trip is planned exactly if the robot may reverse. By default nearly all are, and a refusal says that it may not.
fn check_tight_trips(mut world: World, trips: &[(Request, f64)]) {
    world.settings.planning.max_planning_time = 60.0;
    let inspector = Inspector::new(&world);
    let anywhere =
        Planner::new(&Planning { reversing: Reversing::Anywhere, tolerance: 0.0, ..world.settings.planning.clone() });
    let mut planned = 0;
    for (request, known_length) in trips {
        let plan = anywhere.plan(&world.costmap, request).into_result().unwrap();
        inspector.assert_promise(request, &plan);
        assert!(plan.length() <= 1.2 * known_length + 2.0, "{request:?}: {} m", plan.length());

        let attempt = world.planner().plan(&world.costmap, request);
        match attempt.explained() {
            Ok(plan) => inspector.assert_promise(request, plan),
            Err(error) => assert!(error.message.contains("can only be entered backwards"), "{error}"),
        }
        planned += usize::from(attempt.result().is_ok());
    }
    assert!(planned * 10 >= trips.len() * 9, "{planned} of {}", trips.len());
}

#[test]
#[ignore = "needs ../shared"]
fn the_recorded_tight_trips_are_planned_and_short() {
    for (name, (robot, corners)) in ["nav2_depot", "nav2_warehouse"]
        .into_iter()
        .flat_map(|name| [("rect", RECT), ("offset", OFFSET)].map(|robot| (name, robot)))
    {
        let mut table = csv::Reader::from_path(shared(&format!("cases/{name}.tight_{robot}.csv"))).unwrap();
        let trip = |[x, y, yaw, to_x, to_y, to_yaw, length]: [f64; 7]| {
            (Request::new((x, y, yaw), (to_x, to_y, to_yaw)), length)
        };
        let trips: Vec<_> = table.deserialize().map(|row| trip(row.unwrap())).collect();
        check_tight_trips(World::with(shared_map(name), polygon(corners)), &trips);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn so_are_tight_trips_in_other_buildings() {
    for (name, corners) in
        ["aws_house", "isaac_hospital", "cob_plant"].into_iter().flat_map(|name| [(name, RECT), (name, OFFSET)])
    {
        let (world, rng) = (
            World::with(shared_map(name), changed!(polygon(corners), planning.allow_unknown = false)),
            &mut Rng::with_seed(1),
        );
        let (inspector, round) = (
            Inspector::new(&world),
            World::with(shared_map(name), settings!(robot.robot_radius = 0.5, planning.allow_unknown = false)),
        );
        let parked = |rng: &mut Rng| {
            inspector.random_pose(rng, |pose| inspector.keeps(pose, 0.03) && !inspector.keeps(pose, 0.1))
        };
        let requests = std::iter::repeat_with(|| parked(rng).zip(parked(rng)))
            .flatten()
            .map(|(start, goal)| Request::new(start, goal));
        // Where a wide circle gets through, so does the body, with a manoeuvre at each end.
        let trips: Vec<_> = requests
            .filter_map(|request| Some((round.ask(&request).ok()?.length() + 3.0, request)))
            .map(|(length, request)| (request, length))
            .take(30)
            .collect();
        check_tight_trips(world, &trips);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn nobody_reverses_far_or_drives_round_the_block() {
    let mut world =
        World::with(shared_map("nav2_warehouse"), polygon(&[(0.8, 0.3), (0.0, 0.3), (0.0, -0.3), (0.8, -0.3)]));
    for reversing in [Reversing::ToLeave, Reversing::Anywhere] {
        world.settings.planning.reversing = reversing;
        assert!(reversed(&world.inspected((-14.424, 15.819, PI), (-14.502, 3.838, 0.24))) < 3.0);
    }
    let world = World::with(shared_map("isaac_hospital"), polygon(RECT));
    assert!(reversed(&world.inspected((-26.0, 8.15, -2.424), (-23.0, 9.25, 2.919))) < 1.0);
    assert!(world.inspected((-22.0, 10.0, PI), (-23.0, 9.25, 2.919)).length() < 3.0);
}

#[test]
#[ignore = "needs ../shared"]
fn a_path_between_clear_ends_does_not_graze() {
    let world = World::with(shared_map("nav2_depot"), polygon(RECT));
    let (inspector, mut table) =
        (Inspector::new(&world), csv::Reader::from_path(shared("nav2/smac/nav2_depot.queries.csv")).unwrap());
    let mut clear = 0;
    for row in table.deserialize() {
        let row: std::collections::HashMap<String, f64> = row.unwrap();
        let [start, goal] = ["start", "goal"]
            .map(|end| Pose::new(row[&format!("{end}_x")], row[&format!("{end}_y")], row[&format!("{end}_yaw")]));
        let (request, is_clear) =
            (Request::new(start, goal), inspector.keeps(start, 0.03) && inspector.keeps(goal, 0.03));
        let plan = world.ask(&request).unwrap();
        inspector.assert_promise(&request, &plan);
        assert!(!(is_clear && inspector.grazes(&request, &plan)), "{request:?}");
        clear += u32::from(is_clear);
    }
    assert!(clear > 80);
}

#[test]
#[ignore = "needs ../shared"]
fn a_large_round_robot_does_not_hit_on_a_coarse_map_and_a_rack_is_called_enclosed() {
    World::with(shared_map("willow"), settings!(robot.robot_radius = 0.5)).inspected((28.519, 2.732), (37.698, 38.607));
    let why = World::with(shared_map("nav2_warehouse"), polygon(RECT)).explain((0.0, 0.0, 0.0), (-2.0, -12.0, 1.57));
    assert!(matches!(why, Explanation::Enclosed { place: Place::Goal, .. }), "{why}");
}
