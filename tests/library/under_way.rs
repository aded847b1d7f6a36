//! Robots that replan as they drive.

#[path = "../../benches/trips/simulator/mod.rs"]
mod simulator;

use std::sync::Arc;

use astar_planner::internals::*;
use simulator::floor::Visitor;
use simulator::{Follower, Log, Scene, Site, Tally, Trip};

use crate::drives::{car, street};
use crate::inspector::{Inspector, OFFSET, RECT, polygon};
use crate::support::*;

fn tallies(map: &OccupancyGrid, scene: Scene, follower: Follower, trips: usize) -> [Tally; 4] {
    simulator::robots().map(|(_, settings)| Tally::of(&Site::new(map.clone(), settings), scene, follower, trips))
}

#[track_caller]
fn assert_all_arrive(map: &OccupancyGrid, scene: Scene, trips: usize) {
    for tally in tallies(map, scene, Follower::Obeying, trips) {
        assert!(tally.arrivals == trips && tally.detours.is_empty(), "{scene:?}: {tally:?}");
    }
}

#[test]
fn every_trip_arrives_behind_a_follower_that_obeys() {
    assert_all_arrive(&OccupancyGrid::demo(), Scene::Static, 16);
    assert_all_arrive(&OccupancyGrid::demo(), Scene::Crowd, 4);
    assert_all_arrive(&OccupancyGrid::demo(), Scene::Mapping, 2);
}

#[test]
#[ignore = "needs ../shared"]
fn so_does_every_trip_in_real_buildings() {
    for name in ["nav2_depot", "aws_house"] {
        assert_all_arrive(&shared_map(name), Scene::Static, 16);
    }
}

#[test]
fn nearly_every_trip_arrives_behind_pure_pursuit() {
    let tallies = tallies(&OccupancyGrid::demo(), Scene::Static, Follower::Plain, 16);
    let [trips, arrivals] =
        tallies[..3].iter().fold([0; 2], |sum, tally| [sum[0] + tally.trips, sum[1] + tally.arrivals]);
    assert!(trips >= 36 && arrivals * 10 >= trips * 9, "{tallies:?}");
}

#[test]
fn a_nose_is_led_away_from_a_wall_that_pure_pursuit_would_turn_it_into() {
    let (map, trip) = (
        with(open(200), block(60..=75, 60..=75), 100),
        Trip::new(Pose::new(2.9, 4.55, -0.4), Pose::new(0.8, 3.9, 3.0)),
    );
    let hits = |settings| Site::new(map.clone(), settings).drive(&trip, Follower::Plain).unwrap().contact.is_some();
    assert!(hits(changed!(polygon(OFFSET), planning.reversing = Reversing::Anywhere, planning.reverse_penalty = 50.0)));
    assert!(!hits(polygon(OFFSET)));
}

#[test]
#[ignore = "needs ../shared"]
fn a_manoeuvre_that_has_begun_is_finished() {
    let (start, goal) = (Pose::new(16.6, 27.7, -1.229), Pose::new(14.7, 27.7, 0.164));
    for reversing in [Reversing::ToLeave, Reversing::Anywhere] {
        let site = Site::new(shared_map("isaac_hospital"), changed!(polygon(RECT), planning.reversing = reversing));
        for seed in 0..10 {
            let log = site.drive(&Trip { seed, ..Trip::new(start, goal) }, Follower::Obeying).unwrap();
            assert!(log.has_arrived && !log.is_detour(), "{} m with seed {seed}", log.metres());
        }
    }
}

#[test]
fn a_three_point_turn_is_finished() {
    let (start, goal) = (Pose::new(7.0, 1.6, 0.0), Pose::new(2.0, 2.5, 3.1));
    for reversing in [Reversing::ToLeave, Reversing::Anywhere] {
        let site = Site::new(street(42, &[]), car(reversing));
        for seed in 0..10 {
            let log = site.drive(&Trip { seed, ..Trip::new(start, goal) }, Follower::Obeying).unwrap();
            assert!(
                log.has_arrived && log.metres() < log.plans[0].length() + 0.3,
                "{} m with seed {seed}",
                log.metres()
            );
        }
    }
}

#[test]
fn other_queries_do_not_make_a_robot_change_sides() {
    for settings in [Settings::default(), polygon(RECT)] {
        let mut world = World::with(with(open(200), block(80..=119, 80..=119), 100), settings);
        let is_above = |plan: Plan| plan.poses[plan.poses.len() / 2].position.y > 5.0;
        let start = |row| Pose { position: centre(20, row), yaw: 0.0 };
        let fresh = [98, 101].map(|row| is_above(world.plan(start(row), (9.0, 5.0, 0.0)).unwrap()));
        assert_eq!(fresh, [false, true]);
        for (round, row) in (0..10).zip([98, 101].into_iter().cycle()) {
            assert!(!is_above(world.replan(start(row), (9.0, 5.0, 0.0))));
            // More than the memory holds, once the robot has shown that it follows its route.
            for query in 0..if round == 5 { 300 } else { 1 } {
                world.replan((1.0, 9.0), (2.0 + 0.1 * f64::from(query % 60), 9.0 - 0.2 * f64::from(query / 60)));
            }
            world.replan((9.0, 9.0), (9.0, 5.0, 0.0));
        }
    }
}

