//! The obstacle layers' scans, from their topics into the costmap.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use r2r::QosProfile;
use r2r::sensor_msgs::msg::LaserScan;

use crate::costmap::{Observation, Scan};
use crate::map::{Point, Pose, Window};
use crate::ros::decisions::Maps;
use crate::ros::runtime::{Clock, Node, Tf, frame_name, nanoseconds};
use crate::settings::nav2::{LaserConfig, Nav2Config, ScanLayer};
use crate::sync::lock;

/// How many scans of one laser may wait for their transforms, as in Nav2, and how many may persist.
const QUEUE: usize = 50;

/// What a clearing service was asked to forget.
#[derive(Clone, PartialEq)]
pub struct Clearing {
    /// The names of the layers; none for all.
    pub layers: Vec<String>,
    pub region: Region,
}

/// Squares are given by their centre and their side.
#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    Everywhere,
    Inside(Point, f64),
    Outside(Point, f64),
}

impl Region {
    fn contains(self, point: Point) -> bool {
        match self {
            Self::Everywhere => true,
            Self::Inside(centre, side) => (point - centre).amax() <= side / 2.0,
            Self::Outside(centre, side) => (point - centre).amax() > side / 2.0,
        }
    }
}

/// Scans with the times at which they arrived, the oldest first.
type Scans<T> = VecDeque<(Duration, T)>;

#[derive(Default)]
struct Laser {
    /// Filled by the spinning thread, which need not wake the worker.
    heard: Arc<Mutex<Scans<LaserScan>>>,
    placed: Scans<Scan>,
    /// Why scans cannot be placed.
    complaint: Option<String>,
}

pub struct Lasers {
    /// For each layer, one for each source.
    layers: Vec<Vec<Laser>>,
    /// For each layer, what it was last told. Telling it again would cost the last search its markers.
    applied: Vec<Observation>,
    clearings: Vec<Clearing>,
    clock: Clock,
    tf: Tf,
}

impl Lasers {
    pub fn subscribe(node: &mut Node, layers: &[ScanLayer], tf: Tf) -> Result<Self> {
        let clock = node.clock();
        let mut listen = |source: &LaserConfig| {
            let laser = Laser::default();
            let (heard, clock) = (Arc::clone(&laser.heard), clock.clone());
            node.subscribe(&source.topic, QosProfile::sensor_data(), move |scan| {
                push(&mut lock(&heard), (clock.now(), scan));
            })?;
            Ok(laser)
        };
        let applied = vec![Observation::default(); layers.len()];
        let layers =
            layers.iter().map(|layer| layer.sources.iter().map(&mut listen).collect()).collect::<Result<_>>()?;
        Ok(Self { layers, applied, clearings: Vec::new(), clock, tf })
    }

    pub fn clear(&mut self, clearing: Clearing) {
        self.clearings.push(clearing);
    }

    pub fn has_clearings(&self) -> bool {
        !self.clearings.is_empty()
    }

    /// Forgets the scans as well as their marks.
    pub fn reset(&mut self) {
        for laser in self.layers.iter_mut().flatten() {
            laser.placed.clear();
            lock(&laser.heard).clear();
        }
        self.clear(Clearing { layers: Vec::new(), region: Region::Everywhere });
    }

    /// Clears what was asked, applies the newest scans, and returns the window of costs that may have changed.
    ///
    /// As in Nav2, the last scan is applied again after a clearing or a new map: what it shows is still there.
    pub fn update(&mut self, maps: &mut Maps, config: &Nav2Config, robot: Option<Pose>, map_changed: bool) -> Window {
        let (clearings, mut changed) = (mem::take(&mut self.clearings), Window::default());
        for (index, (lasers, layer)) in self.layers.iter_mut().zip(&config.layers.scans).enumerate() {
            let observed = maps.costmap().map_or(0, |map| map.observed(index).area());
            let ours = clearings.iter().filter(|it| it.layers.is_empty() || it.layers.contains(&layer.name));
            let regions: Vec<_> =
                ours.map(|it| it.region).chain((!layer.enabled).then_some(Region::Everywhere)).collect();
            if observed > 0 && !regions.is_empty() {
                let is_forgotten = |point| regions.iter().any(|region| region.contains(point));
                let window = maps.change(observed, |map| map.forget(index, is_forgotten));
                changed = changed.union(window.unwrap_or_default());
            }
            if map_changed || !regions.is_empty() {
                self.applied[index] = Observation::default();
            }
            if !layer.enabled {
                continue;
            }

            let mut has_news = map_changed || !regions.is_empty() || observed == 0;
            for (laser, source) in lasers.iter_mut().zip(&layer.sources) {
                has_news |= laser.place_scans(source, &self.tf, config);
            }
            let mut observation = Observation { reveals_unknown: layer.reveals_unknown, ..Observation::default() };
            for (laser, source) in lasers.iter().zip(&layer.sources).filter(|_| has_news) {
                laser.placed.iter().for_each(|(_, scan)| observation.add(scan, source, layer));
            }
            if let Some(robot) = robot.filter(|_| layer.clears_footprint) {
                observation.body = outline(config, robot);
            }
            if observation != self.applied[index] {
                changed = changed.union(maps.change(0, |map| map.observe(index, &observation)).unwrap_or_default());
                self.applied[index] = observation;
            }
        }
        changed
    }

