//! The planner's promises, on random maps and on real ones.

use astar_planner::internals::*;
use fastrand::Rng;

use crate::plain;
use crate::support::{CELL, World, assert_close, holds, random_cell, random_map, shared_map};

fn random_world(rng: &mut Rng) -> World {
    let settings = settings!(
        robot.robot_radius = [0.0, 0.22, rng.f64() * 0.3][rng.usize(..3)],
        inflation.inflation_radius = [0.0, 0.7, rng.f64()][rng.usize(..3)],
        planning.cost_travel_multiplier = [0.0, 4.0, 4.0, 100.0][rng.usize(..4)],
        planning.connectivity = if rng.u8(..8) == 0 { Connectivity::Four } else { Connectivity::Eight },
        planning.allow_unknown = rng.bool(),
        planning.smooth = rng.u8(..8) > 0,
        planning.algorithm = if rng.bool() { Algorithm::Astar } else { *rng.choice(Algorithm::ALL).unwrap() }
    );
    World::with(random_map(rng, 120), settings)
}

fn somewhere_in(rng: &mut Rng, world: &World, cell: Cell) -> Point {
    world.costmap.geometry().to_world(cell.centre() + Vector::new(rng.f64() - 0.5, rng.f64() - 0.5) * 0.999)
}

/// Plans between two floor cells, and holds the outcome to a flood fill. Returns whether there was a path.
fn check_against_flood_fill(world: &World, rng: &mut Rng, [from, to]: [Cell; 2]) -> bool {
    let geometry = *world.costmap.geometry();
    let joined = plain::flood(&geometry, from, |cell| world.is_passable(cell))[geometry.index(to)];
    let (start, goal) = (somewhere_in(rng, world, from), somewhere_in(rng, world, to));
    match world.plan(start, goal) {
        Ok(plan) if !joined => {
            let pocket = plain::flood(&geometry, to, |cell| world.is_passable(cell));
            let is_near = |cell| geometry.centre(cell).distance(goal) <= world.settings.planning.tolerance;
            assert!(geometry.window().cells().all(|cell| !pocket[geometry.index(cell)] || is_near(cell)));
            assert!(matches!(plan.notes[0], Note::Moved { .. }));
        }
        Ok(plan) => {
            // Off its cell's centre, the robot may hit a wall where its cell does not.
            let is_moved =
                matches!(plan.notes[..], [Note::Moved { distance, .. }, ..] if distance < geometry.resolution());
            assert!(plan.poses[0].position == start && (plan.poses.last().unwrap().position == goal || is_moved));
            world.assert_drivable(&plan.poses);
            let route = changed!(world.settings.clone(), planning.smooth = false);
            let route =
                Planner::new(&route.planning).plan(&world.costmap, &Request::new(start, goal)).into_result().unwrap();
            // From an end that is off its cell's centre, even the route may clip an unknown neighbour.
            let is_near_end = |pose: &&Pose| {
                [start, goal].iter().any(|end| (pose.position - *end).norm() < 2.0 * geometry.resolution())
            };
            let is_unknown = |pose: &Pose| world.costmap.view().cost(geometry.cell_at(pose.position).unwrap()) == 255;
            let is_on_corner =
                |pose: &Pose| geometry.to_grid(pose.position).iter().all(|value| (value - value.round()).abs() < 1e-5);
            let strays = plan.poses.iter().filter(|pose| !is_near_end(pose) && !is_on_corner(pose)).any(is_unknown);
            assert!(
                !strays || route.notes.iter().any(|note| matches!(note, Note::CrossesUnknown(_))),
                "smoothing led into unknown space"
            );
        }
        Err(error) if error.failure == Failure::GoalOccupied => {
            assert!(!world.planner().invalid_poses(&world.costmap, &[Pose { position: goal, yaw: 0.0 }]).is_empty());
        }
        Err(error) => assert!(!joined && error.failure == Failure::NoValidPath, "{error}"),
    }
    joined
}

#[test]
fn a_drivable_path_exists_exactly_when_a_flood_fill_says_so() {
    holds(1000, 3500, |rng| {
        let mut checked = 0;
        let world = random_world(rng);
        for _ in 0..4 {
            let (Some(from), Some(to)) = (world.random_floor(rng), world.random_floor(rng)) else { break };
            checked += u32::from(check_against_flood_fill(&world, rng, [from, to]));
        }
        checked
    });
}

#[test]
fn an_explanations_radius_is_the_true_limit() {
    holds(1000, 60, |rng| {
        let world = random_world(rng);
        let (Some(from), Some(to)) = (world.random_floor(rng), world.random_floor(rng)) else { return 0 };
        let geometry = *world.costmap.geometry();
        if world.plan(geometry.centre(from), geometry.centre(to)).is_ok() {
            return 0;
        }
        let walls = plain::walls(world.costmap.view());
        let passes = |radius: f64, allow_unknown: bool| {
            let is_known = |cell| world.costmap.map().data()[geometry.index(cell)] != -1;
            let fits = |cell: Cell| {
                plain::distance_to(&walls, cell.centre()) * CELL > radius && (allow_unknown || is_known(cell))
            };
            plain::flood(&geometry, from, fits)[geometry.index(to)]
        };
        let allow_unknown = world.settings.planning.allow_unknown;
        match world.explain(geometry.centre(from), geometry.centre(to)) {
            Explanation::TooNarrow { at, radius, needed } => {
                assert!(
                    radius <= needed && passes(radius - 1e-6, allow_unknown) && !passes(radius + 1e-6, allow_unknown)
                );
                assert_close(plain::distance_to(&walls, geometry.to_grid(at)) * CELL, radius, 1e-9);
            }
            Explanation::Sealed(_) => assert!(!passes(0.0, allow_unknown)),
            other => {
                assert!(matches!(other, Explanation::Forbidden { unknown: true, keepout: false, .. }));
                assert!(passes(world.settings.robot.inscribed_radius(), true));
            }
        }
        1
    });
}

