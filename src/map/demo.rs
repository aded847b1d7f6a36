//! The built-in demo map.

use super::{Cell, Geometry, OccupancyGrid, Pose, Window};

/// The centre of the demo map's cell (5, 5).
pub const DEMO_START: Pose = Pose::new(1.1, 1.1, 0.0);
/// The centre of the demo map's cell (45, 45).
pub const DEMO_GOAL: Pose = Pose::new(9.1, 9.1, 0.0);

/// The two end cells of each wall.
const WALLS: [[(i32, i32); 2]; 10] = [
    [(0, 0), (50, 0)],
    [(0, 50), (50, 50)],
    [(0, 0), (0, 50)],
    [(50, 0), (50, 50)],
    [(10, 30), (20, 30)],
    [(40, 30), (50, 30)],
    [(0, 20), (10, 20)],
    [(30, 20), (40, 20)],
    [(20, 0), (20, 30)],
    [(30, 20), (30, 50)],
];

impl OccupancyGrid {
    /// A small maze, 10.2 m square, to try the planner on.
    #[expect(clippy::missing_panics_doc, reason = "the geometry is a valid constant")]
    pub fn demo() -> Self {
        let geometry = Geometry::new(51, 51, 0.2, Pose::new(0.0, 0.0, 0.0)).expect("valid geometry");
        let mut grid = Self::filled(geometry, Self::FREE);
        for ends in WALLS {
            grid.fill(Window::around(ends.map(|(x, y)| Cell::new(x, y))), Self::OCCUPIED);
        }
        grid
    }
}
