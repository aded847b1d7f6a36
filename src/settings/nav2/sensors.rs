//! The obstacle and voxel layers, and their sources.

use std::ops::RangeInclusive;

use super::reader::Reader;

/// The most voxels that Nav2 keeps above a cell.
pub const MAX_VOXELS: usize = 16;

/// Nav2's `ObstacleLayer` or `VoxelLayer`.
#[derive(Clone, Debug, PartialEq)]
pub struct SensorLayer {
    /// Its name among the `plugins`.
    pub name: String,
    pub enabled: bool,
    /// Whether what lies under the robot is cleared.
    pub clears_footprint: bool,
    /// Whether cleared cells that the map does not know become free.
    pub reveals_unknown: bool,
    /// The heights at which a hit is an obstacle.
    pub heights: RangeInclusive<f64>,
    pub voxels: Option<Voxels>,
    pub sources: Vec<SensorSource>,
}

/// The levels of a voxel layer, in metres. A ray clears only the levels that it passes through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Voxels {
    pub bottom: f64,
    pub thickness: f64,
    pub count: usize,
}

/// The message that a sensor sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataType {
    LaserScan,
    PointCloud2,
}

/// One sensor of a layer. Lengths are in metres and times in seconds.
#[derive(Clone, Debug, PartialEq)]
pub struct SensorSource {
    /// Its name among the `observation_sources`.
    pub name: String,
    pub topic: String,
    pub data_type: DataType,
    /// The frame that rays start from; empty for the message's own.
    pub sensor_frame: String,
    /// The distances at which hits mark, if they do.
    pub marking: Option<RangeInclusive<f64>>,
    /// The stretch of each ray that clears, if they do.
    pub clearing: Option<RangeInclusive<f64>>,
    /// A ray that ends at another height neither marks nor clears.
    pub heights: RangeInclusive<f64>,
    /// Whether an infinite range means that nothing is in reach.
    pub inf_is_valid: bool,
    /// How long a reading counts after a newer one has come.
    pub persistence: f64,
    /// The longest silence before planning stops; 0 for no limit.
    pub longest_silence: f64,
}

impl SensorLayer {
    pub(super) fn read(reader: &mut Reader, section: &str, name: &str, enabled: bool, has_voxels: bool) -> Self {
        let method = reader.value(section, "combination_method", 1_u32);
        if !matches!(method, 1 | 2) {
            reader.object(&format!("{section}combination_method"), "must be 1 or 2: scans never erase the map's walls");
        }
        let voxels = has_voxels.then(|| Voxels::read(reader, section));
        // One ray leaves all other voxels of a column unknown.
        let sees_enough =
            voxels.is_none_or(|it| it.count <= reader.value(section, "unknown_threshold", 15_u32) as usize + 1);

        let names = reader.value(section, "observation_sources", String::new());
        let source = |name| SensorSource::read(reader, &format!("{section}{name}."), name, has_voxels);
        let sources = names.split_whitespace().map(source).collect();
        Self {
            name: name.into(),
            enabled,
            clears_footprint: reader.value(section, "footprint_clearing_enabled", true),
            reveals_unknown: method == 1 && sees_enough,
            heights: heights(reader, section, 2.0),
            voxels,
            sources,
        }
    }
}

impl Voxels {
    fn read(reader: &mut Reader, section: &str) -> Self {
        reader.require(section, "mark_threshold", 0_u32);
        Self {
            bottom: reader.value(section, "origin_z", 0.0),
            thickness: reader.amount(section, "z_resolution", 0.2).max(1e-6),
            count: (reader.value(section, "z_voxels", 10_u32) as usize).clamp(1, MAX_VOXELS),
        }
    }
}

impl SensorSource {
    fn read(reader: &mut Reader, section: &str, name: &str, has_voxels: bool) -> Self {
        let data_type = match reader.name(section, "data_type", "LaserScan").as_str() {
            "LaserScan" => DataType::LaserScan,
            "PointCloud2" if !has_voxels => DataType::PointCloud2,
            other => {
                let layer = if has_voxels { "a VoxelLayer" } else { "an ObstacleLayer" };
                reader.object(&format!("{section}data_type"), format!("is {other} in {layer}"));
                DataType::PointCloud2
            }
        };
        if data_type == DataType::PointCloud2 && reader.name(section, "transport_type", "raw") != "raw" {
            reader.object(&format!("{section}transport_type"), "must be raw");
        }
        let marking =
            reader.amount(section, "obstacle_min_range", 0.0)..=reader.amount(section, "obstacle_max_range", 2.5);
        let clearing =
            reader.amount(section, "raytrace_min_range", 0.0)..=reader.amount(section, "raytrace_max_range", 3.0);
        Self {
            name: name.into(),
            topic: reader.topic(section, "topic", name),
            data_type,
            sensor_frame: reader.name(section, "sensor_frame", ""),
            marking: reader.value(section, "marking", true).then_some(marking),
            clearing: reader.value(section, "clearing", false).then_some(clearing),
            heights: heights(reader, section, 0.0),
            inf_is_valid: data_type == DataType::LaserScan && reader.value(section, "inf_is_valid", false),
            persistence: reader.amount(section, "observation_persistence", 0.0),
            longest_silence: reader.amount(section, "expected_update_rate", 0.0),
        }
    }
}

fn heights(reader: &mut Reader, section: &str, highest: f64) -> RangeInclusive<f64> {
    reader.value(section, "min_obstacle_height", 0.0)..=reader.value(section, "max_obstacle_height", highest)
}
