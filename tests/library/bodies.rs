//! Failures that robots meet near walls, each as a small map with its right outcome.

use std::f64::consts::{FRAC_PI_2, PI};

use astar_planner::internals::*;

use crate::inspector::{FORK, Inspector, OFFSET, RECT, polygon, rectangle, reversed};
use crate::planning::keepout_world;
use crate::support::*;

/// A walled floor with these blocks in it, each as its first and last column and row.
fn floor(width: usize, height: usize, resolution: f64, blocks: &[[i32; 4]]) -> OccupancyGrid {
    let mut grid = OccupancyGrid::filled(Geometry::new(width, height, resolution, Pose::default()).unwrap(), 100);
    grid.fill(grid.geometry().window().grown(-1), 0);
    blocks.iter().fold(grid, |grid, &[left, right, low, high]| with(grid, block(left..=right, low..=high), 100))
}

/// Solid ground with these parts free.
fn cut_out(side: usize, parts: &[Window]) -> OccupancyGrid {
    parts.iter().fold(OccupancyGrid::filled(geometry(side, side), 100), |grid, &part| with(grid, part, 0))
}

/// A room from (4.5, 0.2) to (8.5, 3), with a bay 0.9 m wide in its north wall.
fn room_with_bay() -> OccupancyGrid {
    cut_out(200, &[block(90..=169, 4..=59), block(120..=137, 60..=109)])
}

fn two_rooms(door: i32) -> OccupancyGrid {
    floor(200, 120, CELL, &[[100, 101, 0, 59 - door / 2], [100, 101, 60 + door / 2, 119]])
}

fn end(plan: &Plan) -> Point {
    plan.poses[plan.poses.len() - 1].position
}

fn has(plan: &Plan, words: &str) -> bool {
    plan.notes.iter().any(|note| note.to_string().contains(words))
}

#[test]
fn in_the_open_a_polygon_takes_its_circles_path() {
    let (start, goal) = (Pose::new(2.0, 2.0, 3.0), Pose::new(8.0, 6.0, -1.0));
    assert_eq!(
        World::with(open(200), polygon(RECT)).inspected(start, goal),
        World::new(open(200)).plan(start, goal).unwrap()
    );
}

#[test]
fn an_escape_never_drives_through_a_wall() {
    let world = World::with(floor(200, 120, CELL, &[[100, 100, 0, 119], [95, 95, 60, 60]]), polygon(OFFSET));
    let start = Pose::new(4.775, 3.025, 0.0);
    assert!(
        world.plan(start, (8.0, 3.0)).unwrap_err().message.starts_with("there is no path from the start (4.78, 3.0")
    );
    let plan = world.inspected(start, (2.0, 1.0));
    assert!(has(&plan, "leads out") && (1.0..1.6).contains(&reversed(&plan)), "{:?}", plan.notes);
}

#[test]
fn no_body_slips_between_the_centres_of_coarse_cells() {
    let diagonal: Vec<_> = (1..38).map(|step| [step; 4]).collect();
    let world = World::with(floor(48, 48, 0.5, &diagonal), rectangle(0.7, 0.4));
    assert!(world.inspected((8.65, 9.46, 0.1), (9.93, 9.46, 0.7)).length() > 25.0);

    let mut world = World::with(floor(50, 30, 0.2, &[[25, 25, 0, 29]]), polygon(FORK));
    assert_eq!(world.plan((1.5, 3.0, 0.0), (4.3, 3.0, 0.0)).unwrap_err().failure, Failure::GoalOccupied);
    world.settings.planning.tolerance = 0.6;
    assert!((3.7..3.79).contains(&end(&world.inspected((1.5, 3.0, 0.0), (4.3, 3.0, 0.0))).x));

    let world = World::new(floor(48, 24, 0.25, &[[24, 24, 0, 11], [24, 24, 13, 23]]));
    assert!(
        world.explain((2.0, 1.0), (10.0, 1.0)).to_string().starts_with("the widest route narrows to 0.25 m at (6.1")
    );
    let world = World::new(floor(12, 12, 0.25, &[[1, 9, 2, 11]]));
    assert_eq!(world.plan((0.375, 0.375), (2.625, 2.625)).unwrap_err().failure, Failure::StartOccupied);
}

