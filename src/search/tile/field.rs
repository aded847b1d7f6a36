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
    /// The side of the aligned squares of cells that take one settling.
    pub const BLOCK: i32 = STRIDE;

    pub(super) const fn new(wave: &'a Wave, level: Level, costs: CostView<'a>) -> Self {
        Self { wave, level, costs, settled: None, rows: [[UNREACHED; SIDE]; SIDE] }
    }

    /// The costs, by row, of the square that begins at this cell.
    pub fn block(&mut self, corner: Cell) -> [[u32; SIDE]; SIDE] {
        let tile = self.wave.store.owner(corner);
        if tile.window().min == corner {
            return self.wave.rows(self.level, self.costs, tile);
        }
        // The map ends with an edge of the tile before.
        std::array::from_fn(|y| std::array::from_fn(|x| self.at(corner.offset((x as i32, y as i32)))))
    }

    pub fn is_passable(&self, cell: Cell) -> bool {
        self.wave.is_passable(self.costs, cell)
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
