//! Cars, and robots that slide sideways.

use std::f64::consts::{FRAC_PI_2, PI};

use astar_planner::internals::*;

use crate::body_properties::{make_car, random_world};
use crate::inspector::{Inspector, RECT, polygon, reversed};
use crate::support::*;

/// 1 x 0.6 m, with its fixed axle near the tail.
pub fn car(reversing: Reversing) -> Settings {
    let body = polygon(&[(0.8, 0.3), (0.8, -0.3), (-0.2, -0.3), (-0.2, 0.3)]);
    changed!(body, planning.minimum_turning_radius = 1.0, planning.reversing = reversing, planning.tolerance = 0.0)
}

/// A closed street from y = 1 m, so many cells wide, and whatever is cut out beside it.
pub fn street(cells: i32, beside: &[Window]) -> OccupancyGrid {
    let street = with(OccupancyGrid::filled(geometry(200, 120), 100), block(4..=195, 20..=19 + cells), 0);
    beside.iter().fold(street, |map, &part| with(map, part, 0))
}

fn changes_of_gear(plan: &Plan) -> usize {
    let ways: Vec<_> = plan.poses.windows(2).map(|pair| pair[1].position - pair[0].position).collect();
    assert!(ways.iter().all(|way| way.norm() > 1e-7), "a pose is repeated");
    ways.windows(2).filter(|pair| pair[0].dot(&pair[1]) < 0.0).count()
}

#[test]
fn a_car_parks_in_a_gap_half_as_long_again_as_itself() {
    let world = World::with(street(50, &[block(90..=119, 5..=19)]), car(Reversing::Anywhere));
    let plan = world.inspected((2.0, 2.0, 0.0), (4.95, 0.66, 0.0));
    assert!(
        plan.length() < 8.0 && (1..=5).contains(&changes_of_gear(&plan)),
        "{} m, {}",
        plan.length(),
        changes_of_gear(&plan)
    );
    assert!(matches!(plan.notes[..], [Note::Reverses(_)]), "{:?}", plan.notes);
}

#[test]
fn a_car_backs_into_a_bay_or_says_that_it_would_have_to() {
    let (map, start, goal) = (street(50, &[block(92..=107, 70..=99)]), (2.0, 2.2, 0.0), (5.0, 4.6, -FRAC_PI_2));
    let plan = World::with(map.clone(), car(Reversing::Anywhere)).inspected(start, goal);
    assert!(changes_of_gear(&plan) == 1 && plan.length() < 8.5, "{} m", plan.length());
    let why = World::with(map, car(Reversing::ToLeave)).explain(start, goal);
    assert!(matches!(why, Explanation::NeedsReversing { reversing: Reversing::Anywhere, .. }), "{why}");
}

#[test]
#[ignore = "needs ../shared"]
fn a_car_that_drives_forwards_goes_round_the_block_to_face_a_goal_in_an_aisle() {
    let settings = settings!(planning.minimum_turning_radius = 0.4, planning.reversing = Reversing::Never);
    let world = World::with(shared_map("nav2_depot"), settings);
    for (start, goal) in
        [((-1.565, -4.755, 1.798), (14.435, -3.455, 2.474)), ((7.685, 5.095, 5.685), (15.385, -1.955, 0.924))]
    {
        let plan = world.inspected(start, goal);
        assert!(plan.notes.is_empty() && plan.length() < 21.0, "{} m, {:?}", plan.length(), plan.notes);
    }
}

#[test]
fn a_car_turns_in_three_points_where_it_cannot_in_one() {
    for reversing in [Reversing::Anywhere, Reversing::ToLeave] {
        let plan = World::with(street(42, &[]), car(reversing)).inspected((7.0, 1.6, 0.0), (2.0, 2.5, PI));
        assert!((1..=2).contains(&changes_of_gear(&plan)) && plan.length() < 10.0, "{} m", plan.length());
    }
    let plan = World::with(street(80, &[]), car(Reversing::Anywhere)).inspected((7.0, 1.9, 0.0), (2.0, 4.1, PI));
    assert_eq!(changes_of_gear(&plan), 0);
}

