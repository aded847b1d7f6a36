//! Tiles, and what a search remembers of them.
//!
//! Only the costs along tiles' edges are kept. Those inside follow from them, and are worked out
//! again for the few tiles that the route crosses. That keeps a search's memory in the cache.

use fearless_simd::{Simd, prelude::*, u8x16, u8x64};

use crate::costmap::{CostView, LETHAL, SQUARE_SIDE, SQUARE_STRIDE, SquareCost};
use crate::map::{Cell, Geometry, Window};
use crate::search::UNREACHED;

/// Cells along a tile's side.
pub const SIDE: usize = SQUARE_SIDE;
/// Neighbouring tiles share an edge, so every step between two cells lies inside some tile.
pub const STRIDE: i32 = SQUARE_STRIDE;

// Edges are numbered `2 * axis + end`: south and north, which are rows, then west and east.

/// Slots that are kept between searches whatever their size: 1 MiB or so.
const SLOTS_KEPT: usize = 1 << 13;
/// Blank slots are made this many at a time, just before they are needed, which also brings them into the cache.
const SLOTS_ADDED: usize = 64;

/// A tile's column and row among the tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub x: i32,
    pub y: i32,
}

impl Tile {
    #[inline(always)]
    pub const fn window(self) -> Window {
        Window::new(Cell::new(self.x * STRIDE, self.y * STRIDE), SIDE as i32, SIDE as i32)
    }

    /// The column and row within the tile of a cell that it holds.
    #[inline(always)]
    pub const fn place_of(self, cell: Cell) -> (usize, usize) {
        ((cell.x - self.x * STRIDE) as usize, (cell.y - self.y * STRIDE) as usize)
    }

    /// A cell of an edge, by its lane.
    #[inline(always)]
    pub const fn edge_cell(self, edge: usize, lane: usize) -> Cell {
        let (along, across) = (lane as i32, (edge % 2) as i32 * STRIDE);
        self.window().min.offset(if edge < 2 { (along, across) } else { (across, along) })
    }

    #[inline(always)]
    pub const fn across(self, edge: usize) -> Self {
        let (dx, dy) = [(0, -1), (0, 1), (-1, 0), (1, 0)][edge];
        Self { x: self.x + dx, y: self.y + dy }
    }

    /// Asks for the tile's costs ahead of its turn. Each row is in another cache line, which the processor cannot foresee.
    #[inline(always)]
    pub fn prefetch(self, costs: CostView) {
        let (width, corner) = (costs.geometry().width(), self.window().min);
        let middle = corner.y as isize * width as isize + corner.x as isize + SIDE as isize / 2;
        for row in 0..SIDE {
            prefetch_index::prefetch_index(costs.costs(), (row * width).wrapping_add_signed(middle));
        }
    }

    /// The tile's costs, four rows to a vector. They are lethal off the map.
    #[inline(always)]
    pub fn read<S: Simd>(self, simd: S, costs: CostView) -> [u8x64<S>; 4] {
        let (geometry, Window { min, end }) = (costs.geometry(), self.window());
        let mut padded;
        let (bytes, width) = if geometry.contains(end.offset((-1, -1))) {
            (&costs.costs()[geometry.index(min)..], geometry.width())
        } else {
            padded = [[LETHAL; SIDE]; SIDE];
            let on_map = self.window().intersection(geometry.window());
            for (row, y) in padded.iter_mut().zip(on_map.rows()) {
                row[..on_map.width()].copy_from_slice(&costs.costs()[geometry.span(y, on_map.columns())]);
            }
            (padded.as_flattened(), SIDE)
        };
        let mut rows = [u8x16::splat(simd, 0); SIDE];
        for (y, row) in rows.iter_mut().enumerate() {
            *row = u8x16::from_slice(simd, &bytes[y * width..][..SIDE]);
        }
        let mut quarters = [u8x64::splat(simd, 0); 4];
        for (quarter, rows) in quarters.iter_mut().zip(rows.chunks_exact(4)) {
            *quarter = rows[0].combine(rows[1]).combine(rows[2].combine(rows[3]));
        }
        quarters
    }
}

/// A touched tile's standing in the search.
#[derive(Clone, Copy, Debug)]
pub struct State {
    pub tile: Tile,
    /// Its key in the queue, or `u32::MAX`.
    pub key: u32,
    /// One bit for each edge that has improved since its last expansion.
    pub improved: u8,
    /// Whether it holds a source, the goal or a closed cell. Its cells matter then, so it is never crossed in closed form.
    pub is_marked: bool,
    /// Known once it has been expanded.
    pub common_cost: Option<SquareCost>,
}

impl State {
    const BLANK: Self =
        Self { tile: Tile { x: 0, y: 0 }, key: u32::MAX, improved: 0, is_marked: false, common_cost: None };
}

/// The least costs found so far along an edge, in order of column or row.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Edge(pub [u32; SIDE]);

