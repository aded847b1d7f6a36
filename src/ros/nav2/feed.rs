//! One sensor's readings, from its topic until TF has placed them on the map.

use std::collections::{HashSet, VecDeque};
use std::mem;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use nalgebra::{Isometry3, Point3};
use r2r::QosProfile;

use super::reading::Reading;
use crate::costmap::{HeightLimit, Sensor, Sighting};
use crate::map::Geometry;
use crate::ros::runtime::{Node, Tf, frame_name, nanoseconds};
use crate::settings::nav2::{DataType, Nav2Config, SensorLayer, SensorSource};
use crate::sync::lock;

/// How many readings may wait for their transforms, as in Nav2, and how many may persist.
const QUEUE: usize = 50;
/// Fewer wait if they are larger than this together. The two newest always do: the last may still lack its transform.
const QUEUE_BYTES: usize = 32 << 20;

/// With the times at which they arrived, the oldest first.
type Timed<T> = VecDeque<(Duration, T)>;

/// What is worth one warning.
#[derive(PartialEq, Eq, Hash)]
enum Trouble {
    Silent,
    Malformed,
    Height,
}

#[derive(Default)]
pub struct Feed {
    /// Filled by the spinning thread, which need not wake the worker.
    heard: Arc<Mutex<Timed<Reading>>>,
    waiting: Timed<Reading>,
    /// When the first reading arrived that TF has not been able to place.
    waiting_since: Option<Duration>,
    placed: Timed<Sighting>,
    /// Why readings cannot be placed.
    complaint: Option<String>,
    /// Each has been warned of, or is ruled out.
    settled: HashSet<Trouble>,
}

impl Feed {
    pub fn subscribe(node: &mut Node, source: &SensorSource) -> Result<Self> {
        let feed = Self::default();
        let (heard, clock, qos) = (Arc::clone(&feed.heard), node.clock(), QosProfile::sensor_data());
        let hear = move |reading| enqueue(&mut lock(&heard), (clock.now(), reading));
        match source.data_type {
            DataType::LaserScan => node.subscribe(&source.topic, qos, move |scan| hear(Reading::Scan(scan)))?,
            // Of clouds that have piled up, only the newest is worth the spinning thread's time.
            DataType::PointCloud2 => {
                node.subscribe(&source.topic, qos.keep_last(1), move |cloud| hear(Reading::Cloud(cloud)))?;
            }
        }
        Ok(feed)
    }

    pub fn sightings(&self) -> impl Iterator<Item = &Sighting> {
        self.placed.iter().map(|(_, sighting)| sighting)
    }

    pub fn reset(&mut self) {
        lock(&self.heard).clear();
        (self.waiting, self.waiting_since, self.placed) = Default::default();
    }

    /// Takes the readings whose transforms have come, and says whether there were any.
    pub fn place(
        &mut self,
        (layer, source): (&SensorLayer, &SensorSource),
        geometry: &Geometry,
        tf: &Tf,
        config: &Nav2Config,
    ) -> bool {
        let heard = mem::take(&mut *lock(&self.heard));
        for reading in heard {
            self.settled.insert(Trouble::Silent);
            self.waiting_since.get_or_insert(reading.0);
            enqueue(&mut self.waiting, reading);
        }
        let locate = |reading: &Reading| locate(reading, source, tf, &config.map_frame);
        let Some(newest) = self.waiting.iter().rposition(|(_, reading)| locate(reading).is_ok()) else {
            // A reading often comes a moment before its transform.
            if let (Some(first), Some((last, reading)), None) =
                (self.waiting_since, self.waiting.back(), &self.complaint)
                && last.abs_diff(first).as_secs_f64() > config.transform_tolerance
                && let Err(error) = locate(reading)
            {
                log::warn!("Ignoring readings on {}: {error:#}", source.topic);
                self.complaint = Some(format!("{error:#}"));
            }
            return false;
        };
        let due: Vec<_> = self.waiting.drain(..=newest).collect();
        (self.waiting_since, self.complaint) = (self.waiting.front().map(|(time, _)| *time), None);

        // The newest first, so that a malformed one costs no good one its turn.
        let mut sightings = Timed::new();
        let persists = |time: Duration, latest: Duration| latest.abs_diff(time).as_secs_f64() < source.persistence;
        for (time, reading) in due.into_iter().rev() {
            if sightings.back().is_none_or(|&(latest, _)| persists(time, latest))
                && let Ok((pose, origin)) = locate(&reading)
                && let Some(sighting) = self.sight(&reading, &Sensor { source, layer, geometry, pose, origin })
            {
                sightings.push_front((time, sighting));
            }
        }
        let Some(&(latest, _)) = sightings.back() else { return false };
        self.placed.retain(|&(time, _)| persists(time, latest));
        self.placed.extend(sightings);
        self.placed.drain(..self.placed.len().saturating_sub(QUEUE));
        true
    }