#[test]
fn a_bend_that_only_the_turning_radius_cannot_take_is_named() {
    let settings = changed!(car(Reversing::ToLeave), planning.minimum_turning_radius = 3.0);
    let (map, start, goal) = (street(22, &[block(140..=161, 20..=115)]), (1.0, 1.55, 0.0), (7.55, 4.6, FRAC_PI_2));
    let why = World::with(map, settings.clone()).explain(start, goal);
    assert!(matches!(why, Explanation::NeedsReversing { reversing: Reversing::Anywhere, .. }), "{why}");
    let tube = with(
        with(OccupancyGrid::filled(geometry(200, 120), 100), block(4..=149, 20..=29), 0),
        block(140..=149, 20..=115),
        0,
    );
    let round = settings!(planning.minimum_turning_radius = 9.0, planning.reversing = Reversing::Anywhere);
    let why = World::with(tube, round).explain((1.0, 1.25, 0.0), (7.25, 5.0, FRAC_PI_2));
    assert!(matches!(why, Explanation::TurningRadius { .. }), "{why}");
    assert!(why.point().unwrap().distance(Point::new(7.25, 1.25)) < 1.0, "{why}");
}

#[test]
fn a_car_arrives_at_a_waypoint_so_that_it_can_go_on() {
    let world = World::with(with(open(200), block(150..=152, 0..=199), 100), car(Reversing::Never));
    for via in [Stop::from((6.8, 4.0)), (5.0, 4.0, 2.0).into()] {
        let request = Request { via: vec![via], ..Request::new((1.0, 4.0, 0.0), (3.0, 8.0, PI)) };
        let plan = world.ask(&request).unwrap();
        Inspector::new(&world).assert_promise(&request, &plan);
        let there = plan.poses.iter().find(|pose| pose.position.distance(via.position) < 1e-9).unwrap();
        assert!(via.yaw.is_none_or(|yaw| turn_between(yaw, there.yaw).abs() < 1e-9) && plan.length() < 15.0);
    }
}

#[test]
fn a_car_that_is_a_little_off_its_path_gets_back_within_its_turning_radius() {
    holds(40, 40, |rng| {
        let (mut world, goal) = (World::with(open(300), car(Reversing::Anywhere)), (12.0, 11.0, 0.0));
        let on_path = world.replan((3.0, 3.0, rng.f64() * 2.0 - 0.5), goal).poses[rng.usize(5..100)];
        let [x, y, yaw] = [0.04, 0.04, 0.1].map(|most| (2.0 * rng.f64() - 1.0) * most);
        let start = on_path.compose(Pose::new(x, y, yaw));
        let plan = world.replan(start, goal);
        Inspector::new(&world).assert_promise(&Request::new(start, goal), &plan);
        u32::from(changes_of_gear(&plan) == 0)
    });
}

#[test]
fn a_path_with_a_turn_on_the_spot_is_not_kept_for_a_car() {
    let (mut world, start, goal) = (World::with(open(200), polygon(RECT)), (4.0, 4.0, PI), (8.0, 4.0, 0.0));
    assert!(world.replan(start, goal).length() < 4.1);
    world.settings.planning.minimum_turning_radius = 1.0;
    let plan = world.replan(start, goal);
    Inspector::new(&world).assert_promise(&Request::new(start, goal), &plan);
}

#[test]
fn any_robot_passes_a_waypoint_at_its_heading() {
    for settings in [Settings::default(), polygon(RECT)] {
        let request = Request { via: vec![(5.0, 5.0, 0.6).into()], ..Request::new((1.0, 5.0), (9.0, 5.0)) };
        let plan = World::with(open(200), settings).ask(&request).unwrap();
        let there = plan.poses.iter().find(|pose| pose.position.distance(Point::new(5.0, 5.0)) < 1e-9).unwrap();
        assert_close(turn_between(0.6, there.yaw), 0.0, 1e-9);
    }
}