#[test]
fn a_blocked_goal_moves_to_the_nearest_reachable_cell() {
    holds(1000, 620, |rng| {
        let mut world = random_world(rng);
        world.settings.planning.tolerance = rng.f64() * 2.0;
        let geometry = *world.costmap.geometry();
        let blocked = (0..100).map(|_| random_cell(rng, &geometry)).find(|&cell| !world.is_passable(cell));
        let (Some(from), Some(to)) = (world.random_floor(rng), blocked) else { return 0 };
        let goal = somewhere_in(rng, &world, to);
        let reached = plain::flood(&geometry, from, |cell| world.is_passable(cell));
        let reachable = geometry.window().cells().filter(|&cell| reached[geometry.index(cell)]);
        // From inside a wall, the way out of that one does not count.
        let is_in_sight = |cell: &Cell| {
            let line = (0..=2000).map(|step| {
                geometry.cell_at(goal + (geometry.centre(*cell) - goal) * (f64::from(step) / 2000.0)).unwrap()
            });
            line.map(|cell| world.costmap.view().cost(cell) == 254)
                .skip_while(|&is_wall| is_wall)
                .all(|is_wall| !is_wall)
        };
        let mut near: Vec<_> = reachable.filter(|&cell| geometry.centre(cell).distance(goal) < 2.1).collect();
        near.sort_by(|a, b| geometry.centre(*a).distance(goal).total_cmp(&geometry.centre(*b).distance(goal)));
        let in_sight = near.iter().copied().find(is_in_sight).map(|cell| geometry.centre(cell));
        let nearest = in_sight.map_or(f64::INFINITY, |point| point.distance(goal));
        let result = world.plan(geometry.centre(from), goal);
        assert!(result.is_ok() || nearest > world.settings.planning.tolerance);
        if let Ok(plan) = result {
            // It may go round an object to a nearer cell, or stop at a further one if that saves the way round.
            let distance = plan.poses.last().unwrap().position.distance(goal);
            assert!(distance <= world.settings.planning.tolerance + 1e-5);
            if distance > nearest + 1e-4 {
                let is_longer = |cell: &Cell| {
                    world.plan(geometry.centre(from), geometry.centre(*cell)).unwrap().length() > plan.length()
                };
                assert!(
                    near.iter().take_while(|&&cell| geometry.centre(cell).distance(goal) <= nearest).any(is_longer)
                );
            }
            let is_noted = matches!(plan.notes[0], Note::Moved { .. });
            assert!(is_noted);
            world.assert_drivable(&plan.poses);
        }
        u32::from(nearest <= world.settings.planning.tolerance)
    });
}

#[test]
fn an_escape_touches_no_wall_and_keeps_its_clearance() {
    holds(1000, 380, |rng| {
        let world = random_world(rng);
        let geometry = *world.costmap.geometry();
        let near_wall =
            (0..100).map(|_| random_cell(rng, &geometry)).find(|&cell| world.costmap.view().cost(cell) == 253);
        let (Some(from), Some(to)) = (near_wall, world.random_floor(rng)) else { return 0 };
        let start = somewhere_in(rng, &world, from);
        let Ok(plan) = world.plan(start, geometry.centre(to)) else { return 0 };
        let costs = world.costmap.view();
        assert_eq!(plain::first_touched(&geometry, &plan.poses, |cell| costs.cost(cell) == 254), None);
        assert_eq!(Planner::new(&world.settings.planning).invalid_poses(costs, &plan.poses), [0_usize; 0]);

        let walls = plain::walls(costs);
        let points = plan.poses.iter().map(|pose| geometry.to_grid(pose.position));
        let mut best = 0.0_f64;
        for point in points.take_while(|&point| !world.is_passable(Cell::containing(point))) {
            // Clearance is known at cells' centres, and a point may be half a diagonal from one.
            let clearance = plain::distance_to(&walls, point);
            assert!(clearance > best - 0.71);
            best = best.max(clearance);
        }
        1
    });
}

#[test]
fn clearance_is_the_least_distance_to_any_wall() {
    holds(100, 85, |rng| {
        let world = random_world(rng);
        let geometry = *world.costmap.geometry();
        let [start, goal] = [0; 2].map(|_| geometry.centre(random_cell(rng, &geometry)));
        let Ok(plan) = world.plan(start, goal) else { return 0 };
        let mut least = MAX_CLEARANCE;
        for wall in plain::walls(world.costmap.view()).into_iter().map(Cell::centre) {
            for (a, b) in plan.poses.iter().zip(plan.poses[1..].iter().chain(plan.poses.last())) {
                least = least.min(
                    (closest_on_segment(wall, geometry.to_grid(a.position), geometry.to_grid(b.position)) - wall)
                        .norm()
                        * CELL,
                );
            }
        }
        assert_close(clearance(world.costmap.view(), &plan.poses), least, 1e-9);
        1
    });
}

#[test]
#[ignore = "needs ../shared"]
fn real_buildings_agree_with_a_flood_fill() {
    let mut rng = Rng::with_seed(1);
    for (name, allow_unknown) in [("willow", true), ("willow", false), ("aws_house", true), ("isaac_hospital", true)] {
        let world =
            World::with(shared_map(name), settings!(planning.tolerance = 0.0, planning.allow_unknown = allow_unknown));
        let joined = (0..40).filter(|_| {
            let ends = [0; 2].map(|_| world.random_floor(&mut rng).unwrap());
            check_against_flood_fill(&world, &mut rng, ends)
        });
        assert!(joined.count() > 10, "{name}");
    }
}
