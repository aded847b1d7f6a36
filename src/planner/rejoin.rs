//! From where a polygon robot is back onto the path that it was given.

use crate::collision::{Frame, Sweep};
use crate::map::{GridPose, distances_along, turn_between};
use crate::motion::Model;
use crate::motion::track::{self, Gear};
use crate::path;

/// Up to so many metres and radians off the path is put down to noise and to the controller. So is twice that, if
/// no curve leads back.
const NOISE: (f64, f64) = (0.06, 0.15);
/// Within this share of that, a car is on its path.
const ON_THE_PATH: f64 = 0.01;
/// The error is taken up over so many times its size, or sooner if a wall is in the way.
const FADES: [f64; 3] = [10.0, 3.0, 0.0];
/// Where a path doubles back, so many metres of error are worth a metre of unexpected progress, up to the second figure.
const PROGRESS_WEIGHT: (f64, f64) = (0.1, 0.03);
/// How far ahead, in turning radii, curves onto the path aim.
const AIMS: [f64; 5] = [0.7, 1.3, 2.0, 3.5, 5.0];

/// Where on a path a robot is.
pub(super) struct Progress {
    /// The index of the next pose.
    pub next: usize,
    nearest: GridPose,
    /// How far the body has travelled.
    pub travel: f64,
}

/// Finds the robot on a path, along which it is `expected` to have travelled about so far.
pub(super) fn locate(model: &Model, poses: &[GridPose], robot: GridPose, expected: f64) -> Option<Progress> {
    let (reach, mut travelled) = (model.body.reach(), 0.0);
    let places = poses.windows(2).enumerate().map(|(index, pair)| {
        let (way, turn) = (pair[1].position - pair[0].position, turn_between(pair[0].yaw, pair[1].yaw));
        let share = if way.amax() < path::SAME_POINT {
            0.5 + turn_between(pair[0].yaw + turn / 2.0, robot.yaw) / turn
        } else {
            (robot.position - pair[0].position).dot(&way) / way.norm_squared()
        };
        let (share, step) = (if share > 0.0 { share.min(1.0) } else { 0.0 }, way.norm() + turn.abs() * reach);
        let nearest = GridPose { position: pair[0].position + way * share, yaw: pair[0].yaw + turn * share };
        let travel = travelled + step * share;
        travelled += step;
        let error =
            (nearest.position - robot.position).norm() + turn_between(nearest.yaw, robot.yaw).abs() * reach / 2.0;
        let surprise = (PROGRESS_WEIGHT.0 * (travel - expected).abs()).min(PROGRESS_WEIGHT.1 * model.metre);
        (error, surprise, Progress { next: index + 1, nearest, travel })
    });
    let places: Vec<_> = places.collect();
    // Only each passing's nearest point competes, so that expectations do not shift it.
    let is_nearest = |index: usize| places[index.saturating_sub(1)..].iter().take(3).all(|it| it.0 >= places[index].0);
    let score = |index: &usize| places[*index].0 + places[*index].1;
    let best = (0..places.len()).filter(|&index| is_nearest(index)).min_by(|a, b| score(a).total_cmp(&score(b)))?;
    places.into_iter().nth(best).map(|place| place.2)
}

/// A way from the robot's pose to the end of a path.
pub(super) struct Rejoined {
    pub poses: Vec<GridPose>,
    /// The same without the robot's small errors, which would add up if they were remembered.
    pub intended: Vec<GridPose>,
    /// How many of the last poses are the path's own.
    pub own: usize,
}