#[test]
fn a_robot_parked_by_a_wall_gets_a_short_path() {
    let world = World::with(floor(80, 80, CELL, &[]), rectangle(0.8, 0.5));
    let inspector = Inspector::new(&world);
    let all_but_touching = (0..63).flat_map(|tenth| [0.0, 0.005, 0.03].map(|gap| (f64::from(tenth) / 10.0, gap)));
    let parked =
        all_but_touching.map(|(yaw, gap)| (2.0, 0.05 + gap + 0.4 * yaw.sin().abs() + 0.25 * yaw.cos().abs(), yaw));
    for start in parked.chain([(2.0, 0.38, 2.85), (2.0, 0.49, -2.0), (2.0, 0.31, 0.0)]) {
        let request = Request::new(start, (2.5, 2.5));
        let plan = world.ask(&request).unwrap();
        inspector.assert_promise(&request, &plan);
        assert!(plan.length() < 5.0, "{start:?}: {}", plan.length());
    }
    let world = World::with(room_with_bay(), polygon(RECT));
    let plan = world.inspected((6.45, 4.6, 2.05), (7.6, 1.2, 0.0));
    assert!(plan.length() < 5.0 && reversed(&plan) < 2.8, "{:?}", plan.notes);
    assert!(world.inspected((7.5, 0.67, 0.6), (5.4, 1.8, PI)).length() < 4.5);
}

#[test]
fn a_goal_with_its_tail_to_a_wall_is_reached_or_moved_a_little() {
    let world = World::with(floor(600, 400, CELL, &[]), polygon(OFFSET));
    assert_eq!(world.inspected((15.0, 10.0, 0.0), (25.0, 19.5, -1.571)).notes, []);
    let plan = world.inspected((5.0, 0.5, 0.0), (25.0, 19.75, -1.571));
    assert!(plan.length() < 32.0 && end(&plan).y > 19.4, "{:?}", plan.notes);
}

#[test]
fn a_bay_is_backed_into_only_if_reversing_is_allowed_anywhere() {
    let mut world = World::with(room_with_bay(), polygon(RECT));
    let (room, facing_in, facing_out) = ((5.3, 1.2, 0.0), (6.45, 4.2, FRAC_PI_2), (6.45, 4.2, -FRAC_PI_2));
    assert_eq!(
        world.explain(room, facing_out).to_string(),
        "the goal (6.45, 4.20) can only be entered backwards; set reversing to anywhere"
    );
    assert_eq!([world.inspected(room, facing_in).notes, world.inspected(facing_out, room).notes], [[], []]);
    assert!((1.3..2.4).contains(&reversed(&world.inspected(facing_in, room))));

    world.settings.planning.reversing = Reversing::Never;
    assert_eq!(
        world.explain(facing_in, room).to_string(),
        "at the start (6.45, 4.20) the robot has to drive backwards; set reversing to to_leave"
    );

    world.settings.planning.reversing = Reversing::Anywhere;
    let plan = world.inspected(room, facing_out);
    assert!((1.2..2.6).contains(&reversed(&plan)) && plan.length() < 4.5 && end(&plan) == Point::new(6.45, 4.2));
}

#[test]
fn the_reverse_penalty_decides_how_far_it_backs() {
    let backwards = |reverse_penalty, metres: f64| {
        let settings = changed!(
            polygon(RECT),
            planning.reversing = Reversing::Anywhere,
            planning.reverse_penalty = reverse_penalty
        );
        reversed(&World::with(open(300), settings).inspected((12.0, 5.0, 0.0), (12.0 - metres, 5.0, 0.0))).round()
            as u32
    };
    assert_eq!([backwards(2.0, 1.0), backwards(2.0, 10.0), backwards(20.0, 1.0), backwards(1.0, 10.0)], [1, 0, 0, 10]);
}

