//! Scans and clouds, from their messages to the ends of their rays.

use anyhow::{Context, Result, ensure};
use nalgebra::Point3;
use r2r::sensor_msgs::msg::{LaserScan, PointCloud2};
use r2r::std_msgs::msg::Header;

use crate::costmap::{Echo, Scan, Sensor, Sighting};

/// The `datatype` of a `sensor_msgs/PointField` in single precision.
const FLOAT32: u8 = 7;

pub enum Reading {
    Scan(LaserScan),
    Cloud(PointCloud2),
}

impl Reading {
    pub const fn header(&self) -> &Header {
        match self {
            Self::Scan(scan) => &scan.header,
            Self::Cloud(cloud) => &cloud.header,
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Scan(scan) => size_of_val(&*scan.ranges) + size_of_val(&*scan.intensities),
            Self::Cloud(cloud) => cloud.data.len(),
        }
    }

    /// What it shows, unless it is malformed.
    pub fn sight(&self, sensor: &Sensor) -> Result<Sighting> {
        match self {
            Self::Scan(LaserScan { range_min, range_max, angle_min, angle_increment, ranges, .. }) => {
                ensure!(range_min < range_max, "its range_max of {range_max} is not above its range_min");
                let (first_angle, angle_step) = (f64::from(*angle_min), f64::from(*angle_increment));
                let scan = Scan { first_angle, angle_step, valid: range_min.max(0.0)..*range_max, ranges };
                Ok(sensor.sight(scan.echoes(sensor.source.inf_is_valid)))
            }
            Self::Cloud(cloud) if cloud.width == 0 || cloud.height == 0 => Ok(Sighting::default()),
            Self::Cloud(cloud) => Ok(sensor.sight(echoes(cloud)?)),
        }
    }
}

fn echoes(cloud: &PointCloud2) -> Result<impl Iterator<Item = Echo>> {
    let [width, height, point_step, row_step] =
        [cloud.width, cloud.height, cloud.point_step, cloud.row_step].map(|number| number as usize);
    let offset = |name: &str| {
        let field = cloud.fields.iter().find(|field| field.name == name && field.datatype == FLOAT32);
        let offset = field.map(|field| field.offset as usize).filter(|offset| offset.saturating_add(4) <= point_step);
        offset.with_context(|| format!("its points have no float32 field {name}"))
    };
    let offsets = [offset("x")?, offset("y")?, offset("z")?];
    let (bytes, row) = (cloud.data.len(), width.saturating_mul(point_step));
    ensure!(row.saturating_mul(height) <= bytes, "its {width} x {height} points do not fit in its {bytes} bytes");
    // Nav2 never reads `row_step`, so drivers get away with a wrong one.
    let row_step = if row_step.saturating_mul(height) <= bytes { row_step.max(row) } else { row };

    let rows = cloud.data.chunks_exact(row_step).take(height);
    Ok(rows.flat_map(move |points| points[..row].chunks_exact(point_step)).map(move |point| {
        let coordinate = |at: usize| {
            let bytes = std::array::from_fn(|index| point[at + index]);
            f64::from(if cloud.is_bigendian { f32::from_be_bytes(bytes) } else { f32::from_le_bytes(bytes) })
        };
        Echo { point: Point3::from(offsets.map(coordinate)), is_hit: true }
    }))
}
