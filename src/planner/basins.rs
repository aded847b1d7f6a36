//! The floor as wide places and the narrowest points between them: the merge tree of its clearance.
//!
//! Cells are added from the widest down, and a union-find notes where two regions first touch (Carr, Snoeyink and
//! Axen, "Computing contour trees in all dimensions", 2003). So each saddle is on the widest route between its sides.

use crate::map::{Cell, Window};
use crate::search::{Limits, NoRoute};

/// The basin of a cell that is too tight to have one.
const NONE: u32 = 0;

/// Disjoint sets of basins.
struct Sets(Vec<u32>);

impl Sets {
    fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    /// The older root stays.
    fn join(&mut self, a: u32, b: u32) -> u32 {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
        a.min(b)
    }
}

/// Connected cells that all have more than some clearance.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Region {
    /// One of its widest cells.
    pub peak: Cell,
    pub clearance: u32,
    /// How many of its cells count as floor.
    pub floor: usize,
}

/// Where two regions first touch.
pub(super) struct Saddle {
    pub cell: Cell,
    pub clearance: u32,
    /// The basins that touch there, and the regions that they were part of until then.
    pub basins: [u32; 2],
    pub sides: [Region; 2],
}

pub(super) struct Basins {
    grid: Window,
    /// For each cell, the local maximum that it hangs on.
    labels: Vec<u32>,
    sets: Sets,
    /// Valid for the sets' roots.
    regions: Vec<Region>,
    /// The widest first.
    pub saddles: Vec<Saddle>,
}

impl Basins {
    /// `clearances` cover `grid`, which starts at cell (0, 0). Those from `open` up count as equal, and those below
    /// `least`, which is above 0, as walls. `is_floor` takes a cell's index.
    pub fn new(
        grid: Window,
        clearances: &[u32],
        [least, open]: [u32; 2],
        is_floor: impl Fn(usize) -> bool,
        limits: Limits,
    ) -> Result<Self, NoRoute> {
        let (labels, regions) = (vec![NONE; grid.area()], vec![Region::default()]);
        let mut basins = Self { grid, labels, sets: Sets(vec![NONE]), regions, saddles: Vec::new() };
        let mut by_clearance = vec![Vec::new(); open as usize];
        for (y, row) in grid.rows().zip(clearances.chunks(grid.width())) {
            limits.check()?;
            let mut x = 0;
            for run in row.chunk_by(|a, b| (*a >= open) == (*b >= open)) {
                if run[0] >= open {
                    basins.add_open(Cell::new(x, y), run.len(), open, &is_floor);
                } else {
                    for (&clearance, x) in run.iter().zip(x..).filter(|(clearance, _)| **clearance >= least) {
                        by_clearance[clearance as usize].push((x as u16, y as u16));
                    }
                }
                x += run.len() as i32;
            }
        }
        for (clearance, cells) in by_clearance.iter().enumerate().rev() {
            for batch in cells.chunks(4096) {
                limits.check()?;
                for &(x, y) in batch {
                    basins.add(Cell::new(x.into(), y.into()), clearance as u32, &is_floor);
                }
            }
        }
        Ok(basins)
    }

    /// Each cell's basin, in row-major order.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    pub fn of(&self, cell: Cell) -> u32 {
        if self.grid.contains(cell) { self.labels[self.grid.index(cell)] } else { NONE }
    }

    /// For each basin, whether it is joined to that of `home` over the saddles that `is_open` accepts.
    pub fn joined_to(&self, home: Cell, is_open: impl Fn(&Saddle) -> bool) -> Vec<bool> {
        let mut sets = self.apart();
        for saddle in self.saddles.iter().filter(|saddle| is_open(saddle)) {
            sets.join(saddle.basins[0], saddle.basins[1]);
        }
        let home = sets.find(self.of(home));
        (0..self.regions.len() as u32).map(|basin| basin != NONE && sets.find(basin) == home).collect()
    }

    /// For each saddle, the index of the side that holds `home`, if either does.
    pub fn home_sides(&self, home: Cell) -> impl Iterator<Item = Option<usize>> {
        let (mut sets, home) = (self.apart(), self.of(home));
        self.saddles.iter().map(move |&Saddle { basins, .. }| {
            let side = basins.iter().position(|&basin| sets.find(basin) == sets.find(home));
            sets.join(basins[0], basins[1]);
            side
        })
    }

    fn apart(&self) -> Sets {
        Sets((0..self.regions.len() as u32).collect())
    }

    fn new_basin(&mut self, peak: Cell, clearance: u32) -> u32 {
        let basin = self.regions.len() as u32;
        self.regions.push(Region { peak, clearance, floor: 0 });
        self.sets.0.push(basin);
        basin
    }

    /// Adds a run of open cells at once, since most of a map is open.
    fn add_open(&mut self, first: Cell, length: usize, open: u32, is_floor: impl Fn(usize) -> bool) {
        let (start, width) = (self.grid.index(first), self.grid.width());
        let mut below = start.checked_sub(width).map_or(Vec::new(), |at| self.labels[at..at + length].to_vec());
        below.dedup();
        below.retain(|&basin| basin != NONE);
        let basin =
            below.first().copied().unwrap_or_else(|| self.new_basin(first.offset((length as i32 / 2, 0)), open));
        for other in below {
            self.touch(first, open, [basin, other]);
        }
        self.labels[start..start + length].fill(basin);
        let root = self.sets.find(basin);
        self.regions[root as usize].floor += (start..start + length).filter(|&index| is_floor(index)).count();
    }

    /// A route cuts no corner, so straight steps reach all that it can.
    fn add(&mut self, cell: Cell, clearance: u32, is_floor: impl Fn(usize) -> bool) {
        let mut basin = NONE;
        for &step in &Cell::STEPS[..4] {
            match self.of(cell.offset(step)) {
                other if basin == NONE => basin = other,
                other if other != NONE && other != basin => self.touch(cell, clearance, [basin, other]),
                _ => {}
            }
        }
        if basin == NONE {
            basin = self.new_basin(cell, clearance);
        }
        let index = self.grid.index(cell);
        self.labels[index] = basin;
        if is_floor(index) {
            let root = self.sets.find(basin);
            self.regions[root as usize].floor += 1;
        }
    }

    fn touch(&mut self, cell: Cell, clearance: u32, basins: [u32; 2]) {
        let roots = basins.map(|basin| self.sets.find(basin));
        if roots[0] != roots[1] {
            let sides = roots.map(|root| self.regions[root as usize]);
            // Basins are made from the widest down, so the older root has the higher peak.
            let root = self.sets.join(roots[0], roots[1]);
            self.regions[root as usize].floor = sides[0].floor + sides[1].floor;
            self.saddles.push(Saddle { cell, clearance, basins, sides });
        }
    }
}
