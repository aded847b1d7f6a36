//! A site's traffic rules, as polygons on the map.

use std::path::Path;
use std::sync::Arc;

use super::field::{Field, SettingsError};
use super::footprint::{corners_in, crosses_itself, largest_circle};
use crate::map::{GridPoint, Point, Pose, area, edges};
use crate::value::Value;
use crate::yaml;

const MAX_ZONES: usize = 1000;
const MAX_CORNERS: usize = 256;
/// In metres from the frame's origin. It allows for UTM coordinates.
const MAX_EXTENT: f64 = 1e7;

/// What holds in a zone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// The whole body stays out.
    Keepout,
    /// The floor has this cost, from 1 to 99 as in a mask.
    Avoid(u8),
    /// The robot's origin never moves against this yaw.
    OneWay(f64),
}

/// A polygon with a rule.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    /// What messages call it.
    pub name: String,
    /// What holds in it.
    pub rule: Rule,
    /// Metres in the map's frame.
    pub polygon: Vec<Point>,
}

impl Zone {
    /// Its outline and, for a one-way zone, an arrow in its middle, as lines in metres.
    pub(crate) fn strokes(&self) -> Vec<(Point, Point)> {
        let mut strokes: Vec<_> = edges(&self.polygon).collect();
        if let Rule::OneWay(yaw) = self.rule {
            let plane: Vec<_> = self.polygon.iter().map(|&corner| GridPoint::from(corner - Point::default())).collect();
            let (centre, radius) = largest_circle(&plane, 0.0);
            let at = |(x, y)| Pose::new(centre.x, centre.y, yaw).transform(Point::new(x * radius, y * radius));
            strokes.extend([(-0.8, 0.0), (0.2, 0.5), (0.2, -0.5)].map(|tail| (at(tail), at((0.8, 0.0)))));
        }
        strokes
    }
}

/// The zones of a file. Where they overlap, the later one holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Zones {
    file: String,
    zones: Arc<[Zone]>,
}

impl Zones {
    /// Reads a YAML file.
    ///
    /// # Errors
    /// With the zone at fault, and the cause.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SettingsError> {
        let path = path.as_ref();
        let zones = yaml::read(path).map_err(|error| error.to_string()).and_then(|document| read(&document));
        let zones = zones.map_err(|cause| SettingsError::File { path: path.into(), cause })?;
        Ok(Self { file: path.display().to_string(), zones: zones.into() })
    }

    /// In the file's order.
    pub fn all(&self) -> &[Zone] {
        &self.zones
    }

    /// The same without the zone that has this index.
    pub(crate) fn without(&self, index: usize) -> Self {
        Self { file: self.file.clone(), zones: [&self.zones[..index], &self.zones[index + 1..]].concat().into() }
    }
}

fn read(document: &Value) -> Result<Vec<Zone>, String> {
    let list = match document.entries() {
        [(key, list)] if key == "zones" => list,
        _ => return Err("it must have one key, `zones`, with a list under it".into()),
    };
    if !matches!(list, Value::List(_)) && *list != "".into() {
        return Err("`zones` must be a list, with a `-` before each zone".into());
    } else if list.items().len() > MAX_ZONES {
        return Err(format!("{} zones are more than the limit of {MAX_ZONES}", list.items().len()));
    }
    let named = |(index, zone): (usize, &Value)| {
        let name = zone.get("name").map_or_else(|| format!("number {}", index + 1), Value::to_string);
        let (rule, polygon) = read_zone(zone).map_err(|cause| format!("zone `{name}`: {cause}"))?;
        Ok(Zone { name, rule, polygon })
    };
    list.items().iter().enumerate().map(named).collect()
}

fn read_zone(zone: &Value) -> Result<(Rule, Vec<Point>), String> {
    let number = |key| zone.get(key).and_then(f64::from_value);
    let kind = zone.get("kind").map(|kind| kind.to_string().to_lowercase().replace(['_', '-', ' '], ""));
    let (rule, own_key) = match kind.as_deref() {
        Some("keepout") => (Ok(Rule::Keepout), "kind"),
        Some("avoid") => {
            let cost = number("cost").filter(|cost| (1.0..=99.0).contains(cost) && cost.fract() == 0.0);
            (cost.map(|cost| Rule::Avoid(cost as u8)).ok_or("it needs a `cost`, a whole number from 1 to 99"), "cost")
        }
        Some("oneway") => {
            let yaw = number("yaw").filter(|yaw| yaw.abs() <= 6.3);
            (yaw.map(Rule::OneWay).ok_or("it needs a `yaw` in radians, from -6.3 to 6.3"), "yaw")
        }
        _ => return Err("it needs a `kind`: keepout, avoid or one_way".into()),
    };
    // A `-` that is left out joins two zones into one.
    for (index, (key, _)) in zone.entries().iter().enumerate() {
        if zone.entries()[..index].iter().any(|earlier| earlier.0 == *key) {
            return Err(format!("it has `{key}` twice"));
        } else if !["name", "kind", "polygon", own_key].contains(&key.as_str()) {
            return Err(format!("`{key}` is no key of this kind of zone"));
        }
    }
    let is_sized = |corners: &Vec<Point>| {
        (3..=MAX_CORNERS).contains(&corners.len()) && corners.iter().all(|at| at.x.hypot(at.y) <= MAX_EXTENT)
    };
    let polygon = zone.get("polygon").and_then(corners_in).filter(is_sized);
    let polygon =
        polygon.ok_or(format!("it needs a `polygon` of 3 to {MAX_CORNERS} corners in metres, as [[x, y], ...]"))?;
    let plane: Vec<_> = polygon.iter().map(|&corner| GridPoint::from(corner - polygon[0])).collect();
    if crosses_itself(&plane) {
        return Err("its sides cross; list the corners in order round it".into());
    } else if area(&plane) == 0.0 {
        return Err("its corners are all on one line".into());
    }
    Ok((rule?, polygon))
}

/// The setting is the file's name. It is read at once, so that a bad one is refused and changes nothing.
impl Field for Zones {
    fn expected() -> String {
        "a file's name".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        String::from_value(value).map(|file| Self { file, ..Self::default() })
    }

    fn loaded(self) -> Result<Self, SettingsError> {
        if self.file.is_empty() { Ok(self) } else { Self::load(&self.file) }
    }

    fn to_value(&self) -> Value {
        self.file.to_value()
    }
}
