//! Failures that planners' users report, each as a small map with its right outcome.

use crate::support::*;
use crate::{map_files, plain};
use astar_planner::internals::*;

fn end(plan: &Plan) -> Point {
    plan.poses.last().unwrap().position
}

#[test]
fn the_demo_map_has_its_two_known_lengths() {
    for (connectivity, cells) in [(Connectivity::Eight, 97.941_125), (Connectivity::Four, 112.0)] {
        let world = World::with(
            OccupancyGrid::demo(),
            changed!(point_robot(), planning.connectivity = connectivity, planning.smooth = false),
        );
        let plan = world.plan(DEMO_START, DEMO_GOAL).unwrap();
        assert_close(plan.length() / 0.2, cells, 1e-6);
        assert_close(plan.grid_cost / 0.2, cells, 1e-4);
    }
}

#[test]
fn a_start_near_a_wall_gains_clearance_and_never_tunnels() {
    let world = World::new(wall());
    let plan = world.plan(centre(47, 50), centre(10, 50)).unwrap();
    assert_eq!(plan.poses[0].position, centre(47, 50));
    assert!(plan.poses.windows(2).all(|pair| pair[1].position.x < pair[0].position.x));
    assert_eq!(
        plan.notes[0].to_string(),
        "the start is in the inflated zone, too near an obstacle; the path leads out in 0.10 m"
    );
    assert!(Planner::new(&world.settings.planning).invalid_poses(world.costmap.view(), &plan.poses).is_empty());
    assert_eq!(world.plan(centre(47, 50), centre(80, 50)).unwrap_err().failure, Failure::NoValidPath);
}

#[test]
fn a_start_on_a_wall_leaves_by_the_nearest_side() {
    let world = World::new(with(wall(), block(50..=52, 0..=99), 100));
    let plan = world.plan(centre(50, 50), centre(10, 50)).unwrap();
    assert!(matches!(plan.notes[..], [Note::Escaped { from: Obstruction::Wall, .. }]));
    assert_close(plan.length(), 2.0, 1e-6);
    assert_eq!(world.plan(centre(50, 50), centre(80, 50)).unwrap_err().failure, Failure::NoValidPath);

    let error =
        World::new(with(open(100), block(35..=65, 35..=65), 100)).plan(centre(50, 50), centre(5, 5)).unwrap_err();
    assert_eq!(error.failure, Failure::StartOccupied);
    assert!(error.message.contains("on an obstacle, with no safe way out within 0.50 m"), "{error}");
}

#[test]
fn a_start_in_a_door_that_is_too_narrow_leaves_towards_the_goal() {
    for x in [10, 90] {
        assert_close(World::new(door(8)).plan(centre(50, 49), centre(x, 49)).unwrap().length(), 2.0, 0.02);
    }
}

#[test]
fn a_blocked_goal_moves_to_the_reachable_side_with_a_note() {
    let mut world = World::new(wall());
    for (x, metres) in [(50, "0.25 m"), (48, "0.15 m")] {
        let plan = world.plan(centre(10, 50), centre(x, 50)).unwrap();
        assert_close((end(&plan) - centre(45, 50)).norm(), 0.0, 1e-9);
        assert!(plan.notes[0].to_string().contains(metres), "{:?}", plan.notes);
    }
    for x in [53, 55] {
        assert_eq!(world.plan(centre(10, 50), centre(x, 50)).unwrap_err().failure, Failure::NoValidPath);
    }
    world.settings.planning.tolerance = 0.0;
    assert_eq!(world.plan(centre(10, 50), centre(50, 50)).unwrap_err().failure, Failure::GoalOccupied);
}

#[test]
fn a_hopeless_goal_does_not_flood_the_map() {
    let solid = with(open(4000), block(1970..=2029, 1970..=2029), 100);
    let mut world = World::new(solid);
    assert_eq!(world.plan(centre(10, 10), centre(2000, 2000)).unwrap_err().failure, Failure::GoalOccupied);
    assert_eq!(world.attempt(centre(10, 10), centre(2000, 2000)).tiles_touched(), 0);

    world.costmap.update_map(block(1971..=2028, 1971..=2028), &[0; 58 * 58]).unwrap();
    let (outside, inside) = (centre(10, 10), centre(2000, 2000));
    for (start, goal, sealed) in [(outside, inside, Place::Goal), (inside, outside, Place::Start)] {
        assert!(world.attempt(start, goal).tiles_touched() < 267 * 267 / 40);
        assert_eq!(world.explain(start, goal), Explanation::Sealed(sealed));
    }
}

