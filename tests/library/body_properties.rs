//! What is promised of any body, on random maps with cells of 1 to 50 cm.

use std::f64::consts::TAU;

use astar_planner::internals::*;
use fastrand::Rng;

use crate::inspector::{HIT, Inspector, polygon, rectangle};
use crate::support::*;

/// Long boxes with the origin anywhere on their length, forks, and stars, which are mostly not convex.
pub fn random_robot(rng: &mut Rng, scale: f64) -> Settings {
    let mut length = |least: f64, more: f64| scale * (least + more * rng.f64());
    let (front, back, side, gap) = (length(0.3, 0.7), -length(0.0, 0.5), length(0.12, 0.2), length(0.03, 0.07));
    let star: Vec<_> = (0..7)
        .map(|corner| (f64::from(corner) * TAU / 7.0, length(0.15, 0.45)))
        .map(|(angle, far)| (angle.cos() * far, angle.sin() * far))
        .collect();
    let tines = [(front, -gap), (front / 3.0, -gap), (front / 3.0, gap), (front, gap)];
    let corners = [(front, side), (back, side), (back, -side), (front, -side)];
    let mut settings = polygon(&[star, [corners, tines].concat(), corners.into(), corners.into()][rng.usize(..4)]);
    settings.robot.footprint_padding = [0.01, 0.01, 0.0, 0.05 * scale][rng.usize(..4)];
    settings.planning.reversing = [Reversing::ToLeave, *rng.choice(Reversing::ALL).unwrap()][rng.usize(..2)];
    settings
}

/// Corridors and rooms cut from solid ground, each starting inside another. The narrowest is `narrow` cells wide.
fn random_rooms(rng: &mut Rng, geometry: Geometry, narrow: i32) -> OccupancyGrid {
    let mut grid = OccupancyGrid::filled(geometry, 100);
    let mut cell = Cell::new(geometry.width() as i32 / 2, geometry.height() as i32 / 2);
    for index in 0..9 {
        let (along, across) = (rng.i32(2 * narrow..7 * narrow), rng.i32(narrow..4 * narrow));
        let (width, height) = if index % 2 == 0 { (along, across) } else { (across, along) };
        let room = Window::new(cell.offset((-rng.i32(0..width), -rng.i32(0..height))), width, height)
            .intersection(geometry.window());
        grid.fill(room, 0);
        cell = Cell::new(rng.i32(room.columns()), rng.i32(room.rows()));
    }
    grid
}

pub fn random_world(rng: &mut Rng, side: usize) -> World {
    let resolution: f64 = [0.01, 0.025, 0.05, 0.05, 0.05, 0.1, 0.25, 0.5][rng.usize(..8)];
    let scale = (resolution * side as f64 / 7.0).min(1.2);
    let scattered = random_map(rng, side);
    let old = *scattered.geometry();
    let map = if rng.bool() || old.width().min(old.height()) < side / 3 {
        random_rooms(
            rng,
            Geometry::new(side, side, resolution, old.origin()).unwrap(),
            (0.6 * scale / resolution).max(2.0) as i32,
        )
    } else {
        OccupancyGrid::new(
            Geometry::new(old.width(), old.height(), resolution, old.origin()).unwrap(),
            scattered.data().to_vec(),
        )
        .unwrap()
    };
    let mut settings = changed!(
        random_robot(rng, scale),
        planning.allow_unknown = rng.u8(..4) > 0,
        planning.smooth = rng.u8(..10) > 0
    );
    settings.inflation.inflation_radius = scale * [0.0, 1.0, 1.0, 1.0][rng.usize(..4)];
    // The tests are built with checks, and share the machine.
    settings.planning.max_planning_time = 600.0;
    World::with(map, settings)
}

/// Clear of walls by a little, or just as often anywhere that does not hit.
fn standing(rng: &mut Rng, inspector: &Inspector) -> Option<Pose> {
    let beside_a_wall = rng.bool();
    inspector.random_pose(rng, |pose| inspector.keeps(pose, 0.0) && !(beside_a_wall && inspector.keeps(pose, 0.06)))
}

fn inspect(world: &World, inspector: &Inspector, request: &Request) -> u32 {
    world.ask(request).map_or(0, |plan| {
        inspector.assert_promise(request, &plan);
        1
    })
}

#[test]
fn a_polygon_never_hits_or_slides_and_says_where_it_grazes() {
    random_trips(80, 150, |_, _| {});
}

#[test]
fn nor_does_a_car_and_it_keeps_to_its_turning_radius() {
    random_trips(80, 100, make_car);
}

#[test]
fn nor_does_a_robot_that_may_slide_hit() {
    random_trips(40, 70, |world, _| world.settings.planning.allow_sideways = true);
}

