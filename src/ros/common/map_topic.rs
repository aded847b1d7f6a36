//! Hears maps from every kind of publisher.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use anyhow::{Result, ensure};
use r2r::QosProfile;
use r2r::nav_msgs::msg as nav;

use super::convert;
use crate::ros::decisions::{FramedGrid, MapChange};
use crate::ros::runtime::{LIVE, Node, frame_name};

/// Each update changes other cells, so none may be lost.
const UPDATE_QUEUE: usize = 100;

impl TryFrom<nav::OccupancyGrid> for FramedGrid {
    type Error = anyhow::Error;

    fn try_from(message: nav::OccupancyGrid) -> Result<Self> {
        let frame = frame_name(&message.header.frame_id).to_owned();
        let grid = convert::grid(message)?;
        ensure!(!frame.is_empty(), "its frame_id is empty");
        Ok(Self { frame, grid })
    }
}

/// Calls `receive` once with each valid map on `topic`, and logs the others. With `updates`, it gets those too.
///
/// A latched subscription does not hear volatile publishers, and a volatile one misses what was
/// sent earlier. The two `kinds` together hear all, but a live latched map twice.
pub fn subscribe(
    node: &mut Node,
    topic: &str,
    kinds: &[QosProfile],
    updates: bool,
    receive: impl Fn(MapChange) + 'static,
) -> Result<()> {
    let listener = Listener { receive, hears_twice: kinds.len() > 1, heard_once: None, complaint: None };
    let listener = Rc::new(RefCell::new(listener));
    for (subscription, qos) in kinds.iter().enumerate() {
        let listener = Rc::clone(&listener);
        node.subscribe(topic, qos.clone(), move |message| listener.borrow_mut().hear(subscription, message))?;
    }
    if updates {
        let receive = move |update| (listener.borrow().receive)(MapChange::Update(convert::patch(update)));
        node.subscribe(&format!("{topic}_updates"), LIVE.keep_last(UPDATE_QUEUE), receive)?;
    }
    Ok(())
}

struct Listener<F> {
    receive: F,
    hears_twice: bool,
    /// The subscription that brought the last message and that message's hash, until the other brings it too.
    heard_once: Option<(usize, u64)>,
    /// What was wrong with the last map, so that a publisher repeating it does not fill the log.
    complaint: Option<String>,
}

impl<F: Fn(MapChange)> Listener<F> {
    fn hear(&mut self, subscription: usize, message: nav::OccupancyGrid) {
        if self.hears_twice {
            let mut hasher = DefaultHasher::new();
            (format!("{:?}{:?}", message.header, message.info), &message.data).hash(&mut hasher);
            if self.heard_once.take().is_some_and(|(first, hash)| first != subscription && hash == hasher.finish()) {
                return;
            }
            self.heard_once = Some((subscription, hasher.finish()));
        }
        let received = FramedGrid::try_from(message).map(|map| (self.receive)(MapChange::Replace(map)));
        let complaint = received.err().map(|error| format!("{error:#}"));
        if let Some(cause) = complaint.as_ref().filter(|_| complaint != self.complaint) {
            log::error!("Ignoring a map: {cause}");
        }
        self.complaint = complaint;
    }
}
