//! Reading cells' costs back from a search that kept only tiles' edges.

use fearless_simd::Level;

use super::store::{SIDE, STRIDE, Tile};
use super::wave::Wave;
use crate::costmap::CostView;
use crate::map::Cell;
use crate::search::UNREACHED;

/// The least costs that a wave has found, with the tile that was last asked for kept at hand.
pub struct CostField<'a> {
    wave: &'a Wave,
    level: Level,
    costs: CostView<'a>,
    settled: Option<Tile>,
    rows: [[u32; SIDE]; SIDE],
}

impl<'a> CostField<'a> {
    /// Ask for the cells of one aligned square of this side together: they take one settling.
    pub const BLOCK: i32 = STRIDE;

    pub(super) const fn new(wave: &'a Wave, level: Level, costs: CostView<'a>) -> Self {
        Self { wave, level, costs, settled: None, rows: [[UNREACHED; SIDE]; SIDE] }
    }

    /// The cost of a cell. None off the map is reached.
    pub fn at(&mut self, cell: Cell) -> u32 {
        if !self.costs.geometry().contains(cell) {
            return UNREACHED;
        }
        let tile = self.wave.store.owner(cell);
        if self.settled.replace(tile) != Some(tile) {
            self.rows = self.wave.rows(self.level, self.costs, tile);
        }
        let (x, y) = tile.place_of(cell);
        self.rows[y][x]
    }
}
