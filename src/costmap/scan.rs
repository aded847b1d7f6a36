//! From a sensor's rays to what they say about the floor, by Nav2's rules.

use std::collections::BTreeMap;

use nalgebra::{Isometry3, Point3};
use rustc_hash::FxHashSet;

use super::Observation;
use crate::map::{Geometry, Point};
use crate::settings::nav2::{DataType, SensorLayer, SensorSource};

/// Nav2 takes an infinite range for one this much short of the laser's reach.
const SHORT_OF_REACH: f32 = 0.0001;
/// Cells by which a ray's end may be off the map and still be told from others.
const OFF_MAP: f64 = 1e6;

/// Where a ray ends, in its message's frame.
#[derive(Clone, Copy, Debug)]
pub struct Echo {
    pub point: Point3<f64>,
    /// False if the ray met nothing.
    pub is_hit: bool,
}

/// A laser scan.
#[derive(Clone, Debug)]
pub struct Scan<'a> {
    pub first_angle: f64,
    pub angle_step: f64,
    /// The ranges that count.
    pub valid: std::ops::Range<f32>,
    /// Each ray's length in metres.
    pub ranges: &'a [f32],
}

impl Scan<'_> {
    pub fn echoes(self, inf_is_valid: bool) -> impl Iterator<Item = Echo> {
        self.ranges.iter().enumerate().filter_map(move |(index, &range)| {
            let is_hit = !(range == f32::INFINITY && inf_is_valid);
            let range = if is_hit { range } else { self.valid.end - SHORT_OF_REACH };
            let (sin, cos) = (self.first_angle + index as f64 * self.angle_step).sin_cos();
            self.valid.contains(&range).then(|| Echo { point: Point3::new(cos, sin, 0.0) * f64::from(range), is_hit })
        })
    }
}

/// One of a layer's sources, placed on a map.
pub struct Sensor<'a> {
    pub source: &'a SensorSource,
    pub layer: &'a SensorLayer,
    pub geometry: &'a Geometry,
    /// The frame of its message.
    pub pose: Isometry3<f64>,
    /// Where its rays start.
    pub origin: Point3<f64>,
}

/// The limit that a ray's end is beyond. Too high comes last, since a camera often sees only the floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HeightLimit {
    SourceMin,
    LayerMin,
    SourceMax,
    LayerMax,
    TopVoxel,
}

/// What one scan or cloud shows, with one ray and one hit at most for each cell.
#[derive(Debug, Default)]
pub struct Sighting {
    /// By the level of a voxel layer. An obstacle layer has only level 0.
    pub levels: BTreeMap<usize, Observation>,
    /// Whether any ray ended at a height that counts.
    pub has_rays: bool,
    /// The last of the limits that other rays were beyond, with the height of one such ray.
    pub beyond: Option<(HeightLimit, f64)>,
}

#[derive(Clone, Copy)]
enum Kind {
    Hit,
    Ray,
    OpenRay,
}

impl Sensor<'_> {
    pub fn sight(&self, echoes: impl Iterator<Item = Echo>) -> Sighting {
        let Self { source, origin, geometry, .. } = *self;
        let (mut levels, mut has_rays, mut beyond) = (BTreeMap::<_, Observation>::new(), false, None);
        let mut seen = FxHashSet::default();
        let mut add = |level: usize, kind: Kind, ends: [Point3<f64>; 2]| {
            let ends = ends.map(|end| Point::new(end.x, end.y));
            // One word is quicker to hash, and truncating than flooring. Points far off the map may share a key.
            let cell = geometry.to_grid(ends[1]).map(|at| u64::from(((at + OFF_MAP) as u32).min(0xff_ffff)));
            if seen.insert(cell.x | cell.y << 24 | (level as u64) << 48 | (kind as u64) << 56) {
                let observation = levels.entry(level).or_default();
                match kind {
                    Kind::Hit => observation.hits.push(ends[1]),
                    Kind::Ray => observation.rays.push(ends),
                    Kind::OpenRay => observation.open_rays.push(ends),
                }
            }
        };
        // As in Nav2, a sensor above or below the voxels clears nothing.
        let clearing = source.clearing.as_ref().filter(|_| (0.0..self.level_count()).contains(&self.level(origin.z)));
        for Echo { point, is_hit } in echoes.filter(|echo| echo.point.iter().all(|value| value.is_finite())) {
            let end = self.pose * point;
            let limit = self.limit_broken_by(end.z);
            has_rays |= limit.is_none();
            if limit > beyond.map(|(limit, _)| limit) {
                beyond = limit.zip(Some(end.z));
            }
            if matches!(limit, Some(HeightLimit::SourceMin | HeightLimit::SourceMax)) {
                continue;
            }
            let (along, length) = (end - origin, (end - origin).xy().norm());
            if let Some(reach) = clearing.filter(|reach| length > *reach.start()) {
                let ray = [*reach.start(), reach.end().min(length)].map(|metres| origin + along * (metres / length));
                // A cloud that only clears usually ends on the floor.
                let may_be_obstacle =
                    limit.is_none() && (source.marking.is_some() || source.data_type == DataType::LaserScan);
                for (level, part) in self.by_level(ray) {
                    let is_stopped = may_be_obstacle && level == self.level(ray[1].z) as usize;
                    add(level, if is_stopped { Kind::Ray } else { Kind::OpenRay }, part);
                }
            }
            if is_hit && limit.is_none() && source.marking.as_ref().is_some_and(|reach| reach.contains(&along.norm())) {
                add(self.level(end.z) as usize, Kind::Hit, [end; 2]);
            }
        }
        Sighting { levels, has_rays, beyond }
    }

    fn limit_broken_by(&self, z: f64) -> Option<HeightLimit> {
        let (source, layer) = (&self.source.heights, &self.layer.heights);
        match z {
            _ if z < *source.start() => Some(HeightLimit::SourceMin),
            _ if z > *source.end() => Some(HeightLimit::SourceMax),
            _ if z < *layer.start() => Some(HeightLimit::LayerMin),
            _ if z > *layer.end() => Some(HeightLimit::LayerMax),
            _ => (self.level(z) >= self.level_count()).then_some(HeightLimit::TopVoxel),
        }
    }

    /// A height in levels.
    fn level(&self, z: f64) -> f64 {
        self.layer.voxels.map_or(0.0, |voxels| (z - voxels.bottom) / voxels.thickness)
    }

    fn level_count(&self) -> f64 {
        self.layer.voxels.map_or(1.0, |voxels| voxels.count as f64)
    }

    /// The part of a ray in each level that it passes through.
    fn by_level(&self, [from, to]: [Point3<f64>; 2]) -> impl Iterator<Item = (usize, [Point3<f64>; 2])> {
        let (first, last) = (self.level(from.z), self.level(to.z));
        let at = move |level: usize| from.lerp(&to, ((level as f64 - first) / (last - first)).clamp(0.0, 1.0));
        let levels = first.min(last) as usize..(first.max(last) + 1.0).min(self.level_count()) as usize;
        levels.map(move |level| match last - first {
            0.0 => (level, [from, to]),
            0.0.. => (level, [at(level), at(level + 1)]),
            _ => (level, [at(level + 1), at(level)]),
        })
    }
}
