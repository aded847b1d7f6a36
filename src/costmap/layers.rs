//! What lies on the map: the occupancy grid, sensed obstacles and keepout zones.

use std::collections::BTreeMap;

use super::inflation::PlainCosts;
use super::obstacles::Obstacles;
use super::{FREE, KeepoutFilter, LETHAL, Terrain, UNKNOWN};
use crate::map::{Cell, CellSet, OccupancyGrid, Window};
use crate::settings::Inflation;

/// The sources of a costmap's obstacles.
#[derive(Clone, Debug)]
pub(super) struct Layers {
    pub map: OccupancyGrid,
    pub obstacles: BTreeMap<usize, Obstacles>,
    /// Unlike all else here, these apply after inflation.
    pub filters: Vec<KeepoutFilter>,
    /// The values from 1 to 99 of `keepout_file`, if it has any.
    pub graded: Option<KeepoutFilter>,
    lethal_threshold: u8,
    unknown_cost: u8,
    /// The map's cells that lie in a keepout zone.
    keepout: CellSet,
}

impl Layers {
    pub fn new(map: OccupancyGrid) -> Self {
        let (obstacles, filters) = Default::default();
        Self {
            map,
            obstacles,
            filters,
            graded: None,
            lethal_threshold: 0,
            unknown_cost: UNKNOWN,
            keepout: CellSet::default(),
        }
    }

    /// Unconfigured layers on another map. As in Nav2, sensed obstacles go when the geometry changes.
    pub fn with_map(&self, map: OccupancyGrid) -> Self {
        let obstacles = if map.geometry() == self.map.geometry() { self.obstacles.clone() } else { BTreeMap::new() };
        Self { obstacles, filters: self.filters.clone(), ..Self::new(map) }
    }

    pub fn configure(&mut self, settings: &Inflation, keepout_mask: Option<&OccupancyGrid>) {
        self.lethal_threshold = settings.lethal_cost_threshold as u8;
        self.unknown_cost = if settings.track_unknown_space { UNKNOWN } else { FREE };
        self.keepout = keepout_mask.map(|mask| self.cells_under(mask)).unwrap_or_default();
        let is_graded = |value: &i8| (1..OccupancyGrid::OCCUPIED).contains(value);
        self.graded = keepout_mask.filter(|mask| mask.data().iter().any(is_graded)).and_then(|mask| {
            let values = mask.data().iter().map(|value| if is_graded(value) { *value } else { OccupancyGrid::UNKNOWN });
            Some(KeepoutFilter {
                mask: OccupancyGrid::new(*mask.geometry(), values.collect()).ok()?.into(),
                ceiling: LETHAL,
            })
        });
    }

    /// The map's cells that the mask's occupied cells cover, whatever the mask's resolution and origin.
    fn cells_under(&self, mask: &OccupancyGrid) -> CellSet {
        let (ours, theirs) = (self.map.geometry(), mask.geometry());
        let forbidden = |cell| mask.data()[theirs.index(cell)] >= OccupancyGrid::OCCUPIED;
        let mut zones = CellSet::new(ours.window());
        for cell in ours.window().cells().filter(|&cell| theirs.cell_at(ours.centre(cell)).is_some_and(forbidden)) {
            zones.insert(cell);
        }
        // A thin line on a finer mask can pass between our cells' centres.
        for cell in theirs.window().cells().filter(|&cell| forbidden(cell)) {
            ours.cell_at(theirs.centre(cell)).into_iter().for_each(|cell| zones.insert(cell));
        }
        zones
    }

    pub fn has_keepout(&self) -> bool {
        !self.keepout.window().is_empty()
    }

    #[inline(always)]
    fn read_obstacles(&self, first: Cell, costs: &mut [u8]) {
        let (threshold, unknown_cost) = (self.lethal_threshold, self.unknown_cost);
        for (cost, &occupancy) in costs.iter_mut().zip(&self.map.data()[self.map.geometry().index(first)..]) {
            // As in Nav2, other negative values count as large ones, and so as walls.
            let known = if occupancy as u8 >= threshold { LETHAL } else { FREE };
            *cost = if occupancy == OccupancyGrid::UNKNOWN { unknown_cost } else { known };
        }
        for obstacles in self.obstacles.values() {
            obstacles.overlay(first, costs);
        }
    }

    /// What is in a cell of the map.
    pub fn terrain(&self, cell: Cell) -> Terrain {
        let mut obstacle = [FREE];
        self.read_obstacles(cell, &mut obstacle);
        let forbids = |filter: &KeepoutFilter| filter.blocks(self.map.geometry(), cell);
        match obstacle[0] {
            LETHAL => Terrain::Wall,
            _ if self.keepout.contains(cell) || self.filters.iter().any(forbids) => Terrain::Keepout,
            UNKNOWN => Terrain::Unknown,
            _ => Terrain::Floor,
        }
    }
}

impl PlainCosts for Layers {
    #[inline(always)]
    fn read_row(&self, first: Cell, costs: &mut [u8]) {
        self.read_obstacles(first, costs);
        for zone in self.keepout.runs_within(Window::new(first, costs.len() as i32, 1)) {
            costs[(zone.columns.start - first.x) as usize..][..zone.columns.len()].fill(LETHAL);
        }
    }
}
