//! Getting a body out of a wall, without ever going deeper.

use super::model::{Model, Price};
use super::track::{Gear, Track};
use super::tree::{End, Node, Tree};
use crate::collision::{Frame, Sweep};
use crate::map::Cell;
use crate::search::NoRoute;

/// Poses that are tried. A body that is not out by then is wedged.
const PATIENCE: usize = 1000;
/// The furthest that it drives in a wall, in reaches.
pub const LONGEST_ESCAPE: f64 = 4.0;
/// Metres between the poses at which the depth is measured.
const STRIDE: f64 = 0.03;
const MOST_WAYS: usize = 3;

/// Tracks from a pose that hits to one that does not, in different directions and the shortest first.
pub fn ways_out(model: &Model, start: Frame, may_reverse: bool) -> Result<Vec<Track>, NoRoute> {
    let (body, free) = (model.body, model.body.hit + 2.0 * model.body.slack);
    let gap = |frame| body.gap(&Sweep::arc(frame, frame), free);
    // Each node's room is the depth that its successors must keep to.
    let price = |parent: &Node, sweep: &Sweep| {
        let is_near = (sweep.to.position - start.position).norm() <= LONGEST_ESCAPE * body.reach();
        let is_on_map = body.costs.geometry().contains(Cell::containing(sweep.to.position));
        if !is_near || !is_on_map || body.origin_enters_wall(sweep) {
            return None;
        }
        let travel = sweep.travel(body.reach());
        let count = (travel / (STRIDE * model.metre)).ceil();
        let (mut from, mut room) = (sweep.from, parent.room);
        for to in (1..=count as u32).map(|step| Frame::from(sweep.at(f64::from(step) / count))) {
            body.keeps(
                &Sweep::arc(std::mem::replace(&mut from, to), to),
                room - body.slack.max(body.precision_at(room)),
            )
            .then_some(())?;
            room = if body.keeps_at(to, room + 2.0 * body.precision_at(room)) { gap(to).max(room) } else { room };
        }
        Some(Price {
            cost: 10.0 * travel * if Gear::of(&sweep.from, &sweep.to) == Gear::Backward { 1.2 } else { 1.0 },
            room,
        })
    };
    let mut tree = Tree::new(model, End::Start, 1);
    tree.add(Node { room: gap(start), ..Node::root(start, 0.0, may_reverse) });
    let (mut ways, mut dearest) = (Vec::<Track>::new(), f64::INFINITY);
    for _ in 0..PATIENCE {
        model.limits.check()?;
        let Some(turn) = tree.pop().filter(|turn| tree.nodes[turn.index].cost < dearest) else { break };
        let Node { frame, room, cost, .. } = tree.nodes[turn.index];
        if room < free || body.is_on_wall(frame.position) {
            tree.expand(model, turn, price, |parent, _| -20.0 * parent.room);
            continue;
        }
        let way = |end: &Frame| end.to_grid(model.incentre) - start.to_grid(model.incentre);
        if ways.iter().all(|other| way(&other[other.len() - 1]).dot(&way(&frame)) < 0.0) {
            ways.push(tree.branch(turn.index).into_iter().rev().collect());
            dearest = if ways.len() < MOST_WAYS { dearest.min(cost + 20.0 * body.reach()) } else { 0.0 };
        }
    }
    Ok(ways)
}
