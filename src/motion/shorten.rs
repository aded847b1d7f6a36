//! Replacing stretches of a track by single curves where that is cheaper.

use super::model::Model;
use super::track::{self, Gear, Track};
use crate::collision::Frame;
use crate::search::NoRoute;

/// How many steps one curve may replace, the longest first.
const STRETCHES: [usize; 7] = [24, 16, 11, 8, 5, 3, 2];
/// A curve may be this much dearer than the steps that it replaces, since it has fewer changes of steering.
const INDULGENCE: f64 = 1.05;

/// Unless the robot reverses `anywhere`, a curve may go backwards only in place of steps that begin so.
pub fn shorten(model: &Model, track: &[Frame], anywhere: bool) -> Result<Track, NoRoute> {
    let once = shorten_once(model, track, anywhere)?;
    shorten_once(model, &split_at_corners(&once, model.drive.radius() / 2.0), anywhere)
}

/// Adds poses to the steps either side of each spin on the way, so that a curve can begin and end near that corner.
fn split_at_corners(track: &[Frame], piece: f64) -> Track {
    let is_corner =
        |step: usize| step > 0 && step + 2 < track.len() && Gear::of(&track[step], &track[step + 1]) == Gear::Spin;
    let pieces = track::sweeps(track).enumerate().flat_map(|(step, sweep)| {
        let is_beside = is_corner(step + 1) || is_corner(step.saturating_sub(1));
        let count = if is_beside { (sweep.length() / piece).clamp(1.0, 8.0) as u32 } else { 1 };
        (1..count).map(move |index| sweep.at(f64::from(index) / f64::from(count)).into()).chain([sweep.to])
    });
    [track[0]].into_iter().chain(pieces).collect()
}

fn shorten_once(model: &Model, track: &[Frame], anywhere: bool) -> Result<Track, NoRoute> {
    let gears: Vec<_> = track.windows(2).map(|pair| Gear::of(&pair[0], &pair[1])).collect();
    let gear_from = |index: usize| gears.get(index).copied().unwrap_or(Gear::Rest);
    // What each step costs, with any stop after it.
    let mut costs = vec![None; gears.len()];
    let mut cost_of = |index: usize| {
        *costs[index].get_or_insert_with(|| {
            let price = model.price_track(&track[index..index + 2], [Gear::Rest, gear_from(index + 1)], f64::INFINITY);
            price.map_or(f64::INFINITY, |price| price.cost)
        })
    };
    // Lanes are as smooth as they can be, so only stretches with some rough step are tried.
    let is_rough = |index: usize| {
        let [before, after] = [index, index + 1].map(|step| track::sweeps(&track[step.min(gears.len() - 1)..]).next());
        before.zip(after).is_some_and(|(before, after)| {
            let change = before.turn / before.chord - after.turn / after.chord;
            gears[index] != Gear::Forward
                || gear_from(index + 1) != Gear::Forward
                || change.abs() * model.drive.radius() > 0.4
        })
    };
    let rough: Vec<_> = (0..gears.len()).filter(|&index| is_rough(index)).collect();

    let (mut short, mut gear, mut from) = (vec![track[0]], Gear::Rest, 0);
    while from < gears.len() {
        model.limits.check()?;
        let next_rough = rough.get(rough.partition_point(|&index| index < from)).copied().unwrap_or(usize::MAX);
        let mut ends: Vec<_> = STRETCHES.iter().map(|steps| (from + steps).min(gears.len())).collect();
        ends.dedup();
        let curve = ends.into_iter().filter(|&to| next_rough < (from + 5).min(to - 1)).find_map(|to| {
            let present = model.stop_cost(&track[from], gear, gears[from]) + (from..to).map(&mut cost_of).sum::<f64>();
            let may_reverse =
                anywhere || gears[from..to].iter().find(|&&gear| gear != Gear::Spin) == Some(&Gear::Backward);
            let (curve, price) =
                model.join(track[from], track[to], [gear, gear_from(to)], may_reverse, present * INDULGENCE)?;
            // One that keeps a corner must gain something, or it would take the chance of rounding that.
            let spins = curve.windows(2).any(|pair| Gear::of(&pair[0], &pair[1]) == Gear::Spin);
            (!spins || price.cost * INDULGENCE < present).then_some((to, curve))
        });
        let (to, curve) = curve.unwrap_or_else(|| (from + 1, track[from..from + 2].to_vec()));
        short.extend(&curve[1..]);
        gear = short.last_chunk().map_or(gear, |[a, b]| Gear::of(a, b));
        from = to;
    }
    Ok(short)
}
