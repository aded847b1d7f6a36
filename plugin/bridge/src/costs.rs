//! From Nav2's costmap to the costs that the planner needs.

use std::borrow::Cow;

use anyhow::Result;
use astar_planner::internals::{CostCurve, INSCRIBED, LETHAL};
use astar_planner::{CostView, Costmap, Costs, Geometry, Inflation, OccupancyGrid, Pose, Robot};

use crate::ffi;

/// Nav2's costs in place, or a copy: they change once its lock is released.
pub struct Nav2Costs<'a> {
    pub geometry: Geometry,
    pub bytes: Cow<'a, [u8]>,
    pub robot: Robot,
    pub curve: Option<CostCurve>,
}

impl Costs for Nav2Costs<'_> {
    fn view(&self) -> CostView<'_> {
        CostView::new(&self.geometry, &self.bytes, &self.robot).with_curve(self.curve.as_ref())
    }
}

impl ffi::Costmap<'_> {
    pub(crate) fn geometry(&self) -> Result<Geometry> {
        Ok(Geometry::new(self.width, self.height, self.resolution, Pose::new(self.origin.x, self.origin.y, 0.0))?)
    }

    pub(crate) fn curve(&self, robot: &Robot) -> Option<CostCurve> {
        let Self { inflation_radius, cost_scaling_factor, .. } = *self;
        let inflation = Inflation { inflation_radius, cost_scaling_factor, ..Inflation::default() };
        (cost_scaling_factor > 0.0).then(|| CostCurve::new(robot, &inflation, self.resolution))
    }

    /// The costs in place or, if the inflation falls short of the robot, a copy with the rest blocked too.
    pub(crate) fn safe_costs(&self, geometry: Geometry, robot: &Robot) -> Result<Cow<'_, [u8]>> {
        let (inscribed, blocked) =
            (robot.inscribed_radius() / self.resolution, robot.blocking_radius(self.resolution) / self.resolution);
        if blocked < 1.0 || (blocked <= inscribed && inscribed <= (self.inflation_radius / self.resolution).ceil()) {
            return Ok(Cow::Borrowed(self.costs));
        }
        let occupancy = |&cost| if cost == LETHAL { OccupancyGrid::OCCUPIED } else { OccupancyGrid::FREE };
        let walls = OccupancyGrid::new(geometry, self.costs.iter().map(occupancy).collect())?;
        let inflated = Costmap::new(walls, robot, &Inflation { inflation_radius: 0.0, ..Inflation::default() })?;
        let pairs = inflated.view().costs().iter().zip(self.costs);
        Ok(pairs.map(|(&ours, &theirs)| if ours == INSCRIBED { ours } else { theirs }).collect())
    }
}
