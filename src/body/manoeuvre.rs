//! The search over position and heading.
//!
//! Its states are a cell with all the headings that the robot can turn between there. In the open that is
//! one state for each cell, as in two dimensions, and no reachable pose is ever lost.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use super::access::Access;
use super::lattice::{Blocked, HEADINGS, Headings, Lattice};
use super::{Body, ROOMS, turn_between, turn_on_the_spot};
use crate::costmap::MAX_GRADED;
use crate::map::{Blocks, Cell, GridPose as Pose, Window, set_bits};
use crate::search::{CostField, FREE_STEP, Limits, NoRoute, StepCosts, UNREACHED};

/// Trusting the 2D costs a little too much saves most of the expansions.
const GREED: f32 = 1.5;
/// What a radian of turning costs, as a share of the robot's radius driven.
const TURN_COST: f64 = 0.7;
/// How many times dearer driving backwards is, and what changing gear costs, in radii.
const REVERSE_FACTOR: f32 = 4.0;
const GEAR_CHANGE: f64 = 2.0;
/// How many times dearer a motion is for each degree of room that it lacks.
const TIGHT_FACTORS: [f32; ROOMS.len()] = [1.0, 1.3, 2.5];
const CHECK_PERIOD: usize = 64;
/// The rounds after which a search drags on.
const PATIENCE: usize = 50_000;

/// The robot as it arrives in a cell.
#[derive(Clone, Copy)]
struct Node {
    cell: Cell,
    heading: u8,
    backwards: bool,
    /// Whether it has not yet been anywhere that it can turn round.
    may_reverse: bool,
    /// In cells of free travel.
    cost: f32,
    /// A node or, for the first, an entry.
    parent: Result<u32, u32>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// The 2D cost to the goal.
    to_go: u32,
    /// By whether the robot may still reverse.
    closed: [Headings; 2],
    /// The headings that the last node to be queued here stands for, and its cost.
    queued: (Headings, f32),
}

pub struct Manoeuvre<'a, 'b> {
    lattice: &'a mut Lattice<'b>,
    field: CostField<'a>,
    places: Blocks<Vec<Place>, { CostField::BLOCK }>,
    nodes: Vec<Node>,
    queue: BinaryHeap<Reverse<u64>>,
    /// By cost: what a cell of travel costs, or infinity.
    weights: [f32; 256],
    /// By heading before and after: the least that a turn and then a move can cost.
    least_costs: [[f32; HEADINGS]; HEADINGS],
}

impl<'a, 'b> Manoeuvre<'a, 'b> {
    /// A search within the cells that `field` has a cost to the goal for.
    pub fn new(lattice: &'a mut Lattice<'b>, field: CostField<'a>, steps: &StepCosts, multiplier: f64) -> Self {
        let weight = |cost: u8| 1.0 + multiplier as f32 * f32::from(cost) / f32::from(MAX_GRADED);
        let weights = std::array::from_fn(|cost| steps.graded(cost as u8).map_or(f32::INFINITY, weight));
        let places = Blocks::new(lattice.body.costs.geometry().window());
        let least_cost = |from: usize, to: usize| {
            lattice.move_at(to).length as f32
                + turn_cost(lattice.body, turn_between(lattice.yaws[from], lattice.yaws[to]))
        };
        let least_costs = std::array::from_fn(|from| std::array::from_fn(|to| least_cost(from, to)));
        Self { lattice, field, places, nodes: Vec::new(), queue: BinaryHeap::new(), weights, least_costs }
    }

