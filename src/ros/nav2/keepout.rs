//! The keepout filters, from their masks into the costmap.

use std::sync::Arc;

use super::filters::Masks;
use crate::costmap::{KeepoutFilter, LETHAL};
use crate::map::{Pose, Window};
use crate::ros::decisions::Maps;
use crate::settings::nav2::{Filter, FilterKind};

/// The filters that the costmap has.
#[derive(Default)]
pub struct Keepouts(Vec<KeepoutFilter>);

impl Keepouts {
    /// Brings them up to date, and returns the window of costs that may have changed.
    pub fn update(&mut self, maps: &mut Maps, filters: &[Filter], masks: &Masks, robot: Option<Pose>) -> Window {
        let keepout = |(index, filter): (usize, &Filter)| {
            let (true, FilterKind::Keepout { escape_cost }) = (filter.enabled, &filter.kind) else { return None };
            let filter = KeepoutFilter { mask: Arc::clone(masks.get(index)?), ceiling: LETHAL };
            let is_inside = robot.is_some_and(|robot| filter.forbids(robot.position));
            Some(KeepoutFilter { ceiling: escape_cost.filter(|_| is_inside).unwrap_or(LETHAL), ..filter })
        };
        let wanted: Vec<_> = filters.iter().enumerate().filter_map(keepout).collect();

        let identity = |filter: &KeepoutFilter| (Arc::as_ptr(&filter.mask), filter.ceiling);
        if maps.costmap().is_none() || wanted.iter().map(identity).eq(self.0.iter().map(identity)) {
            return Window::default();
        }
        self.0.clone_from(&wanted);
        maps.change(usize::MAX, |map| map.set_filters(wanted)).unwrap_or_default()
    }
}
