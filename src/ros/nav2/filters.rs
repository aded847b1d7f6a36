//! The filters' masks, from their topics until TF has placed them on the map.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use r2r::nav2_msgs::msg::CostmapFilterInfo;
use r2r::std_srvs::srv::SetBool;

use super::event::Event;
use super::options::Options;
use super::server::Server;
use crate::map::{OccupancyGrid, Pose, turn_between};
use crate::ros::decisions::FramedGrid;
use crate::ros::runtime::{Inbox, LATCHED, Node, Served, Tf, node};
use crate::settings::Value;
use crate::settings::nav2::{COSTMAP, Filter, FilterKind};

/// Follows each filter's information to the topic of its mask.
pub fn subscribe(node: &mut Node, filters: &[Filter], worker: &Inbox<Event>) -> Result<()> {
    for (index, filter) in filters.iter().enumerate() {
        let named = Rc::new(RefCell::new(None));
        let (heard, informed) = (Rc::clone(&named), worker.clone());
        node.subscribe(&filter.info_topic, LATCHED, move |info: CostmapFilterInfo| {
            heard.replace(Some(info.filter_mask_topic.clone()));
            informed.send(Event::FilterInfo(index, info));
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
                    Err(error) => log::error!("Ignoring a mask on {topic}: {error:#}"),
                }
            }
        });
    }
    Ok(())
}

/// Offers each filter's `toggle_filter`, which sets its parameter `enabled`.
pub(super) fn serve_toggles(node: &mut Node, server: &Server, parameters: &Rc<Served<Options>>) -> Result<()> {
    for Filter { name, .. } in &server.config().layers.filters {
        let (key, parameters) = (format!("{COSTMAP}{name}.enabled"), Rc::clone(parameters));
        let (server, own) = (server.clone(), name.clone());
        node.serve::<SetBool::Service>(&format!("global_costmap/{name}/toggle_filter"), move |request| {
            parameters.set(&key, Value::Bool(request.data));
            let enabled = server.config().layers.filters.iter().any(|filter| filter.name == own && filter.enabled);
            let message = if enabled { "Enabled" } else { "Disabled" };
            SetBool::Response { success: enabled == request.data, message: message.into() }
        })?;
    }
    Ok(())
}

struct Mask {
    frame: String,
    /// In that frame.
    origin: Pose,
    grid: Arc<OccupancyGrid>,
    /// The frame that `grid` has been moved into.
    placed_in: Option<String>,
}

/// By the filter's index.
#[derive(Default)]
pub struct Masks {
    masks: BTreeMap<usize, Mask>,
    has_warned: bool,
}

impl Masks {
    pub fn receive(&mut self, index: usize, FramedGrid { frame, grid }: FramedGrid) {
        self.masks.insert(index, Mask { frame, origin: grid.geometry().origin(), grid: grid.into(), placed_in: None });
    }

    /// Moves the masks to where TF has them now, unless that is within half a cell of where they are.
    pub fn place(&mut self, tf: &Tf, frame: &str) {
        for mask in self.masks.values_mut() {
            mask.placed_in.take_if(|old| old != frame);
            let Ok(link) = tf.locate(frame, &mask.frame, Duration::MAX) else { continue };
            let (origin, old) = (link.compose(mask.origin), *mask.grid.geometry());
            let diagonal = (old.width() as f64).hypot(old.height() as f64);
            let cells = origin.position.distance(old.origin().position) / old.resolution()
                + diagonal * turn_between(old.origin().yaw, origin.yaw).abs();
            if (cells > 0.5 || (cells > 0.0 && mask.placed_in.is_none()))
                && let Ok(moved) = OccupancyGrid::clone(&mask.grid).with_origin(origin)
            {
                mask.grid = moved.into();
            }
            mask.placed_in.get_or_insert_with(|| frame.into());
        }
    }

    /// The mask of a filter, once it is in the map's frame.
    pub fn get(&self, index: usize) -> Option<&Arc<OccupancyGrid>> {
        self.masks.get(&index).filter(|mask| mask.placed_in.is_some()).map(|mask| &mask.grid)
    }

    /// Nav2 plans without a mask that has not come, and so do we.
    pub fn warn_of_missing(&mut self, filters: &[Filter]) {
        let missing = filters.iter().enumerate().filter(|&(index, filter)| filter.enabled && self.get(index).is_none());
        let missing: Vec<_> = missing.map(|(_, filter)| filter).collect();
        for Filter { info_topic, kind, .. } in missing.iter().filter(|_| !self.has_warned) {
            let zones = if matches!(kind, FilterKind::Keepout { .. }) { "keepout" } else { "speed" };
            log::warn!("Planning without {zones} zones: {info_topic} has led to no mask in a known frame");
        }
        self.has_warned = !missing.is_empty();
    }
}