#[test]
fn a_long_aisle_is_left_forwards_if_that_leads_out() {
    let halls =
        [block(5..=60, 5..=195), block(300..=360, 5..=195), block(60..=300, 20..=37), block(60..=300, 150..=190)];
    let world = World::with(cut_out(400, &halls), polygon(RECT));
    let plan = world.inspected((5.0, 1.45, 0.0), (1.5, 3.0, FRAC_PI_2));
    assert!(plan.notes.is_empty() && (24.0..38.0).contains(&plan.length()), "{} m: {:?}", plan.length(), plan.notes);
}

#[test]
fn a_goal_moves_to_save_a_real_detour_but_no_further_than_will_do() {
    // Its tail is in the mouth of an aisle, which can be driven through from the far end.
    let halls =
        [block(5..=80, 5..=195), block(300..=360, 5..=195), block(80..=300, 40..=55), block(80..=300, 150..=190)];
    let mut world = World::with(cut_out(400, &halls), polygon(RECT));
    let (start, goal) = ((1.5, 1.5, 0.0), (3.9, 2.4, PI));
    let plan = world.inspected(start, goal);
    assert!(
        plan.length() < 3.5 && has(&plan, "long detour") && (3.55..3.75).contains(&end(&plan).x),
        "{:?}",
        plan.notes
    );
    world.settings.planning.tolerance = 0.0;
    assert!(world.inspected(start, goal).length() > 20.0);
}

#[test]
fn padding_grows_a_concave_body_too() {
    let world =
        World::with(floor(160, 120, CELL, &[[90, 90, 64, 64]]), changed!(polygon(FORK), robot.footprint_padding = 0.1));
    let request = Request::new((1.5, 2.975, 0.0), (3.6, 2.975, 0.0));
    assert!(!Inspector::new(&world).grazes(&request, &world.inspected(request.start, request.goal)));
}

#[test]
fn every_stage_stops_when_it_is_cancelled() {
    let world = World::with(floor(1200, 800, 0.01, &[[600, 629, 0, 599]]), rectangle(2.0, 1.0));
    let request = Request::new((6.1, 3.0, 1.57), (10.0, 0.4, 0.0));
    let run = |limit: u32| {
        let asked = std::cell::Cell::new(0);
        let options = PlanOptions { memory: None, cancelled: Some(&|| asked.replace(asked.get() + 1) >= limit) };
        let failure =
            world.planner().plan_with(&world.costmap, &request, options).result().err().map(|error| error.failure);
        (failure, asked.get())
    };
    let (failure, all) = run(u32::MAX);
    assert!(failure.is_none() && all > 50);
    for limit in (0..all).step_by(all as usize / 12) {
        assert_eq!(run(limit), (Some(Failure::Cancelled), limit + 1));
    }
}

#[test]
fn a_door_that_is_too_narrow_for_the_body_is_found_without_a_flood() {
    let world = World::with(
        floor(4000, 4000, CELL, &[[3760, 3761, 0, 99], [3760, 3761, 110, 241], [3760, 3999, 240, 241]]),
        polygon(OFFSET),
    );
    let attempt = world.attempt((5.0, 195.0, 0.0), (195.0, 5.0, 0.0));
    assert!(attempt.tiles_touched() < 1000);
    assert!(attempt.explain().unwrap().to_string().starts_with("the widest route narrows to 0.50 m at (188.0"));
}

