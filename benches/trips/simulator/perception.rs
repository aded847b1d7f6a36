//! The costmap that the robot plans on, as its laser changes it.

use std::borrow::Cow;
use std::f64::consts::TAU;

use astar_planner::internals::*;

use super::floor::Floor;

const RAYS: u32 = 360;
/// In metres, as in Nav2's stock file.
const MARKING_RANGE: f64 = 2.5;
const CLEARING_RANGE: f64 = 3.0;
const MAPPING_RANGE: f64 = 5.0;

fn angles() -> impl Iterator<Item = f64> {
    (0..RAYS).map(|ray| TAU * f64::from(ray) / f64::from(RAYS))
}

/// Adds a scan from the `real` pose to the obstacle layer, placed where the robot believes itself to be.
pub fn scan(costmap: &mut Costmap, floor: &Floor, [real, believed]: [Pose; 2], body: &[Point]) {
    let body = body.iter().map(|&corner| believed.transform(corner)).collect();
    let mut observation = Observation { body, ..Observation::default() };
    for angle in angles() {
        let range = floor.cast(real.compose(Pose::new(0.0, 0.0, angle)), CLEARING_RANGE).unwrap_or(CLEARING_RANGE);
        let end = believed.transform(Point::new(range * angle.cos(), range * angle.sin()));
        observation.rays.push([believed.position, end]);
        observation.hits.extend((range < MARKING_RANGE).then_some(end));
    }
    costmap.observe(0, &observation);
}

/// A map that holds only what has been seen, and whose size and origin change as that grows.
pub struct Mapper {
    seen: OccupancyGrid,
    extent: Window,
}

impl Mapper {
    /// It takes in the goal from the first, since a goal off the map is an error.
    pub fn new(geometry: &Geometry, goal: Point) -> Self {
        let extent = Window::around(geometry.cell_at(goal)).grown((2.0 / geometry.resolution()) as i32);
        Self { seen: OccupancyGrid::filled(*geometry, -1), extent: extent.intersection(geometry.window()) }
    }

    pub fn update(&mut self, costmap: &mut Cow<Costmap>, floor: &Floor, robot: Point) {
        let geometry = *floor.map.geometry();
        let (centre, cells) = (geometry.to_grid(robot), MAPPING_RANGE / geometry.resolution());
        for angle in angles().flat_map(|angle| [angle, angle + TAU / f64::from(2 * RAYS)]) {
            let way = Vector::new(angle.cos(), angle.sin()) / 2.0;
            let ray = (0..2 * cells as u32).map(|step| Cell::containing(centre + way * f64::from(step)));
            for cell in ray.take_while(|&cell| geometry.contains(cell)) {
                let is_wall = floor.map.data()[geometry.index(cell)] >= 65;
                self.seen.fill(Window::new(cell, 1, 1), if is_wall { 100 } else { 0 });
                if is_wall {
                    break;
                }
            }
        }
        let near = Window::around([Cell::containing(centre)]).grown(cells as i32 + 1).intersection(geometry.window());
        let values =
            |window: Window| window.cells().map(|cell| self.seen.data()[geometry.index(cell)]).collect::<Vec<_>>();
        if let Cow::Owned(costmap) = costmap
            && self.extent.union(near) == self.extent
        {
            let corner = near.min.offset((-self.extent.min.x, -self.extent.min.y));
            costmap.update_map(Window::new(corner, near.width() as i32, near.height() as i32), &values(near)).unwrap();
            return;
        }
        let extent = self.extent.union(near.grown(cells as i32 / 2)).intersection(geometry.window());
        let corner = geometry.to_world(extent.min.centre() - Vector::repeat(0.5));
        let origin = Pose { position: corner, ..geometry.origin() };
        let grown = Geometry::new(extent.width(), extent.height(), geometry.resolution(), origin).unwrap();
        *costmap = Cow::Owned(costmap.with_map(OccupancyGrid::new(grown, values(extent)).unwrap()).unwrap());
        self.extent = extent;
    }
}
