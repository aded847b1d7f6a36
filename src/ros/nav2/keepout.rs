//! The keepout filters' masks, from their topics into the costmap.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use r2r::nav2_msgs::msg::CostmapFilterInfo;

use super::event::Event;
use crate::costmap::{KeepoutFilter, LETHAL};
use crate::map::{OccupancyGrid, Pose, Window};
use crate::ros::decisions::{FramedGrid, Maps};
use crate::ros::runtime::{Inbox, LATCHED, Node, Tf, node};
use crate::settings::nav2::{KeepoutLayer, Nav2Config};

/// Follows each filter's information to the topic of its mask.
pub fn subscribe(node: &mut Node, filters: &[KeepoutLayer], worker: &Inbox<Event>) -> Result<()> {
    for (index, filter) in filters.iter().enumerate().filter(|(_, filter)| !filter.info_topic.is_empty()) {
        let named = Rc::new(RefCell::new(None));
        let heard = Rc::clone(&named);
        node.subscribe(&filter.info_topic, LATCHED, move |info: CostmapFilterInfo| {
            heard.replace(Some(info.filter_mask_topic));
        })?;

        let (worker, mut topic, mut masks) = (worker.clone(), String::new(), None);
        node.after_spin(move |ros| {
            if let Some(name) = named.take().filter(|name| *name != topic) {
                let subscribed = ros.subscribe::<r2r::nav_msgs::msg::OccupancyGrid>(&name, LATCHED);
                masks =
                    subscribed.inspect_err(|error| log::error!("Cannot subscribe to the mask '{name}': {error}")).ok();
                topic = name;
            }
            for message in masks.iter_mut().flat_map(node::arrived) {
                match FramedGrid::try_from(message) {
                    Ok(mask) => worker.send(Event::Mask(index, mask)),
                    Err(error) => log::error!("Ignoring a keepout mask: {error:#}"),
                }
            }
        });
    }
    Ok(())
}

/// All by the filter's index.
#[derive(Default)]
pub struct Keepouts {
    /// Masks whose frames TF has yet to connect to ours.
    unplaced: BTreeMap<usize, FramedGrid>,
    masks: BTreeMap<usize, Arc<OccupancyGrid>>,
    /// What the costmap has.
    applied: Vec<KeepoutFilter>,
    has_warned: bool,
}

impl Keepouts {
    pub fn receive(&mut self, index: usize, mask: FramedGrid) {
        self.unplaced.insert(index, mask);
    }

    /// Brings the costmap's filters up to date, and returns the window of costs that may have changed.
    pub fn update(&mut self, maps: &mut Maps, config: &Nav2Config, tf: &Tf, robot: Option<Pose>) -> Window {
        self.unplaced.retain(|&index, mask| {
            place(mask, tf, &config.map_frame).map(|placed| self.masks.insert(index, Arc::new(placed))).is_err()
        });
        let masks = self.masks.iter().map(|(&index, mask)| (&config.layers.keepouts[index], mask));
        let filter = |(layer, mask): (&KeepoutLayer, &Arc<_>)| {
            let filter = KeepoutFilter { mask: Arc::clone(mask), ceiling: LETHAL };
            let is_inside = robot.is_some_and(|robot| filter.forbids(robot.position));
            KeepoutFilter { ceiling: layer.escape_cost.filter(|_| is_inside).unwrap_or(LETHAL), ..filter }
        };
        let filters: Vec<_> = masks.filter(|(layer, _)| layer.enabled).map(filter).collect();

        let identity = |filter: &KeepoutFilter| (Arc::as_ptr(&filter.mask), filter.ceiling);
        if maps.costmap().is_none() || filters.iter().map(identity).eq(self.applied.iter().map(identity)) {
            return Window::default();
        }
        self.applied.clone_from(&filters);
        maps.change(usize::MAX, |map| map.set_filters(filters)).unwrap_or_default()
    }

    /// Nav2 plans without a mask that has not come, and so do we.
    pub fn warn_of_missing_masks(&mut self, filters: &[KeepoutLayer]) {
        let missing =
            filters.iter().enumerate().find(|(index, filter)| filter.enabled && !self.masks.contains_key(index));
        if let Some((_, filter)) = missing.filter(|_| !self.has_warned) {
            log::warn!("Planning without keepout zones: {} has led to no mask in a known frame", filter.info_topic);
        }
        self.has_warned = missing.is_some();
    }
}

fn place(FramedGrid { frame, grid }: &FramedGrid, tf: &Tf, global_frame: &str) -> Result<OccupancyGrid> {
    let link = tf.locate(global_frame, frame, Duration::MAX)?;
    Ok(grid.clone().with_origin(link.compose(grid.geometry().origin()))?)
}
