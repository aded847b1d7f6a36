//! Paths that a polygon fits along, at their headings.
//!
//! Positions are in cells and headings are measured from the grid's rows. A *track* is a list of poses
//! in which each step either drives straight along the heading or turns on the spot by less than half a turn.

mod access;
mod finish;
mod lattice;
mod manoeuvre;
mod overlap;
mod repair;
mod shape;

use std::f64::consts::PI;

pub(crate) use lattice::Kernel;
use nalgebra::UnitComplex;
pub(crate) use repair::{Repairer, Stuck};
use shape::{PIECE_TURN, Shape};

use crate::costmap::{CostView, UNKNOWN};
use crate::map::{
    Cell, GridPoint as Point, GridPose as Pose, Vector, bounds, deviation_from_chord, squared_distance, turn_between,
};
use crate::path::{SAME_POINT, cells_along};
use crate::settings::Planning;

/// The most, in radians, by which a pose's heading may differ from the way to its neighbour.
const MAX_SLIP: f64 = 0.15;
/// Degrees of room beyond the padding, in metres. A manoeuvre keeps the most that it cheaply can.
const ROOMS: [f64; 3] = [0.0, 0.025, 0.075];
/// Steps whose surroundings are searched for walls together.
const STRETCH: usize = 16;

/// A position, with a heading if that is fixed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct End {
    pub position: Point,
    pub yaw: Option<f64>,
}

impl End {
    fn pose(self) -> Option<Pose> {
        self.yaw.map(|yaw| Pose { position: self.position, yaw })
    }
}

impl From<Pose> for End {
    fn from(pose: Pose) -> Self {
        Self { position: pose.position, yaw: Some(pose.yaw) }
    }
}

/// A polygon robot among a costmap's walls.
#[derive(Clone)]
pub(crate) struct Body<'a> {
    costs: CostView<'a>,
    shape: Shape,
    /// How far, in cells, the polygon keeps from walls' centres.
    margin: f64,
    allow_unknown: bool,
}

impl<'a> Body<'a> {
    /// The padded footprint, or `None` for a round robot.
    pub fn new(costs: CostView<'a>, settings: &Planning) -> Option<Self> {
        let outline = costs.robot().footprint.as_ref().map(|_| costs.robot().outline())?;
        let shape =
            Shape::new(outline.iter().map(|at| Point::new(at.x, at.y) / costs.geometry().resolution()).collect());
        Some(Self { costs, shape, margin: 0.0, allow_unknown: settings.allow_unknown })
    }

    /// The same body with a hair's margin, so that what it plans passes a later check that cuts the motion differently.
    pub fn for_planning(self) -> Self {
        Self { margin: 2.0 * self.shape.sag(PIECE_TURN, 0.0) + 1e-3, ..self }
    }

    /// The margin, in cells, with one of the degrees of room.
    fn margin_with(&self, room: usize) -> f64 {
        self.margin + ROOMS[room] / self.costs.geometry().resolution()
    }

    fn with_room(&self, room: usize) -> Self {
        Self { margin: self.margin_with(room), ..self.clone() }
    }

    /// The highest degree of room that a clear track has all along.
    fn room_along(&self, track: &[Pose]) -> usize {
        (1..ROOMS.len()).rev().find(|&room| self.with_room(room).is_clear(track)).unwrap_or(0)
    }

    /// The distance from the robot's centre beyond which no wall matters.
    pub fn reach(&self) -> f64 {
        self.shape.radius + self.margin
    }

    /// The centres of the walls within `distance` of a segment.
    fn walls_near(&self, a: Point, b: Point, distance: f64) -> Vec<Point> {
        let walls = self.costs.walls_around([a, b], distance).map(Cell::centre);
        walls.filter(|&wall| squared_distance(wall, a, b) <= distance * distance).collect()
    }

    /// Whether the robot can face any way at a point, and at any other within a cell of it.
    pub fn is_in_the_open(&self, point: Point) -> bool {
        self.walls_near(point, point, self.reach() + 1.0).is_empty()
    }

    /// The indices of the poses that the robot cannot get to from the one before. For the first, whether it fits.
    pub fn collisions(&self, poses: &[Pose]) -> impl Iterator<Item = usize> {
        (0..poses.len()).step_by(STRETCH).flat_map(move |first| {
            let end = (first + STRETCH).min(poses.len());
            let stretch = &poses[first.saturating_sub(1)..end];
            let (a, b) = (stretch[0].position, poses[end - 1].position);
            let walls =
                self.walls_near(a, b, self.reach() + deviation_from_chord(stretch.iter().map(|pose| pose.position)));
            (first..end).filter(move |&index| !self.misses(&walls, poses[index.saturating_sub(1)], poses[index]))
        })
    }