    /// A track from one of the `entries` to one of the `exits`, which lead from the goal.
    ///
    /// A search that drags on asks once whether the goal `is_sealed`, rather than flood the map to find out.
    pub fn search(
        mut self,
        entries: &[Access],
        exits: &[Access],
        may_reverse: bool,
        is_sealed: impl Fn(&mut Lattice) -> bool,
        limits: Limits,
    ) -> Result<Vec<Pose>, NoRoute> {
        for (entry, index) in entries.iter().zip(0..) {
            let Access { cell, heading, backwards, .. } = *entry;
            let cost = self.access_cost(entry) * if backwards { REVERSE_FACTOR } else { 1.0 };
            self.open(Node { cell, heading: heading as u8, backwards, may_reverse, cost, parent: Err(index) });
        }
        // The cheapest way to finish so far: its cost, the last node and the exit.
        let mut finish: Option<(f32, usize, &Access)> = None;
        for round in 0.. {
            let Some(Reverse(entry)) = self.queue.pop() else { break };
            let (estimate, index) = (f32::from_bits((entry >> 32) as u32), entry as u32 as usize);
            if finish.is_some_and(|(cost, ..)| cost <= estimate) || (round == PATIENCE && is_sealed(self.lattice)) {
                break;
            } else if round % CHECK_PERIOD == 0 {
                limits.check()?;
            }
            let Some(arc) = self.expand(index) else { continue };
            let node = self.nodes[index];
            let blocked = self.lattice.at(node.cell);
            for exit in exits.iter().filter(|exit| exit.cell == node.cell && arc >> exit.heading & 1 == 1) {
                let cost = node.cost + self.turn(node, blocked, exit.heading).1 + self.access_cost(exit);
                finish = finish.filter(|best| best.0 <= cost).or(Some((cost, index, exit)));
            }
        }
        let (_, last, exit) = finish.ok_or(NoRoute::Disconnected)?;
        Ok(self.track(entries, last, exit))
    }

    #[inline]
    fn place(&mut self, cell: Cell) -> Option<&mut Place> {
        let make = |window: Window| {
            window.cells().map(|cell| Place { to_go: self.field.at(cell), ..Place::default() }).collect()
        };
        self.places.get(cell, make).map(|(block, index)| &mut block[index]).filter(|place| place.to_go < UNREACHED)
    }

    fn open(&mut self, mut node: Node) {
        let blocked = self.lattice.at(node.cell);
        let arc = blocked.arc(node.heading.into());
        node.may_reverse &= !blocked.can_turn_round();
        let Some(place) = self.place(node.cell) else { return };
        // The few nodes that may reverse are not worth a record of their own.
        if !node.may_reverse {
            if place.queued.0 == arc && place.queued.1 <= node.cost {
                return;
            }
            place.queued = (arc, node.cost);
        }
        let estimate = node.cost + GREED * place.to_go as f32 / FREE_STEP as f32;
        // Positive floats sort as their bits do.
        self.queue.push(Reverse(u64::from(estimate.to_bits()) << 32 | self.nodes.len() as u64));
        self.nodes.push(node);
    }

    /// Closes a node's state and opens its neighbours. Returns its headings, unless it was closed already.
    fn expand(&mut self, index: usize) -> Option<Headings> {
        let node = self.nodes[index];
        let blocked = self.lattice.at(node.cell);
        let arc = blocked.arc(node.heading.into());
        let closed = &mut self.place(node.cell)?.closed[usize::from(node.may_reverse)];
        if *closed & arc != 0 {
            return None;
        }
        *closed |= arc;

        for heading in set_bits(blocked.useful(arc) & !blocked.moves[0]) {
            if self.may_gain(node, heading, false) {
                self.drive(index, blocked, heading, false);
            }
        }
        for heading in set_bits(if node.may_reverse { blocked.useful(arc) } else { 0 }) {
            if self.may_gain(node, heading, true) {
                self.drive(index, blocked, heading, true);
            }
        }
        Some(arc)
    }

    /// Whether a move is worth costing. Most lead to a state that is closed, or waits at a cost that they cannot beat.
    #[inline]
    fn may_gain(&mut self, node: Node, heading: usize, backwards: bool) -> bool {
        let least = node.cost + self.least_costs[usize::from(node.heading)][heading];
        self.place(self.lattice.target(node.cell, heading, backwards)).is_some_and(|place| {
            let is_beaten = place.queued.1 <= least && !node.may_reverse;
            let beaten = std::hint::select_unpredictable(is_beaten, place.queued.0, 0);
            (place.closed[usize::from(node.may_reverse)] | beaten) >> heading & 1 == 0
        })
    }

