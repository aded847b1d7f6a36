//! A body against walls: the one definition that planning, escapes, goals, smoothing and validity all use.
//!
//! A wall is its cell's whole square. The body is *clear* if its padding touches none. It *hits* if a wall is deeper
//! in the unpadded body than a few centimetres, or its origin enters one. Between the two it *grazes*.

mod outline;
mod rectangle;
mod sweep;
mod walls;

use std::cell::RefCell;

use outline::{Outline, Proximity};
use rectangle::{Rectangle, larger, smaller};
pub use sweep::{Frame, Sweep};
use walls::Walls;

use crate::costmap::CostView;
use crate::map::{Cell, GridPoint, GridPose, Vector, turn_between};
use crate::path::{cells_along, cells_in_order};
use crate::settings::{DEEPEST_GRAZE, Planning};

/// Metres within which a contact may be reported that is not quite one.
const PRECISION: f64 = 0.0005;
/// Metres that planning keeps in hand, since a path's poses are joined by chords and not by the planned arcs.
const SLACK: f64 = 0.0015;
/// The furthest, in metres, that a grazing corner may poke into a wall.
const DEEPEST_POKE: f64 = 0.05;
/// Steps of a path that are first tried as one.
const STRETCH: usize = 32;

/// A robot among a costmap's walls. Lengths are in cells.
pub struct Body<'a> {
    pub costs: CostView<'a>,
    outline: Outline,
    pub padding: f64,
    /// The margin below which it hits, which is negative.
    pub hit: f64,
    /// What planning adds to either margin.
    pub slack: f64,
    /// Whether the origin is inside the outline, so that a clear body keeps it off walls.
    pub holds_origin: bool,
    /// Whether its heading matters, so that it is planned for over poses: a polygon or a car.
    pub has_heading: bool,
    precision: f64,
    /// The walls, and a buffer for those near one sweep.
    walls: RefCell<(Walls, Vec<Rectangle>)>,
}

impl<'a> Body<'a> {
    pub fn new(costs: CostView<'a>, settings: &Planning) -> Self {
        let (robot, metre) = (costs.robot(), costs.geometry().resolution().recip());
        let (outline, depth) = if let Some(footprint) = &robot.footprint {
            let outline =
                Outline::new(footprint.corners().iter().map(|at| GridPoint::new(at.x, at.y) * metre).collect(), 0.0);
            // No further than the thinnest wall is thick.
            let depth = outline.depth_behind_corners((DEEPEST_POKE * metre).min(1.0));
            (outline, depth)
        } else {
            (Outline::new(vec![GridPoint::origin()], robot.robot_radius * metre), f64::INFINITY)
        };
        let has_heading = settings.minds_heading(robot);
        let walls = Walls::new(costs, has_heading && !settings.allow_unknown);
        Self {
            costs,
            has_heading,
            holds_origin: outline.distance(GridPoint::origin()) <= 0.0,
            outline,
            padding: robot.footprint_padding * metre,
            hit: -depth.min(DEEPEST_GRAZE * metre),
            slack: SLACK * metre,
            precision: PRECISION * metre,
            walls: RefCell::new((walls, Vec::new())),
        }
    }

    /// The distance from the origin to the unpadded body's furthest point.
    pub const fn reach(&self) -> f64 {
        self.outline.reach
    }

    /// The corners of a polygon's unpadded body at a pose.
    pub fn corners_at(&self, frame: Frame) -> impl Iterator<Item = GridPoint> {
        self.outline.corners().iter().map(move |&corner| frame.to_grid(corner))
    }

    /// `None` if the body comes within `margin` of a wall during a sweep. Otherwise the room beyond that margin at the
    /// sweep's end, at least, counted up to `horizon`.
    pub fn room(&self, sweep: &Sweep, margin: f64, horizon: f64) -> Option<f64> {
        let Some(proximity) = Proximity::new(&self.outline, margin, self.precision_at(margin)) else {
            return Some(0.0);
        };
        let placed = [proximity.place(&sweep.from), proximity.place(&sweep.to)];
        let area = proximity.swept_area(sweep, &placed);
        let (walls, near) = &mut *self.walls.borrow_mut();
        near.clear();
        walls.collect(self.costs, &Rectangle { half: area.half.add_scalar(horizon), ..area }, near);
        let room =
            near.iter().try_fold(horizon, |room, wall| Some(smaller(room, proximity.room(&placed[1], wall)?)))?;
        let touches = |wall| !proximity.is_parted(sweep, &placed, &area, wall) && proximity.touches(sweep, wall);
        (!near.iter().any(touches)).then_some(larger(room, 0.0))
    }

    /// How near to a margin a wall may count as within it. Deep in the body, exactness would be slow and is not needed.
    pub fn precision_at(&self, margin: f64) -> f64 {
        ((self.hit - margin) * 0.15).clamp(self.precision, 16.0 * self.precision)
    }