#[test]
fn a_goal_never_moves_through_a_wall() {
    assert!(matches!(
        World::new(floor(400, 200, CELL, &[[200, 200, 0, 199]])).explain((2.0, 2.0), (10.2, 2.0)),
        Explanation::Sealed(_)
    ));
    let mut world = World::with(floor(400, 200, CELL, &[[200, 200, 0, 169]]), polygon(OFFSET));
    assert_eq!(world.plan((14.0, 2.0, PI), (10.1, 2.0, PI)).unwrap_err().failure, Failure::GoalOccupied);
    world.settings.planning.tolerance = 1.5;
    assert!((11.06..11.2).contains(&end(&world.inspected((14.0, 2.0, PI), (10.1, 2.0, PI))).x));
}

#[test]
fn explanations_are_true_of_the_body() {
    let why = |world: World| world.explain((2.0, 3.0, 0.0), (8.0, 3.0, 0.0)).to_string();
    for inflation_radius in [0.7, 0.0] {
        let through = |door| {
            why(World::with(two_rooms(door), changed!(polygon(OFFSET), inflation.inflation_radius = inflation_radius)))
        };
        assert_eq!(through(8), "the widest route narrows to 0.40 m at (5.08, 3.03); the robot needs 0.62 m");
        assert_eq!(through(2), "the widest route narrows to 0.10 m at (5.08, 3.03); the robot needs 0.62 m");
    }
    assert!(
        why(keepout_world(two_rooms(40), block(48..=52, 24..=41), polygon(OFFSET)))
            .starts_with("only a keepout zone is in the way; the robot is stopped at (4.")
    );

    let strip = with(floor(200, 120, CELL, &[]), block(100..=101, 0..=119), -1);
    assert!(
        why(World::with(strip.clone(), changed!(polygon(OFFSET), inflation.inflate_around_unknown = true)))
            .contains("inflate_around_unknown is true")
    );
    let gap = with(strip, block(100..=101, 60..=60), 0);
    assert!(
        why(World::with(gap, changed!(polygon(RECT), planning.allow_unknown = false)))
            .starts_with("only unknown space")
    );

    let rack = with(
        with(floor(200, 120, CELL, &[[140, 180, 40, 80]]), block(141..=179, 41..=79), -1),
        block(140..=140, 50..=50),
        -1,
    );
    assert!(why(World::with(rack, polygon(RECT))).starts_with("the goal is enclosed"));
}

#[test]
fn a_bend_that_is_too_tight_is_explained_or_avoided() {
    let mut parts = vec![
        block(10..=79, 10..=79),
        block(80..=139, 40..=53),
        block(126..=139, 40..=119),
        block(100..=179, 120..=189),
    ];
    let (start, goal) = ((2.0, 2.0, 0.0), (7.0, 8.0, 0.0));
    for world in [
        World::with(cut_out(200, &parts), rectangle(2.0, 0.4)),
        keepout_world(cut_out(200, &parts), block(50..=51, 15..=29), rectangle(2.0, 0.4)),
    ] {
        assert!(
            matches!(world.explain(start, goal), Explanation::CannotTurn(pose) if pose.position.distance(Point::new(6.3, 2.35)) < 0.6)
        );
    }

    parts.extend([
        block(20..=33, 80..=250),
        block(2..=70, 230..=299),
        block(70..=200, 260..=273),
        block(190..=260, 130..=299),
        block(170..=200, 150..=163),
    ]);
    let world = World::with(cut_out(300, &parts), rectangle(2.0, 0.4));
    let (plan, attempt) = (world.inspected(start, goal), world.attempt(start, goal));
    assert!(plan.notes.is_empty() && plan.poses.iter().any(|pose| pose.position.y > 12.0));
    // The cost and the closed cells are those of the way that it took.
    let closed = attempt.trace(1.0).closed;
    assert!(plan.poses.iter().all(|pose| closed.contains(world.costmap.geometry().cell_at(pose.position).unwrap())));
    assert!((plan.length()..5.0 * plan.length()).contains(&plan.grid_cost));
}