/// A third of them are round.
pub fn make_car(world: &mut World, rng: &mut Rng) {
    let (mut settings, size) =
        (world.settings.clone(), world.settings.robot.footprint.as_ref().unwrap().corners()[0].y.abs().max(0.05));
    settings.planning.minimum_turning_radius = (size * (0.5 + 3.0 * rng.f64())).max(0.05);
    if rng.u8(..3) == 0 {
        settings.robot = Robot::round(size);
    }
    *world = World::with(world.costmap.map().clone(), settings);
}

#[track_caller]
fn random_trips(cases: u32, least: u32, change: fn(&mut World, &mut Rng)) {
    holds(cases, least, |rng| {
        let mut world = random_world(rng, 90);
        change(&mut world, rng);
        let inspector = Inspector::new(&world);
        let trips = (0..3).filter_map(|_| {
            let [start, via, goal] =
                [standing(rng, &inspector)?, standing(rng, &inspector)?, standing(rng, &inspector)?];
            let goal = if rng.u8(..4) == 0 { inspector.random_pose(rng, |_| true)? } else { goal };
            let mut maybe_facing = |pose: Pose| if rng.u8(..5) == 0 { Stop::from(pose.position) } else { pose.into() };
            let request = Request::new(maybe_facing(start), maybe_facing(goal));
            Some(Request { via: Vec::from_iter((rng.u8(..5) == 0).then_some(via.position.into())), ..request })
        });
        trips.map(|request| inspect(&world, &inspector, &request)).sum()
    });
}

#[test]
fn a_polygon_or_a_car_that_starts_in_a_wall_only_gets_shallower() {
    holds(160, 25, |rng| {
        let mut world = random_world(rng, 90);
        if rng.u8(..4) == 0 {
            make_car(&mut world, rng);
        }
        let (inspector, deepest) = (Inspector::new(&world), [0.06, 0.15, 9.0][rng.usize(..3)]);
        let start = inspector.random_pose(rng, |pose| (HIT..deepest).contains(&inspector.depth(pose, HIT)));
        start
            .zip(standing(rng, &inspector))
            .map_or(0, |(start, goal)| inspect(&world, &inspector, &Request::new(start, goal)))
    });
}

#[test]
fn a_round_robot_never_hits_either() {
    holds(120, 350, |rng| {
        let World { costmap, mut settings, .. } = random_world(rng, 90);
        settings.robot = Robot::round((0.04 + rng.f64() * 0.06 * 90.0 * costmap.geometry().resolution()).min(0.55));
        settings.planning.cost_travel_multiplier = [0.0, 4.0][rng.usize(..2)];
        let world = World::with(costmap.map().clone(), settings);
        let inspector = Inspector::new(&world);
        let trips = (0..4).filter_map(|_| {
            let start = inspector.random_pose(rng, |pose| inspector.keeps(pose, -0.1))?;
            Some(Request::new(start, inspector.random_pose(rng, |pose| inspector.keeps(pose, -0.1))?))
        });
        trips.map(|request| inspect(&world, &inspector, &request)).sum()
    });
}

#[test]
fn there_is_a_path_wherever_a_plain_search_finds_one_for_a_body_a_cell_larger() {
    holds(100, 450, |rng| {
        let mut world = random_world(rng, 60);
        world.settings.planning.tolerance = 0.0;
        let inspector = Inspector::new(&world);
        let mut state = || {
            let states = (0..200).map(|_| (random_cell(rng, world.costmap.geometry()), rng.usize(..8)));
            states.into_iter().find(|&state| inspector.is_roomy(inspector.lattice_pose(state)))
        };
        let trips = (0..6).filter_map(|_| state().zip(state()));
        let is_planned = |&(start, goal): &((Cell, usize), (Cell, usize))| {
            let planned = world.plan(inspector.lattice_pose(start), inspector.lattice_pose(goal));
            planned.inspect_err(|error| assert!(!inspector.has_roomy_path(start, goal), "{error}")).is_ok()
        };
        trips.filter(is_planned).count() as u32
    });
}

