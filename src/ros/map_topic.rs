//! Hears maps from every kind of publisher.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Result, ensure};
use r2r::nav_msgs::msg as nav;

use super::convert;
use super::node::{LATCHED, LIVE, Node};
use super::tf::frame_name;
use crate::map::OccupancyGrid;

/// A valid map and the frame that it lies in.
pub struct Map {
    /// The frame of the grid's origin.
    pub frame: String,
    /// The cells.
    pub grid: OccupancyGrid,
}

impl TryFrom<nav::OccupancyGrid> for Map {
    type Error = anyhow::Error;

    fn try_from(message: nav::OccupancyGrid) -> Result<Self> {
        let frame = frame_name(&message.header.frame_id).to_owned();
        let grid = convert::grid(message)?;
        ensure!(!frame.is_empty(), "its frame_id is empty");
        Ok(Self { frame, grid })
    }
}

/// Calls `receive` once with each valid map on `topic`, and logs the others.
///
/// A latched subscription does not hear volatile publishers, and a volatile one misses what was
/// sent earlier. The two together hear all, but a live latched map twice.
pub fn subscribe(node: &mut Node, topic: &str, receive: impl FnMut(Map) + 'static) -> Result<()> {
    let listener = Rc::new(RefCell::new(Listener { receive, heard_once: None, complaint: None }));
    for (subscription, qos) in [LATCHED, LIVE.keep_last(1)].into_iter().enumerate() {
        let listener = Rc::clone(&listener);
        node.subscribe(topic, qos, move |message| listener.borrow_mut().hear(subscription, message))?;
    }
    Ok(())
}

struct Listener<F> {
    receive: F,
    /// The last message and the subscription that brought it, until the other brings it too.
    heard_once: Option<(usize, nav::OccupancyGrid)>,
    /// What was wrong with the last map, so that a publisher repeating it does not fill the log.
    complaint: Option<String>,
}

impl<F: FnMut(Map)> Listener<F> {
    fn hear(&mut self, subscription: usize, message: nav::OccupancyGrid) {
        if self.heard_once.take().is_some_and(|(first, last)| first != subscription && last == message) {
            return;
        }
        self.heard_once = Some((subscription, message.clone()));
        let complaint = Map::try_from(message).map(&mut self.receive).err().map(|error| format!("{error:#}"));
        if let Some(cause) = complaint.as_ref().filter(|_| complaint != self.complaint) {
            log::error!("Ignoring a map: {cause}");
        }
        self.complaint = complaint;
    }
}
