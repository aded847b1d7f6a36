//! A check of a body against walls that shares no code with the planner's: it looks up the cells under a cloud of points.

use std::collections::HashSet;
use std::f64::consts::{PI, TAU};

use astar_planner::{Cell, Costs, Footprint, Note, Plan, Point, Pose, Request, Reversing, Settings};
use fastrand::Rng;

use crate::support::World;

/// The deepest that a wall may be in the body, with a hair for rounding.
pub const HIT: f64 = 0.0351;
/// So much less that a corner at the first depth cannot hide between the points at this one.
const OUT: f64 = 0.015;
/// The metres between the cloud's points, and between the poses that are looked at.
const GRAIN: f64 = 0.008;

pub const RECT: &[(f64, f64)] = &[(0.45, 0.3), (-0.45, 0.3), (-0.45, -0.3), (0.45, -0.3)];
pub const OFFSET: &[(f64, f64)] = &[(1.0, 0.3), (-0.1, 0.3), (-0.1, -0.3), (1.0, -0.3)];
pub const FORK: &[(f64, f64)] =
    &[(1.2, 0.3), (-0.4, 0.3), (-0.4, -0.3), (1.2, -0.3), (1.2, -0.2), (0.3, -0.2), (0.3, 0.2), (1.2, 0.2)];

pub fn polygon(corners: &[(f64, f64)]) -> Settings {
    settings!(robot.footprint = Some(Footprint::new(corners.iter().map(|&(x, y)| Point::new(x, y)).collect()).unwrap()))
}

pub fn rectangle(length: f64, width: f64) -> Settings {
    polygon(&[(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|(x, y)| (x * length / 2.0, y * width / 2.0)))
}

fn has_heading(settings: &Settings) -> bool {
    settings.robot.footprint.is_some() || settings.planning.minimum_turning_radius > 0.0
}

fn shorter_turn(from: f64, to: f64) -> f64 {
    (to - from + PI).rem_euclid(TAU) - PI
}

/// How far inside a polygon a point is, by its winding number. Negative outside.
fn depth_in(corners: &[Point], (x, y): (f64, f64)) -> f64 {
    let (mut nearest, mut angle) = (f64::INFINITY, 0.0);
    for (a, b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let ((ax, ay), (bx, by)) = ((a.x - x, a.y - y), (b.x - x, b.y - y));
        let share = (-(ax * (bx - ax) + ay * (by - ay)) / ((bx - ax).powi(2) + (by - ay).powi(2))).clamp(0.0, 1.0);
        nearest = nearest.min((ax + share * (bx - ax)).hypot(ay + share * (by - ay)));
        angle += (ax * by - ay * bx).atan2(ax * bx + ay * by);
    }
    if angle.abs() > PI { nearest } else { -nearest }
}

pub struct Inspector<'a> {
    world: &'a World,
    /// Points in the robot's frame with their depths in the unpadded body, the deepest first.
    cloud: Vec<(f64, f64, f64)>,
    reach: f64,
    /// For each cell, how many walls there are in it and in all cells below and to the left.
    wall_counts: Vec<u32>,
}

