//! Exact squared distances to the nearest wall, up to a limit, on any window of a grid.
//!
//! Two sweeps give each cell its vertical distance to a wall; the least dx² + dy² along its row
//! is then the squared Euclidean one.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x16};

use crate::map::{Cell, Window};

const LANES: usize = 16;
/// Rows are done in bands of at least this many, so that the work stays in the cache.
const BAND_ROWS: i32 = 128;

/// A grid with walls, which takes the distances to them.
pub trait DistanceJob {
    /// Sets `walls` to 1 for each wall from `first` along its row, and to 0 for every other cell.
    fn read_walls(&self, first: Cell, walls: &mut [u8]);
    /// Takes the squared distances, in cells, of one row of the window.
    fn write_distances(&mut self, first: Cell, squared: &[u32]);
}

/// The squared distances in `window`, row-major, to the cells of `grid` that are walls by this rule.
/// Those above `reach`² are given as `reach`² + 1.
pub fn squared_distances_to(is_wall: impl Fn(Cell) -> bool, grid: Window, window: Window, reach: i32) -> Vec<u32> {
    struct Collect<F>(F, Window, Vec<u32>);

    impl<F: Fn(Cell) -> bool> DistanceJob for Collect<F> {
        fn read_walls(&self, first: Cell, walls: &mut [u8]) {
            for (wall, x) in walls.iter_mut().zip(first.x..) {
                *wall = u8::from(self.0(Cell::new(x, first.y)));
            }
        }

        fn write_distances(&mut self, first: Cell, squared: &[u32]) {
            self.2[self.1.index(first)..][..squared.len()].copy_from_slice(squared);
        }
    }

    let mut job = Collect(is_wall, window, vec![0; window.area()]);
    dispatch!(Level::new(), simd => squared_distances(simd, grid, window, reach, &mut job));
    job.2
}

/// Gives `job` the squared distances in `window`, which lies within `grid`.
/// Those above `reach`² are given as `reach`² + 1.
#[inline(always)]
pub fn squared_distances<S: Simd>(simd: S, grid: Window, window: Window, reach: i32, job: &mut impl DistanceJob) {
    let source = window.grown(reach).intersection(grid);
    let (width, margin) = (source.width(), reach as usize);
    let (far, beyond) = (reach as u16 + 1, (reach * reach + 1) as u32);
    let band_rows = BAND_ROWS.max(4 * reach).min(window.height() as i32).max(1);

    let mut walls = vec![0; width];
    let mut above = vec![far; width];
    let mut vertical = vec![far; width * band_rows as usize];
    let mut below = vec![far; width];
    let mut squared = vec![0; window.width().next_multiple_of(LANES)];
    // One row of dy², from `reach` columns before the window to as many after it.
    let mut dy_squared = vec![beyond; squared.len() + 2 * margin + LANES];
    let on_grid = (source.min.x - (window.min.x - reach)) as usize;

    let mut next_row = source.min.y;
    for band_start in window.rows().step_by(band_rows as usize) {
        let band_end = (band_start + band_rows).min(window.end.y);
        let band_row = |y: i32| (y - band_start) as usize * width;
        for y in next_row..band_end {
            job.read_walls(Cell::new(source.min.x, y), &mut walls);
            advance(&mut below, &walls, far);
            if y >= band_start {
                vertical[band_row(y)..][..width].copy_from_slice(&below);
            }
        }
        next_row = band_end;

        above.fill(far);
        for y in (band_end..(band_end + reach).min(source.end.y)).rev() {
            job.read_walls(Cell::new(source.min.x, y), &mut walls);
            advance(&mut above, &walls, far);
        }
        for y in (band_start..band_end).rev() {
            let columns = above.iter_mut().zip(&vertical[band_row(y)..]);
            for (dy_squared, (above, &below)) in dy_squared[on_grid..].iter_mut().zip(columns) {
                *above = (*above + 1).min(below);
                *dy_squared = (u32::from(*above) * u32::from(*above)).min(beyond);
            }
            least_along_row(simd, &dy_squared, margin, beyond, &mut squared);
            job.write_distances(Cell::new(window.min.x, y), &squared[..window.width()]);
        }
    }
}

/// Moves each column's distance to the last wall on by one row.
#[inline(always)]
fn advance(distances: &mut [u16], walls: &[u8], far: u16) {
    for (distance, &wall) in distances.iter_mut().zip(walls) {
        *distance = if wall == 0 { (*distance + 1).min(far) } else { 0 };
    }
}

#[inline(always)]
fn least_along_row<S: Simd>(simd: S, dy_squared: &[u32], reach: usize, beyond: u32, squared: &mut [u32]) {
    for (index, out) in squared.chunks_exact_mut(LANES).enumerate() {
        let near = &dy_squared[index * LANES..][..2 * reach + 2 * LANES];
        let mut least = u32x16::from_slice(simd, &near[reach..][..LANES]);
        let mut nearest = least;
        for lanes in near.chunks_exact(LANES) {
            nearest = nearest.min(u32x16::from_slice(simd, lanes));
        }
        // No column further off than this can improve any lane. In the open, none can.
        let useful =
            if nearest.simd_eq(beyond).all_true() { 0 } else { (least.reduce_max() - nearest.reduce_min()).isqrt() };
        for dx in 1..reach.min(useful as usize) + 1 {
            let left = u32x16::from_slice(simd, &near[reach - dx..][..LANES]);
            let right = u32x16::from_slice(simd, &near[reach + dx..][..LANES]);
            least = least.min(left.min(right) + (dx * dx) as u32);
        }
        least.store_slice(out);
    }
}
