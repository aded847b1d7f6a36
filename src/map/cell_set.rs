//! A set of cells, one bit each.

use std::ops::Range;

use super::{Cell, Window};

const WORD: usize = u64::BITS as usize;

/// Neighbouring cells of one row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// The row.
    pub y: i32,
    /// The columns.
    pub columns: Range<i32>,
}

/// A set of cells within a window. Each row starts a new word.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CellSet {
    window: Window,
    words_per_row: usize,
    words: Vec<u64>,
}

impl CellSet {
    /// An empty set that can take the cells of `window`.
    pub fn new(window: Window) -> Self {
        let words_per_row = window.width().div_ceil(WORD);
        Self { window, words_per_row, words: vec![0; words_per_row * window.height()] }
    }

    /// The cells that the set can take.
    pub const fn window(&self) -> Window {
        self.window
    }

    fn word_and_bit(&self, cell: Cell) -> (usize, usize) {
        let (x, y) = ((cell.x - self.window.min.x) as usize, (cell.y - self.window.min.y) as usize);
        (y * self.words_per_row + x / WORD, x % WORD)
    }

    /// Adds a cell of the window.
    pub fn insert(&mut self, cell: Cell) {
        self.insert_bits(cell, 1);
    }

    /// Adds the cell `n` columns after `first` for each bit `n` that is set. All must be in the window.
    pub fn insert_bits(&mut self, first: Cell, bits: u64) {
        let (word, bit) = self.word_and_bit(first);
        let spread = u128::from(bits) << bit;
        self.words[word] |= spread as u64;
        if spread >> WORD != 0 {
            self.words[word + 1] |= (spread >> WORD) as u64;
        }
    }

    /// Takes out a cell of the window.
    pub fn remove(&mut self, cell: Cell) {
        let (word, bit) = self.word_and_bit(cell);
        self.words[word] &= !(1 << bit);
    }

    /// Whether the set holds this cell, which may lie anywhere.
    pub fn contains(&self, cell: Cell) -> bool {
        self.window.contains(cell) && {
            let (word, bit) = self.word_and_bit(cell);
            self.words[word] >> bit & 1 == 1
        }
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether there is no cell.
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The cells as the longest possible runs, in row-major order.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.runs_within(self.window)
    }

    /// The runs of the cells that lie in `window`, at a cost that follows its size.
    pub fn runs_within(&self, window: Window) -> impl Iterator<Item = Run> {
        let (window, left) = (window.intersection(self.window), self.window.min.x);
        window.rows().filter(move |_| !window.is_empty()).flat_map(move |y| {
            let (mut end, limit) = ((window.min.x - left) as usize, (window.end.x - left) as usize);
            let words = &self.words[self.word_and_bit(Cell::new(left, y)).0..][..limit.div_ceil(WORD)];
            std::iter::from_fn(move || {
                let start = next_bit(words, end, true).filter(|&start| start < limit)?;
                end = next_bit(words, start, false).map_or(limit, |end| end.min(limit));
                Some(Run { y, columns: left + start as i32..left + end as i32 })
            })
        })
    }

    /// The cells in row-major order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.runs().flat_map(|Run { y, columns }| columns.map(move |x| Cell::new(x, y)))
    }

    /// The cells of the window that are not in the set but touch it, by a side or a corner. Some repeat.
    pub fn fringe(&self) -> impl Iterator<Item = Cell> {
        let near = self.runs().flat_map(|run| {
            let grown = Window::new(Cell::new(run.columns.start, run.y), run.columns.len() as i32, 1).grown(1);
            let grown = grown.intersection(self.window);
            grown.rows().map(move |y| (y, grown.columns()))
        });
        near.flat_map(move |(y, columns)| {
            let words = &self.words[self.word_and_bit(Cell::new(self.window.min.x, y)).0..][..self.words_per_row];
            let mut from = (columns.start - self.window.min.x) as usize;
            std::iter::from_fn(move || {
                from = next_bit(words, from, false)? + 1;
                Some(self.window.min.x + from as i32 - 1).filter(|&x| x < columns.end).map(|x| Cell::new(x, y))
            })
        })
    }
}

/// The first bit at or after `from` that has the wanted value.
fn next_bit(words: &[u64], from: usize, wanted: bool) -> Option<usize> {
    let mut ahead = u64::MAX << (from % WORD);
    words.iter().enumerate().skip(from / WORD).find_map(|(index, &word)| {
        let matches = if wanted { word } else { !word } & std::mem::replace(&mut ahead, u64::MAX);
        (matches != 0).then(|| index * WORD + matches.trailing_zeros() as usize)
    })
}

/// The indices of a word's set bits, the lowest first.
#[inline]
pub(crate) fn set_bits(word: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut word = word.into();
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}
