//! Exact squared distances to the nearest wall, up to a limit, on any window of a grid.
//!
//! Two sweeps give each cell its vertical distance to a wall; the least dx² + dy² along its row
//! is then the squared Euclidean one.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64, u16x32, u32x16};

use crate::map::{Cell, Window};

/// Rows are done in bands of at least this many, so that the work stays in the cache.
const BAND_ROWS: i32 = 128;

/// An integer that holds squared distances. The narrower, the more fit in a vector.
pub trait Squared: Copy + Into<u32> {
    /// The value must fit.
    fn narrow(value: u32) -> Self;
}

macro_rules! squared {
    ($($kind:ty),*) => {$(
        impl Squared for $kind {
            #[inline(always)]
            fn narrow(value: u32) -> Self {
                value as Self
            }
        }
    )*};
}
squared!(u8, u16, u32);

/// A grid with walls, which takes the distances to them.
pub trait DistanceJob {
    /// Sets `walls` to 1 for each wall from `first` along its row, and to 0 for every other cell.
    fn read_walls(&self, first: Cell, walls: &mut [u8]);
    /// Takes the squared distances, in cells, of one row of the window.
    fn write_distances(&mut self, first: Cell, squared: &[impl Squared]);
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

        fn write_distances(&mut self, first: Cell, squared: &[impl Squared]) {
            for (kept, &distance) in self.2[self.1.index(first)..].iter_mut().zip(squared) {
                *kept = distance.into();
            }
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
    match reach {
        ..16 => in_lanes_of::<S, u8x64<S>>(simd, grid, window, reach, job),
        16..256 => in_lanes_of::<S, u16x32<S>>(simd, grid, window, reach, job),
        _ => in_lanes_of::<S, u32x16<S>>(simd, grid, window, reach, job),
    }
}

#[inline(always)]
fn in_lanes_of<S: Simd, V: SimdInt<S, Element: Squared>>(
    simd: S,
    grid: Window,
    window: Window,
    reach: i32,
    job: &mut impl DistanceJob,
) {
    let source = window.grown(reach).intersection(grid);
    let (width, margin) = (source.width(), reach as usize);
    let (far, beyond) = (reach as u16 + 1, (reach * reach + 1) as u32);
    let band_rows = BAND_ROWS.max(4 * reach).min(window.height() as i32).max(1);

    let mut walls = vec![0; width];
    let mut above = vec![far; width];
    let mut vertical = vec![far; width * band_rows as usize];
    let mut below = vec![far; width];
    let mut squared = vec![Squared::narrow(0); window.width().next_multiple_of(V::LEN)];
    // One row of dy², from `reach` columns before the window to as many after it.
    let mut dy_squared = vec![Squared::narrow(beyond); squared.len() + 2 * margin];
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
                *dy_squared =
                    Squared::narrow(if *above < far { u32::from(*above) * u32::from(*above) } else { beyond });
            }
            least_along_row::<S, V>(simd, &dy_squared, margin, beyond, &mut squared);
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
fn least_along_row<S: Simd, V: SimdInt<S, Element: Squared>>(
    simd: S,
    dy_squared: &[V::Element],
    reach: usize,
    beyond: u32,
    squared: &mut [V::Element],
) {
    for (index, out) in squared.chunks_exact_mut(V::LEN).enumerate() {
        let near = &dy_squared[index * V::LEN..][..2 * reach + V::LEN];
        let shifted = |by: usize| &near[by..][..V::LEN];
        let mut least = V::from_slice(simd, shifted(reach));
        let mut nearest = V::from_slice(simd, shifted(2 * reach));
        for by in (0..2 * reach).step_by(V::LEN) {
            nearest = nearest.min(V::from_slice(simd, shifted(by)));
        }
        // In the open, no other column can improve any lane.
        if !nearest.simd_eq(V::splat(simd, Squared::narrow(beyond))).all_true() {
            // Nor can one that is too far off, which is worth finding out only if the reach is long.
            let useful = if reach < 32 {
                reach
            } else {
                (least.reduce_max().into() - nearest.reduce_min().into()).isqrt() as usize
            };
            for dx in 1..reach.min(useful) + 1 {
                let either_side =
                    V::from_slice(simd, shifted(reach - dx)).min(V::from_slice(simd, shifted(reach + dx)));
                least = least.min(either_side.saturating_add(V::splat(simd, Squared::narrow((dx * dx) as u32))));
            }
        }
        least.store_slice(out);
    }
}