impl<'a> Inspector<'a> {
    pub fn new(world: &'a World) -> Self {
        let (robot, geometry) = (&world.settings.robot, world.costmap.geometry());
        let corners = robot.footprint.as_ref().map(Footprint::corners);
        let body =
            corners.map_or(robot.robot_radius, |corners| corners.iter().map(|at| at.x.hypot(at.y)).fold(0.0, f64::max));
        let margin = robot.footprint_padding + geometry.resolution().max(0.1);
        let (reach, sparse) = (body + margin, (geometry.resolution().min(0.08) / 1.5 / GRAIN).max(1.0) as i32);
        let count = (reach / GRAIN) as i32;
        let lattice = (-count..=count).flat_map(|x| (-count..=count).map(move |y| (x, y)));
        let points = lattice.filter_map(|(column, row)| {
            let (x, y) = (f64::from(column) * GRAIN, f64::from(row) * GRAIN);
            let depth = corners.map_or(robot.robot_radius - x.hypot(y), |corners| depth_in(corners, (x, y)));
            let is_on_a_contour =
                [HIT, OUT, -robot.footprint_padding, -0.03, -robot.footprint_padding - geometry.resolution()]
                    .iter()
                    .any(|level| (0.0..1.2 * GRAIN).contains(&(depth - level)));
            (depth > -margin && (is_on_a_contour || (column % sparse == 0 && row % sparse == 0)))
                .then_some((x, y, depth))
        });
        let mut cloud: Vec<_> = points.collect();
        cloud.sort_by(|a, b| b.2.total_cmp(&a.2));
        let mut inspector = Self { world, cloud, reach, wall_counts: Vec::new() };
        for cell in geometry.window().cells() {
            let [left, below, both] = [(-1, 0), (0, -1), (-1, -1)].map(|step| inspector.walls_up_to(cell.offset(step)));
            inspector.wall_counts.push(left + below - both + u32::from(inspector.is_wall(cell)));
        }
        inspector
    }

    fn is_wall(&self, cell: Cell) -> bool {
        let World { costmap, settings, .. } = self.world;
        let forbids_unknown = has_heading(settings) && !settings.planning.allow_unknown;
        let is_unknown = || costmap.map().data()[costmap.geometry().index(cell)] == -1;
        costmap.geometry().contains(cell) && (costmap.view().cost(cell) == 254 || (forbids_unknown && is_unknown()))
    }

    fn walls_up_to(&self, Cell { x, y }: Cell) -> u32 {
        let geometry = self.world.costmap.geometry();
        let cell = Cell::new(x.min(geometry.width() as i32 - 1), y.min(geometry.height() as i32 - 1));
        if x < 0 || y < 0 { 0 } else { self.wall_counts[geometry.index(cell)] }
    }

    /// How deep the deepest wall is in the body, in metres. Minus infinity if none is deeper than `least`.
    pub fn depth(&self, pose: Pose, least: f64) -> f64 {
        let geometry = self.world.costmap.geometry();
        let (grid, scale) = (geometry.pose_to_grid(pose), geometry.resolution().recip());
        let (middle, cells) = (Cell::containing(grid.position), (self.reach * scale) as i32 + 2);
        let count = |x: i32, y: i32| self.walls_up_to(middle.offset((x * cells, y * cells)));
        if count(1, 1) + count(-1, -1) == count(1, -1) + count(-1, 1) {
            return f64::NEG_INFINITY;
        }
        let (sin, cos) = grid.yaw.sin_cos();
        let is_in_wall = |&&(x, y, _): &&(f64, f64, f64)| {
            let (x, y) = (grid.position.x + (x * cos - y * sin) * scale, grid.position.y + (x * sin + y * cos) * scale);
            x >= 0.0 && y >= 0.0 && self.is_wall(Cell::new(x as i32, y as i32))
        };
        self.cloud
            .iter()
            .take_while(|point| point.2 > least)
            .find(is_in_wall)
            .map_or(f64::NEG_INFINITY, |point| point.2)
    }

    pub fn keeps(&self, pose: Pose, margin: f64) -> bool {
        self.depth(pose, -margin) == f64::NEG_INFINITY
    }

    fn is_on_wall(&self, pose: Pose) -> bool {
        self.world.costmap.geometry().cell_at(pose.position).is_some_and(|cell| self.is_wall(cell))
    }

    /// Poses at and between these, so that no point of the body moves further than `spacing` from one to the next.
    fn between(&self, poses: &[Pose], spacing: f64) -> Vec<Pose> {
        let lever = if self.world.settings.robot.footprint.is_some() { self.reach } else { 0.0 };
        let step = |pair: &[Pose]| {
            let (from, way, turn) =
                (pair[0], pair[1].position - pair[0].position, shorter_turn(pair[0].yaw, pair[1].yaw));
            let count = ((way.norm() + turn.abs() * lever) / spacing).ceil().max(1.0);
            (1..=count as u32)
                .map(move |step| f64::from(step) / count)
                .map(move |share| Pose { position: from.position + way * share, yaw: from.yaw + turn * share })
        };
        poses[..1].iter().copied().chain(poses.windows(2).flat_map(step)).collect()
    }

