//! What the tree that grows from a goal tells of how to get into it, and so where the guide should lead.

use super::manoeuvre::{Manoeuvre, roots};
use super::tree::{End, FINEST};
use super::way_out::{PATIENCE, WayOut};
use crate::collision::Frame;
use crate::search::NoRoute;
use crate::settings::Reversing;

/// A goal is deep in a narrow place if its way out is more than so many reaches long.
const DEEP: f64 = 4.0;
/// A robot that may reverse needs no exit, so its tree grows by few poses at first, and by so many times more after
/// each stall.
const FIRST_PATIENCE: usize = 400;
const MORE_PATIENCE: usize = 8;
/// A car that stalls within so many turning radii of the tree may have come from the wrong side.
const WRONG_SIDE: f64 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    Open,
    /// Only from within a dead end, which the robot may be in.
    FromWithin,
    Impossible,
}

pub struct WayIn {
    pub way: WayOut,
    pub entry: Entry,
    /// Whether the guide leads to the way's exit, rather than to the goal.
    aims_at_exit: bool,
    has_sought_circle: bool,
    /// How many poses the tree was last allowed to grow by.
    patience: usize,
}

impl WayIn {
    pub fn new(task: &Manoeuvre) -> Result<Self, NoRoute> {
        let anywhere = task.reversing == Reversing::Anywhere;
        let mut way_in = Self {
            way: WayOut::new(&task.model, End::Goal, roots(task.goals, anywhere), FINEST),
            entry: Entry::Open,
            aims_at_exit: false,
            has_sought_circle: false,
            patience: if anywhere { FIRST_PATIENCE } else { PATIENCE },
        };
        way_in.look(task)?;
        Ok(way_in)
    }

    /// Where the guide leads, unless that is the goal.
    pub fn aim(&self) -> Option<Frame> {
        self.way.exit.filter(|_| self.aims_at_exit).map(|exit| self.way.tree.nodes[exit].frame)
    }

    fn look(&mut self, task: &Manoeuvre) -> Result<(), NoRoute> {
        let (model, way, anywhere) = (&task.model, &mut self.way, task.reversing == Reversing::Anywhere);
        let is_sealed = way.is_sealed(model, self.patience)? || (!anywhere && way.is_cut_off_from_the_open(model));
        let is_like = |a: &Frame, b: &Frame| {
            (a.position - b.position).norm() < model.drive.radius() && a.ahead.dot(&b.ahead) > 0.8
        };
        let holds_start =
            way.tree.nodes.iter().any(|node| task.starts.iter().any(|start| is_like(&node.frame, &start.0)));
        if is_sealed {
            self.entry = if holds_start || model.backs_out { Entry::FromWithin } else { Entry::Impossible };
        }
        let is_deep = task.goals.len() == 1 && way.depth() > DEEP * model.body.reach();
        self.aims_at_exit = is_deep && !(anywhere || holds_start || is_sealed);
        Ok(())
    }

    /// Grows the tree if it was cut short, and says so.
    pub fn look_further(&mut self, task: &Manoeuvre) -> Result<bool, NoRoute> {
        let was_cut_short = self.entry == Entry::Open && self.way.exit.is_none() && self.patience < PATIENCE;
        if was_cut_short {
            self.patience *= MORE_PATIENCE;
            self.look(task)?;
        }
        Ok(was_cut_short)
    }

    /// After a stall near the tree, aims further back along it. Says whether the aim has moved.
    pub fn aim_further_back(&mut self, task: &Manoeuvre, stalled_at: Frame) -> Result<bool, NoRoute> {
        let (model, before) = (&task.model, self.aim());
        let distances = self.way.tree.nodes.iter().map(|node| (node.frame.position - stalled_at.position).norm());
        let (gap, radius) = (distances.fold(f64::INFINITY, f64::min) - model.body.reach(), model.drive.radius());
        let is_forward_car = model.drive.least_radius() > 0.0 && task.reversing != Reversing::Anywhere;
        if gap < 0.0 && !self.aims_at_exit && self.way.depth() > radius {
            self.aims_at_exit = true;
        } else if is_forward_car && gap < WRONG_SIDE * radius && !std::mem::replace(&mut self.has_sought_circle, true) {
            self.aims_at_exit |= self.way.move_exit_to_a_circle(model)?;
        }
        Ok(self.aim() != before)
    }
}
