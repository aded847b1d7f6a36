//! Polygon robots: the promise that the body fits, and that a path is found wherever there is room.

use std::collections::HashSet;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

use astar_planner::internals::*;
use fastrand::Rng;
use nalgebra::Rotation2;

use crate::support::*;

/// 0.9 x 0.6 m.
fn cart() -> Settings {
    let corners = [(0.45, 0.3), (-0.45, 0.3), (-0.45, -0.3), (0.45, -0.3)].map(|(x, y)| Point::new(x, y));
    settings!(robot.footprint = Footprint::new(corners.into()))
}

/// A check of the body that shares no code with the planner's.
struct Inspector<'a> {
    world: &'a World,
    corners: Vec<GridPoint>,
    radius: f64,
}

impl<'a> Inspector<'a> {
    fn new(world: &'a World) -> Self {
        let corners: Vec<_> = world.settings.robot.outline().iter().map(|at| GridPoint::new(at.x, at.y)).collect();
        Self { world, radius: corners.iter().map(|corner| corner.coords.norm()).fold(0.0, f64::max), corners }
    }

    /// How far inside the body the deepest wall's centre is, in metres. Negative if none is.
    fn overlap(&self, pose: Pose) -> f64 {
        let (costs, geometry) = (self.world.costmap.view(), self.world.costmap.geometry());
        let near = Window::around([Cell::containing(geometry.to_grid(pose.position))])
            .grown((self.radius / geometry.resolution()) as i32 + 3);
        let walls = near.intersection(geometry.window()).cells().filter(|&cell| costs.cost(cell) == 254);
        let rotation = Rotation2::new(-pose.yaw);
        let depth = |wall: GridPoint| {
            let edges = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
            let distance = edges
                .clone()
                .map(|(&a, &b)| (closest_on_segment(wall, a, b) - wall).norm())
                .fold(f64::INFINITY, f64::min);
            let winding = |(&a, &b): (&GridPoint, &GridPoint)| {
                let side = (b - a).perp(&(wall - a));
                i32::from(a.y <= wall.y && wall.y < b.y && side > 0.0)
                    - i32::from(b.y <= wall.y && wall.y < a.y && side < 0.0)
            };
            if edges.map(winding).sum::<i32>() == 0 { -distance } else { distance }
        };
        let offsets = walls
            .map(|cell| geometry.centre(cell) - pose.position)
            .filter(|offset| offset.norm() < self.radius + 2.0 * CELL);
        offsets.map(|offset| depth((rotation * offset).into())).fold(-1.0, f64::max)
    }

    /// The worst overlap on the way between two poses, sampled whenever a corner has moved by `spacing`.
    fn worst(&self, from: Pose, to: Pose, spacing: f64) -> f64 {
        let turn = turn_between(from.yaw, to.yaw);
        let samples = (((to.position - from.position).norm() + turn.abs() * self.radius) / spacing).ceil().max(1.0);
        let pose = |share: f64| Pose {
            position: from.position + (to.position - from.position) * share,
            yaw: from.yaw + turn * share,
        };
        (0..=samples as u32).map(|sample| self.overlap(pose(f64::from(sample) / samples))).fold(-1.0, f64::max)
    }

    /// The worst overlap on a whole plan, from the start's heading on.
    fn worst_on(&self, start: Stop, plan: &Plan) -> f64 {
        let first = Pose { position: start.position, yaw: start.yaw.unwrap_or(plan.poses[0].yaw) };
        let steps = [first].into_iter().chain(plan.poses.iter().copied()).zip(&plan.poses);
        steps.map(|(from, &to)| self.worst(from, to, 0.005)).fold(-1.0, f64::max)
    }

    #[track_caller]
    fn assert_promise(&self, request: &Request, plan: &Plan) {
        let World { costmap, settings, .. } = self.world;
        assert_eq!(plan.poses[0].position, request.start.position);
        assert!(request.goal.yaw.is_none_or(|yaw| yaw.total_cmp(&plan.poses.last().unwrap().yaw).is_eq()));
        assert!(self.worst_on(request.start, plan) < 0.0, "the body covers a wall");
        assert_eq!(Planner::new(&settings.planning).invalid_poses(costmap.view(), &plan.poses), [0_usize; 0]);

        let mut reverses = false;
        for (index, pair) in plan.poses.windows(2).enumerate().filter(|(_, pair)| pair[0].position != pair[1].position)
        {
            let step = pair[1].position - pair[0].position;
            assert!(step.norm() <= 0.05 + 1e-6 || !settings.planning.smooth);
            // The last pose may hold the goal's heading, to which the robot turns once it is there.
            for pose in &pair[..if index + 2 == plan.poses.len() { 1 } else { 2 }] {
                let along = step.normalize().dot(&Vector::new(pose.yaw.cos(), pose.yaw.sin()));
                assert!(along.abs() > 0.95, "it slides sideways at pose {index}: {along}");
                reverses |= along < 0.0;
            }
        }
        assert_eq!(reverses, plan.notes.iter().any(|note| matches!(note, Note::Reverses(_))));
    }

