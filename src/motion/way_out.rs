//! From a tight end of a path to where the robot has room to turn round.
//!
//! Searching out of a narrow place is far easier than finding the way into it, and if there is no way out, that is
//! known after a few poses.

use super::model::Model;
use super::tree::{End, Node, Tree, TurnKind};
use crate::collision::Frame;
use crate::map::GridPoint;
use crate::search::NoRoute;

/// How many times the cost of the floor at its end the tree gains by each cell that it gets away from there.
const OUTWARD_PULL: f64 = 1.1;
/// How many cells of that a cell further from the walls is worth.
const CLEARANCE_PULL: f64 = 6.0;
/// Only a tree with fewer nodes takes the finest moves. A larger one has room to get by without.
const FINEST_NODES: usize = 800;
/// Expansions after which an end is taken to have a way out, and after which open floor and room for a circle are no
/// longer sought.
pub const PATIENCE: usize = 25_000;
const OPEN_PATIENCE: usize = 400;
const CIRCLE_PATIENCE: usize = 5000;

pub struct WayOut {
    pub tree: Tree,
    origin: GridPoint,
    pull: f64,
    /// The roots, and then the nodes that have been expanded, in order.
    pub closed: Vec<usize>,
    /// The first node that can face every way or, until there is one, the first that can turn about.
    pub exit: Option<usize>,
    is_in_the_open: bool,
}

impl WayOut {
    pub fn new(model: &Model, end: End, roots: impl IntoIterator<Item = Node>, finest: u8) -> Self {
        let mut tree = Tree::new(model, end, finest);
        let closed = roots.into_iter().map(|root| tree.add(root)).collect();
        let first = tree.nodes[0].frame;
        Self {
            closed,
            tree,
            origin: first.position,
            pull: OUTWARD_PULL * model.weight(&first),
            exit: None,
            is_in_the_open: false,
        }
    }

    /// Expands one pose, unless none is left.
    pub fn grow(&mut self, model: &Model) -> bool {
        let Some(turn) = self.tree.pop() else { return false };
        if self.tree.nodes.len() > FINEST_NODES {
            self.tree.finest = 1;
        }
        self.closed.extend((turn.kind == TurnKind::Ordinary).then_some(turn.index));
        let (frame, wide) = (self.tree.nodes[turn.index].frame, model.body.reach() + model.body.padding);
        if turn.kind != TurnKind::Refinement && !self.is_in_the_open {
            let turns_anywhere = model.drive.least_radius() == 0.0 || self.tree.nodes[turn.index].may_reverse;
            let can_turn_round = || model.can_turn_round(frame, self.tree.end.away());
            self.is_in_the_open =
                model.body.clearance(frame.position, 2.0 * wide) > wide && (turns_anywhere || can_turn_round());
            if self.is_in_the_open || (self.exit.is_none() && can_turn_round()) {
                self.exit = Some(turn.index);
            }
        }
        let estimate = |_: &Node, at: &Frame| {
            -self.pull * ((at.position - self.origin).norm() + CLEARANCE_PULL * model.body.clearance(at.position, wide))
        };
        self.tree.expand(model, turn, self.tree.price(*model), estimate);
        true
    }

    /// Grows until it has an exit, by so many poses at most, and says whether there is none at all.
    pub fn is_sealed(&mut self, model: &Model, patience: usize) -> Result<bool, NoRoute> {
        for count in 0..patience {
            if self.exit.is_some() || !self.grow(model) {
                return Ok(self.exit.is_none());
            } else if count % 16 == 0 {
                model.limits.check()?;
            }
        }
        Ok(false)
    }

    /// Grows on to poses that are easy to aim at, since an exit may be close alongside a wall. Says whether that is
    /// all a dead end.
    pub fn is_cut_off_from_the_open(&mut self, model: &Model) -> bool {
        (0..OPEN_PATIENCE).any(|_| self.is_in_the_open || !self.grow(model)) && !self.is_in_the_open
    }

    /// Moves the exit on to where the robot can drive a whole circle. Half of one may only lead round a corner, and so
    /// is no sign that a car can get there from any side. Says whether the exit has moved.
    pub fn move_exit_to_a_circle(&mut self, model: &Model) -> Result<bool, NoRoute> {
        for rank in 0..CIRCLE_PATIENCE {
            model.limits.check()?;
            while rank == self.closed.len() && self.grow(model) {}
            let Some(&index) = self.closed.get(rank) else { break };
            if model.can_turn(self.tree.nodes[index].frame, self.tree.end.away(), 4) {
                self.is_in_the_open = true;
                return Ok(self.exit.replace(index) != Some(index));
            }
        }
        Ok(false)
    }

    /// How far the exit is from the end, or 0.
    pub fn depth(&self) -> f64 {
        self.exit.map_or(0.0, |exit| (self.tree.nodes[exit].frame.position - self.origin).norm())
    }
}
