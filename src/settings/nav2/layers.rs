//! The costmap's `plugins` and `filters`.

use std::ops::RangeInclusive;

use super::reader::Reader;
use super::{COSTMAP, INFLATION_SETTINGS, Nav2Error};
use crate::settings::Settings;

/// Nav2's default layers, in the order in which ours always apply.
const DEFAULT_PLUGINS: [(&str, &str); 3] =
    [("static_layer", "StaticLayer"), ("obstacle_layer", "ObstacleLayer"), ("inflation_layer", "InflationLayer")];

/// Where a costmap's obstacles come from. Relative topics are in the robot's namespace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LayerConfig {
    pub map: StaticLayer,
    pub scans: Vec<ScanLayer>,
    pub keepouts: Vec<KeepoutLayer>,
}

/// Nav2's `StaticLayer`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StaticLayer {
    pub topic: String,
    /// Whether the subscription is transient-local.
    pub latched: bool,
    /// Whether to follow the topic's `_updates`.
    pub updates: bool,
}

/// Nav2's `ObstacleLayer`.
#[derive(Clone, Debug, PartialEq)]
pub struct ScanLayer {
    /// Its name among the `plugins`.
    pub name: String,
    pub enabled: bool,
    /// Whether what lies under the robot is cleared.
    pub clears_footprint: bool,
    /// Whether cleared cells that the map does not know become free.
    pub reveals_unknown: bool,
    /// The heights at which a hit is an obstacle.
    pub heights: RangeInclusive<f64>,
    pub sources: Vec<LaserConfig>,
}

/// One laser of an obstacle layer. Lengths are in metres and times in seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct LaserConfig {
    pub topic: String,
    /// The frame that rays start from; empty for the scan's own.
    pub sensor_frame: String,
    /// The distances at which hits mark, if they do.
    pub marking: Option<RangeInclusive<f64>>,
    /// The stretch of each ray that clears, if they do.
    pub clearing: Option<RangeInclusive<f64>>,
    /// A ray that ends at another height neither marks nor clears.
    pub heights: RangeInclusive<f64>,
    /// Whether an infinite range means that nothing is in reach.
    pub inf_is_valid: bool,
    /// How long a scan counts after a newer one has come.
    pub persistence: f64,
    /// The longest silence before planning stops; 0 for no limit.
    pub longest_silence: f64,
}

/// Nav2's `KeepoutFilter`.
#[derive(Clone, Debug, PartialEq)]
pub struct KeepoutLayer {
    /// The topic that names the mask's topic.
    pub info_topic: String,
    pub enabled: bool,
    /// The highest cost of any zone while the robot is in a forbidden one.
    pub escape_cost: Option<u8>,
}

impl LayerConfig {
    /// Reads the layers, and the inflation layer's part of the `settings`.
    pub(super) fn read(reader: &mut Reader, settings: &mut Settings) -> Result<Self, Nav2Error> {
        let (mut layers, mut classes) = (Self::default(), Vec::new());
        let plugins = reader.value(COSTMAP, "plugins", DEFAULT_PLUGINS.map(|(name, _)| name.to_owned()).to_vec());
        let filters = reader.value(COSTMAP, "filters", Vec::<String>::new());
        for (list, name) in
            plugins.iter().map(|name| ("plugins", name)).chain(filters.iter().map(|name| ("filters", name)))
        {
            let section = format!("{COSTMAP}{name}.");
            let default = DEFAULT_PLUGINS.iter().find(|(default, _)| default == name);
            let class = reader.class(&section, default.map_or("missing", |(_, class)| class));
            let enabled = reader.value(&section, "enabled", true);
            let is_first = !classes.contains(&class);
            match (list, class.as_str()) {
                ("plugins", "ObstacleLayer") => layers.scans.push(ScanLayer::read(reader, &section, name, enabled)),
                ("filters", "KeepoutFilter") => layers.keepouts.push(KeepoutLayer::read(reader, &section, enabled)),
                _ if !enabled => continue,
                ("plugins", "StaticLayer") if is_first => layers.map = StaticLayer::read(reader, &section),
                ("plugins", "InflationLayer") if is_first => {
                    (settings.inflation.inflation_radius, settings.inflation.cost_scaling_factor) = (0.55, 10.0);
                    reader.settings(&section, &INFLATION_SETTINGS, settings)?;
                }
                _ => {
                    let which = if is_first { "" } else { "a second " };
                    reader.object(
                        &format!("{section}plugin"),
                        format!("is {which}{class}, which cannot be among the {list}"),
                    );
                }
            }
            classes.push(class);
        }
        if layers.map.topic.is_empty() {
            reader.object(&format!("{COSTMAP}plugins"), "must include a StaticLayer");
        }
        if !classes.iter().filter_map(|class| DEFAULT_PLUGINS.iter().position(|(_, known)| known == class)).is_sorted()
        {
            reader.overruled.push(format!("the order of {COSTMAP}plugins"));
        }
        Ok(layers)
    }

