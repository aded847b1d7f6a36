//! Moving a path to one side of the corridors that have room for two.

use super::relax::Band;
use super::{CostSurface, cell_under};
use crate::costmap::{CostView, FREE, INSCRIBED};
use crate::map::{GridPoint, GridPose, Vector, turn_between};
use crate::settings::{Rule, Side};

/// The poses from one knot to the next. Only knots are placed, and the poses follow.
const STRIDE: usize = 6;
/// The most room, in metres, that the robot's centre has across a corridor. More is open floor.
const WIDEST: f64 = 6.0;
/// The metres between two robots that pass: at the least, and if there is room.
const GAPS: (f64, f64) = (0.1, 0.5);
/// In knots: the shortest corridor, and the longest opening in its wall that it continues past.
const SHORTEST: usize = 6;
const OPENING: usize = 14;
/// How steeply a path leaves the middle after a door or its start.
const SLOPE: f64 = 0.25;
/// The length, in metres, over which bends are spread.
const SPREAD: f64 = 0.5;
/// How much more firmly a knot is held that must stay where it is.
const FIRMNESS: f64 = 1e4;
const ATTEMPTS: usize = 4;

/// What is at a knot, with the cells by which it may move to its side at most.
#[derive(Clone, Copy)]
enum Place {
    Narrow,
    Open { room: f64 },
    Corridor { shift: f64, width: f64 },
}

/// A smooth path that is driven forwards, moved over. The poses keep their number, and the ends their headings if
/// `holds_ends`. `faults` gives the indices of the poses that the robot cannot take.
pub fn keep_to(
    side: Side,
    surface: &CostSurface,
    poses: &[GridPose],
    holds_ends: bool,
    faults: impl Fn(&[GridPose]) -> Vec<usize>,
) -> Option<Vec<GridPose>> {
    let count = Some(poses.len() / STRIDE).filter(|&count| side != Side::None && count >= SHORTEST)?;
    let (resolution, stride) = (surface.costs.geometry().resolution(), (poses.len() - 1) as f64 / count as f64);
    let knots: Vec<_> = (0..=count).map(|knot| poses[(knot as f64 * stride).round() as usize]).collect();
    let sign = if side == Side::Left { 1.0 } else { -1.0 };
    let places = survey(surface.costs, &knots, sign);
    let points: Vec<_> = knots.iter().map(|knot| knot.position).collect();
    let step = SLOPE * (points[1] - points[0]).norm();
    let mut held: Vec<_> = (0..=count).map(|knot| holds_ends && knot.min(count - knot) < 3).collect();
    for _ in 0..ATTEMPTS {
        let shifts = shifts(&places, &held, step);
        shifts.iter().any(|&shift| shift > 0.0).then_some(())?;
        let is_held = |knot: usize| held[knot] || shifts[knot.saturating_sub(3)..].iter().take(7).all(|&it| it == 0.0);
        let spring = |knot: usize| (sign * shifts[knot], if is_held(knot) { FIRMNESS } else { 1.0 });
        let mut moves = Band::pull(&points, (SPREAD / resolution).powi(4), spring);
        (0..=count).filter(|&knot| is_held(knot)).for_each(|knot| moves[knot] = Vector::zeros());
        let result = follow(poses, &moves, stride);
        let mut faults = faults(&result);
        faults.retain(|&index| result[index] != poses[index]);
        if faults.is_empty() {
            return Some(result);
        }
        for knot in faults.into_iter().map(|index| (index as f64 / stride) as usize) {
            held[knot.saturating_sub(1)..(knot + 3).min(count + 1)].fill(true);
        }
    }
    None
}

/// Looks to both sides of each knot. `sign` is 1 for keeping left.
fn survey(costs: CostView, knots: &[GridPose], sign: f64) -> Vec<Place> {
    let (robot, metre) = (costs.robot(), costs.geometry().resolution().recip());
    // The costs block the circle round the origin, which may be narrower than the body.
    let (half_width, inscribed) = (robot.half_width() * metre, robot.inscribed_radius() * metre);
    // No blocked cell is this near to a free one.
    let leap = costs.curve().map_or(1.0, |curve| (curve.reach() - inscribed - 1.0).max(1.0));
    let is_avoided = |cell| costs.zones().is_some_and(|zones| matches!(zones.rule_at(cell), Some(Rule::Avoid(_))));
    let room = |from: GridPoint, way: Vector, most: f64| {
        let (mut cells, may_enter) = (0.0, is_avoided(cell_under(from)));
        while cells < most {
            let cell = cell_under(from + way * cells);
            match costs.cost(cell) {
                FREE => cells += leap,
                cost if cost < INSCRIBED && (may_enter || !is_avoided(cell)) => cells += 1.0,
                _ => return Some(cells - 0.5 - (half_width - inscribed)),
            }
        }
        None
    };
    let place = |knot: &GridPose| {
        let aside = Vector::new(-knot.yaw.sin(), knot.yaw.cos()) * sign;
        let Some(near) = room(knot.position, aside, WIDEST * metre) else { return Place::Open { room: f64::INFINITY } };
        let Some(far) = room(knot.position, -aside, WIDEST * metre - near) else {
            return Place::Open { room: (near - GAPS.1 * metre).max(0.0) };
        };
        let gap = (near.midpoint(far) - half_width).min(GAPS.1 * metre);
        if gap < GAPS.0 * metre {
            return Place::Narrow;
        }
        Place::Corridor { shift: ((near - far).midpoint(gap) + half_width).max(0.0), width: near + far }
    };
    knots.iter().map(place).collect()
}

