//! The costmap, and the changes that wait to be made to it.

use std::mem;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use r2r::map_msgs::msg::OccupancyGridUpdate;

use super::convert::update_window;
use super::map_topic::Map;
use super::tf::frame_name;
use super::worker::lock;
use crate::costmap::{Costmap, CostmapError};
use crate::map::{OccupancyGrid, Window};
use crate::settings::Settings;

/// A change to no more cells than this takes a few milliseconds at most.
const QUICK_CELLS: usize = 250_000;

/// An inflated map.
#[derive(Clone)]
pub struct Current {
    pub frame: String,
    pub costmap: Costmap,
}

/// News from the map's topics.
pub enum MapChange {
    Replace(Map),
    Update(OccupancyGridUpdate),
}

impl MapChange {
    pub fn supersedes(&self, older: &Self) -> bool {
        match (self, older) {
            (Self::Replace(_), _) => true,
            (Self::Update(new), Self::Update(old)) => {
                let is_as_sound = new.data.len() == old.data.len() && new.header.frame_id == old.header.frame_id;
                is_as_sound && update_window(new) == update_window(old)
            }
            (Self::Update(_), Self::Replace(_)) => false,
        }
    }
}

/// The costmap for the spinning thread, which waits neither for a search nor for a map to inflate.
#[derive(Clone, Default)]
pub struct SharedMap(Arc<Mutex<Option<Arc<Current>>>>);

impl SharedMap {
    /// Looks at the costmap, if there is one.
    pub fn read<T>(&self, look: impl FnOnce(&Costmap) -> T) -> Option<T> {
        lock(&self.0).as_ref().map(|map| look(&map.costmap))
    }

    /// Whether settings suit the map in use.
    pub fn check(&self, settings: &Settings) -> Result<(), CostmapError> {
        let geometry = self.read(|costmap| *costmap.geometry());
        Costmap::check(settings, &geometry.unwrap_or_else(|| *OccupancyGrid::demo().geometry()))
    }
}

/// Collects changes, so that of several maps only the last is inflated.
#[derive(Default)]
pub struct Maps {
    current: Option<Arc<Current>>,
    shared: SharedMap,
    received: Option<Instant>,
    settings: Settings,
    settings_changed: bool,
    map: Option<Map>,
    updates: Vec<OccupancyGridUpdate>,
}

impl Maps {
    pub fn current(&self) -> Option<&Current> {
        self.current.as_deref()
    }

    pub fn shared(&self) -> SharedMap {
        self.shared.clone()
    }

    /// The time since the last map or update.
    pub fn age(&self) -> Duration {
        self.received.map_or(Duration::ZERO, |time| time.elapsed())
    }

    /// The frame that the next plan will be in, if there is a map.
    pub fn frame(&self) -> Option<&str> {
        self.map.as_ref().map(|map| map.frame.as_str()).or(self.current().map(|map| map.frame.as_str()))
    }

    pub fn configure(&mut self, settings: &Settings) {
        self.settings_changed |= mem::replace(&mut self.settings, settings.clone()) != *settings;
    }

    pub fn receive(&mut self, change: MapChange) {
        match change {
            MapChange::Replace(map) => (self.map, self.updates) = (Some(map), Vec::new()),
            MapChange::Update(update) => self.updates.push(update),
        }
    }

    pub fn clear(&mut self) {
        (self.current, self.map, *lock(&self.shared.0)) = (None, None, None);
    }

    /// Makes the waiting changes, logs those that are refused, and returns the window of costs that may have changed.
    pub fn apply(&mut self) -> Window {
        let mut changed = Window::default();
        let mut note = |what: &str, outcome: Result<Window>| match outcome {
            Ok(window) => changed = changed.union(window),
            Err(error) => log::error!("Ignoring {what}: {error:#}"),
        };
        if mem::take(&mut self.settings_changed) {
            let settings = self.settings.clone();
            let configure =
                |map: &mut Current| map.costmap.configure(&settings).map(|()| map.costmap.geometry().window());
            if let Some(outcome) = self.change(usize::MAX, configure) {
                note("the new settings", outcome.map_err(Into::into));
            }
        }
        if let Some(map) = self.map.take() {
            note("a map", self.inflate(map));
        }
        for update in mem::take(&mut self.updates) {
            note("a map update", self.patch(&update));
        }
        changed
    }

    /// Makes a change to about so many cells, if there is a map. A large one is made to a copy, and
    /// meanwhile the other thread reads the original.
    pub fn change<T>(&mut self, cells: usize, change: impl FnOnce(&mut Current) -> T) -> Option<T> {
        let current = self.current.as_mut()?;
        let mut held =
            (cells.min(current.costmap.geometry().window().area()) <= QUICK_CELLS).then(|| lock(&self.shared.0));
        if let Some(shared) = &mut held {
            **shared = None;
        }
        let outcome = change(Arc::make_mut(current));
        *held.unwrap_or_else(|| lock(&self.shared.0)) = Some(Arc::clone(current));
        Some(outcome)
    }

    fn inflate(&mut self, Map { frame, grid }: Map) -> Result<Window> {
        let geometry = *grid.geometry();
        // SLAM sends a new map every few seconds.
        let level = if self.current.is_some() { log::Level::Debug } else { log::Level::Info };
        match &self.current {
            Some(current) if current.frame == frame && *current.costmap.map() == grid => {
                self.received = Some(Instant::now());
                return Ok(Window::default());
            }
            Some(current) => self.current = Some(Arc::new(Current { frame, costmap: current.costmap.with_map(grid)? })),
            None => self.current = Some(Arc::new(Current { frame, costmap: Costmap::new(grid, &self.settings)? })),
        }
        lock(&self.shared.0).clone_from(&self.current);
        self.received = Some(Instant::now());
        let (width, height, resolution) = (geometry.width(), geometry.height(), geometry.resolution() as f32);
        log::log!(level, "The map has {width} x {height} cells of {resolution} m, from {geometry}");
        Ok(geometry.window())
    }

    fn patch(&mut self, update: &OccupancyGridUpdate) -> Result<Window> {
        let changed = self.change(update.data.len(), |current| {
            let frame = frame_name(&update.header.frame_id);
            ensure!(frame == current.frame, "it is in the frame '{frame}', and the map in '{}'", current.frame);
            Ok(current.costmap.update_map(update_window(update), &update.data)?)
        });
        let changed = changed.context("no map has arrived yet")??;
        self.received = Some(Instant::now());
        Ok(changed)
    }
}