#[test]
fn a_diagonal_wall_has_no_gaps() {
    let map = (0..40).fold(open(40), |map, index| with(map, block(index..=index, index..=index), 100));
    let world = World::with(map, changed!(point_robot(), planning.tolerance = 0.0));
    assert_eq!(world.plan(centre(30, 5), centre(5, 30)).unwrap_err().failure, Failure::NoValidPath);
    for [a, b] in [[(11, 10), (10, 11)], [(10, 11), (11, 10)]] {
        let poses = [a, b].map(|(x, y)| Pose { position: centre(x, y), yaw: 0.0 });
        assert_eq!(Planner::new(&world.settings.planning).invalid_poses(world.costmap.view(), &poses), [1]);
    }
}

#[test]
fn the_ends_are_exact_and_have_no_hooks() {
    let (start, goal) = (Point::new(1.013, 1.037), Point::new(8.049, 6.001));
    for smooth in [true, false] {
        let plan = World::with(open(200), settings!(planning.smooth = smooth)).plan(start, goal).unwrap();
        assert_eq!((plan.poses[0].position, end(&plan)), (start, goal));
        assert!(plan.poses.windows(2).all(|pair| (pair[1].position - pair[0].position).angle(&(goal - start)) < 1.0));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_rotated_origin_is_honoured() {
    let world = World::new(shared_map("f1tenth_stata"));
    let (start, goal) = (Point::new(15.716, -1.103), Point::new(-29.588, 34.098));
    assert_eq!(
        [start, goal].map(|end| world.costmap.geometry().cell_at(end).unwrap()),
        [Cell::new(200, 984), Cell::new(1100, 287)]
    );
    let plan = world.plan(start, goal).unwrap();
    world.assert_drivable(&plan.poses);
}

#[test]
fn paths_in_the_open_are_straight_and_evenly_spaced() {
    let world = World::new(open(200));
    for angle in (0..72).map(|index| f64::from(5 * index).to_radians()) {
        let (start, direction) = (Point::new(5.0, 5.0), Vector::new(angle.cos(), angle.sin()));
        let poses = world.plan(start, start + 4.0 * direction).unwrap().poses;
        for (index, pose) in poses.iter().enumerate() {
            let expected = start + direction * 4.0 * index as f64 / (poses.len() - 1) as f64;
            assert_close((pose.position - expected).norm(), 0.0, 1e-6);
            assert_close((pose.yaw - angle).cos(), 1.0, 1e-9);
        }
    }
}

#[test]
fn a_bend_in_a_corridor_keeps_clear_of_the_walls() {
    let solid = OccupancyGrid::filled(geometry(140, 140), 100);
    let world = World::new(with(with(solid, block(10..=129, 10..=33), 0), block(106..=129, 10..=129), 0));
    let plan = world.plan(Point::new(1.1, 1.1), Point::new(5.9, 5.9)).unwrap();
    assert!(clearance(world.costmap.view(), &plan.poses) >= 0.45);
}

#[test]
fn a_door_that_fits_is_taken_through_its_middle_whatever_the_inflation() {
    for inflation_radius in [0.0, 0.1, 0.7, 3.0] {
        let settings = settings!(inflation.inflation_radius = inflation_radius);
        let world = World::with(door(9), settings.clone());
        for (start, goal) in [(centre(20, 50), centre(80, 50)), (centre(40, 10), centre(60, 20))] {
            let poses = world.plan(start, goal).unwrap().poses;
            world.assert_drivable(&poses);
            assert!(poses.iter().any(|pose| (pose.position - centre(50, 50)).amax() <= CELL / 2.0 + 1e-9));
        }

        let world = World::with(door(8), settings);
        assert!(
            (world.explain(centre(20, 50), centre(80, 50)).point().unwrap() - Point::new(2.525, 2.5)).norm() < 0.03
        );
    }
}

#[test]
fn a_wide_door_is_taken_near_its_middle() {
    let poses = World::new(door(17)).plan(centre(20, 10), centre(80, 20)).unwrap().poses;
    let in_door = poses.iter().find(|pose| pose.position.x > 2.51).unwrap();
    assert_close(in_door.position.y, centre(50, 54).y, 0.05);
}

fn passes_above(plan: &Plan) -> bool {
    plan.poses.iter().find(|pose| pose.position.x > 5.0).unwrap().position.y > 5.0
}

#[test]
fn replans_keep_their_side_until_it_is_blocked() {
    let mut world = World::new(with(open(200), block(80..=119, 80..=119), 100));
    let (below, above, goal) = (centre(20, 99), centre(20, 100), Point::new(9.0, 5.0));
    let [from_below, from_above] =
        [centre(20, 95), centre(20, 104)].map(|start| passes_above(&world.plan(start, goal).unwrap()));
    world.replan(centre(20, 104), goal);
    assert!(from_above && !from_below);
    for start in [below, above, below, centre(20, 95), above] {
        assert!(passes_above(&world.replan(start, goal)));
    }
    assert!(matches!(world.replan(centre(20, 92), goal).notes[..], [Note::KeptRoute(_)]));
    assert!(!passes_above(&world.replan(centre(20, 95), Point::new(9.0, 4.9))), "a new goal inherits nothing");

    world.replan(centre(20, 110), goal);
    assert!(!passes_above(&world.replan(centre(20, 70), goal)), "a clearly cheaper route wins");
    world.costmap.update_map(block(100..=100, 0..=79), &[100; 80]).unwrap();
    assert!(passes_above(&world.replan(below, goal)));
}

#[test]
fn a_tour_that_is_asked_for_leg_by_leg_is_steady_too() {
    let mut world = World::new(with(open(200), block(80..=119, 80..=119), 100));
    for start in [centre(20, 104), centre(20, 95)] {
        assert!(passes_above(&world.replan(start, Point::new(9.0, 5.0))));
        world.replan(Point::new(9.0, 5.0), Point::new(9.0, 9.0));
    }
}

#[test]
fn a_replan_keeps_its_side_when_the_map_grows() {
    let mut world = World::new(with(open(200), block(80..=119, 80..=119), 100));
    assert!(passes_above(&world.replan(centre(20, 104), Point::new(9.0, 5.0))));
    let grown = OccupancyGrid::filled(Geometry::new(260, 240, CELL, Pose::new(-1.0, -2.0, 0.0)).unwrap(), 0);
    world.costmap = world.costmap.with_map(with(grown, block(100..=139, 120..=159), 100)).unwrap();
    assert!(passes_above(&world.replan(centre(20, 95), Point::new(9.0, 5.0))));
}

#[test]
fn a_kept_route_gives_a_new_obstacle_a_wide_berth() {
    let mut world = World::new(OccupancyGrid::filled(geometry(2000, 100), 0));
    let (start, goal) = (centre(10, 50), centre(1990, 50));
    world.replan(start, goal);
    world.costmap.update_map(block(1000..=1000, 55..=55), &[100]).unwrap();
    let plan = world.replan(start, goal);
    assert!(clearance(world.costmap.view(), &plan.poses) > 0.65);
}

#[test]
fn the_last_pose_has_the_goals_heading() {
    let mut world = World::new(open(200));
    let poses = world.plan(Pose::new(1.0, 1.0, -1.0), Pose::new(1.0, 4.0, 2.0)).unwrap().poses;
    let (last, others) = poses.split_last().unwrap();
    assert_eq!(*last, Pose::new(1.0, 4.0, 2.0));
    for pose in others {
        assert_close(pose.yaw, 90_f64.to_radians(), 1e-6);
    }
    assert_eq!(
        world.plan(Pose::new(1.0, 1.0, -1.0), Pose::new(1.0, 1.0, 2.0)).unwrap().poses,
        [Pose::new(1.0, 1.0, 2.0)]
    );

    world.settings.planning.use_final_approach_orientation = true;
    let poses = world.plan(Pose::new(1.0, 1.0, -1.0), Pose::new(1.0, 4.0, 2.0)).unwrap().poses;
    assert_close(poses.last().unwrap().yaw, 90_f64.to_radians(), 1e-6);
}

#[test]
fn waypoints_do_not_double_up_and_a_sealed_one_is_named() {
    let via = [2.0, 2.0, 4.0].map(|x| Stop::from((x, 1.0))).to_vec();
    let mut request = Request { via, ..Request::new(Point::new(1.0, 1.0), Point::new(6.0, 1.0)) };
    let world = World::new(with(with(open(200), block(140..=180, 140..=180), 100), block(141..=179, 141..=179), 0));
    let poses = world.ask(&request).unwrap().poses;
    assert!(poses.windows(2).all(|pair| pair[1].position.x > pair[0].position.x + 0.04));
    assert!(request.via.iter().all(|via| poses.iter().any(|pose| (pose.position - via.position).norm() < 1e-9)));

    request.via[2] = (8.0, 8.0).into();
    assert_eq!(
        world.ask(&request).unwrap_err().message,
        "there is no path from waypoint 1 (2.00, 1.00) to waypoint 2 (8.00, 8.00)"
    );
    assert_eq!(world.planner().plan(&world.costmap, &request).explain(), Some(Explanation::Sealed(Place::Waypoint(2))));
}

/// A world whose keepout mask, at half the map's resolution, covers `zone` of the mask's cells.
pub fn keepout_world(map: OccupancyGrid, zone: Window, settings: Settings) -> World {
    let folder = tempfile::TempDir::new().unwrap();
    let mask = OccupancyGrid::filled(Geometry::new(100, 100, 2.0 * CELL, Pose::new(0.0, 0.0, 0.0)).unwrap(), 0);
    let keepout_file = map_files::save(&with(mask, zone, 100), folder.path()).display().to_string();
    World::with(map, changed!(settings, inflation.keepout_file = keepout_file))
}

pub fn with_keepout(map: OccupancyGrid, zone: Window) -> World {
    keepout_world(map, zone, Settings::default())
}

#[test]
fn the_whole_body_stays_out_of_a_keepout_zone_and_leaves_by_the_nearest_edge() {
    let world = with_keepout(open(200), block(40..=59, 20..=79));
    let poses = world.plan(Point::new(1.0, 5.0), Point::new(9.0, 5.0)).unwrap().poses;
    let to_zone = |at: Point| at.distance(Point::new(at.x.clamp(4.0, 6.0), at.y.clamp(2.0, 8.0)));
    assert!(poses.iter().all(|pose| to_zone(pose.position) > 0.23));

    let plan = world.plan(Point::new(4.1, 5.0), Point::new(9.0, 5.0)).unwrap();
    assert!(matches!(plan.notes[..], [Note::Escaped { from: Obstruction::Keepout, .. }]));
    assert!(plan.poses[6].position.x < 3.9);
}

#[test]
fn leaving_a_keepout_zone_does_not_cross_a_wall() {
    let world = with_keepout(wall(), block(15..=24, 0..=49));
    assert_eq!(world.plan(centre(49, 50), centre(80, 50)).unwrap_err().failure, Failure::StartOccupied);
}

#[test]
#[ignore = "needs ../shared"]
fn paths_stay_out_of_the_warehouses_keepout_zones() {
    let keepout_file = shared_map_file("nav2_warehouse_keepout").display().to_string();
    let world = World::with(shared_map("nav2_warehouse"), settings!(inflation.keepout_file = keepout_file));
    let mask = World::new(shared_map("nav2_warehouse_keepout"));
    let mut rng = fastrand::Rng::with_seed(1);
    let mut planned = 0;
    for _ in 0..40 {
        let [start, goal] = [0; 2].map(|_| world.costmap.geometry().centre(world.random_floor(&mut rng).unwrap()));
        let Ok(plan) = world.plan(start, goal) else { continue };
        assert_eq!(plain::first_touched(mask.costmap.geometry(), &plan.poses, |cell| !mask.is_passable(cell)), None);
        planned += 1;
    }
    assert!(planned > 30);
}

#[test]
fn unknown_space_is_avoided_if_cheap_and_noted_if_not() {
    let (start, goal) = (centre(10, 50), centre(90, 50));
    assert_eq!(World::new(with(open(100), block(40..=59, 40..=59), -1)).plan(start, goal).unwrap().notes, []);
    let notes = World::new(with(open(100), block(40..=59, 0..=99), -1)).plan(start, goal).unwrap().notes;
    assert!(matches!(notes[..], [Note::CrossesUnknown(metres)] if (metres - 1.0).abs() < 0.06));
}

#[test]
fn poses_off_the_map_are_refused_with_its_bounds() {
    let world = World::new(open(200));
    let here = Point::new(1.0, 1.0);
    for (x, y, shown) in
        [(-0.001, 5.0, "(-0.001, 5.000)"), (10.001, 5.0, "(10.001, 5.000)"), (1e30, 0.0, "(1e30, 0e0)")]
    {
        let error = world.plan(here, Point::new(x, y)).unwrap_err();
        assert_eq!(error.failure, Failure::GoalOutsideMap);
        assert_eq!(
            error.message,
            format!("the goal {shown} is outside the map, which spans (0.000, 0.000) to (10.000, 10.000)")
        );
    }
    assert_eq!(world.plan(Point::new(-1.0, 0.0), Point::new(11.0, 0.0)).unwrap_err().failure, Failure::StartOutsideMap);
    assert_eq!(world.plan(here, Point::new(f64::NAN, 0.0)).unwrap_err().failure, Failure::BadInput);
    assert_eq!(world.plan(here, Pose::new(2.0, 2.0, f64::INFINITY)).unwrap_err().failure, Failure::BadInput);
    assert!(world.plan(here, Point::new(2.0, 2.0)).is_ok());
}

#[test]
fn a_short_trip_is_as_little_work_on_a_large_map() {
    let [small, large] = [200, 4000].map(|side| World::new(open(side)).attempt((3.0, 3.0), (6.2, 5.4)).tiles_touched());
    assert_eq!(small, large);
    assert!((5..40).contains(&small));
}

#[test]
fn work_that_would_fill_the_memory_is_refused() {
    let map =
        |resolution| OccupancyGrid::filled(Geometry::new(100, 100, resolution, Pose::new(0.0, 0.0, 0.0)).unwrap(), 0);
    let error = World::new(map(1e9)).plan(Point::new(1.0, 1.0), Point::new(9e8, 1.0)).unwrap_err();
    assert!(error.message.ends_with("the limit is 100000 m"), "{error}");

    let via = [1.0, 990.0].map(|x| Stop::from((x, 1.0))).repeat(100);
    let tour = Request { via, ..Request::new(Point::new(1.0, 1.0), Point::new(2.0, 1.0)) };
    assert_eq!(World::new(map(10.0)).ask(&tour).unwrap_err().failure, Failure::BadInput);

    let mut settings = Settings::default();
    settings.set("footprint", &"[[40, 0], [-0.1, 0.1], [-0.1, -0.1]]".into()).unwrap();
    let world = World::with(map(0.01), settings);
    assert!(world.plan(Point::new(0.1, 0.1), Point::new(0.5, 0.1)).unwrap_err().message.ends_with("the limit is 1024"));
}

#[test]
fn running_out_of_time_and_cancelling_are_named() {
    let mut world = World::new(open(200));
    let request = Request::new(centre(1, 1), centre(190, 190));
    let cancelled = world
        .planner()
        .plan_with(&world.costmap, &request, PlanOptions { memory: None, cancelled: Some(&|| true) })
        .into_result();
    assert_eq!(cancelled.unwrap_err().failure, Failure::Cancelled);
    world.settings.planning.max_planning_time = 0.0;
    assert_eq!(world.ask(&request).unwrap_err().failure, Failure::Timeout);
    world.settings.planning.max_planning_time = f64::NAN;
    assert_eq!(world.ask(&request).unwrap_err().failure, Failure::BadInput);
}

#[test]
fn a_path_that_starts_near_a_wall_is_valid_only_if_it_leads_away() {
    let world = World::new(with(open(100), block(50..=50, 50..=50), 100));
    let invalid = |columns: &[i32]| {
        let poses: Vec<_> = columns.iter().map(|&x| Pose { position: centre(x, 51), yaw: 0.0 }).collect();
        Planner::new(&world.settings.planning).invalid_poses(world.costmap.view(), &poses)
    };
    assert_eq!(invalid(&[47, 46, 45, 44]), [0_usize; 0]);
    assert_eq!(invalid(&[47, 50, 53, 56, 57]), [0, 1, 2, 3]);
    assert_eq!(invalid(&[10, 20, 200]), [2]);
}

#[test]
fn an_occupied_end_is_recoverable_in_nav2_unless_an_exact_goal_is_on_an_obstacle() {
    let mut world = World::new(with(open(100), block(30..=70, 30..=70), 100));
    let code = |world: &World, start, goal| {
        Nav2Code::of(&world.attempt(centre(start, 50), centre(goal, 50))).map(Nav2Code::to_pose)
    };
    assert_eq!([code(&world, 50, 5), code(&world, 5, 50), code(&world, 5, 9)], [Some(208), Some(208), None]);
    world.settings.planning.tolerance = 0.0;
    assert_eq!([code(&world, 5, 28), code(&world, 5, 50)], [Some(208), Some(206)]);
}