    /// Opens the node that a turn and a move lead to, if the walls allow the move. `blocked` is for the parent's cell.
    fn drive(&mut self, parent: usize, blocked: Blocked, heading: usize, backwards: bool) {
        let node = self.nodes[parent];
        let cell = self.lattice.target(node.cell, heading, backwards);
        let (behind, way) = if backwards { (cell, self.lattice.at(cell)) } else { (node.cell, blocked) };
        let (step, costs) = (self.lattice.move_at(heading), self.lattice.body.costs);
        let weight = |cell| self.weights[usize::from(costs.cost(cell))];
        let total = weight(node.cell)
            + weight(cell)
            + step.crossed.iter().map(|&offset| weight(behind.offset(offset))).sum::<f32>();
        let drive =
            step.length as f32 * total / (2 + step.crossed.len()) as f32 * if backwards { REVERSE_FACTOR } else { 1.0 };
        let gear = if backwards == node.backwards { 0.0 } else { (GEAR_CHANGE * self.lattice.body.reach()) as f32 };
        let cost = node.cost + drive * tightness(way.moves, 1 << heading) + gear + self.turn(node, blocked, heading).1;
        if way.can_drive(heading) && cost.is_finite() {
            self.open(Node { cell, heading: heading as u8, backwards, cost, parent: Ok(parent as u32), ..node });
        }
    }

    /// The shortest turn from a node's heading to another of its arc that the walls allow, and its cost.
    fn turn(&self, node: Node, blocked: Blocked, heading: usize) -> (f64, f32) {
        let from = usize::from(node.heading);
        let short = turn_between(self.lattice.yaws[from], self.lattice.yaws[heading]);
        let passed =
            |from: usize, to: usize| ((1 << ((to + HEADINGS - from) % HEADINGS)) - 1_u32).rotate_left(from as u32);
        let passed = if short >= 0.0 { passed(from, heading) } else { passed(heading, from) };
        let (turn, passed) =
            if passed & blocked.turns[0] == 0 { (short, passed) } else { (short - TAU.copysign(short), !passed) };
        (turn, turn_cost(self.lattice.body, turn) * tightness(blocked.turns, passed))
    }

    fn access_cost(&self, access: &Access) -> f32 {
        let weight = self.weights[usize::from(self.lattice.body.costs.cost(access.cell))];
        let step = |pair: &[Pose]| {
            (pair[1].position - pair[0].position).norm() as f32 * weight
                + turn_cost(self.lattice.body, turn_between(pair[0].yaw, pair[1].yaw))
        };
        access.track.windows(2).map(step).sum()
    }

    fn track(&mut self, entries: &[Access], last: usize, exit: &Access) -> Vec<Pose> {
        let mut nodes: Vec<_> =
            std::iter::successors(Some(self.nodes[last]), |node| Some(self.nodes[node.parent.ok()? as usize]))
                .collect();
        nodes.reverse();
        let mut track = entries[nodes[0].parent.unwrap_or_else(|entry| entry) as usize].track.clone();
        let leaving = nodes[1..].iter().map(|node| usize::from(node.heading)).chain([exit.heading]);
        for (&node, heading) in nodes.iter().zip(leaving) {
            let arrival = self.lattice.pose(node.cell, node.heading.into());
            let blocked = self.lattice.at(node.cell);
            track.push(arrival);
            track.extend(turn_on_the_spot(arrival, self.turn(node, blocked, heading).0));
        }
        track.extend(exit.track.iter().rev());
        track
    }
}

fn turn_cost(body: &Body, turn: f64) -> f32 {
    (turn.abs() * TURN_COST * body.reach()) as f32
}

/// The factor on the cost of a possible motion that involves these headings.
fn tightness(blocked: [Headings; ROOMS.len()], headings: Headings) -> f32 {
    TIGHT_FACTORS[blocked[1..].iter().filter(|&blocked| blocked & headings != 0).count()]
}