    /// All that decides what a server subscribes to.
    pub fn subscriptions(&self) -> impl PartialEq {
        let lasers =
            self.scans.iter().map(|layer| layer.sources.iter().map(|source| &source.topic).collect::<Vec<_>>());
        let filters = self.keepouts.iter().map(|filter| &filter.info_topic);
        (&self.map, lasers.collect::<Vec<_>>(), filters.collect::<Vec<_>>())
    }
}

impl StaticLayer {
    fn read(reader: &mut Reader, section: &str) -> Self {
        let default_topic = reader.name(COSTMAP, "map_topic", "map");
        Self {
            topic: reader.name(section, "map_topic", &default_topic),
            latched: reader.value(section, "map_subscribe_transient_local", true),
            updates: reader.value(section, "subscribe_to_updates", false),
        }
    }
}

impl ScanLayer {
    fn read(reader: &mut Reader, section: &str, name: &str, enabled: bool) -> Self {
        let method = reader.value(section, "combination_method", 1_u32);
        if enabled && !matches!(method, 1 | 2) {
            reader.object(&format!("{section}combination_method"), "must be 1 or 2: scans never erase the map's walls");
        }
        let mut sources = Vec::new();
        for source in reader.value(section, "observation_sources", String::new()).split_whitespace() {
            let section = format!("{section}{source}.");
            match reader.name(&section, "data_type", "LaserScan").as_str() {
                "LaserScan" => sources.push(LaserConfig::read(reader, &section, source)),
                other if enabled => reader.object(&format!("{section}data_type"), format!("is {other}, not LaserScan")),
                _ => {}
            }
        }
        Self {
            name: name.into(),
            enabled,
            clears_footprint: reader.value(section, "footprint_clearing_enabled", true),
            reveals_unknown: method == 1,
            heights: heights(reader, section, 2.0),
            sources,
        }
    }
}

impl LaserConfig {
    fn read(reader: &mut Reader, section: &str, name: &str) -> Self {
        let marking =
            reader.amount(section, "obstacle_min_range", 0.0)..=reader.amount(section, "obstacle_max_range", 2.5);
        let clearing =
            reader.amount(section, "raytrace_min_range", 0.0)..=reader.amount(section, "raytrace_max_range", 3.0);
        Self {
            topic: reader.name(section, "topic", name),
            sensor_frame: reader.name(section, "sensor_frame", ""),
            marking: reader.value(section, "marking", true).then_some(marking),
            clearing: reader.value(section, "clearing", false).then_some(clearing),
            heights: heights(reader, section, 0.0),
            inf_is_valid: reader.value(section, "inf_is_valid", false),
            persistence: reader.amount(section, "observation_persistence", 0.0),
            longest_silence: reader.amount(section, "expected_update_rate", 0.0),
        }
    }
}

impl KeepoutLayer {
    fn read(reader: &mut Reader, section: &str, enabled: bool) -> Self {
        let info_topic = reader.name(section, "filter_info_topic", "");
        if enabled && info_topic.is_empty() {
            reader.object(&format!("{section}filter_info_topic"), "is missing");
        }
        let cost = reader.value(section, "lethal_override_cost", 252_u32).min(252) as u8;
        Self { info_topic, enabled, escape_cost: reader.value(section, "override_lethal_cost", false).then_some(cost) }
    }
}

fn heights(reader: &mut Reader, section: &str, highest: f64) -> RangeInclusive<f64> {
    reader.value(section, "min_obstacle_height", 0.0)..=reader.value(section, "max_obstacle_height", highest)
}
