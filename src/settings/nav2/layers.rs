//! The costmap's `plugins` and `filters`.

use super::filters::Filter;
use super::reader::Reader;
use super::sensors::SensorLayer;
use super::{COSTMAP, INFLATION_SETTINGS, Nav2Error};
use crate::settings::Settings;

const DEFAULT_PLUGINS: [(&str, &str); 3] = [
    ("static_layer", "nav2_costmap_2d::StaticLayer"),
    ("obstacle_layer", "nav2_costmap_2d::ObstacleLayer"),
    ("inflation_layer", "nav2_costmap_2d::InflationLayer"),
];

/// The order in which our layers always apply.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Map,
    Sensors,
    Inflation,
}

/// Where a costmap's obstacles come from. Relative topics are in the robot's namespace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LayerConfig {
    pub map: StaticLayer,
    pub sensors: Vec<SensorLayer>,
    pub filters: Vec<Filter>,
    /// Whether the file's order gives other costs than ours.
    pub is_reordered: bool,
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

impl LayerConfig {
    /// Reads the layers, and the inflation layer's part of the `settings`.
    pub(super) fn read(reader: &mut Reader, settings: &mut Settings) -> Result<Self, Nav2Error> {
        let (mut layers, mut stages) = (Self::default(), Vec::new());
        let plugins = reader.value(COSTMAP, "plugins", DEFAULT_PLUGINS.map(|(name, _)| name.to_owned()).to_vec());
        let filters = reader.value(COSTMAP, "filters", Vec::<String>::new());
        for (list, name) in
            plugins.iter().map(|name| ("plugins", name)).chain(filters.iter().map(|name| ("filters", name)))
        {
            let section = format!("{COSTMAP}{name}.");
            let default = DEFAULT_PLUGINS.iter().find(|(default, _)| default == name);
            let class = reader.class(&section, default.map_or("missing", |(_, class)| class));
            let enabled = reader.switch(&section);
            let stage = match (list, class.strip_prefix("nav2_costmap_2d::").unwrap_or_default()) {
                ("plugins", kind @ ("ObstacleLayer" | "VoxelLayer")) => {
                    let read =
                        |reader: &mut _| SensorLayer::read(reader, &section, name, enabled, kind == "VoxelLayer");
                    layers.sensors.extend(reader.unless_faulty_and_off(enabled, read));
                    Some(Stage::Sensors)
                }
                ("filters", kind @ "KeepoutFilter") | (_, kind @ "SpeedFilter") => {
                    let read = |reader: &mut _| Filter::read(reader, &section, name, enabled, kind == "KeepoutFilter");
                    layers.filters.extend(reader.unless_faulty_and_off(enabled, read));
                    None
                }
                _ if !enabled => None,
                ("plugins", "StaticLayer") if !stages.contains(&Stage::Map) => {
                    layers.map = StaticLayer::read(reader, &section);
                    Some(Stage::Map)
                }
                ("plugins", "InflationLayer" | "LegacyInflationLayer") if !stages.contains(&Stage::Inflation) => {
                    (settings.inflation.inflation_radius, settings.inflation.cost_scaling_factor) = (0.55, 10.0);
                    reader.settings(&section, &INFLATION_SETTINGS, settings)?;
                    if reader.value(&section, "custom_inscribed_radius", -1.0) >= 0.0 {
                        reader.object(&format!("{section}custom_inscribed_radius"), "must be -1");
                    }
                    Some(Stage::Inflation)
                }
                (_, kind) => {
                    let is_second = list == "plugins" && matches!(kind, "StaticLayer" | "InflationLayer");
                    let which = if is_second { "a second " } else { "" };
                    reader.object(&format!("{section}plugin"), format!("is {which}{class} among the {list}"));
                    None
                }
            };
            stages.extend(stage.filter(|_| enabled));
        }
        if !stages.contains(&Stage::Map) {
            reader.object(&format!("{COSTMAP}plugins"), "must include a StaticLayer");
        }
        // Otherwise the map overwrites the layers before it.
        if reader.value(COSTMAP, "use_maximum", false) {
            stages = stages.into_iter().map(|stage| stage.max(Stage::Sensors)).collect();
        }
        layers.is_reordered = !stages.is_sorted();
        Ok(layers)
    }

    /// All that decides what a server subscribes to.
    pub fn subscriptions(&self) -> impl PartialEq {
        let sources = self.sensors.iter().map(|layer| layer.sources.iter().map(|it| (&it.topic, it.data_type)));
        let sensors = sources.map(Iterator::collect::<Vec<_>>);
        let filters = self.filters.iter().map(Filter::endpoints);
        (&self.map, sensors.collect::<Vec<_>>(), filters.collect::<Vec<_>>())
    }
}

impl StaticLayer {
    fn read(reader: &mut Reader, section: &str) -> Self {
        reader.require(section, "footprint_clearing_enabled", false);
        let default_topic = reader.topic(COSTMAP, "map_topic", "map");
        Self {
            topic: reader.topic(section, "map_topic", &default_topic),
            latched: reader.value(section, "map_subscribe_transient_local", true),
            updates: reader.value(section, "subscribe_to_updates", false),
        }
    }
}
