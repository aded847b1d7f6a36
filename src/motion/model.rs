//! What a robot's motions cost among the walls, in cells of free travel.

use std::f64::consts::FRAC_PI_2;

use super::curves::{Curve, Span};
use super::drive::Drive;
use super::track::{self, Gear, Track};
use crate::collision::{Body, Frame, Sweep};
use crate::map::GridPoint;
use crate::path::{CostSurface, SAME_POINT, is_lawful};
use crate::search::Limits;

/// The room beyond the padding, in metres, below which motion costs extra. Below the second, a controller's errors matter.
const AMPLE_ROOM: f64 = 0.2;
const SAFE_ROOM: f64 = 0.06;
/// How many times its length it costs extra for each of the two, with no room at all.
const TIGHT_COSTS: [f64; 2] = [4.0, 16.0];
/// How many times its length a grazing motion costs extra. That triples at each of these depths, in metres.
const GRAZE_COST: f64 = 30.0;
const GRAZE_DEPTHS: [f64; 2] = [0.005, 0.02];
/// What stopping to spin or to change gear costs, in turning radii.
const STOP_COST: f64 = 1.5;
/// What a radian costs in the same unit: on the spot, and on a curve of that radius. Wider curves cost less.
const SPIN_COST: f64 = 0.8;
const BEND_COST: f64 = 0.25;
/// How many times its length a slide costs, so that the robot faces forwards in the open.
const SLIDE_COST: f64 = 1.8;

/// Where a body may graze.
#[derive(Clone, Copy)]
pub enum Grazing {
    /// Within two body lengths of the start and of the goal, if that is all but touching.
    Near([bool; 2]),
    Anywhere,
}

/// What some motion costs, and the room beyond the padding at its end. That is negative if it grazes.
#[derive(Clone, Copy, Debug)]
pub struct Price {
    pub cost: f64,
    pub room: f64,
}

/// A robot with its drive, on a costmap.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub body: &'a Body<'a>,
    pub drive: &'a dyn Drive,
    pub surface: &'a CostSurface<'a>,
    /// The centre of the largest circle in the body, in the robot's frame. Costs are read there.
    pub incentre: GridPoint,
    pub inradius: f64,
    /// Cells in a metre.
    pub metre: f64,
    pub reverse_penalty: f64,
    /// What even free floor weighs.
    pub least_weight: f64,
    /// How many times the usual room it wants, and the usual price it puts on a stop.
    pub caution: f64,
    /// Whether it reverses only until it has room to turn, because it cannot get there forwards.
    pub backs_out: bool,
    /// Where the start and the goal are.
    pub ends: [GridPoint; 2],
    pub grazing: Grazing,
    pub limits: Limits<'a>,
}