    /// Whether forward steps and turns on the spot join two poses of the 8-heading grid, a cell clear of all walls.
    fn has_roomy_path(&self, start: (Cell, usize), goal: (Cell, usize)) -> bool {
        let geometry = self.world.costmap.geometry();
        let is_roomy = |from, to| self.worst(self.pose(from), self.pose(to), CELL) < -1.5 * CELL;
        let (mut seen, mut stack) = (HashSet::from([start]), vec![start]);
        while let Some(state @ (cell, heading)) = stack.pop() {
            let ahead = cell.offset([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)][heading]);
            for next in [(cell, (heading + 1) % 8), (cell, (heading + 7) % 8), (ahead, heading)] {
                if geometry.contains(next.0) && !seen.contains(&next) && is_roomy(state, next) {
                    seen.insert(next);
                    stack.push(next);
                }
            }
        }
        seen.contains(&goal) && is_roomy(start, start)
    }

    fn pose(&self, (cell, heading): (Cell, usize)) -> Pose {
        let geometry = self.world.costmap.geometry();
        geometry.pose_to_world(GridPose { position: cell.centre(), yaw: heading as f64 * TAU / 8.0 })
    }

    fn random_pose(&self, rng: &mut Rng, fits: bool) -> Option<Pose> {
        let geometry = self.world.costmap.geometry();
        let pose = |_| {
            let position = geometry.centre(self.world.random_floor(rng)?)
                + Vector::new(rng.f64() - 0.5, rng.f64() - 0.5) * 0.7 * geometry.resolution();
            Some(Pose { position, yaw: rng.f64() * TAU - PI })
        };
        (0..200)
            .filter_map(pose)
            .find(|&pose| if fits { self.overlap(pose) < -0.002 } else { self.overlap(pose) > 0.0 })
    }
}

/// Boxes with the origin off their centre, and stars, which are mostly not convex.
fn random_robot(rng: &mut Rng) -> Settings {
    let mut length = |least: f64, more: f64| least + more * rng.f64();
    let (front, back, left, right) = (length(0.1, 0.3), -length(0.05, 0.25), length(0.05, 0.1), -length(0.05, 0.1));
    let star: Vec<_> = (0..7)
        .map(|corner| Pose::new(0.0, 0.0, f64::from(corner) * TAU / 7.0).transform(Point::new(length(0.06, 0.25), 0.0)))
        .collect();
    let corners = if rng.bool() {
        star
    } else {
        [(front, left), (back, left), (back, right), (front, right)].map(|(x, y)| Point::new(x, y)).into()
    };
    settings!(robot.footprint = Footprint::new(corners), planning.smooth = rng.u8(..8) > 0)
}

/// Corridors and rooms cut from solid ground, each starting inside another.
fn random_rooms(rng: &mut Rng, side: usize) -> OccupancyGrid {
    let mut grid = OccupancyGrid::filled(geometry(side, side), 100);
    let mut cell = Cell::new(side as i32 / 2, side as i32 / 2);
    for index in 0..8 {
        let (along, across) = (rng.i32(12..40), rng.i32(6..18));
        let (width, height) = if index % 2 == 0 { (along, across) } else { (across, along) };
        let room = Window::new(cell.offset((-rng.i32(2..width - 2), -rng.i32(2..height - 2))), width, height)
            .intersection(grid.geometry().window());
        grid.fill(room, 0);
        cell = Cell::new(rng.i32(room.columns()), rng.i32(room.rows()));
    }
    grid
}

fn random_world(rng: &mut Rng, side: usize) -> World {
    World::with(if rng.bool() { random_rooms(rng, side) } else { random_map(rng, side) }, random_robot(rng))
}

