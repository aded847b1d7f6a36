//! From occupancy to the cost of standing in each cell, in Nav2's values.

#![expect(clippy::inline_always, reason = "code gets the dispatched vector instructions only if it is inlined")]

pub(crate) mod distance;
mod flat;
mod inflation;
mod keepout_filter;
mod layers;
mod obstacles;
mod scan;
mod view;

use std::path::Path;

use fearless_simd::Level;
use flat::FlatSquares;
pub(crate) use flat::{SQUARE_SIDE, SQUARE_STRIDE};
use inflation::Inflation;
pub use inflation::MAX_REACH;
pub use keepout_filter::KeepoutFilter;
use layers::Layers;
pub use scan::{Observation, Scan};
pub use view::{CostView, Terrain};

use crate::map::{Geometry, MapError, OccupancyGrid, Window};
use crate::settings::{Settings, SettingsError};

/// The cost of a cell far from any wall.
pub const FREE: u8 = 0;
/// The highest cost of a cell that the robot can stand in.
pub const MAX_GRADED: u8 = 252;
/// The cost of a cell so near a wall that the robot would touch it.
pub const INSCRIBED: u8 = 253;
/// The cost of a wall.
pub const LETHAL: u8 = 254;
/// The cost of a cell that nobody has seen.
pub const UNKNOWN: u8 = 255;

/// A cost on the 0 to 100 scale on which Nav2 publishes costmaps.
pub const fn to_occupancy(cost: u8) -> i8 {
    match cost {
        FREE => OccupancyGrid::FREE,
        INSCRIBED => 99,
        LETHAL => OccupancyGrid::OCCUPIED,
        UNKNOWN => OccupancyGrid::UNKNOWN,
        _ => (1 + 97 * (cost as u16 - 1) / 251) as i8,
    }
}

/// Why a costmap could not be made or changed.
#[derive(Debug, thiserror::Error)]
pub enum CostmapError {
    /// A setting is out of range.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The keepout mask cannot be read.
    #[error("keepout_file: {0}")]
    Keepout(MapError),
    /// The inflation or the robot is too large for the map's cells.
    #[error("inflating by {radius} m is more than the limit of {MAX_REACH} cells of {resolution:.4} m")]
    ReachTooFar {
        /// The inflation radius or the robot's, in metres.
        radius: f64,
        /// The map's resolution.
        resolution: f64,
    },
}

fn keepout_mask(settings: &Settings) -> Result<Option<OccupancyGrid>, CostmapError> {
    let file = Some(&settings.keepout_file).filter(|file| !file.is_empty());
    file.map(|file| OccupancyGrid::load(Path::new(file))).transpose().map_err(CostmapError::Keepout)
}

/// A map with its inflated costs, which are always up to date.
#[derive(Clone, Debug)]
pub struct Costmap {
    settings: Settings,
    keepout_mask: Option<OccupancyGrid>,
    layers: Layers,
    inflation: Inflation,
    costs: Vec<u8>,
    flat: FlatSquares,
}

impl Costmap {
    /// Inflates a map.
    ///
    /// # Errors
    /// If the settings are invalid or do not suit the map, or the keepout mask cannot be read.
    pub fn new(map: OccupancyGrid, settings: &Settings) -> Result<Self, CostmapError> {
        let mut costmap = Self {
            settings: Settings::default(),
            keepout_mask: None,
            layers: Layers::new(map),
            inflation: Inflation::default(),
            costs: Vec::new(),
            flat: FlatSquares::default(),
        };
        costmap.configure(settings)?;
        Ok(costmap)
    }

    /// Whether these settings would do for a map of this geometry, without inflating one.
    ///
    /// # Errors
    /// As for [`Costmap::new`].
    pub fn check(settings: &Settings, geometry: &Geometry) -> Result<(), CostmapError> {
        settings.validate()?;
        Inflation::new(settings, geometry)?;
        keepout_mask(settings).map(drop)
    }

    /// Inflates the same map with other settings.
    ///
    /// # Errors
    /// As for [`Costmap::new`]. Nothing changes then.
    pub fn configure(&mut self, settings: &Settings) -> Result<(), CostmapError> {
        settings.validate()?;
        let inflation = Inflation::new(settings, self.geometry())?;
        if settings.keepout_file != self.settings.keepout_file {
            self.keepout_mask = keepout_mask(settings)?;
        }
        (self.inflation, self.settings) = (inflation, settings.clone());
        self.rebuild();
        Ok(())
    }

    /// Replaces the map, and keeps the settings.
    ///
    /// # Errors
    /// If the settings do not suit the new map. The old one stays then.
    pub fn set_map(&mut self, map: OccupancyGrid) -> Result<(), CostmapError> {
        self.with_map(map).map(|costmap| *self = costmap)
    }

    /// The costmap that [`Costmap::set_map`] would make of this one.
    ///
    /// # Errors
    /// If the settings do not suit the new map.
    pub fn with_map(&self, map: OccupancyGrid) -> Result<Self, CostmapError> {
        let mut costmap = Self {
            settings: self.settings.clone(),
            keepout_mask: self.keepout_mask.clone(),
            inflation: Inflation::new(&self.settings, map.geometry())?,
            layers: self.layers.with_map(map),
            costs: Vec::new(),
            flat: FlatSquares::default(),
        };
        costmap.rebuild();
        Ok(costmap)
    }

    /// Overwrites part of the map, and returns the window of costs that may have changed.
    ///
    /// # Errors
    /// As for [`OccupancyGrid::update`].
    pub fn update_map(&mut self, window: Window, data: &[i8]) -> Result<Window, MapError> {
        self.layers.map.update(window, data)?;
        Ok(self.inflate_around(window))
    }

    fn rebuild(&mut self) {
        let all = self.geometry().window();
        if self.costs.len() != all.area() {
            self.costs = vec![FREE; all.area()];
        }
        self.layers.configure(&self.settings, self.keepout_mask.as_ref());
        self.inflate_around(all);
    }

    fn inflate_around(&mut self, changed: Window) -> Window {
        if changed.is_empty() {
            return changed;
        }
        let window = changed.grown(self.inflation.reach).intersection(self.geometry().window());
        self.inflation.apply(Level::new(), &self.layers, window, &mut self.costs);
        for filter in &self.layers.filters {
            filter.apply(self.layers.map.geometry(), window, &mut self.costs);
        }
        self.flat.update(self.layers.map.geometry(), &self.costs, window);
        window
    }

    /// The map that the costs come from.
    pub const fn map(&self) -> &OccupancyGrid {
        &self.layers.map
    }

    /// The grid's size and place.
    pub const fn geometry(&self) -> &Geometry {
        self.layers.map.geometry()
    }

    /// The costs, for the planner.
    pub fn view(&self) -> CostView<'_> {
        CostView { geometry: self.geometry(), costs: &self.costs, layers: Some(&self.layers), flat: Some(&self.flat) }
    }
}