impl Model<'_> {
    /// How many times dearer than free floor it is to move at a pose.
    #[inline]
    pub fn weight(&self, frame: &Frame) -> f64 {
        self.surface.weight(frame.to_grid(self.incentre)).max(self.least_weight)
    }

    pub fn ample_room(&self) -> f64 {
        AMPLE_ROOM * self.caution * self.metre
    }

    /// What changing from one gear to another costs at a pose.
    pub fn stop_cost(&self, at: &Frame, before: Gear, after: Gear) -> f64 {
        // A cautious path continues a straight run.
        let [before, after] =
            [before, after].map(|gear| if gear == Gear::Rest && self.caution > 1.0 { Gear::Forward } else { gear });
        let stops = before != after && before != Gear::Rest && after != Gear::Rest;
        if stops { STOP_COST * self.caution * self.drive.radius() * self.weight(at).sqrt() } else { 0.0 }
    }

    /// The cost of a motion on free floor, far from walls.
    #[inline]
    fn effort(&self, length: f64, turn: f64, gear: Gear) -> f64 {
        let radius = self.drive.radius();
        let rolling = || length + BEND_COST * radius * turn.abs() * (1.0 + radius * turn.abs() / length);
        match gear {
            Gear::Rest | Gear::Spin => SPIN_COST * radius.max(0.7 * self.body.reach()) * turn.abs(),
            Gear::Forward => rolling(),
            Gear::Sideways => length * SLIDE_COST,
            Gear::Backward => rolling() + length * (self.reverse_penalty - 1.0),
        }
    }

    /// The price of a sweep, unless it is not allowed or costs more than `budget`.
    pub fn price(&self, sweep: &Sweep, budget: f64) -> Option<Price> {
        self.price_driven(sweep, false, budget)
    }

    /// The same for a robot that drives it from its end to its beginning, if `is_retraced`.
    pub fn price_driven(&self, sweep: &Sweep, is_retraced: bool, budget: f64) -> Option<Price> {
        let (body, travel) = (self.body, sweep.travel(self.body.reach()));
        if sweep.chord > 0.6 * self.drive.radius() || sweep.turn.abs() > 0.45 {
            let [first, second] = sweep.halves();
            let first = self.price_driven(&first, is_retraced, budget)?.cost;
            return self
                .price_driven(&second, is_retraced, budget - first)
                .map(|second| Price { cost: first + second.cost, ..second });
        }
        let gear = if is_retraced { Gear::of(&sweep.to, &sweep.from) } else { Gear::of(&sweep.from, &sweep.to) };
        let effort = self.effort(sweep.length(), sweep.turn, gear);
        let weight = self.weight(&sweep.from).midpoint(self.weight(&sweep.to));
        let cost = effort * if gear == Gear::Spin { weight.sqrt() } else { weight };
        let [from, to] = if is_retraced { [sweep.to, sweep.from] } else { [sweep.from, sweep.to] };
        if cost > budget || !self.origin_may_follow(sweep) || !is_lawful(body.costs, from.position, to.position) {
            return None;
        }
        let price = match body.room(sweep, body.padding + body.slack, self.ample_room()) {
            Some(room) => {
                let lack = |enough: f64| (1.0 - room / (enough * self.caution * self.metre)).max(0.0).powi(2);
                Price {
                    cost: cost + travel * (TIGHT_COSTS[0] * lack(AMPLE_ROOM) + TIGHT_COSTS[1] * lack(SAFE_ROOM)),
                    room,
                }
            }
            None if self.may_graze(sweep) && body.passes(sweep, body.slack) => {
                let depths = GRAZE_DEPTHS.iter().take_while(|&&depth| !body.keeps(sweep, -depth * self.metre));
                Price { cost: cost + travel * GRAZE_COST * depths.fold(1.0, |factor, _| 3.0 * factor), room: -1.0 }
            }
            None => return None,
        };
        (price.cost <= budget).then_some(price)
    }

    /// The body keeps its origin off walls, unless that is outside it. It may overhang the map, but its origin may not.
    #[inline]
    fn origin_may_follow(&self, sweep: &Sweep) -> bool {
        let (geometry, end) = (self.body.costs.geometry(), sweep.to.position);
        let edge = sweep.chord * sweep.turn.abs() / 4.0;
        let is_on_map = end.x.min(end.y) >= edge
            && end.x + edge < geometry.width() as f64
            && end.y + edge < geometry.height() as f64;
        is_on_map && (self.body.holds_origin || !self.body.origin_enters_wall(sweep))
    }

    pub fn may_graze(&self, sweep: &Sweep) -> bool {
        let is_near = |end: &GridPoint| (sweep.to.position - end).norm() < 4.0 * self.body.reach();
        match self.grazing {
            Grazing::Near(may) => (0..2).any(|end| may[end] && is_near(&self.ends[end])),
            Grazing::Anywhere => true,
        }
    }

    /// The price of a track, with its stops, for a robot that comes and goes on in these gears.
    pub fn price_track(&self, track: &[Frame], [mut gear, last]: [Gear; 2], budget: f64) -> Option<Price> {
        let mut total = Price { cost: 0.0, room: 0.0 };
        for sweep in track::sweeps(track) {
            let next = Gear::of(&sweep.from, &sweep.to);
            let spent = total.cost + self.stop_cost(&sweep.from, std::mem::replace(&mut gear, next), next);
            total = self.price(&sweep, budget - spent).map(|price| Price { cost: spent + price.cost, ..price })?;
        }
        total.cost += self.stop_cost(track.last()?, gear, last);
        (total.cost <= budget).then_some(total)
    }

    /// The cheapest of the drive's ways from one pose to another, if any is within `budget`.
    pub fn join(
        &self,
        from: Frame,
        to: Frame,
        gears: [Gear; 2],
        may_reverse: bool,
        mut budget: f64,
    ) -> Option<(Track, Price)> {
        let is_there = (to.position - from.position).amax() < SAME_POINT;
        if is_there && (self.drive.least_radius() == 0.0 || (to.ahead - from.ahead).amax() < 1e-9) {
            let track: Track = [from].into_iter().chain(track::arc(from, 0.0, Sweep::arc(from, to).turn)).collect();
            return self.price_track(&track, gears, budget).map(|price| (track, price));
        }
        let mut curves: Vec<(f64, f64, Curve)> = Vec::with_capacity(10);
        for (gear, sign) in
            [(Gear::Forward, 1.0), (Gear::Backward, -1.0)].into_iter().take(1 + usize::from(may_reverse))
        {
            let joins = self.drive.joins(Span::new(&from, &to, gear == Gear::Backward));
            curves.extend(joins.into_iter().map(|curve| (self.least_cost(&curve, sign, gears), sign, curve)));
        }
        if may_reverse && !self.backs_out && self.drive.least_radius() > 0.0 {
            let shunts = self.drive.shunts(Span::new(&from, &to, false));
            curves.extend(shunts.into_iter().map(|curve| (self.least_cost(&curve, 1.0, gears), 1.0, curve)));
        }
        curves.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut best, weight) = (None, self.weight(&from).min(self.weight(&to)).sqrt());
        for (least, sign, curve) in curves {
            if least * weight > budget {
                break;
            }
            let track = track::along(from, &curve, sign, to);
            if let Some(price) =
                self.price_track(&track, gears, budget).filter(|_| sign > 0.0 || !self.backs_past_room(&track))
            {
                (budget, best) = (price.cost, Some((track, price)));
            }
        }
        best
    }

    fn backs_past_room(&self, track: &[Frame]) -> bool {
        let on_the_way = |sweep: Sweep| {
            let count = (2.0 * sweep.chord / self.drive.radius()) as u32;
            (0..count).map(move |step| Frame::from(sweep.at(f64::from(step) / f64::from(count))))
        };
        self.backs_out && track::sweeps(track).flat_map(on_the_way).any(|frame| self.can_turn_round(frame, 1.0))
    }

    /// What a curve would cost on free floor.
    fn least_cost(&self, curve: &Curve, sign: f64, [mut gear, last]: [Gear; 2]) -> f64 {
        let stop = |before, after| {
            if before == after || before == Gear::Rest || after == Gear::Rest { 0.0 } else { STOP_COST }
        };
        let (mut effort, mut stops) = (0.0, 0.0);
        for arc in curve.iter().filter(|arc| arc.length.abs() + arc.turn.abs() >= 1e-9) {
            let (across, along) = if arc.slip == 0.0 { (0.0, 1.0) } else { arc.slip.sin_cos() };
            let next =
                if arc.length == 0.0 { Gear::Spin } else { Gear::rolling(sign * arc.length.signum() * along, across) };
            effort += self.effort(arc.length.abs(), arc.turn, next);
            stops += stop(std::mem::replace(&mut gear, next), next);
        }
        effort + (stops + stop(gear, last)) * self.drive.radius()
    }

    /// Whether the robot can turn about, one way or the other: from a pose, or into it if `sign` is negative.
    pub fn can_turn_round(&self, at: Frame, sign: f64) -> bool {
        self.can_turn(at, sign, 2)
    }

    /// The same for so many quarters of a circle.
    pub fn can_turn(&self, at: Frame, sign: f64, quarters: u8) -> bool {
        let (margin, length) = (self.body.padding + self.body.slack, sign * FRAC_PI_2 * self.drive.least_radius());
        let is_clear =
            |sweep: Sweep| self.body.keeps(&sweep, margin) && (length == 0.0 || self.origin_may_follow(&sweep));
        [FRAC_PI_2, -FRAC_PI_2].into_iter().any(|turn| {
            let quarter =
                |from, _| Some(track::arc_end(from, length, turn)).filter(|&to| is_clear(Sweep::arc(from, to)));
            (0..quarters).try_fold(at, quarter).is_some()
        })
    }

    /// The distance between a path's poses.
    pub fn pose_spacing(&self) -> f64 {
        let (usual, radius) = (crate::path::pose_spacing(self.body.costs.geometry()), self.drive.least_radius());
        if radius > 0.0 { usual.min(radius / 4.0) } else { usual }
    }
}