    /// The plan's poses, after the turn from the robot's own heading.
    fn driven(&self, request: &Request, plan: &Plan) -> Vec<Pose> {
        let start = Pose { position: request.start.position, yaw: request.start.yaw.unwrap_or(plan.poses[0].yaw) };
        self.between(&[&[start], plan.poses.as_slice()].concat(), GRAIN)
    }

    pub fn grazes(&self, request: &Request, plan: &Plan) -> bool {
        self.driven(request, plan)
            .iter()
            .any(|&pose| !self.keeps(pose, self.world.settings.robot.footprint_padding - 1e-4))
    }

    /// Whether a pose hits, other than on a way out that only gets shallower.
    pub fn hits(&self, poses: &[Pose]) -> bool {
        // The cloud's grain, twice over, and its sparse inside.
        let noise = 2.0 * GRAIN + self.world.costmap.geometry().resolution().min(0.08);
        let (mut allowed, mut may_be_on_wall) = (f64::INFINITY, true);
        self.between(poses, GRAIN).into_iter().enumerate().any(|(index, pose)| {
            let depth = self.depth(pose, OUT);
            let is_worse = depth > allowed || (self.is_on_wall(pose) && !may_be_on_wall);
            let is_out = depth < OUT || (index == 0 && self.keeps(pose, 0.0));
            allowed = allowed.min(if is_out { HIT } else { depth + noise });
            may_be_on_wall &= self.is_on_wall(pose);
            is_worse
        })
    }

    /// All that is promised of any path.
    #[track_caller]
    pub fn assert_promise(&self, request: &Request, plan: &Plan) {
        let has = |wanted: fn(&Note) -> bool| plan.notes.iter().any(wanted);
        assert_eq!(plan.poses[0].position, request.start.position);
        assert!(!self.hits(&self.driven(request, plan)), "the body hits a wall");
        assert!(
            has(|note| matches!(note, Note::Grazes { .. } | Note::Escaped { .. })) || !self.grazes(request, plan),
            "it grazes unsaid"
        );
        let end = plan.poses[plan.poses.len() - 1];
        assert!(request.goal.yaw.is_none_or(|yaw| yaw.total_cmp(&end.yaw).is_eq()));
        assert!(end.position == request.goal.position || has(|note| matches!(note, Note::Moved { .. })));
        assert!(end.position.distance(request.goal.position) <= self.world.settings.planning.tolerance + 1e-6);
        let planner = self.world.planner();
        for first in (0..plan.poses.len()).filter(|&first| first < 40 || first % 97 == 0) {
            assert_eq!(
                planner.invalid_poses(&self.world.costmap, &plan.poses[first..]),
                [0_usize; 0],
                "from pose {first}"
            );
        }
        if has_heading(&self.world.settings) && !self.world.settings.planning.allow_sideways {
            self.assert_rolls(plan);
        }
    }