#[test]
fn a_turning_radius_that_makes_no_sense_is_refused() {
    for (radius, sideways, cause) in
        [(400.0, false, "longer side"), (0.001, false, "set 0"), (1.0, true, "allow_sideways")]
    {
        let settings = settings!(planning.minimum_turning_radius = radius, planning.allow_sideways = sideways);
        let error = World::with(open(200), settings).plan((1.0, 1.0), (5.0, 5.0)).unwrap_err();
        assert!(error.failure == Failure::BadInput && error.message.contains(cause), "{error}");
    }
}

#[test]
fn a_car_of_no_size_keeps_off_walls() {
    let settings = changed!(point_robot(), robot.footprint_padding = 0.0, planning.minimum_turning_radius = 0.5);
    assert!(World::with(wall(), settings.clone()).plan((1.0, 1.0, 0.0), (4.0, 1.0, 0.0)).is_err());
    let plan = World::with(door(4), settings).plan((1.0, 1.0, 0.0), (4.0, 1.0, 0.0)).unwrap();
    assert!(
        plan.poses
            .iter()
            .filter(|pose| (2.5..2.55).contains(&pose.position.x))
            .all(|pose| (2.3..2.5).contains(&pose.position.y))
    );
}

#[test]
fn a_car_gets_wherever_a_random_drive_with_room_to_spare_has_got() {
    holds(150, 50, |rng| {
        let mut world = random_world(rng, 90);
        make_car(&mut world, rng);
        world.settings.planning.tolerance = 0.0;
        let (inspector, Planning { minimum_turning_radius: radius, reversing, .. }) =
            (Inspector::new(&world), &world.settings.planning);
        let is_roomy = |pose: Pose| {
            world.costmap.geometry().cell_at(pose.position).is_some()
                && inspector.is_roomy(pose)
                && inspector.keeps(pose, 0.05)
        };
        let Some(start) = inspector.random_pose(rng, is_roomy) else { return 0 };
        let goal = (0..60).fold(start, |from, _| {
            let length = radius * if *reversing == Reversing::Anywhere && rng.u8(..3) == 0 { -0.02 } else { 0.02 };
            let turn = length / radius * 0.9 * f64::from(rng.i8(-1..=1));
            let step = Pose::new(length * (turn / 2.0).cos(), length * (turn / 2.0).sin(), turn);
            (0..25).try_fold(from, |at, _| Some(at.compose(step)).filter(|&pose| is_roomy(pose))).unwrap_or(from)
        });
        world.inspected(start, goal);
        u32::from(goal != start)
    });
}

#[test]
fn an_omnidirectional_robot_slides_only_where_that_is_cheaper() {
    let omni = changed!(polygon(RECT), planning.allow_sideways = true, planning.tolerance = 0.0);
    let sideways = |plan: &Plan| -> f64 {
        plan.poses
            .windows(2)
            .map(|pair| {
                Vector::new(pair[0].yaw.cos(), pair[0].yaw.sin()).perp(&(pair[1].position - pair[0].position)).abs()
            })
            .sum()
    };
    assert!(sideways(&World::with(open(200), omni.clone()).inspected((1.0, 1.0, 0.0), (2.0, 9.0, 0.0))) < 0.1);
    // A niche that is barely longer than the robot.
    let (map, start, goal) = (street(50, &[block(90..=109, 6..=19)]), (2.0, 2.0, 0.0), (5.0, 0.68, 0.0));
    let plan = World::with(map.clone(), omni.clone()).inspected(start, goal);
    assert!(sideways(&plan) > 0.5 && plan.length() < 5.0 && reversed(&plan) == 0.0, "{:?}", plan.notes);
    assert!(World::with(map, changed!(omni, planning.allow_sideways = false)).plan(start, goal).is_err());
}
