//! The world as it really is: walls, and people and pallets that come and go.

use std::f64::consts::TAU;
use std::ops::Range;

use astar_planner::internals::*;
use fastrand::Rng;

/// A wall this deep in the body, in metres, is a hit.
pub const HIT: f64 = 0.035;
/// The metres between the points of a contour.
const GRAIN: f64 = 0.02;

#[derive(Clone, Debug)]
pub struct Visitor {
    pub centre: Point,
    /// Half the sides of a box, and the radius by which its corners are rounded.
    pub half_sides: Vector,
    pub radius: f64,
    /// In metres a second.
    pub velocity: Vector,
    /// In seconds.
    pub stay: Range<f64>,
}

impl Visitor {
    pub fn person(centre: Point) -> Self {
        Self { centre, half_sides: Vector::zeros(), radius: 0.25, velocity: Vector::zeros(), stay: 0.0..f64::INFINITY }
    }

    pub fn pallet(centre: Point) -> Self {
        Self { half_sides: Vector::new(0.6, 0.4), radius: 0.0, ..Self::person(centre) }
    }

    /// One that stands on a path, or crosses it, at about the time when the robot gets there.
    pub fn on(path: &[Pose], rng: &mut Rng) -> Self {
        let index = rng.usize(..path.len());
        let (place, time) = (path[index].position + Vector::new(rng.f64() - 0.5, rng.f64() - 0.5), index as f64 * 0.1);
        let (stay, (sin, cos)) = (time - 4.0 - 6.0 * rng.f64()..time + 15.0 * rng.f64(), (rng.f64() * TAU).sin_cos());
        match rng.u8(..3) {
            0 => Self { stay, ..Self::pallet(place) },
            1 => Self { stay, ..Self::person(place) },
            _ => Self { stay, velocity: Vector::new(cos, sin), ..Self::person(place + Vector::new(cos, sin) * -time) },
        }
    }

    fn distance(&self, point: Point) -> f64 {
        ((point - self.centre).abs() - self.half_sides).sup(&Vector::zeros()).norm() - self.radius
    }
}

pub struct Floor<'a> {
    pub map: &'a OccupancyGrid,
    /// Those that are here now.
    present: Vec<Visitor>,
    expected: Vec<Visitor>,
}

impl<'a> Floor<'a> {
    pub const fn new(map: &'a OccupancyGrid, expected: Vec<Visitor>) -> Self {
        Self { map, present: Vec::new(), expected }
    }

    /// Nobody steps or puts anything within `reach` of the robot.
    pub fn advance_to(&mut self, time: f64, robot: Point, reach: f64) {
        let moved = |visitor: &Visitor| Visitor { centre: visitor.centre + visitor.velocity * time, ..visitor.clone() };
        let has_stood = |visitor: &Visitor| self.present.iter().any(|other| other.centre == visitor.centre);
        let due = self.expected.iter().filter(|visitor| visitor.stay.contains(&time)).map(moved);
        self.present = due.filter(|visitor| has_stood(visitor) || visitor.distance(robot) > reach + 0.2).collect();
    }

    pub fn is_wall(&self, point: Point) -> bool {
        let geometry = self.map.geometry();
        geometry.cell_at(point).is_some_and(|cell| self.map.data()[geometry.index(cell)] >= 65)
    }

    pub fn is_visitor(&self, point: Point) -> bool {
        self.present.iter().any(|visitor| visitor.distance(point) <= 0.0)
    }

    /// The metres along a ray to the first thing in its way, if that is within `range`.
    pub fn cast(&self, ray: Pose, range: f64) -> Option<f64> {
        let (step, (sin, cos)) = (self.map.geometry().resolution() / 2.0, ray.yaw.sin_cos());
        (1..(range / step) as u32).map(|count| f64::from(count) * step).find(|&metres| {
            let point = ray.position + Vector::new(cos, sin) * metres;
            self.is_wall(point) || self.is_visitor(point)
        })
    }
}

/// Points in the robot's frame that are so many metres inside its body.
pub fn contour(robot: &Robot, depth: f64) -> Vec<Point> {
    let Some(footprint) = &robot.footprint else {
        let count = (TAU * robot.robot_radius / GRAIN) as u32;
        let on_circle = |step| Pose::new(0.0, 0.0, TAU * f64::from(step) / f64::from(count));
        return (0..count).map(|step| on_circle(step).transform(Point::new(robot.robot_radius - depth, 0.0))).collect();
    };
    let corners: Vec<_> = footprint.corners().iter().map(|corner| GridPoint::new(corner.x, corner.y)).collect();
    let beside = edges(&corners).flat_map(|(a, b)| {
        let (along, length) = ((b - a).normalize(), (b - a).norm() - 2.0 * depth);
        let (count, across) = ((length / GRAIN).ceil(), Vector::new(-along.y, along.x) * depth);
        let points = (0..=count as u32).map(move |step| a + along * (depth + length * f64::from(step) / count));
        points.flat_map(move |point| [point + across, point - across])
    });
    let is_at_depth = |point: &GridPoint| (signed_distance(&corners, *point) + depth).abs() < 1e-6;
    beside.filter(is_at_depth).map(|point| Point::new(point.x, point.y)).collect()
}
