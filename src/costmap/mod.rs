//! From occupancy to the cost of standing in each cell, in Nav2's values.

#![expect(clippy::inline_always, reason = "code gets the dispatched vector instructions only if it is inlined")]

mod curve;
pub(crate) mod distance;
mod flat;
mod inflation;
mod keepout_filter;
mod layers;
mod layout;
mod margins;
mod obstacles;
mod scan;
mod view;
mod zoned;

use std::sync::atomic::{AtomicU64, Ordering};

pub use curve::CostCurve;
use flat::FlatSquares;
pub(crate) use flat::{SQUARE_SIDE, SQUARE_STRIDE, SquareCost};
use inflation::InflationTable;
pub use inflation::MAX_REACH;
pub use keepout_filter::KeepoutFilter;
use layers::Layers;
pub use layout::Layout;
pub use margins::Margins;
pub use obstacles::{Difference, Observation};
pub use scan::{Echo, HeightLimit, Scan, Sensor, Sighting};
pub use view::{CostView, Costs, Terrain};
pub(crate) use zoned::Zoned;

use crate::map::{Geometry, MapError, OccupancyGrid, Window};
use crate::settings::{Inflation, Robot, SettingsError};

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

fn keepout_mask(settings: &Inflation) -> Result<Option<OccupancyGrid>, CostmapError> {
    let file = Some(&settings.keepout_file).filter(|file| !file.is_empty());
    file.map(OccupancyGrid::load).transpose().map_err(CostmapError::Keepout)
}

static REVISIONS: AtomicU64 = AtomicU64::new(0);

/// A map with its costs, inflated for one robot and always up to date.
#[derive(Clone, Debug)]
pub struct Costmap {
    robot: Robot,
    inflation: Inflation,
    keepout_mask: Option<OccupancyGrid>,
    layers: Layers,
    table: InflationTable,
    costs: Vec<u8>,
    flat: FlatSquares,
    /// No other costs in this process have the same.
    revision: u64,
}

impl Costmap {
    /// Inflates a map.
    ///
    /// # Errors
    /// If the settings are invalid or do not suit the map, or the keepout mask cannot be read.
    pub fn new(map: OccupancyGrid, robot: &Robot, inflation: &Inflation) -> Result<Self, CostmapError> {
        Self::build(Layers::new(map), robot, inflation, keepout_mask(inflation)?)
    }

    /// Whether these settings would do for a map of this geometry, without inflating one.
    pub(crate) fn check(geometry: &Geometry, robot: &Robot, inflation: &Inflation) -> Result<(), CostmapError> {
        InflationTable::new(robot, inflation, geometry).and(keepout_mask(inflation)).map(drop)
    }

    /// Inflates the same map with other settings.
    ///
    /// # Errors
    /// As for [`Costmap::new`]. Nothing changes then.
    pub fn configure(&mut self, robot: &Robot, inflation: &Inflation) -> Result<(), CostmapError> {
        let table = InflationTable::new(robot, inflation, self.geometry())?;
        if inflation.keepout_file != self.inflation.keepout_file {
            self.keepout_mask = keepout_mask(inflation)?;
        }
        (self.table, self.robot, self.inflation) = (table, robot.clone(), inflation.clone());
        self.inflate_all();
        Ok(())
    }

    /// The costmap of another map, with the same settings.
    ///
    /// # Errors
    /// If they do not suit that map.
    pub fn with_map(&self, map: OccupancyGrid) -> Result<Self, CostmapError> {
        Self::build(self.layers.with_map(map), &self.robot, &self.inflation, self.keepout_mask.clone())
    }

    fn build(
        layers: Layers,
        robot: &Robot,
        inflation: &Inflation,
        mask: Option<OccupancyGrid>,
    ) -> Result<Self, CostmapError> {
        let mut costmap = Self {
            table: InflationTable::new(robot, inflation, layers.map.geometry())?,
            costs: vec![FREE; layers.map.data().len()],
            robot: robot.clone(),
            inflation: inflation.clone(),
            keepout_mask: mask,
            flat: FlatSquares::default(),
            revision: 0,
            layers,
        };
        costmap.inflate_all();
        Ok(costmap)
    }

    /// The same without its keepout zones, or without inflating unknown space.
    fn without(&self, keepout: bool, inflated_unknown: bool) -> Option<Self> {
        let (mut layers, mut inflation) = (self.layers.clone(), self.inflation.clone());
        layers.filters.retain(|_| !keepout);
        inflation.inflate_around_unknown &= !inflated_unknown;
        Self::build(layers, &self.robot, &inflation, self.keepout_mask.clone().filter(|_| !keepout)).ok()
    }

    /// Overwrites part of the map, and returns the window of costs that may have changed.
    ///
    /// # Errors
    /// As for [`OccupancyGrid::update`].
    pub fn update_map(&mut self, window: Window, data: &[i8]) -> Result<Window, MapError> {
        self.layers.map.update(window, data)?;
        Ok(self.inflate_around(window))
    }

    /// The yaw of the origin of `keepout_file`, or 0.
    #[cfg(feature = "ros")]
    pub(crate) fn keepout_yaw(&self) -> f64 {
        self.keepout_mask.as_ref().map_or(0.0, |mask| mask.geometry().origin().yaw)
    }

    /// Takes that yaw away, and returns the window of costs that may have changed.
    #[cfg(feature = "ros")]
    pub(crate) fn unrotate_keepout(&mut self) -> Window {
        self.keepout_mask = self.keepout_mask.take().map(OccupancyGrid::unrotated);
        self.inflate_all();
        self.geometry().window()
    }

    fn inflate_all(&mut self) {
        self.layers.configure(&self.inflation, self.keepout_mask.as_ref());
        self.inflate_around(self.geometry().window());
    }

    fn inflate_around(&mut self, changed: Window) -> Window {
        if changed.is_empty() {
            return changed;
        }
        self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        let window = changed.grown(self.table.reach).intersection(self.geometry().window());
        self.table.apply(self.layers.map.geometry(), &self.layers, window, &mut self.costs);
        for filter in self.layers.filters.iter().chain(&self.layers.graded) {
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
}

impl Costs for Costmap {
    fn view(&self) -> CostView<'_> {
        let Self { robot, costs, flat, table, .. } = self;
        CostView {
            geometry: self.geometry(),
            costs,
            robot,
            source: Some(self),
            flat: Some(flat),
            curve: Some(&table.curve),
            zones: None,
            is_fully_inflated: self.layers.filters.is_empty(),
        }
    }
}