fn trip_to(visitor: fn(Point) -> Visitor, settings: Settings, tolerance: f64) -> Log {
    let (start, goal) = (Pose::new(1.5, 4.0, 0.0), Pose::new(6.0, 5.0, 0.0));
    let trip = Trip { visitors: vec![visitor(goal.position)], ..Trip::new(start, goal) };
    Site::new(open(200), changed!(settings, planning.tolerance = tolerance)).drive(&trip, Follower::Obeying).unwrap()
}

#[test]
fn a_robot_stops_on_its_own_side_of_a_person_on_the_goal() {
    for settings in [settings!(robot.robot_radius = 0.3), polygon(RECT)] {
        let log = trip_to(Visitor::person, settings, 1.0);
        let end = log.poses[log.poses.len() - 1].position;
        assert!(log.has_arrived && log.metres() < 5.0 && end.x < 6.0, "{} m to {end}", log.metres());
        let ends: Vec<_> = log.plans.iter().map(|plan| plan.poses[plan.poses.len() - 1].position).collect();
        assert!(ends.iter().rev().take(3).all(|other| other.distance(end) < 0.25), "{ends:?}");
    }
}

#[test]
fn a_pallet_on_the_goal_moves_it_though_the_laser_sees_it_hollow() {
    for settings in [settings!(robot.robot_radius = 0.3), polygon(RECT)] {
        let log = trip_to(Visitor::pallet, settings, 2.0);
        // It may go round once, to see whether the far side is open.
        assert!(log.has_arrived && log.failures.is_empty() && log.metres() < 8.0, "{} m", log.metres());
    }
}

#[test]
fn a_goal_moves_out_of_a_pocket_but_not_out_of_a_room() {
    let hollow = |half: i32| {
        let outside = with(open(200), block(100 - half..=100 + half, 100 - half..=100 + half), 100);
        with(outside, block(101 - half..=99 + half, 101 - half..=99 + half), 0)
    };
    for settings in [Settings::default(), polygon(RECT)].map(|settings| changed!(settings, planning.tolerance = 2.0)) {
        let plan = World::with(hollow(14), settings.clone()).plan((1.0, 1.0, 0.0), (5.0, 5.0, 0.0)).unwrap();
        assert!(matches!(plan.notes[..], [Note::Moved { .. }, ..]), "{:?}", plan.notes);
        let refusal = World::with(hollow(50), settings).plan((1.0, 1.0, 0.0), (3.2, 5.0, 0.0)).unwrap_err();
        assert_eq!(refusal.failure, Failure::NoValidPath);
    }
}

/// The most that the direction of travel changes at one pose, in degrees.
fn sharpest_turn(plan: &Plan) -> f64 {
    let ways = plan.poses.windows(2).map(|pair| pair[1].position - pair[0].position).filter(|way| way.norm() > 1e-6);
    let ways: Vec<_> = ways.collect();
    ways.windows(2).map(|pair| pair[0].angle(&pair[1]).to_degrees()).fold(0.0, f64::max)
}

#[test]
fn a_path_flows_through_its_waypoints_where_there_is_room() {
    let via = [(6.0, 2.0), (6.0, 6.0), (3.0, 7.0)].map(Stop::from).into();
    let request = Request { via, ..Request::new((2.0, 2.0, 0.0), (2.0, 4.0)) };
    for settings in [Settings::default(), polygon(RECT), polygon(OFFSET)] {
        let open_floor = World::with(open(200), settings.clone());
        assert!(sharpest_turn(&open_floor.ask(&request).unwrap()) < 6.0);
        for world in [open_floor, World::with(with(open(200), block(128..=130, 0..=199), 100), settings)] {
            let plan = world.ask(&request).unwrap();
            Inspector::new(&world).assert_promise(&request, &plan);
            let is_passed = |via: &Stop| plan.poses.iter().any(|pose| pose.position.distance(via.position) < 1e-9);
            assert!(request.via.iter().all(is_passed) || !plan.notes.is_empty());
        }
    }
}

#[test]
fn a_cheap_lane_is_followed_round_a_corner_in_a_curve() {
    let mask = with(
        with(OccupancyGrid::filled(geometry(200, 200), 10), block(10..=150, 30..=45), 0),
        block(135..=150, 30..=190),
        0,
    );
    let mut world = World::new(open(200));
    world.costmap.set_filters(vec![KeepoutFilter { mask: Arc::new(mask), ceiling: LETHAL }]);
    let turn = sharpest_turn(&world.plan((1.0, 1.9), (7.1, 9.0)).unwrap());
    assert!(turn < 8.0, "{turn}");
}

#[test]
#[ignore = "needs ../shared"]
fn a_path_among_specks_has_no_kink() {
    let world = World::with(shared_map("willow"), settings!(robot.robot_radius = 0.3));
    assert!(sharpest_turn(&world.plan((30.25, 17.45), (21.25, 36.65)).unwrap()) < 8.0);
}