/// How far each knot should move, if that may change by `step` from one to the next.
fn shifts(places: &[Place], held: &[bool], step: f64) -> Vec<f64> {
    let in_corridor = |knot: usize| {
        if let Place::Corridor { shift, width } = places[knot] { Some((knot, shift, width)) } else { None }
    };
    let walled: Vec<_> = (0..places.len()).filter_map(in_corridor).collect();
    // What is no longer than it is wide is a room.
    let is_long = |corridor: &&[(usize, f64, f64)]| {
        let width = corridor.iter().map(|it| it.2).sum::<f64>() / corridor.len() as f64;
        corridor.len() >= SHORTEST && corridor.len() as f64 * step / SLOPE > width
    };
    let mut shifts = vec![0.0_f64; places.len()];
    for corridor in walled.chunk_by(|a, b| b.0 - a.0 <= OPENING).filter(is_long) {
        // The least of a few, since a niche or a gap in a rack is no place to drive into.
        let least =
            |at: usize| corridor[at.saturating_sub(1)..].iter().take(3).map(|it| it.1).fold(f64::INFINITY, f64::min);
        for (at, pair) in corridor.windows(2).enumerate() {
            let (first, end) = (pair[0].0, pair[1].0);
            for (shift, knot) in shifts[first..=end].iter_mut().zip(0..) {
                *shift = least(at) + (least(at + 1) - least(at)) * f64::from(knot) / (end - first) as f64;
            }
        }
    }
    // It lines up before it gets there.
    let is_open = |knot: &usize| matches!(places[*knot], Place::Open { .. });
    (1..places.len()).filter(is_open).for_each(|knot| shifts[knot] = shifts[knot].max(shifts[knot - 1] - 2.0 * step));
    (0..places.len() - 1)
        .rev()
        .filter(is_open)
        .for_each(|knot| shifts[knot] = shifts[knot].max(shifts[knot + 1] - 2.0 * step));
    // A robot that replans in its lane needs no shift at its start, and may then follow that lane at once.
    let (last, ends) = (places.len() - 1, [shifts[0], shifts[places.len() - 1]]);
    let mut caps: Vec<_> = places
        .iter()
        .zip(held)
        .map(|place| match place {
            (Place::Narrow, _) | (_, true) => -2.0 * step,
            (Place::Open { room }, _) => *room,
            (Place::Corridor { .. }, _) => f64::INFINITY,
        })
        .collect();
    (1..=last).for_each(|knot| caps[knot] = caps[knot].min(caps[knot - 1] + step));
    (0..last).rev().for_each(|knot| caps[knot] = caps[knot].min(caps[knot + 1] + step));
    let lag = |knot: usize| (ends[0] - step * knot as f64).max(ends[1] - step * (last - knot) as f64).max(0.0);
    (0..=last).map(|knot| (shifts[knot] - lag(knot)).min(caps[knot]).max(0.0)).collect()
}

/// The poses, moved by a cubic B-spline over the knots' moves.
fn follow(poses: &[GridPose], moves: &[Vector], stride: f64) -> Vec<GridPose> {
    let last = moves.len() - 1;
    let padded: Vec<_> = [-moves[1]].into_iter().chain(moves.iter().copied()).chain([-moves[last - 1]]).collect();
    let displaced = |(index, &pose): (usize, &GridPose)| {
        let knot = ((index as f64 / stride) as usize).min(last - 1);
        let (share, [a, b, c, d]) = (index as f64 / stride - knot as f64, [0, 1, 2, 3].map(|next| padded[knot + next]));
        if [a, b, c, d] == [Vector::zeros(); 4] {
            return pose;
        }
        let (cubic, square, slope) = ((d - a) / 6.0 + (b - c) / 2.0, (a + c) / 2.0 - b, (c - a) / 2.0);
        let shift = ((cubic * share + square) * share + slope) * share + (a + b * 4.0 + c) / 6.0;
        let (behind, ahead) = (index.saturating_sub(1), (index + 1).min(poses.len() - 1));
        let way = (poses[ahead].position - poses[behind].position) / (ahead - behind) as f64;
        let turned = way + ((cubic * (3.0 * share) + square * 2.0) * share + slope) / stride;
        let position = if behind == index || ahead == index { pose.position } else { pose.position + shift };
        GridPose { position, yaw: turn_between(0.0, pose.yaw + way.perp(&turned).atan2(way.dot(&turned))) }
    };
    poses.iter().enumerate().map(displaced).collect()
}