    /// Names a laser that has been silent for longer than its `expected_update_rate`.
    pub fn overdue(&self, config: &Nav2Config) -> Option<String> {
        let enabled = self.layers.iter().zip(&config.layers.scans).filter(|(_, layer)| layer.enabled);
        let mut lasers = enabled.flat_map(|(lasers, layer)| lasers.iter().zip(&layer.sources));
        let (laser, source) = lasers.find(|(laser, source)| {
            let silence = laser.placed.back().map_or(Duration::MAX, |(time, _)| self.clock.now().abs_diff(*time));
            source.longest_silence > 0.0 && silence.as_secs_f64() > source.longest_silence
        })?;
        let cause = laser.complaint.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
        Some(format!("no usable scan has come on {} in the last {} s{cause}", source.topic, source.longest_silence))
    }
}

impl Laser {
    /// Takes the scans whose transforms have come, and says whether there were any.
    fn place_scans(&mut self, source: &LaserConfig, tf: &Tf, config: &Nav2Config) -> bool {
        let place = |scan: &LaserScan| place(scan, source, tf, &config.map_frame);
        let mut heard = lock(&self.heard);
        let Some(newest) = heard.iter().rposition(|(_, scan)| place(scan).is_ok()) else {
            // A scan often comes a moment before its transform.
            if let (Some((first, scan)), Some((last, _)), None) = (heard.front(), heard.back(), &self.complaint)
                && last.abs_diff(*first).as_secs_f64() > config.transform_tolerance
                && let Err(error) = place(scan)
            {
                log::warn!("Ignoring scans on {}: {error:#}", source.topic);
                self.complaint = Some(format!("{error:#}"));
            }
            return false;
        };
        let latest = heard[newest].0;
        let persists = |time: &Duration| latest.abs_diff(*time).as_secs_f64() < source.persistence;
        self.placed.retain(|(time, _)| persists(time));
        for (index, (time, scan)) in heard.drain(..=newest).enumerate() {
            if (index == newest || persists(&time))
                && let Ok(scan) = place(&scan)
            {
                push(&mut self.placed, (time, scan));
            }
        }
        self.complaint = None;
        true
    }
}

fn push<T>(scans: &mut VecDeque<T>, scan: T) {
    if scans.len() == QUEUE {
        scans.pop_front();
    }
    scans.push_back(scan);
}

fn place(scan: &LaserScan, source: &LaserConfig, tf: &Tf, frame: &str) -> Result<Scan> {
    let pose_of = |sensor| tf.lookup(frame, frame_name(sensor), nanoseconds(&scan.header.stamp), Duration::ZERO);
    let pose = pose_of(&scan.header.frame_id)?;
    let sensor = if source.sensor_frame.is_empty() { pose } else { pose_of(&source.sensor_frame)? };
    Ok(Scan {
        pose,
        origin: sensor.translation.vector.into(),
        first_angle: scan.angle_min.into(),
        angle_step: scan.angle_increment.into(),
        valid: scan.range_min.max(0.0)..scan.range_max,
        ranges: scan.ranges.clone(),
    })
}

/// The padded footprint of a robot at a pose.
pub fn outline(config: &Nav2Config, robot: Pose) -> Vec<Point> {
    config.robot.outline().into_iter().map(|corner| robot.transform(corner)).collect()
}
