//! The searches' working memory, which an attempt borrows from its planner for as long as it lives.

use std::sync::{Arc, Mutex};

use crate::costmap::Margins;
use crate::motion::Searches;
use crate::search::AnySearch;
use crate::sync::lock;

#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub route_search: AnySearch,
    pub poses: Option<Box<Searches>>,
    /// Which of them this request has used last.
    pub last_search: Option<LastSearch>,
    pub margins: Margins,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LastSearch {
    Cells,
    Poses,
}

/// Scratch memory that goes back where it came from when dropped. While it is out, others start afresh.
#[derive(Debug)]
pub(super) struct Lease {
    pub scratch: Scratch,
    home: Arc<Mutex<Scratch>>,
}

impl Lease {
    pub fn new(home: &Arc<Mutex<Scratch>>) -> Self {
        Self { scratch: Scratch { last_search: None, ..std::mem::take(&mut lock(home)) }, home: Arc::clone(home) }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        *lock(&self.home) = std::mem::take(&mut self.scratch);
    }
}