    #[track_caller]
    fn assert_rolls(&self, plan: &Plan) {
        let (settings, mut backwards) = (&self.world.settings.planning, 0.0);
        for (index, pair) in plan.poses.windows(2).enumerate() {
            let step = pair[1].position - pair[0].position;
            assert!(step.norm() <= 0.05 + 1e-6 || !settings.smooth, "a step of {} m", step.norm());
            let bend =
                2.0 * (shorter_turn(pair[0].yaw, pair[1].yaw) / 2.0).sin().abs() * settings.minimum_turning_radius;
            assert!(bend <= 1.02 * step.norm() + 1e-6, "it turns too tightly at pose {index}");
            // The last pose may hold the goal's heading, to which the robot turns once it is there.
            for pose in pair[..if index + 2 == plan.poses.len() { 1 } else { 2 }].iter().filter(|_| step.norm() > 1e-6)
            {
                let along = (step.x * pose.yaw.cos() + step.y * pose.yaw.sin()) / step.norm();
                assert!(along.abs() > 0.97, "it slides sideways at pose {index}: {along}");
            }
            backwards +=
                if step.x * pair[0].yaw.cos() + step.y * pair[0].yaw.sin() < -1e-6 { step.norm() } else { 0.0 };
        }
        assert!(
            (reversed(plan) - backwards).abs() <= 0.01 * backwards + 1e-4,
            "{backwards} m backwards: {:?}",
            plan.notes
        );
        assert!(backwards == 0.0 || settings.reversing != Reversing::Never);
    }

    /// The pose at a cell's centre with one of eight headings.
    pub fn lattice_pose(&self, (cell, heading): (Cell, usize)) -> Pose {
        let geometry = self.world.costmap.geometry();
        Pose { position: geometry.centre(cell), yaw: geometry.origin().yaw + heading as f64 * TAU / 8.0 }
    }

    /// Whether a body a cell larger fits a pose.
    pub fn is_roomy(&self, pose: Pose) -> bool {
        self.keeps(pose, self.world.settings.robot.footprint_padding + self.world.costmap.geometry().resolution())
    }

    /// Whether steps and turns on the spot join two poses of the lattice for that larger body.
    pub fn has_roomy_path(&self, start: (Cell, usize), goal: (Cell, usize)) -> bool {
        let (geometry, reverses) =
            (self.world.costmap.geometry(), self.world.settings.planning.reversing == Reversing::Anywhere);
        let is_roomy = |from, to| {
            self.between(&[self.lattice_pose(from), self.lattice_pose(to)], geometry.resolution().min(0.1) / 2.0)
                .into_iter()
                .rev()
                .all(|pose| self.is_roomy(pose))
        };
        let (mut seen, mut stack) = (HashSet::from([start]), vec![start]);
        while let Some(state @ (cell, heading)) = stack.pop() {
            let ahead = |heading: usize| {
                cell.offset([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)][heading % 8])
            };
            let moves = [
                (cell, (heading + 1) % 8),
                (cell, (heading + 7) % 8),
                (ahead(heading), heading),
                (ahead(heading + 4), heading),
            ];
            for next in moves.into_iter().take(3 + usize::from(reverses)) {
                if geometry.contains(next.0) && !seen.contains(&next) && is_roomy(state, next) {
                    seen.insert(next);
                    stack.push(next);
                }
            }
        }
        seen.contains(&goal)
    }

    /// A pose anywhere on the map that passes a test.
    pub fn random_pose(&self, rng: &mut Rng, wanted: impl Fn(Pose) -> bool) -> Option<Pose> {
        let geometry = self.world.costmap.geometry();
        let [width, height] = [geometry.width(), geometry.height()].map(|cells| cells as f64 * geometry.resolution());
        let pose = |_| Pose {
            position: geometry.origin().transform(Point::new(rng.f64() * width, rng.f64() * height)),
            yaw: rng.f64() * TAU - PI,
        };
        (0..1000).map(pose).find(|&pose| wanted(pose))
    }
}

/// The metres that a plan's notes say it drives backwards.
pub fn reversed(plan: &Plan) -> f64 {
    plan.notes.iter().map(|note| if let Note::Reverses(metres) = note { *metres } else { 0.0 }).sum()
}

impl World {
    /// A plan that has been inspected.
    #[track_caller]
    pub fn inspected(&self, start: impl Into<astar_planner::Stop>, goal: impl Into<astar_planner::Stop>) -> Plan {
        let request = Request::new(start, goal);
        let plan = self.planner().plan(&self.costmap, &request).into_result().unwrap();
        Inspector::new(self).assert_promise(&request, &plan);
        plan
    }
}
