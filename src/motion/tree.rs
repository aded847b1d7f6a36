//! A tree of exact poses that grows from one end of a path, as in Hybrid A* (Dolgov et al., 2008).
//!
//! Two poses count as one if they share a bin. Where a move is blocked, the pose is expanded again later with moves
//! and bins of half the size, so that narrow places get a fine search and the rest does not pay for one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use rustc_hash::FxHashMap;

use super::drive::turn_step;
use super::model::{Model, Price};
use super::track::{self, Gear, Track};
use crate::collision::{Frame, Sweep};
use crate::map::{Cell, GridPoint};

/// A bin's side, as a share of a move's length.
const BIN: f64 = 0.75;
/// By level of refinement: how much later than its estimate a pose has its turn, in turning radii.
const DELAYS: [f64; 3] = [0.0, 6.0, 16.0];
/// So much later again for each node that its region has had, a region being so many radii wide and an eighth of a
/// turn. The estimate knows nothing of manoeuvres, and would otherwise have every pose of a tight place tried.
const CROWD_DELAY: f64 = 0.3;
const REGION: f64 = 0.6;
/// The radius round a focus, in turning radii.
const FOCUS: f64 = 2.0;
/// How much a node's cost and delay count there.
const FOCUS_SHARE: f64 = 0.05;
/// Priorities are integers, so many to a cell.
const PRIORITY_UNIT: f64 = 1024.0;
pub const FINEST: u8 = DELAYS.len() as u8 - 1;

/// The end of the path that a tree grows from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Start,
    Goal,
}

impl End {
    /// The sign of the motion that leads away from it, for a robot that drives forwards.
    pub fn away(self) -> f64 {
        if self == Self::Start { 1.0 } else { -1.0 }
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub frame: Frame,
    /// From the tree's end of the path.
    pub cost: f64,
    /// What is guessed to remain.
    pub estimate: f64,
    pub room: f64,
    /// How much earlier than that it and its descendants have their turns.
    pub lead: f64,
    /// The gear of the motion that links it to its parent.
    pub gear: Gear,
    pub may_reverse: bool,
    pub parent: Option<usize>,
    /// The poses between its parent and it, if it was not reached by one move.
    pub between: Track,
}

impl Node {
    pub const fn root(frame: Frame, cost: f64, may_reverse: bool) -> Self {
        Self {
            frame,
            cost,
            estimate: 0.0,
            room: 0.0,
            lead: 0.0,
            gear: Gear::Rest,
            may_reverse,
            parent: None,
            between: Vec::new(),
        }
    }
}

/// A node's place in the queue.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn {
    priority: i64,
    pub index: usize,
    level: u8,
    pub kind: TurnKind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TurnKind {
    /// It lapses if another node has taken the bin.
    Ordinary,
    Assured,
    /// The node has been expanded before, with larger moves.
    Refinement,
}

pub struct Tree {
    pub end: End,
    pub nodes: Vec<Node>,
    queue: BinaryHeap<Reverse<Turn>>,
    /// The least cost that each bin has been reached at, or minus infinity once it is closed.
    bins: FxHashMap<u64, f64>,
    /// How many nodes each region of poses has had.
    crowds: FxHashMap<u64, f64>,
    /// The drive's, at hand.
    pub radius: f64,
    /// The finest level of refinement that it still takes.
    pub finest: u8,
    /// A place whose surroundings are searched in full, however dear or crowded.
    pub focus: Option<GridPoint>,
}

impl Tree {
    pub fn new(model: &Model, end: End, finest: u8) -> Self {
        let (nodes, bins) =
            (Vec::with_capacity(256), FxHashMap::with_capacity_and_hasher(256, rustc_hash::FxBuildHasher));
        Self {
            end,
            nodes,
            queue: BinaryHeap::new(),
            bins,
            crowds: FxHashMap::default(),
            radius: model.drive.radius(),
            finest,
            focus: None,
        }
    }

    #[inline]
    fn bin(&self, frame: &Frame, gear: Gear, may_reverse: bool, level: u8) -> u64 {
        let flags = u64::from(level) << 2 | u64::from(gear == Gear::Backward) << 1 | u64::from(may_reverse);
        place_and_heading(frame, BIN * self.radius * turn_step(level), 24 << level) << 4 | flags
    }

    fn enqueue(&mut self, index: usize, level: u8, kind: TurnKind, early: f64) {
        let Node { frame, cost, estimate, lead, .. } = self.nodes[index];
        let crowd = self.crowds.entry(place_and_heading(&frame, REGION * self.radius, 8)).or_default();
        let delay = DELAYS[usize::from(level)] + CROWD_DELAY * std::mem::replace(crowd, *crowd + 1.0);
        let is_in_focus = self.focus.is_some_and(|focus| (frame.position - focus).norm() < FOCUS * self.radius);
        let share = if is_in_focus { FOCUS_SHARE } else { 1.0 };
        let priority =
            ((estimate - lead - early * self.radius + (cost + delay * self.radius) * share) * PRIORITY_UNIT) as i64;
        self.queue.push(Reverse(Turn { priority, index, level, kind }));
    }

    /// Adds a node that no other may stand in for.
    pub fn add(&mut self, node: Node) -> usize {
        self.add_ahead(node, 0.0)
    }

    /// The same, with its turn so many turning radii earlier.
    pub fn add_ahead(&mut self, node: Node, early: f64) -> usize {
        self.nodes.push(node);
        self.enqueue(self.nodes.len() - 1, 0, TurnKind::Assured, early);
        self.nodes.len() - 1
    }