    fn sight(&mut self, reading: &Reading, sensor: &Sensor) -> Option<Sighting> {
        let Sensor { source, layer, .. } = sensor;
        let sighting = reading.sight(sensor);
        if let Err(error) = &sighting
            && self.settled.insert(Trouble::Malformed)
        {
            log::error!(
                "Ignoring a {:?} on {}, and any other that is malformed: {error}",
                source.data_type,
                source.topic
            );
        }
        let sighting = sighting.ok()?;
        if sighting.has_rays {
            self.settled.insert(Trouble::Height);
        } else if let Some((limit, height)) = sighting.beyond
            && (source.data_type == DataType::LaserScan || limit > HeightLimit::LayerMin)
            && self.settled.insert(Trouble::Height)
        {
            let key = match limit {
                HeightLimit::SourceMin => format!("{}.min_obstacle_height", source.name),
                HeightLimit::SourceMax => format!("{}.max_obstacle_height", source.name),
                HeightLimit::LayerMin => "min_obstacle_height".into(),
                HeightLimit::LayerMax => "max_obstacle_height".into(),
                HeightLimit::TopVoxel => "z_voxels".into(),
            };
            log::warn!("Nothing on {} marks: {}.{key} rules out a height of {height:.3} m", source.topic, layer.name);
        }
        Some(sighting)
    }

    /// Says so, if the sensor has been silent for longer than its `expected_update_rate`.
    pub fn overdue(&self, source: &SensorSource, now: Duration) -> Option<String> {
        let silence = self.placed.back().map_or(Duration::MAX, |(time, _)| now.abs_diff(*time));
        (source.longest_silence > 0.0 && silence.as_secs_f64() > source.longest_silence).then(|| {
            let cause = self.complaint.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
            format!("no usable reading has come on {} in the last {} s{cause}", source.topic, source.longest_silence)
        })
    }

    /// A wrong topic or `data_type` shows in no other way.
    pub fn warn_if_never_heard(&mut self, source: &SensorSource) {
        if self.settled.insert(Trouble::Silent) {
            log::warn!("Planning without a sensor: no {:?} has come on {} yet", source.data_type, source.topic);
        }
    }
}

fn enqueue(readings: &mut Timed<Reading>, reading: (Duration, Reading)) {
    readings.push_back(reading);
    while readings.len() > QUEUE
        || (readings.len() > 2 && readings.iter().map(|(_, reading)| reading.bytes()).sum::<usize>() > QUEUE_BYTES)
    {
        readings.pop_front();
    }
}

/// A reading's frame, and where its rays start.
fn locate(reading: &Reading, source: &SensorSource, tf: &Tf, frame: &str) -> Result<(Isometry3<f64>, Point3<f64>)> {
    let header = reading.header();
    let pose_of = |sensor| tf.lookup(frame, frame_name(sensor), nanoseconds(&header.stamp), Duration::ZERO);
    let pose = pose_of(&header.frame_id)?;
    let sensor = if source.sensor_frame.is_empty() { pose } else { pose_of(&source.sensor_frame)? };
    Ok((pose, sensor.translation.vector.into()))
}