impl Edge {
    const BLANK: Self = Self([UNREACHED; SIDE]);
}

/// Gives each touched tile a slot, so that a search's cost does not depend on the map's size.
#[derive(Debug, Default)]
pub struct Store {
    columns: i32,
    rows: i32,
    /// By tile, its slot counted from 1, or 0 if it has none. A ring of extra tiles gives every real one four neighbours.
    slot_of: Vec<u32>,
    /// The slots that tiles have. Those beyond are blank.
    used: usize,
    /// Each slot's south and west edges. A tile's other two are its neighbours'.
    pub edges: Vec<Edge>,
    pub states: Vec<State>,
}

impl Store {
    pub fn clear(&mut self) {
        for slot in 0..self.used {
            let index = self.index(self.states[slot].tile);
            self.slot_of[index] = 0;
        }
        let keep = SLOTS_KEPT.max(4 * std::mem::take(&mut self.used));
        self.resize(0);
        self.states.shrink_to(keep);
        self.edges.shrink_to(2 * keep);
    }

    fn resize(&mut self, slots: usize) {
        self.states.resize(slots, State::BLANK);
        self.edges.resize(2 * slots, Edge::BLANK);
    }

    /// Forgets all tiles, and makes room for this map's.
    pub fn reset(&mut self, geometry: &Geometry) {
        self.clear();
        let tiles = |cells: usize| (cells - 1).div_ceil(STRIDE as usize).max(1) as i32;
        let (columns, rows) = (tiles(geometry.width()), tiles(geometry.height()));
        if (columns, rows) != (self.columns, self.rows) {
            *self = Self { columns, rows, slot_of: vec![0; ((columns + 2) * (rows + 2)) as usize], ..Self::default() };
        }
    }

    #[inline(always)]
    const fn index(&self, tile: Tile) -> usize {
        ((tile.y + 1) * (self.columns + 2) + tile.x + 1) as usize
    }

    #[inline(always)]
    pub const fn on_map(&self, tile: Tile) -> bool {
        (tile.x as u32) < self.columns as u32 && (tile.y as u32) < self.rows as u32
    }

    /// The one tile that answers for a cell.
    pub fn owner(&self, cell: Cell) -> Tile {
        Tile { x: (cell.x / STRIDE).min(self.columns - 1), y: (cell.y / STRIDE).min(self.rows - 1) }
    }

    /// The map's tiles that hold any cell of a window.
    pub fn tiles_holding(&self, Window { min, end }: Window) -> impl Iterator<Item = Tile> + use<> {
        let span = |min: i32, end: i32, tiles: i32| (min - 1).max(0) / STRIDE..((end - 1) / STRIDE + 1).min(tiles);
        let columns = span(min.x, end.x, self.columns);
        span(min.y, end.y, self.rows).flat_map(move |y| columns.clone().map(move |x| Tile { x, y }))
    }

    /// The map's tiles that the search has touched.
    pub fn tiles(&self) -> impl Iterator<Item = Tile> {
        self.states[..self.used].iter().map(|state| state.tile).filter(|&tile| self.on_map(tile))
    }

    #[inline(always)]
    pub fn find(&self, tile: Tile) -> Option<usize> {
        (self.slot_of[self.index(tile)] as usize).checked_sub(1)
    }

    /// The slots of some tiles, which are given out if need be.
    #[inline(always)]
    pub fn touch<const N: usize>(&mut self, tiles: [Tile; N]) -> [usize; N] {
        if self.used + N > self.states.len() {
            self.resize(self.used + SLOTS_ADDED);
        }
        let (mut slots, mut used) = (tiles.map(|tile| self.index(tile)), self.used);
        let (slot_of, states) = (self.slot_of.as_mut_slice(), self.states.as_mut_slice());
        for (slot, tile) in slots.iter_mut().zip(tiles) {
            // Whether a tile is new cannot be predicted, so there is no branch.
            let number = &mut slot_of[*slot];
            used += usize::from(*number == 0);
            *number = std::hint::select_unpredictable(*number == 0, used as u32, *number);
            *slot = *number as usize - 1;
            states[*slot].tile = tile;
        }
        self.used = used;
        slots
    }

    pub const fn used(&self) -> usize {
        self.used
    }

    /// The costs along one of a tile's edges.
    #[inline(always)]
    pub fn edge(&self, tile: Tile, edge: usize) -> &[u32; SIDE] {
        let keeper = if edge % 2 == 1 { tile.across(edge) } else { tile };
        self.find(keeper).map_or(&[UNREACHED; SIDE], |slot| &self.edges[2 * slot + edge / 2].0)
    }

    /// The highest cost of any edge cell that has been reached.
    pub fn highest_cost(&self) -> u32 {
        let costs = self.edges[..2 * self.used].iter().flat_map(|edge| &edge.0);
        costs.map(|&cost| if cost < UNREACHED { cost } else { 0 }).max().unwrap_or(0)
    }
}
