//! The searches' working memory, which an attempt borrows from its planner for as long as it lives.

use std::sync::{Arc, Mutex};

use crate::body::Kernel;
use crate::search::{AnySearch, TileSearch};
use crate::sync::lock;

#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub route_search: AnySearch,
    /// Whether this request got as far as a search.
    pub has_searched: bool,
    pub body: Option<Box<(Kernel, TileSearch)>>,
}

/// Scratch memory that goes back where it came from when dropped. While it is out, others start afresh.
#[derive(Debug)]
pub(super) struct Lease {
    pub scratch: Scratch,
    home: Arc<Mutex<Scratch>>,
}

impl Lease {
    pub fn new(home: &Arc<Mutex<Scratch>>) -> Self {
        Self { scratch: Scratch { has_searched: false, ..std::mem::take(&mut lock(home)) }, home: Arc::clone(home) }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        *lock(&self.home) = std::mem::take(&mut self.scratch);
    }
}
