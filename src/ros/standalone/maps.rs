//! The costmap, and the changes that wait to be made to it.

use std::mem;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use r2r::map_msgs::msg::OccupancyGridUpdate;

use crate::costmap::{Costmap, CostmapError};
use crate::map::{Geometry, OccupancyGrid};
use crate::ros::convert;
use crate::ros::map_topic::Map;
use crate::ros::tf::frame_name;
use crate::settings::Settings;

/// An inflated map.
pub struct Current {
    pub frame: String,
    pub costmap: Costmap,
    received: Instant,
}

impl Current {
    /// The time since the last map or update.
    pub fn age(&self) -> Duration {
        self.received.elapsed()
    }
}

/// Tells another thread, with no wait for the worker, whether settings suit the map in use.
#[derive(Clone, Default)]
pub struct SettingsCheck(Arc<Mutex<Option<Geometry>>>);

impl SettingsCheck {
    pub fn check(&self, settings: &Settings) -> Result<(), CostmapError> {
        let geometry = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Costmap::check(settings, &geometry.unwrap_or_else(|| *OccupancyGrid::demo().geometry()))
    }

    fn use_geometry(&self, geometry: Geometry) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(geometry);
    }
}

/// Collects changes, so that of several maps only the last is inflated.
#[derive(Default)]
pub struct Maps {
    current: Option<Current>,
    settings: Settings,
    settings_changed: bool,
    settings_check: SettingsCheck,
    map: Option<Map>,
    updates: Vec<OccupancyGridUpdate>,
}

impl Maps {
    pub fn current(&self) -> Option<&Current> {
        self.current.as_ref()
    }

    pub fn settings_check(&self) -> SettingsCheck {
        self.settings_check.clone()
    }

    /// The frame that the next plan will be in, if there is a map.
    pub fn frame(&self) -> Option<&str> {
        self.map.as_ref().map(|map| map.frame.as_str()).or(self.current().map(|map| map.frame.as_str()))
    }

    pub fn configure(&mut self, settings: &Settings) {
        self.settings_changed |= mem::replace(&mut self.settings, settings.clone()) != *settings;
    }

    pub fn replace(&mut self, map: Map) {
        self.map = Some(map);
        self.updates.clear();
    }

    pub fn update(&mut self, update: OccupancyGridUpdate) {
        self.updates.push(update);
    }

    pub fn clear(&mut self) {
        (self.current, self.map) = (None, None);
    }

    /// Makes the waiting changes, logs those that are refused, and says whether any took effect.
    pub fn apply(&mut self) -> bool {
        let took_effect = |what: &str, outcome: Result<bool>| {
            outcome.inspect_err(|error| log::error!("Ignoring {what}: {error:#}")).unwrap_or(false)
        };
        let mut changed = false;
        if mem::take(&mut self.settings_changed)
            && let Some(current) = &mut self.current
        {
            let configured = current.costmap.configure(&self.settings);
            changed |= took_effect("the new settings", configured.map(|()| true).map_err(Into::into));
        }
        if let Some(map) = self.map.take() {
            changed |= took_effect("a map", self.inflate(map));
        }
        for update in mem::take(&mut self.updates) {
            changed |= took_effect("a map update", self.patch(&update));
        }
        changed
    }

    fn inflate(&mut self, Map { frame, grid }: Map) -> Result<bool> {
        let (geometry, received) = (*grid.geometry(), Instant::now());
        let level = if let Some(current) = &mut self.current {
            if current.frame == frame && *current.costmap.map() == grid {
                current.received = received;
                return Ok(false);
            }
            current.costmap.set_map(grid)?;
            (current.frame, current.received) = (frame, received);
            // SLAM sends a new map every few seconds.
            log::Level::Debug
        } else {
            self.current = Some(Current { frame, costmap: Costmap::new(grid, &self.settings)?, received });
            log::Level::Info
        };
        self.settings_check.use_geometry(geometry);
        let (width, height, resolution) = (geometry.width(), geometry.height(), geometry.resolution() as f32);
        log::log!(level, "The map has {width} x {height} cells of {resolution} m, from {geometry}");
        Ok(true)
    }

    fn patch(&mut self, update: &OccupancyGridUpdate) -> Result<bool> {
        let current = self.current.as_mut().context("no map has arrived yet")?;
        let frame = frame_name(&update.header.frame_id);
        ensure!(frame == current.frame, "it is in the frame '{frame}', and the map in '{}'", current.frame);
        let changed = current.costmap.update_map(convert::update_window(update), &update.data)?;
        current.received = Instant::now();
        Ok(!changed.is_empty())
    }
}