#[test]
fn the_body_covers_no_wall_and_never_slides() {
    holds(150, 350, |rng| {
        let mut checked = 0;
        let world = random_world(rng, 90);
        for _ in 0..3 {
            let inspector = Inspector::new(&world);
            let [Some(start), Some(via), Some(goal)] =
                [true, true, rng.bool()].map(|fits| inspector.random_pose(rng, fits))
            else {
                break;
            };
            let mut maybe_facing = |pose: Pose| if rng.u8(..5) == 0 { Stop::from(pose.position) } else { pose.into() };
            let mut request = Request::new(maybe_facing(start), maybe_facing(goal));
            request.via.extend((rng.u8(..4) == 0).then_some(via.position));
            match world.ask(&request) {
                // A start with no heading may be too tight at all those that the planner tries.
                Ok(plan) if request.start.yaw.is_none() && matches!(plan.notes[..], [Note::Escaped { .. }, ..]) => {}
                Ok(plan) => {
                    Inspector::new(&world).assert_promise(&request, &plan);
                    checked += 1;
                }
                Err(error) => assert_ne!(error.failure, Failure::Timeout),
            }
        }
        checked
    });
}

#[test]
fn a_path_is_found_whenever_an_exhaustive_search_finds_one_for_a_larger_body() {
    holds(150, 820, |rng| {
        let mut checked = 0;
        let mut world = random_world(rng, 60);
        world.settings.planning.tolerance = 0.0;
        for _ in 0..6 {
            let inspector = Inspector::new(&world);
            let mut state = || {
                (0..50)
                    .filter_map(|_| Some((world.random_floor(rng)?, rng.usize(..8))))
                    .find(|&state| inspector.overlap(inspector.pose(state)) < -1.5 * CELL)
            };
            let (Some(start), Some(goal)) = (state(), state()) else { break };
            let request = Request::new(inspector.pose(start), inspector.pose(goal));
            if let Err(error) = world.ask(&request) {
                assert!(!Inspector::new(&world).has_roomy_path(start, goal), "{error}");
            } else {
                checked += 1;
            }
        }
        checked
    });
}

#[test]
fn a_start_on_a_wall_gets_out_without_making_it_worse() {
    holds(150, 90, |rng| {
        let world = random_world(rng, 90);
        let [Some(start), Some(goal)] = [false, true].map(|fits| Inspector::new(&world).random_pose(rng, fits)) else {
            return 0;
        };
        let Ok(plan) = world.plan(start, goal) else { return 0 };
        let inspector = Inspector::new(&world);
        // Half a cell for a tail that must swing in, and a quarter for measuring in steps.
        assert!(inspector.worst_on(start.into(), &plan) < inspector.overlap(start) + 0.8 * CELL);
        assert!(inspector.overlap(*plan.poses.last().unwrap()) < 0.0);
        assert!(plan.notes[0].to_string().contains("leads out"));
        1
    });
}

/// Solid ground with these parts free.
fn cut_out(parts: &[Window]) -> OccupancyGrid {
    cut_out_of(200, parts)
}

fn cut_out_of(side: usize, parts: &[Window]) -> OccupancyGrid {
    parts.iter().fold(OccupancyGrid::filled(geometry(side, side), 100), |grid, &part| with(grid, part, 0))
}

#[track_caller]
fn checked_plan(world: &World, start: Pose, goal: Pose) -> Plan {
    let plan = world.plan(start, goal).unwrap();
    Inspector::new(world).assert_promise(&Request::new(start, goal), &plan);
    plan
}

#[test]
fn in_the_open_a_polygon_takes_its_circles_path() {
    let (start, goal) = (Pose::new(2.0, 2.0, 3.0), Pose::new(8.0, 6.0, -1.0));
    let round = World::new(open(200)).plan(start, goal).unwrap();
    assert_eq!(checked_plan(&World::with(open(200), cart()), start, goal).poses, round.poses);
}

#[test]
fn a_narrow_door_is_entered_squarely_from_the_side() {
    let (start, goal) = (Pose::new(2.0, 0.7, FRAC_PI_2), Pose::new(3.1, 0.7, -FRAC_PI_2));
    let world = World::with(door(14), changed!(cart(), inflation.inflation_radius = 0.35));
    let plan = checked_plan(&world, start, goal);
    assert!(plan.length() < 6.5 && plan.notes.is_empty());

    let circle = World::with(door(14), settings!(robot.robot_radius = 0.3, inflation.inflation_radius = 0.35));
    assert!(
        !Planner::new(&world.settings.planning)
            .invalid_poses(world.costmap.view(), &circle.plan(start, goal).unwrap().poses)
            .is_empty()
    );
}