/// The ways back onto a path, the gentlest first.
pub(super) fn rejoin(
    model: &Model,
    poses: &[GridPose],
    robot: GridPose,
    progress: &Progress,
) -> impl Iterator<Item = Rejoined> {
    let rest = [&[progress.nearest], &poses[progress.next..]].concat();
    let is_within = |times: f64| {
        (robot.position - rest[0].position).norm() <= times * NOISE.0 * model.metre
            && turn_between(rest[0].yaw, robot.yaw).abs() <= times * NOISE.1
    };
    let fades = |is_allowed: bool| FADES.into_iter().filter(move |_| is_allowed).map(Some);
    // A fade may bend more tightly than a car can, so that takes one only where no curve fits.
    let fades_first = is_within(if model.drive.least_radius() > 0.0 { ON_THE_PATH } else { 1.0 });
    let (is_noise, ways) =
        (is_within(1.0), fades(fades_first).chain([None]).chain(fades(!fades_first && is_within(2.0))));
    ways.filter_map(move |fade| {
        let (lead_in, joined) = match fade {
            Some(fade) => fade_in(model, &rest, robot, fade),
            None => curve_in(model, &rest, robot, is_noise)?,
        };
        let poses = [lead_in.as_slice(), &rest[joined + 1..]].concat();
        Some(Rejoined {
            intended: if fade.is_some() || (is_noise && model.drive.least_radius() > 0.0) { &rest } else { &poses }
                .clone(),
            poses,
            own: rest.len() - joined - 1,
        })
    })
}

/// The path's first poses, shifted by ever less of the robot's error, and the index of the one where that is gone.
/// No curve could mend a centimetre in a tight place, and trying to is what makes a robot shuffle.
fn fade_in(model: &Model, rest: &[GridPose], robot: GridPose, fade: f64) -> (Vec<GridPose>, usize) {
    let (offset, twist) = (robot.position - rest[0].position, turn_between(rest[0].yaw, robot.yaw));
    let travelled = distances_along(rest.iter().map(|pose| pose.position));
    let length = (fade * (offset.norm() + twist.abs() * model.body.reach() / 4.0)).min(travelled[rest.len() - 1]);
    // Where only a turn on the spot is left, the robot makes that where it is.
    let joined = travelled.iter().position(|&at| at >= length && (at > 0.0 || fade == 0.0)).unwrap_or(rest.len() - 1);
    let faded = |index: usize| {
        let left = 1.0 - travelled[index] / travelled[joined].max(path::SAME_POINT);
        let yaw = rest[index].yaw + if travelled[index] > 0.0 { twist * left } else { 0.0 };
        GridPose { position: rest[index].position + offset * left, yaw }
    };
    let (mut lead_in, spacing) = (vec![robot], model.pose_spacing());
    for to in (1..=joined).map(faded).chain([rest[joined]]) {
        let step = Sweep::straight(lead_in[lead_in.len() - 1].into(), to.into());
        let pieces = (step.chord / spacing).ceil();
        lead_in.extend((1..pieces as u32).map(|piece| step.at(f64::from(piece) / pieces)));
        lead_in.extend((step.travel(model.body.reach()) > path::SAME_POINT).then_some(to));
    }
    (lead_in, joined)
}

/// The cheapest curve to a pose before the path's next stop, and that pose's index. Noise is worth no change of gear.
fn curve_in(model: &Model, rest: &[GridPose], robot: GridPose, is_noise: bool) -> Option<(Vec<GridPose>, usize)> {
    let gear_after = |index: usize| Gear::between(rest[index], rest[index + 1]);
    let first = (0..rest.len() - 1).find(|&index| gear_after(index) != Gear::Spin)?;
    let (gear, spacing) = (gear_after(first), model.pose_spacing());
    let astray = (robot.position - rest[0].position).norm();
    let index_at = |radii: f64| first + ((astray + radii * model.drive.radius()) / spacing) as usize;
    let horizon = index_at(AIMS[AIMS.len() - 1]).min(rest.len() - 1);
    let stop = (first..horizon).find(|&index| gear_after(index) != gear).unwrap_or(horizon);
    let curves = AIMS.into_iter().filter_map(|radii| {
        let to = index_at(radii).min(stop);
        let longest = path::grid_length(&rest[..=to]) + astray + model.drive.radius();
        let (curve, price) = model.join(
            Frame::from(robot),
            rest[to].into(),
            [Gear::Rest, gear],
            gear == Gear::Backward,
            f64::INFINITY,
        )?;
        let keeps_gear = curve.windows(2).all(|pair| Gear::of(&pair[0], &pair[1]) == gear);
        (track::length(&curve) <= longest && (keeps_gear || !is_noise))
            .then(|| (price.cost + model.surface.cost_along(&rest[to..=stop]), curve, to))
    });
    curves.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, curve, to)| (track::sample(&curve, spacing), to))
}