/// Two rooms and a corridor with a bend between them, with one thing in the way of a long box.
fn obstructed_trip(rng: &mut Rng) -> (World, Request) {
    let (length, width) = (rng.i32(18..28), rng.i32(8..12));
    let mut settings = rectangle(f64::from(length) * CELL, f64::from(width) * CELL);
    let obstruction = rng.usize(..7);
    let corridor = if obstruction == 0 { width + rng.i32(2..5) } else { 34 };
    let mut map = OccupancyGrid::filled(geometry(150, 150), 100);
    let across = block(62..=64, 10..=9 + corridor);
    let parts = [block(2..=46, 2..=46), block(46..=105, 10..=9 + corridor), block(105..=104 + corridor, 10..=100)];
    parts.into_iter().chain([block(100..=146, 100..=146)]).for_each(|part| map.fill(part, 0));
    let mut ends = [Pose::new(1.2, 1.2, rng.f64() * TAU), Pose::new(6.2, 6.2, rng.f64() * TAU)];
    match obstruction {
        1 | 2 => {
            map.fill(across, -1);
            (settings.planning.allow_unknown, settings.inflation.inflate_around_unknown) =
                (obstruction == 2, obstruction == 2);
        }
        3 | 4 => {
            map.fill(across, 100);
            map.fill(block(62..=64, 20..=if obstruction == 3 { 20 } else { 18 + width }), 0);
            map.fill(block(2..=46, 2..=46), -i8::from(obstruction == 3));
        }
        5 | 6 => {
            // A pocket that the body just fits, whose door is in its long side.
            map.fill(block(5..=6 + length, 52..=53 + width), 0);
            map.fill(block(8..=9 + width, 46..=52), 0);
            ends[0] = Pose::new(f64::from(12 + length) * CELL / 2.0, f64::from(106 + width) * CELL / 2.0, 0.0);
            ends.rotate_left(obstruction - 5);
        }
        _ => {}
    }
    settings.planning.max_planning_time = 600.0;
    (World::with(map, settings), Request::new(ends[0], ends[1]))
}

/// The world in which an explanation's cause is lifted, and the request that must then succeed.
fn lifted(world: &World, request: &Request, why: &Explanation) -> (World, Request) {
    let (mut settings, mut map, mut request) = (world.settings.clone(), world.costmap.map().clone(), request.clone());
    let (geometry, outline) = (*map.geometry(), settings.robot.outline());
    match *why {
        Explanation::Forbidden { .. } => settings.planning.allow_unknown = true,
        Explanation::InflatedUnknown { .. } => settings.inflation.inflate_around_unknown = false,
        Explanation::NeedsReversing { reversing, .. } => settings.planning.reversing = reversing,
        Explanation::TooNarrow { radius, .. } | Explanation::Enclosed { radius, .. } => {
            settings.robot =
                Robot { footprint_padding: 0.0, ..Robot::round((radius - geometry.resolution()).max(0.0)) };
        }
        Explanation::CannotTurn(pose) | Explanation::StuckAtStart(pose) | Explanation::NoWayIn(_, pose) => {
            // With room made there, the robot gets as far as that place and can turn round in it.
            let reach = outline.iter().map(|corner| corner.x.hypot(corner.y)).fold(0.0, f64::max);
            let around = Window::around([geometry.cell_at(pose.position).unwrap()]);
            map.fill(around.grown((1.5 * reach / geometry.resolution()) as i32 + 2), 0);
            let turned = Pose { yaw: pose.yaw + 3.0, ..pose };
            request = if let Explanation::NoWayIn(..) = why {
                Request::new(turned, request.goal)
            } else {
                Request::new(request.start, turned)
            };
        }
        _ => unreachable!("{why}"),
    }
    settings.planning.tolerance = if settings.robot.footprint.is_none() { 2.0 * geometry.resolution() } else { 0.0 };
    (World::with(map, settings), request)
}

#[test]
fn lifting_the_cause_that_an_explanation_names_gives_a_path() {
    let kinds = std::cell::RefCell::new(std::collections::HashSet::new());
    holds(150, 60, |rng| {
        let built = (rng.u8(..4) == 0).then(|| obstructed_trip(rng));
        let (mut world, trip) =
            built.map_or_else(|| (random_world(rng, 70), None), |(world, trip)| (world, Some(trip)));
        world.settings.planning.tolerance = 0.0;
        let inspector = Inspector::new(&world);
        let random = (0..4).filter_map(|_| Some(Request::new(standing(rng, &inspector)?, standing(rng, &inspector)?)));
        let requests = trip.map_or_else(|| random.collect(), |trip| vec![trip]).into_iter();
        let is_checked = |request: &Request| {
            let attempt = world.planner().plan(&world.costmap, request);
            if !attempt.result().is_err_and(|error| error.failure == Failure::NoValidPath) {
                return false;
            }
            let why = attempt.explain().unwrap();
            if let Explanation::Sealed(_) = why {
                let (geometry, ends) = (world.costmap.geometry(), [request.start, request.goal]);
                let [start, goal] = ends.map(|end| geometry.cell_at(end.position).unwrap());
                let is_floor = |cell| {
                    [0, -i8::from(world.settings.planning.allow_unknown)]
                        .contains(&world.costmap.map().data()[geometry.index(cell)])
                };
                assert!(!crate::plain::flood(geometry, start, is_floor)[geometry.index(goal)] || !is_floor(goal));
            } else {
                let (world, request) = lifted(&world, request, &why);
                world.ask(&request).unwrap_or_else(|error| panic!("{why}, but without that {error}"));
            }
            kinds.borrow_mut().insert(std::mem::discriminant(&why));
            true
        };
        requests.filter(is_checked).count() as u32
    });
    let kinds = kinds.into_inner();
    assert!(kinds.len() == 9 || std::env::var("SEED").is_ok(), "{kinds:?}");
}