#[test]
fn a_narrow_door_is_taken_in_a_straight_run_between_curves() {
    let world = World::with(floor(120, 120, CELL, &[[60, 61, 0, 52], [60, 61, 67, 119]]), polygon(RECT));
    let plan = world.inspected((1.5, 1.0, FRAC_PI_2), (4.5, 1.0, -FRAC_PI_2));
    assert!(plan.notes.is_empty() && plan.length() < 7.0);
    assert!(
        plan.poses.windows(2).all(|pair| pair[0].position.distance(pair[1].position) > 0.02),
        "it turns on the spot"
    );
    assert!(plan.poses.iter().filter(|pose| (2.7..3.4).contains(&pose.position.x)).all(|pose| pose.yaw.abs() < 0.06));
}

#[test]
fn a_door_is_grazed_only_if_there_is_no_other() {
    let (start, goal) = ((1.5, 1.5, 0.0), (4.5, 1.5, 0.0));
    let narrow = [[60, 61, 0, 22], [60, 61, 36, 119]];
    let plan = World::with(floor(120, 120, CELL, &narrow), rectangle(0.9, 0.66)).inspected(start, goal);
    assert!(matches!(plan.notes[..], [Note::Grazes { at, places: 1 }] if (at.x - 2.6).abs() < 0.2), "{:?}", plan.notes);
    let with_another = with(floor(120, 120, CELL, &narrow), block(60..=61, 90..=110), 0);
    assert_eq!(World::with(with_another, rectangle(0.9, 0.66)).inspected(start, goal).notes, []);
}

#[test]
fn a_goal_with_the_nose_in_a_wall_moves_and_keeps_its_heading() {
    let mut world = World::with(wall(), polygon(RECT));
    let (start, goal) = ((0.7, 1.0, 0.0), (2.15, 2.525, 0.0));
    let plan = world.inspected(start, goal);
    assert!(
        matches!(plan.notes[..], [Note::Moved { distance, .. }] if (0.11..0.14).contains(&distance)),
        "{:?}",
        plan.notes
    );
    assert!(has(&plan, "the goal is too tight for the robot's body at that heading"));
    assert!(has(&world.inspected(start, (2.07, 2.5, 0.0)), "grazes"));
    world.settings.planning.tolerance = 0.0;
    assert_eq!(world.plan(start, goal).unwrap_err().failure, Failure::GoalOccupied);
}

#[test]
fn a_path_is_invalid_where_the_body_hits_between_its_poses() {
    let world = World::with(floor(200, 200, CELL, &[[100, 100, 110, 110]]), polygon(OFFSET));
    let invalid = |poses: &[(f64, f64, f64)]| {
        world
            .planner()
            .invalid_poses(&world.costmap, &poses.iter().map(|&(x, y, yaw)| Pose::new(x, y, yaw)).collect::<Vec<_>>())
    };
    assert_eq!(invalid(&[(2.0, 5.0, 0.0), (5.0, 5.0, 0.0), (5.0, 5.0, 3.0), (2.0, 5.0, 3.0)]), [2]);
    assert_eq!(invalid(&[(2.0, 5.0, 0.0), (5.0, 5.0, 0.0), (5.0, 5.0, -3.0), (2.0, 5.0, -3.0)]), [0_usize; 0]);
}

#[test]
fn a_goal_stays_if_the_short_way_to_a_stand_in_serves_it_too() {
    let posts = [block(11..=17, 69..=71), block(38..=44, 69..=70), block(11..=17, 39..=43), block(39..=42, 38..=45)];
    let world = World::with(posts.into_iter().fold(open(80), |map, post| with(map, post, 100)), rectangle(0.6, 0.4));
    let plan = world.inspected((0.933, 3.013, 2.931), (2.938, 2.223, 1.821));
    assert!(plan.notes.is_empty() && plan.length() < 3.0, "{} m, {:?}", plan.length(), plan.notes);
}
