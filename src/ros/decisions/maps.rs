//! The costmap, and the changes that wait to be made to it.

use std::mem;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::answer::Planned;
use crate::costmap::{Costmap, CostmapError};
use crate::map::{OccupancyGrid, Window};
use crate::settings::{Inflation, Robot};
use crate::sync::lock;

/// A change to no more cells than this takes a few milliseconds at most.
const QUICK_CELLS: usize = 250_000;

/// A valid map and the frame that it lies in.
pub struct FramedGrid {
    pub frame: String,
    pub grid: OccupancyGrid,
}

/// New values for a window of the map.
pub struct Patch {
    pub frame: String,
    pub window: Window,
    pub data: Vec<i8>,
}

/// News from the map's topics.
pub enum MapChange {
    Replace(FramedGrid),
    Update(Patch),
}

impl MapChange {
    pub fn supersedes(&self, older: &Self) -> bool {
        match (self, older) {
            (Self::Replace(_), _) => true,
            (Self::Update(new), Self::Update(old)) => {
                (&new.frame, new.window, new.data.len()) == (&old.frame, old.window, old.data.len())
            }
            (Self::Update(_), Self::Replace(_)) => false,
        }
    }
}

/// The costmap for the spinning thread, which waits neither for a search nor for a map to inflate.
#[derive(Clone, Default)]
pub struct SharedMap(Arc<Mutex<Option<Arc<Costmap>>>>);

impl SharedMap {
    /// Looks at the costmap, if there is one.
    pub fn read<T>(&self, look: impl FnOnce(&Costmap) -> T) -> Option<T> {
        lock(&self.0).as_deref().map(look)
    }

    /// Whether settings suit the map in use.
    pub fn check(&self, robot: &Robot, inflation: &Inflation) -> Result<(), CostmapError> {
        let geometry = self.read(|costmap| *costmap.geometry());
        Costmap::check(&geometry.unwrap_or_else(|| *OccupancyGrid::demo().geometry()), robot, inflation)
    }
}

/// Collects changes, so that of several maps only the last is inflated.
#[derive(Default)]
pub struct Maps {
    costmap: Option<Arc<Costmap>>,
    frame: String,
    /// The last attempt on the costs as they are. It goes before they change, or they would have to be copied.
    attempt: Option<Planned>,
    shared: SharedMap,
    received: Option<Instant>,
    settings: (Robot, Inflation),
    settings_changed: bool,
    map: Option<FramedGrid>,
    updates: Vec<Patch>,
}

impl Maps {
    pub fn costmap(&self) -> Option<&Costmap> {
        self.costmap.as_deref()
    }

    /// The costs for a new attempt, which can reuse the last one's memory.
    pub fn begin_attempt(&mut self) -> Option<Arc<Costmap>> {
        self.attempt = None;
        self.costmap.clone()
    }

    pub fn keep(&mut self, attempt: Option<Planned>) {
        self.attempt = attempt;
    }

    pub const fn attempt(&self) -> Option<&Planned> {
        self.attempt.as_ref()
    }

    pub fn shared(&self) -> SharedMap {
        self.shared.clone()
    }

    /// The time since the last map or update.
    pub fn age(&self) -> Duration {
        self.received.map_or(Duration::ZERO, |time| time.elapsed())
    }

    pub fn costmap_frame(&self) -> Option<&str> {
        self.costmap().map(|_| self.frame.as_str())
    }

    /// The frame that the next plan will be in, if there is a map.
    pub fn frame(&self) -> Option<&str> {
        self.map.as_ref().map(|map| map.frame.as_str()).or(self.costmap_frame())
    }

    pub fn configure(&mut self, robot: &Robot, inflation: &Inflation) {
        self.settings_changed |= mem::replace(&mut self.settings, (robot.clone(), inflation.clone())) != self.settings;
    }

    pub fn receive(&mut self, change: MapChange) {
        match change {
            MapChange::Replace(map) => (self.map, self.updates) = (Some(map), Vec::new()),
            MapChange::Update(update) => self.updates.push(update),
        }
    }

    pub fn clear(&mut self) {
        (self.costmap, self.attempt, self.map, *lock(&self.shared.0)) = (None, None, None, None);
    }

    /// Makes the waiting changes, logs those that are refused, and returns the window of costs that may have changed.
    pub fn apply(&mut self) -> Window {
        let mut changed = Window::default();
        let mut note = |what: &str, outcome: Result<Window>| match outcome {
            Ok(window) => changed = changed.union(window),
            Err(error) => log::error!("Ignoring {what}: {error:#}"),
        };
        if mem::take(&mut self.settings_changed) {
            let (robot, inflation) = self.settings.clone();
            let configure = |map: &mut Costmap| map.configure(&robot, &inflation).map(|()| map.geometry().window());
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
    pub fn change<T>(&mut self, cells: usize, change: impl FnOnce(&mut Costmap) -> T) -> Option<T> {
        self.attempt = None;
        let current = self.costmap.as_mut()?;
        let mut held = (cells.min(current.geometry().window().area()) <= QUICK_CELLS).then(|| lock(&self.shared.0));
        if let Some(shared) = &mut held {
            **shared = None;
        }
        let outcome = change(Arc::make_mut(current));
        *held.unwrap_or_else(|| lock(&self.shared.0)) = Some(Arc::clone(current));
        Some(outcome)
    }

    fn inflate(&mut self, FramedGrid { frame, grid }: FramedGrid) -> Result<Window> {
        let geometry = *grid.geometry();
        // SLAM sends a new map every few seconds.
        let level = if self.costmap.is_some() { log::Level::Debug } else { log::Level::Info };
        let yaw = geometry.origin().yaw;
        if yaw != 0.0 && self.costmap().is_none_or(|old| old.geometry().origin().yaw == 0.0) {
            log::warn!("The map's origin has a yaw of {yaw:.3}. This node honours it, as RViz does, but AMCL will not");
        }
        let costmap = match self.costmap() {
            Some(costmap) if self.frame == frame && *costmap.map() == grid => {
                self.received = Some(Instant::now());
                return Ok(Window::default());
            }
            Some(costmap) => costmap.with_map(grid)?,
            None => Costmap::new(grid, &self.settings.0, &self.settings.1)?,
        };
        (self.costmap, self.frame, self.attempt) = (Some(Arc::new(costmap)), frame, None);
        lock(&self.shared.0).clone_from(&self.costmap);
        self.received = Some(Instant::now());
        let (width, height, resolution) = (geometry.width(), geometry.height(), geometry.resolution() as f32);
        log::log!(level, "The map has {width} x {height} cells of {resolution} m, from {geometry}");
        Ok(geometry.window())
    }

    fn patch(&mut self, Patch { frame, window, data }: &Patch) -> Result<Window> {
        let ours = &self.frame;
        ensure!(self.costmap.is_none() || frame == ours, "it is in the frame '{frame}', and the map in '{ours}'");
        let changed = self.change(data.len(), |costmap| costmap.update_map(*window, data));
        let changed = changed.context("no map has arrived yet")??;
        self.received = Some(Instant::now());
        Ok(changed)
    }
}
