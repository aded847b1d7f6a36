//! Costs as the planner reads them.

use super::layers::Layers;
use super::{LETHAL, UNKNOWN};
use crate::map::{Cell, Geometry};

/// Borrowed row-major costs in Nav2's values: our costmap's or anyone else's.
#[derive(Clone, Copy)]
pub struct CostView<'a> {
    pub(super) geometry: &'a Geometry,
    pub(super) costs: &'a [u8],
    /// What the costs were made from, if they are ours.
    pub(super) layers: Option<&'a Layers>,
}

/// What is in a cell, whatever inflation has made of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terrain {
    /// Nothing.
    Floor,
    /// Nobody knows.
    Unknown,
    /// A keepout zone.
    Keepout,
    /// An obstacle.
    Wall,
}

impl<'a> CostView<'a> {
    /// A view of costs that are already inflated.
    ///
    /// # Panics
    /// If there is not exactly one cost for each cell.
    #[track_caller]
    pub fn new(geometry: &'a Geometry, costs: &'a [u8]) -> Self {
        assert_eq!(costs.len(), geometry.window().area(), "one cost for each cell");
        Self { geometry, costs, layers: None }
    }

    /// The grid's size and place.
    pub const fn geometry(&self) -> &'a Geometry {
        self.geometry
    }

    /// All costs, the origin's row first.
    pub const fn costs(&self) -> &'a [u8] {
        self.costs
    }

    /// A cell's cost; lethal off the map.
    #[inline]
    pub fn cost(&self, cell: Cell) -> u8 {
        if self.geometry.contains(cell) { self.costs[self.geometry.index(cell)] } else { LETHAL }
    }

    /// Whether any cell may be in a keepout zone.
    pub fn has_keepout(&self) -> bool {
        self.layers.is_some_and(Layers::has_keepout)
    }

    /// What is in a cell; a wall off the map.
    pub fn terrain(&self, cell: Cell) -> Terrain {
        match (self.layers.filter(|_| self.geometry.contains(cell)), self.cost(cell)) {
            (Some(layers), _) => layers.terrain(cell),
            (None, LETHAL) => Terrain::Wall,
            (None, UNKNOWN) => Terrain::Unknown,
            (None, _) => Terrain::Floor,
        }
    }
}
