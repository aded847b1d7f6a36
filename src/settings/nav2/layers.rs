//! The costmap's `plugins` and `filters`.

use super::filters::Filter;
use super::reader::Reader;
use super::sensors::SensorLayer;
use super::{COSTMAP, INFLATION_SETTINGS, Nav2Error};
use crate::settings::Settings;

/// Nav2's default layers, in the order in which ours always apply.
const DEFAULT_PLUGINS: [(&str, &str); 3] =
    [("static_layer", "StaticLayer"), ("obstacle_layer", "ObstacleLayer"), ("inflation_layer", "InflationLayer")];

/// Where a costmap's obstacles come from. Relative topics are in the robot's namespace.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LayerConfig {
    pub map: StaticLayer,
    pub sensors: Vec<SensorLayer>,
    pub filters: Vec<Filter>,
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
                ("plugins", kind @ ("ObstacleLayer" | "VoxelLayer")) => {
                    let read =
                        |reader: &mut _| SensorLayer::read(reader, &section, name, enabled, kind == "VoxelLayer");
                    layers.sensors.extend(reader.unless_faulty_and_off(enabled, read));
                }
                ("filters", kind @ ("KeepoutFilter" | "SpeedFilter")) => {
                    let read = |reader: &mut _| Filter::read(reader, &section, name, enabled, kind == "KeepoutFilter");
                    layers.filters.extend(reader.unless_faulty_and_off(enabled, read));
                }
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
        let sources = self.sensors.iter().map(|layer| layer.sources.iter().map(|it| (&it.topic, it.data_type)));
        let sensors = sources.map(Iterator::collect::<Vec<_>>);
        let filters = self.filters.iter().map(Filter::endpoints);
        (&self.map, sensors.collect::<Vec<_>>(), filters.collect::<Vec<_>>())
    }
}

impl StaticLayer {
    fn read(reader: &mut Reader, section: &str) -> Self {
        let default_topic = reader.topic(COSTMAP, "map_topic", "map");
        Self {
            topic: reader.topic(section, "map_topic", &default_topic),
            latched: reader.value(section, "map_subscribe_transient_local", true),
            updates: reader.value(section, "subscribe_to_updates", false),
        }
    }
}