    /// Whether the body stays `margin` from all walls during a sweep. A negative margin is a depth that they may reach.
    pub fn keeps(&self, sweep: &Sweep, margin: f64) -> bool {
        self.room(sweep, margin, 0.0).is_some()
    }

    pub fn keeps_at(&self, frame: Frame, margin: f64) -> bool {
        self.keeps(&Sweep::straight(frame, frame), margin)
    }

    /// Whether a sweep stays `spare` short of a hit, and the origin off walls.
    pub fn passes(&self, sweep: &Sweep, spare: f64) -> bool {
        self.keeps(sweep, self.hit + spare) && !self.is_on_wall(sweep.from.position) && !self.origin_enters_wall(sweep)
    }

    /// Tries the chord and the two tangents, between which any path along the sweep lies.
    pub fn origin_enters_wall(&self, sweep: &Sweep) -> bool {
        let (from, apex, to) = (sweep.from.position, sweep.apex(), sweep.to.position);
        self.crosses_wall(from, to) || (apex != from && (self.crosses_wall(from, apex) || self.crosses_wall(apex, to)))
    }

    /// The least distance from the body to a wall during a sweep, or minus the depth of the deepest. It is counted
    /// up to `most`, and errs downwards.
    pub fn gap(&self, sweep: &Sweep, most: f64) -> f64 {
        let (mut kept, mut broken) = (-self.reach() - self.precision, most);
        if self.keeps(sweep, most) {
            return most;
        }
        while broken - kept > self.precision_at(broken) {
            let middle = kept.midpoint(broken);
            *(if self.keeps(sweep, middle) { &mut kept } else { &mut broken }) = middle;
        }
        kept
    }

    /// The distance from a point to the nearest wall, counted up to `most`.
    pub fn clearance(&self, point: GridPoint, most: f64) -> f64 {
        let (walls, near) = &mut *self.walls.borrow_mut();
        near.clear();
        walls.collect(self.costs, &Rectangle { centre: point, half: Vector::repeat(most) }, near);
        near.iter().map(|wall| (wall.nearest_to(point) - point).norm_squared()).fold(most * most, smaller).sqrt()
    }

    /// Whether the robot can face any way at a point, and at any other within a cell of it.
    pub fn is_in_the_open(&self, point: GridPoint) -> bool {
        let needed = self.reach() + self.padding + 1.0;
        self.clearance(point, needed + 1.0) > needed
    }

    /// Off the map counts too.
    pub fn is_on_wall(&self, point: GridPoint) -> bool {
        self.walls.borrow().0.contains(self.costs, Cell::containing(point))
    }

    /// Whether a line enters a wall. It may begin in one, and leave that.
    pub fn crosses_wall(&self, from: GridPoint, to: GridPoint) -> bool {
        let walls = &self.walls.borrow().0;
        if !walls.contains(self.costs, Cell::containing(from)) {
            return cells_along(from, to).any(|cell| walls.contains(self.costs, cell));
        }
        cells_in_order(from, to)
            .into_iter()
            .skip_while(|&cell| walls.contains(self.costs, cell))
            .any(|cell| walls.contains(self.costs, cell))
    }

    /// The indices of the poses at which, or on the way to which, the body comes within `margin` of a wall.
    pub fn contacts(&self, poses: &[GridPose], margin: f64) -> impl Iterator<Item = usize> {
        let first = poses.first().filter(|&&first| !self.keeps_at(first.into(), margin)).map(|_| 0);
        first.into_iter().chain((1..poses.len()).step_by(STRETCH).flat_map(move |first| {
            let mut found = Vec::new();
            self.add_contacts(poses, [first - 1, (first - 1 + STRETCH).min(poses.len() - 1)], margin, &mut found);
            found
        }))
    }

    /// Tries the steps between two poses as one straight sweep, with a margin that covers how they differ from it.
    fn add_contacts(&self, poses: &[GridPose], [first, last]: [usize; 2], margin: f64, found: &mut Vec<usize>) {
        let sweep = Sweep::straight(poses[first].into(), poses[last].into());
        let (steps, reach) = ((last - first) as f64, self.outline.corner_reach());
        let differences = poses[first..last].iter().zip(0..).map(|(pose, step)| {
            let even = sweep.at(f64::from(step) / steps);
            (pose.position - even.position).abs().sum() + turn_between(even.yaw, pose.yaw).abs() * reach
        });
        let difference = differences.fold(0.0, larger);
        if last == first + 1 {
            found.extend((!self.keeps(&sweep, margin)).then_some(last));
        } else if difference > self.reach() / 2.0 || !self.keeps(&sweep, margin + difference) {
            self.add_contacts(poses, [first, first.midpoint(last)], margin, found);
            self.add_contacts(poses, [first.midpoint(last), last], margin, found);
        }
    }
}