#[test]
fn a_bend_that_is_too_tight_is_explained_or_avoided() {
    let mut parts =
        vec![block(5..=45, 5..=45), block(5..=113, 18..=31), block(100..=113, 18..=150), block(85..=130, 120..=170)];
    let (start, goal) = (Pose::new(1.2, 1.25, 0.0), Pose::new(5.35, 7.3, FRAC_PI_2));
    let world = World::with(cut_out(&parts), cart());
    assert_eq!(world.plan(start, goal).unwrap_err().failure, Failure::NoValidPath);
    assert!(world.explain(start, goal).to_string().starts_with("the robot fits the aisle but cannot turn at (5."));
    assert!((world.explain(start, goal).point().unwrap() - Point::new(5.35, 1.25)).norm() < 0.4);

    // A long way round, by a gap that only just fits and a hall to turn in.
    parts.extend([
        block(10..=23, 45..=190),
        block(2..=50, 170..=215),
        block(50..=170, 186..=199),
        block(150..=215, 130..=215),
        block(130..=150, 135..=148),
    ]);
    // On a large map, short detours are tried first.
    for side in [220, 1000] {
        let plan = checked_plan(&World::with(cut_out_of(side, &parts), cart()), start, goal);
        assert!(plan.poses.iter().all(|pose| pose.position.x < 2.5 || pose.position.y > 5.0));
    }
}

#[test]
fn a_dead_end_is_left_backwards_and_never_entered_so() {
    let world = World::with(cut_out(&[block(5..=80, 5..=80), block(80..=160, 35..=50)]), cart());
    let (inside, hall) = (Pose::new(7.0, 2.15, 0.0), Pose::new(1.5, 3.0, PI));
    let notes = checked_plan(&world, inside, hall).notes;
    assert!(matches!(notes[..], [Note::Reverses(metres)] if (2.8..4.0).contains(&metres)), "{notes:?}");
    assert_eq!(checked_plan(&world, hall, inside).notes, []);
    assert_eq!(checked_plan(&world, Pose { yaw: PI, ..inside }, hall).notes, []);

    assert_eq!(world.plan(hall, Pose { yaw: PI, ..inside }).unwrap_err().failure, Failure::NoValidPath);
    assert!(
        matches!(world.explain(hall, Pose { yaw: PI, ..inside }), Explanation::CannotTurn(pose) if (pose.position - inside.position).norm() < 0.1)
    );
}

#[test]
fn a_goal_with_the_nose_in_a_wall_moves_and_keeps_its_heading() {
    let mut world = World::with(wall(), cart());
    let (start, goal) = (Pose::new(0.7, 1.0, 0.0), Pose::new(2.15, 2.525, 0.0));
    let plan = checked_plan(&world, start, goal);
    assert!(
        matches!(plan.notes[..], [Note::Moved { distance, .. }] if (0.085..0.14).contains(&distance)),
        "{:?}",
        plan.notes
    );
    assert!(plan.notes[0].to_string().starts_with("the goal is too tight for the robot's body at that heading"));
    world.settings.planning.tolerance = 0.0;
    assert_eq!(world.plan(start, goal).unwrap_err().failure, Failure::GoalOccupied);
}

#[test]
fn a_robot_close_alongside_a_wall_can_come_and_go() {
    let world = World::with(with(open(200), block(0..=199, 20..=20), 100), cart());
    let (parked, away) = (Pose::new(5.0, 1.025 + 0.31 + 0.03, 0.0), Pose::new(5.0, 5.0, 0.0));
    assert_eq!(checked_plan(&world, parked, away).notes, []);
    assert_eq!(checked_plan(&world, away, parked).notes, []);

    for overlapping in [Pose::new(5.0, 1.025 + 0.30, 0.0), Pose::new(5.0, 1.025 + 0.40, -FRAC_PI_2)] {
        let plan = world.plan(overlapping, away).unwrap();
        assert!(matches!(plan.notes[0], Note::Escaped { .. }));
        assert_eq!(
            Planner::new(&world.settings.planning).invalid_poses(world.costmap.view(), &plan.poses),
            [0_usize; 0]
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_cart_never_collides_in_real_buildings_where_its_circles_paths_would() {
    for name in ["nav2_warehouse", "nav2_depot", "isaac_hospital"] {
        let world = World::with(shared_map(name), cart());
        let circle = World::with(shared_map(name), settings!(robot.robot_radius = 0.3));
        let (mut rng, mut planned, mut circle_collides) = (Rng::with_seed(1), 0, 0);
        for _ in 0..100 {
            let [start, goal] = [0; 2].map(|_| Inspector::new(&world).random_pose(&mut rng, true).unwrap());
            let request = Request::new(start, goal);
            let Ok(plan) = world.ask(&request) else { continue };
            Inspector::new(&world).assert_promise(&request, &plan);
            let round = circle.ask(&request).unwrap();
            circle_collides += u32::from(Inspector::new(&world).worst_on(request.start, &round) > 0.0);
            planned += 1;
        }
        println!("{name}: {planned} paths without a collision; {circle_collides} of the inscribed circle's have one");
        assert!(planned > 60 && circle_collides > 0);
    }
}
