//! Rotated origins. AMCL ignores their yaw, so walls that honoured it would not be where the robot finds them.

use std::collections::BTreeSet;

use crate::costmap::Costmap;
use crate::map::Window;
use crate::ros::decisions::{FramedGrid, Maps};

/// Takes the yaw out of grids, with one warning for each source.
#[derive(Default)]
pub struct Rotations {
    warned_of: BTreeSet<String>,
}

impl Rotations {
    pub fn ignore(&mut self, source: &str, FramedGrid { frame, grid }: FramedGrid) -> FramedGrid {
        self.warn(source, grid.geometry().origin().yaw);
        FramedGrid { frame, grid: grid.unrotated() }
    }

    /// The same for the mask that the costmap reads itself. Returns the window of costs that may have changed.
    pub fn ignore_in_keepout_file(&mut self, maps: &mut Maps) -> Window {
        let Some(yaw) = maps.costmap().map(Costmap::keepout_yaw).filter(|&yaw| yaw != 0.0) else {
            return Window::default();
        };
        self.warn("keepout_file", yaw);
        maps.change(usize::MAX, Costmap::unrotate_keepout).unwrap_or_default()
    }

    fn warn(&mut self, source: &str, yaw: f64) {
        if yaw != 0.0 && self.warned_of.insert(source.into()) {
            log::warn!("Ignoring the yaw of {yaw:.3} in the origin of {source}, as AMCL and Nav2's costmaps do");
        }
    }
}