    /// Brings a node's descendants to the head of the queue, by so many turning radii.
    pub fn promote(&mut self, index: usize, radii: f64) {
        let mut descends = vec![false; self.nodes.len()];
        for (other, node) in self.nodes.iter().enumerate().skip(index) {
            descends[other] = other == index || node.parent.is_some_and(|parent| descends[parent]);
        }
        let first = self.queue.iter().filter(|turn| descends[turn.0.index]).max();
        let Some((first, head)) = first.zip(self.queue.peek()) else { return };
        let lead = first.0.priority - head.0.priority + (radii * self.radius * PRIORITY_UNIT) as i64;
        let promoted = |Reverse(turn): Reverse<Turn>| {
            Reverse(Turn { priority: turn.priority - lead * i64::from(descends[turn.index]), ..turn })
        };
        self.queue = self.queue.drain().map(promoted).collect();
        for (node, _) in self.nodes.iter_mut().zip(&descends).filter(|pair| *pair.1) {
            node.lead += lead as f64 / PRIORITY_UNIT;
        }
    }

    /// Closes the most promising node.
    pub fn pop(&mut self) -> Option<Turn> {
        while let Some(Reverse(turn)) = self.queue.pop() {
            if turn.level > self.finest {
                continue;
            }
            let Node { frame, gear, may_reverse, .. } = self.nodes[turn.index];
            let before = self.bins.insert(self.bin(&frame, gear, may_reverse, turn.level), f64::NEG_INFINITY);
            if turn.kind != TurnKind::Ordinary || before != Some(f64::NEG_INFINITY) {
                return Some(turn);
            }
        }
        None
    }

    /// Opens the poses one move from a node. `price` says whether a sweep from it is allowed, and `estimate` guesses
    /// what remains from a pose.
    pub fn expand(
        &mut self,
        model: &Model,
        Turn { index, level, .. }: Turn,
        price: impl Fn(&Node, &Sweep) -> Option<Price>,
        mut estimate: impl FnMut(&Node, &Frame) -> f64,
    ) {
        let parent = Node { between: Vec::new(), ..self.nodes[index] };
        let (away, mut is_hindered) = (self.end.away(), false);
        for arc in model.drive.moves(parent.frame.yaw, level) {
            let gears: &[_] = match (arc.length == 0.0, parent.may_reverse) {
                (true, _) => &[(Gear::Spin, 0.0)],
                (false, false) => &[(Gear::Forward, away)],
                (false, true) => &[(Gear::Forward, away), (Gear::Backward, -away)],
            };
            for &(gear, sign) in gears {
                let gear = if arc.slip != 0.0 && gear == Gear::Forward { Gear::Sideways } else { gear };
                let frame = track::after(parent.frame, &arc, sign);
                let spent = parent.cost + model.stop_cost(&parent.frame, parent.gear, gear);
                let open_bin = |level| {
                    let bin = self.bin(&frame, gear, parent.may_reverse, level);
                    let known = self.bins.get(&bin).copied().unwrap_or(f64::INFINITY);
                    (spent + arc.length < known).then_some((level, bin, known))
                };
                let Some((level, bin, known)) = (0..=level).find_map(open_bin) else { continue };
                let Some(Price { cost, room }) = price(&parent, &Sweep::arc(parent.frame, frame)) else {
                    is_hindered = true;
                    continue;
                };
                if spent + cost < known && (level == 0 || room < model.ample_room()) {
                    let (cost, estimate, between) = (spent + cost, estimate(&parent, &frame), Vec::new());
                    self.bins.insert(bin, cost);
                    self.nodes.push(Node { frame, cost, estimate, room, gear, parent: Some(index), between, ..parent });
                    self.enqueue(self.nodes.len() - 1, level, TurnKind::Ordinary, 0.0);
                }
            }
        }
        if is_hindered && level < self.finest {
            self.enqueue(index, level + 1, TurnKind::Refinement, 0.0);
        }
    }

    /// The price of a sweep away from the tree's end, which the robot drives towards a goal.
    pub fn price<'a>(&self, model: Model<'a>) -> impl Fn(&Node, &Sweep) -> Option<Price> + use<'a> {
        let end = self.end;
        move |_, sweep| model.price_driven(sweep, end == End::Goal, f64::INFINITY)
    }

    /// The poses from a node back to its root.
    pub fn branch(&self, index: usize) -> Track {
        let nodes = std::iter::successors(Some(&self.nodes[index]), |node| Some(&self.nodes[node.parent?]));
        nodes.flat_map(|node| [node.frame].into_iter().chain(node.between.iter().rev().copied())).collect()
    }

    /// The cells under the nodes, each with whether that has been expanded.
    pub fn cells(&self) -> impl Iterator<Item = (Cell, bool)> {
        let mut is_closed = vec![true; self.nodes.len()];
        self.queue
            .iter()
            .filter(|turn| turn.0.kind != TurnKind::Refinement)
            .for_each(|turn| is_closed[turn.0.index] = false);
        self.nodes.iter().map(|node| Cell::containing(node.frame.position)).zip(is_closed)
    }
}

/// The number of a pose's bin, among bins of this side and so many headings.
#[inline]
pub fn place_and_heading(frame: &Frame, side: f64, headings: u32) -> u64 {
    let heading = ((frame.yaw * (1.0 / TAU) + 64.0) * f64::from(headings) + 0.5) as u32 % headings;
    let [x, y] = [frame.position.x, frame.position.y].map(|cells| u64::from((cells / side) as u32));
    x << 33 | y << 7 | u64::from(heading)
}