    fn misses(&self, walls: &[Point], from: Pose, to: Pose) -> bool {
        let (middle, reach) =
            (from.position.lerp(&to.position, 0.5), self.reach() + (to.position - from.position).abs().sum() / 2.0);
        let mut near = walls.iter().filter(|&wall| (wall - middle).norm_squared() <= reach * reach).peekable();
        near.peek().is_none() || {
            let sweep = self.shape.sweep(from, to);
            !near.any(|&wall| self.shape.hits(&sweep, wall, self.margin))
        }
    }

    /// Whether the body covers no wall at these poses, or between them.
    pub fn is_clear(&self, poses: &[Pose]) -> bool {
        self.collisions(poses).next().is_none()
    }

    /// Whether the robot can stand here, at some heading if none is given.
    pub fn fits(&self, end: End) -> bool {
        let walls = self.walls_near(end.position, end.position, self.reach());
        let fits =
            |yaw| self.misses(&walls, Pose { position: end.position, yaw }, Pose { position: end.position, yaw });
        end.yaw.map_or_else(|| lattice::yaws().into_iter().any(fits), fits)
    }

    /// Whether the robot's centre keeps out of forbidden unknown space between two points.
    fn keeps_to_known(&self, a: Point, b: Point) -> bool {
        self.allow_unknown || cells_along(a, b).all(|cell| self.costs.cost(cell) != UNKNOWN)
    }

    /// How far the deepest wall is inside the body, at most a cell outside.
    fn overlap(&self, pose: Pose) -> f64 {
        let rotation = UnitComplex::new(-pose.yaw);
        let walls = self.walls_near(pose.position, pose.position, self.reach() + 1.0);
        walls.iter().map(|wall| self.shape.depth((rotation * (wall - pose.position)).into())).fold(-1.0, f64::max)
    }
}

/// The outlines, in the map's frame, of a polygon robot where it is near walls on a path. None for a round one.
pub fn tight_spots(costs: CostView, settings: &Planning, path: &[crate::map::Pose]) -> Vec<Vec<crate::map::Point>> {
    const MOST: usize = 200;
    let Some(body) = Body::new(costs, settings) else { return Vec::new() };
    let geometry = costs.geometry();
    let mut shown: Vec<Pose> = Vec::new();
    for (index, pose) in path.iter().map(|&pose| geometry.pose_to_grid(pose)).enumerate() {
        let is_new = |last: &Pose| {
            (last.position - pose.position).norm() > body.reach() || turn_between(last.yaw, pose.yaw).abs() > 0.5
        };
        if (index + 1 == path.len() || shown.last().is_none_or(is_new)) && !body.is_in_the_open(pose.position) {
            shown.push(pose);
        }
    }
    let outline = |&pose| body.shape.placed(pose).map(|corner| geometry.to_world(corner)).collect();
    shown.iter().step_by(shown.len().div_ceil(MOST).max(1)).map(outline).collect()
}

fn direction(yaw: f64) -> Vector {
    Vector::new(yaw.cos(), yaw.sin())
}

/// The heading at which the robot drives from one point to another.
fn heading(from: Point, to: Point, backwards: bool) -> f64 {
    let way = if backwards { from - to } else { to - from };
    way.y.atan2(way.x)
}

/// Whether two poses are in different places.
pub(crate) fn moves(from: Pose, to: Pose) -> bool {
    (to.position - from.position).amax() >= SAME_POINT
}

/// Whether the step between two poses goes backwards.
pub(crate) fn reverses(from: Pose, to: Pose) -> bool {
    moves(from, to) && (to.position - from.position).dot(&direction(from.yaw)) < 0.0
}

/// Whether the headings of neighbouring poses are so close that the robot does not slide between them.
pub(crate) fn rolls(poses: &[Pose]) -> bool {
    poses.windows(2).all(|pair| turn_between(pair[0].yaw, pair[1].yaw).abs() <= 2.0 * MAX_SLIP)
}

/// The poses after `from` of a turn on the spot through any angle.
fn turn_on_the_spot(from: Pose, turn: f64) -> impl Iterator<Item = Pose> {
    // Well under half a turn, so that nobody can mistake the direction.
    let steps = ((turn.abs() - 1e-9) / (0.75 * PI)).ceil() as u32;
    (1..=steps).map(move |step| Pose { yaw: from.yaw + turn * f64::from(step) / f64::from(steps), ..from })
}
