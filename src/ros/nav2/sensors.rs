//! The obstacle and voxel layers, from their sensors into the costmap.

use std::mem;

use anyhow::Result;

use super::feed::Feed;
use crate::costmap::{Observation, Sighting};
use crate::map::{Point, Pose, Window};
use crate::ros::decisions::Maps;
use crate::ros::runtime::{Clock, Node, Tf};
use crate::settings::nav2::{MAX_VOXELS, Nav2Config, SensorLayer};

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

pub struct Sensors {
    /// For each layer, one for each source.
    feeds: Vec<Vec<Feed>>,
    clearings: Vec<Clearing>,
    clock: Clock,
    tf: Tf,
}

impl Sensors {
    pub fn subscribe(node: &mut Node, layers: &[SensorLayer], tf: Tf) -> Result<Self> {
        let subscribe =
            |layer: &SensorLayer| layer.sources.iter().map(|source| Feed::subscribe(node, source)).collect();
        let feeds = layers.iter().map(subscribe).collect::<Result<_>>()?;
        Ok(Self { feeds, clearings: Vec::new(), clock: node.clock(), tf })
    }

    pub fn clear(&mut self, clearing: Clearing) {
        self.clearings.push(clearing);
    }

    pub fn has_clearings(&self) -> bool {
        !self.clearings.is_empty()
    }

    /// Forgets the readings as well as their marks.
    pub fn reset(&mut self) {
        self.feeds.iter_mut().flatten().for_each(Feed::reset);
        self.clear(Clearing { layers: Vec::new(), region: Region::Everywhere });
    }

    /// Clears what was asked, applies the newest readings, and returns the window of costs that may have changed.
    ///
    /// As in Nav2, the last reading is applied again after a clearing or a new map: what it shows is still there.
    pub fn update(&mut self, maps: &mut Maps, config: &Nav2Config, robot: Option<Pose>, map_changed: bool) -> Window {
        let (clearings, mut changed) = (mem::take(&mut self.clearings), Window::default());
        let Some(geometry) = maps.costmap().map(|map| *map.geometry()) else { return changed };
        for (index, (feeds, layer)) in self.feeds.iter_mut().zip(&config.layers.sensors).enumerate() {
            // Each level of a voxel layer is an obstacle layer of the costmap.
            let levels = (index * MAX_VOXELS..).take(MAX_VOXELS);
            let observed = |maps: &Maps, level| maps.costmap().map_or(0, |map| map.observed(level).area());
            let ours = clearings.iter().filter(|it| it.layers.is_empty() || it.layers.contains(&layer.name));
            let regions: Vec<_> =
                ours.map(|it| it.region).chain((!layer.enabled).then_some(Region::Everywhere)).collect();
            for level in levels.clone().filter(|_| !regions.is_empty()) {
                let is_forgotten = |point| regions.iter().any(|region| region.contains(point));
                let cells = Some(observed(maps, level)).filter(|&cells| cells > 0);
                let window = cells.and_then(|cells| maps.change(cells, |map| map.forget(level, is_forgotten)));
                changed = changed.union(window.unwrap_or_default());
            }
            if !layer.enabled {
                continue;
            }

            let mut has_news = map_changed || !regions.is_empty() || levels.clone().all(|it| observed(maps, it) == 0);
            for (feed, source) in feeds.iter_mut().zip(&layer.sources) {
                has_news |= feed.place((layer, source), &geometry, &self.tf, config);
            }
            let body = robot.filter(|_| layer.clears_footprint).map(|robot| outline(config, robot)).unwrap_or_default();
            for (height, level) in levels.enumerate() {
                let sightings = feeds.iter().flat_map(Feed::sightings).filter(|_| has_news);
                let seen = joined(sightings, height);
                if seen.is_some() || height == 0 || observed(maps, level) > 0 {
                    let (body, reveals_unknown) = (body.clone(), layer.reveals_unknown);
                    let observation = Observation { body, reveals_unknown, ..seen.unwrap_or_default() };
                    changed = changed.union(observe(maps, level, &observation).unwrap_or_default());
                }
            }
        }
        changed
    }

    /// Names a sensor that has been silent for longer than its `expected_update_rate`.
    pub fn overdue(&self, config: &Nav2Config) -> Option<String> {
        let enabled = self.feeds.iter().zip(&config.layers.sensors).filter(|(_, layer)| layer.enabled);
        let mut feeds = enabled.flat_map(|(feeds, layer)| feeds.iter().zip(&layer.sources));
        feeds.find_map(|(feed, source)| feed.overdue(source, self.clock.now()))
    }

    pub fn warn_of_silence(&mut self, config: &Nav2Config) {
        let enabled = self.feeds.iter_mut().zip(&config.layers.sensors).filter(|(_, layer)| layer.enabled);
        for (feed, source) in enabled.flat_map(|(feeds, layer)| feeds.iter_mut().zip(&layer.sources)) {
            feed.warn_if_never_heard(source);
        }
    }
}

/// All that the sightings show on one level.
fn joined<'a>(sightings: impl Iterator<Item = &'a Sighting>, level: usize) -> Option<Observation> {
    sightings.filter_map(|sighting| sighting.levels.get(&level).cloned()).reduce(|mut all, one| {
        all.rays.extend(one.rays);
        all.open_rays.extend(one.open_rays);
        all.hits.extend(one.hits);
        all
    })
}

/// Services wait while the costmap changes, and the last search loses its markers. So the rays are traced first.
fn observe(maps: &mut Maps, level: usize, observation: &Observation) -> Option<Window> {
    let difference = Some(maps.costmap()?.compare(level, observation)).filter(|it| !it.window.is_empty())?;
    maps.change(difference.window.area(), |map| map.apply(&difference))
}

/// The padded footprint of a robot at a pose.
pub fn outline(config: &Nav2Config, robot: Pose) -> Vec<Point> {
    config.robot.outline().into_iter().map(|corner| robot.transform(corner)).collect()
}
