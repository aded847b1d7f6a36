//! From Nav2's costmap to the costs that the planner needs.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::Result;
use astar_planner::internals::{CostCurve, Margins};
use astar_planner::{CostView, Costs, Geometry, Inflation, Pose, Robot};

use crate::ffi;

/// Nav2's costs in place, or a copy: they change once its lock is released.
pub struct Nav2Costs<'a> {
    geometry: Geometry,
    bytes: Cow<'a, [u8]>,
    robot: Robot,
    curve: Option<CostCurve>,
    has_filters: bool,
    /// What is planned on instead, if the inflation falls short of the robot.
    pub margins: Option<Arc<Margins>>,
}

impl Costs for Nav2Costs<'_> {
    fn view(&self) -> CostView<'_> {
        let given = CostView::new(&self.geometry, &self.bytes, &self.robot)
            .with_curve(self.curve.as_ref())
            .fully_inflated(!self.has_filters);
        self.margins.as_ref().map_or(given, |margins| given.with_margins(margins))
    }
}

impl<'a> Nav2Costs<'a> {
    /// `margins` are those of the last request, if it had any.
    pub fn new(costmap: &ffi::Costmap<'a>, robot: Robot, margins: Option<Arc<Margins>>) -> Result<Self> {
        let (geometry, curve, is_safe) = (costmap.geometry()?, costmap.curve(&robot), costmap.blocks_for(&robot));
        let mut costs = Self {
            geometry,
            bytes: costmap.costs.into(),
            robot,
            curve,
            has_filters: costmap.has_filters,
            margins: None,
        };
        if !is_safe {
            let mut margins = margins.unwrap_or_default();
            Arc::make_mut(&mut margins).update(costs.view());
            costs.margins = Some(margins);
        }
        Ok(costs)
    }

    pub fn into_owned(self) -> Nav2Costs<'static> {
        let Self { geometry, bytes, robot, curve, has_filters, margins } = self;
        Nav2Costs { geometry, bytes: bytes.into_owned().into(), robot, curve, has_filters, margins }
    }
}

impl ffi::Costmap<'_> {
    fn geometry(&self) -> Result<Geometry> {
        Ok(Geometry::new(self.width, self.height, self.resolution, Pose::new(self.origin.x, self.origin.y, 0.0))?)
    }

    fn curve(&self, robot: &Robot) -> Option<CostCurve> {
        let Self { inflation_radius, cost_scaling_factor, .. } = *self;
        let inflation = Inflation { inflation_radius, cost_scaling_factor, ..Inflation::default() };
        (cost_scaling_factor > 0.0).then(|| CostCurve::new(robot, &inflation, self.resolution))
    }

    /// Whether the inflation blocks every cell in which the robot would touch a wall.
    fn blocks_for(&self, robot: &Robot) -> bool {
        let (inscribed, blocked) =
            (robot.inscribed_radius() / self.resolution, robot.blocking_radius(self.resolution) / self.resolution);
        blocked < 1.0 || (blocked <= inscribed && inscribed <= (self.inflation_radius / self.resolution).ceil())
    }
}
