//! Tracks that the search may join and follow, so that it has to manoeuvre only between them.
//!
//! One is the smoothed 2D path, wherever that suits the body. The others lead straight through its narrow places.

use super::drive::turn_step;
use super::model::Model;
use super::track::{self, Track};
use crate::collision::{Frame, Sweep};
use crate::map::{GridPoint, GridPose};

/// The room beyond the padding, in metres, that the body needs to take a bend of the 2D path as it is.
pub const ROOM_IN_BENDS: f64 = 0.08;
/// The distance between a lane's poses, in turning radii.
pub const SPACING: f64 = 1.0 / 3.0;
/// The poses of a passage before the body reaches its narrowest place.
pub const RUN_UP: usize = 6;
/// In radians. A step that turns less counts as straight.
const STRAIGHT: f64 = 0.01;
/// The most that a step of a lane slips, in radians: for a robot that can spin, and for a car.
const SLIPS: (f64, f64) = (0.05, 0.012);

pub struct Lane {
    pub track: Track,
    /// Whether it is the straight way through a narrow place.
    pub is_passage: bool,
    /// What it costs to follow, up to each pose.
    pub costs: Vec<f64>,
    /// For each pose, the last that can be got to from it.
    pub ends: Vec<usize>,
    /// The least cost at which the search has reached each pose.
    pub reached: Vec<f64>,
}

impl Lane {
    fn new(model: &Model, track: Track) -> Self {
        let (mut costs, mut ends) = (vec![0.0], (0..track.len()).collect::<Vec<_>>());
        for (index, sweep) in track::sweeps(&track).enumerate() {
            let (least_radius, slip) = (model.drive.least_radius(), track::slip(&sweep).abs());
            let rolls = sweep.turn.abs() * least_radius.max(model.drive.radius() / 1.5) < sweep.chord
                && slip < if least_radius > 0.0 { SLIPS.1 } else { SLIPS.0 };
            let needed =
                if sweep.turn.abs() < STRAIGHT { f64::MIN } else { ROOM_IN_BENDS * model.caution * model.metre };
            let price =
                rolls.then(|| model.price(&sweep, f64::INFINITY)).flatten().filter(|price| price.room >= needed);
            costs.push(costs[index] + price.map_or(0.0, |price| price.cost));
            ends[index] += usize::from(price.is_some());
        }
        (0..ends.len()).rev().for_each(|index| ends[index] = ends[ends[index]]);
        Self { reached: vec![f64::INFINITY; track.len()], is_passage: false, track, costs, ends }
    }

    /// The lane along a smoothed 2D path, and one through each narrow place that the body cannot take on that.
    pub fn along(model: &Model, path: &[GridPose], pose_spacing: f64) -> Vec<Self> {
        let stride = (SPACING * model.drive.radius() / pose_spacing).round().max(1.0) as usize;
        let main = Self::new(model, path.iter().step_by(stride).map(|&pose| pose.into()).collect());
        let wide = model.inradius + model.body.padding + model.ample_room();
        // A long body is stopped well before its origin gets to the narrow place.
        let (steps, nose) = (main.track.len() - 1, (model.body.reach() / (stride as f64 * pose_spacing)) as usize);
        let unfit = (0..steps).filter(|&index| main.ends[index.saturating_sub(nose)] < (index + 1).min(steps));
        let clearances = unfit.map(|index| (index, model.body.clearance(main.track[index].position, 2.0 * wide)));
        let narrow: Vec<_> = clearances.filter(|&(_, clearance)| clearance < wide).collect();
        let pinches = narrow.chunk_by(|a, b| b.0 <= a.0 + 1).filter_map(|place| {
            let &(index, _) = place.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
            let near =
                (index.saturating_sub(1) * stride..((index + 1) * stride).min(path.len())).map(|index| path[index]);
            near.map(|pose| (model.body.clearance(pose.position, wide), pose)).min_by(|a, b| a.0.total_cmp(&b.0))
        });
        let mut lanes: Vec<_> = pinches.filter_map(|(_, pinch)| Self::through(model, pinch)).collect();
        lanes.push(main);
        lanes
    }

    /// The straight lane with the most room through a narrow place, if it has a wall on both sides.
    fn through(model: &Model, pinch: GridPose) -> Option<Self> {
        let (body, step) = (model.body, turn_step(1));
        let (half_length, aside) =
            (model.incentre.coords.norm() + body.reach(), Frame::from(pinch).left() * model.inradius);
        let is_walled = |side: f64| {
            body.clearance(pinch.position + aside * side, model.inradius + model.ample_room())
                < 0.5 * model.inradius + model.ample_room()
        };
        if !(is_walled(1.0) && is_walled(-1.0)) {
            return None;
        }
        let line = |(yaw, offset): (f64, f64)| {
            let frame = Frame::new(pinch.position, yaw);
            Frame { position: frame.to_grid(GridPoint::new(0.0, offset) - model.incentre.coords), ..frame }
        };
        let cost = |choice: (f64, f64)| {
            let sweep = Sweep::arc(line(choice).advanced(-half_length), line(choice).advanced(half_length));
            let margin = if model.may_graze(&sweep) { body.hit } else { body.padding } + body.slack;
            body.keeps(&sweep, margin).then(|| (-body.gap(&sweep, body.padding + model.ample_room()), choice))
        };
        let headings =
            [0, 1, -1, 2, -2, 3, -3, 4, -4, 6, -6].map(|steps| ((pinch.yaw / step).round() + f64::from(steps)) * step);
        let least =
            |choices: &mut dyn Iterator<Item = (f64, f64)>| choices.filter_map(cost).min_by(|a, b| a.0.total_cmp(&b.0));
        let shift = 0.25_f64.min(0.0125 * model.metre);
        let offsets = |yaw| [0.0, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0].map(|shifts| (yaw, shifts * shift));
        let centred = least(&mut headings.into_iter().map(|yaw| (yaw, 0.0)));
        let (_, best) = match centred {
            Some((_, (yaw, _))) => least(&mut offsets(yaw).into_iter()),
            None => least(&mut headings.into_iter().flat_map(offsets)),
        }?;
        let spacing = SPACING * model.drive.radius();
        let count = (half_length / spacing) as i32 + RUN_UP as i32;
        let track = (-count..=count).map(|index| line(best).advanced(f64::from(index) * spacing));
        Some(Self { is_passage: true, ..Self::new(model, track.collect()) })
    }

    /// The index of the pose nearest to a point, and its distance.
    pub fn nearest(&self, point: GridPoint, spacing: f64) -> (usize, f64) {
        let (mut index, mut nearest) = (0, (0, f64::INFINITY));
        while let Some(frame) = self.track.get(index) {
            let distance = (frame.position - point).norm();
            if distance < nearest.1 {
                nearest = (index, distance);
            }
            // No pose within so many steps can be nearer, or near enough to matter.
            index += 1 + ((distance - nearest.1.min(12.0 * spacing)) / (1.5 * spacing)) as usize;
        }
        nearest
    }
}
