//! Reads keys, and keeps account of which were used and what was wrong with them.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use super::Nav2Error;
use crate::settings::field::{Field, parse};
use crate::settings::{Descriptor, Settings, Value};

/// Seconds, metres and rates alike.
pub const AMOUNTS: RangeInclusive<f64> = 0.0..=1e6;

/// A `section` is the start of a key, with its final dot.
pub struct Reader {
    given: BTreeMap<String, Value>,
    pub parameters: BTreeMap<String, (Descriptor, Value)>,
    pub objections: Vec<String>,
}

impl Reader {
    pub fn new(given: &BTreeMap<String, Value>) -> Self {
        Self { given: given.clone(), parameters: BTreeMap::new(), objections: Vec::new() }
    }

    /// A key's value, without counting it as read.
    pub fn given(&self, key: &str) -> Option<&Value> {
        self.given.get(key)
    }

    /// Takes the `wanted` settings from a section.
    pub fn settings(&mut self, section: &str, wanted: &[&str], settings: &mut Settings) -> Result<(), Nav2Error> {
        for descriptor in Settings::DESCRIPTORS.iter().filter(|descriptor| wanted.contains(&descriptor.name)) {
            let key = format!("{section}{}", descriptor.name);
            if let Some(value) = self.given.get(&key) {
                settings.set(descriptor.name, value).map_err(|cause| Nav2Error { section: section.into(), cause })?;
            }
            self.parameters.extend(settings.get(descriptor.name).map(|value| (key, (descriptor.clone(), value))));
        }
        Ok(())
    }

    pub fn value<T: Field>(&mut self, section: &str, name: &'static str, default: T) -> T {
        self.within(section, name, default, None)
    }

    /// A number that is not negative. Nav2 takes any, and people write -1 for none and `.inf` for no limit.
    pub fn amount(&mut self, section: &str, name: &'static str, default: f64) -> f64 {
        self.clamp(section, name, AMOUNTS);
        self.within(section, name, default, Some(AMOUNTS))
    }

    /// Brings a given number into a range, before it is read.
    pub fn clamp(&mut self, section: &str, name: &str, range: RangeInclusive<f64>) {
        if let Some(value) = self.given.get_mut(&format!("{section}{name}"))
            && let Some(number) = f64::from_value(value).filter(|number| !range.contains(number))
        {
            *value = Value::Double(number.clamp(*range.start(), *range.end()));
        }
    }

    /// A name, for which empty text means the default.
    pub fn name(&mut self, section: &str, name: &'static str, default: &str) -> String {
        let text = self.value(section, name, default.to_owned());
        if text.is_empty() { default.into() } else { text }
    }

    /// A topic. Nav2's launch file puts the robot's namespace in place of `<robot_namespace>`.
    pub fn topic(&mut self, section: &str, name: &'static str, default: &str) -> String {
        let topic = self.name(section, name, default).replace("<robot_namespace>/", "");
        if !topic.is_empty() && !is_ros_name(topic.trim_start_matches("~/")) {
            self.object(&format!("{section}{name}"), format!("is `{topic}`, which is no topic's name"));
        }
        topic
    }

    /// A plugin's package and class, joined by `::` even where the file has Humble's `/`.
    pub fn class(&mut self, section: &str, default: &str) -> String {
        self.name(section, "plugin", default).replace('/', "::")
    }

    /// A layer's `enabled`. From Kilted on, the stock file leaves it to the launch file, where it is on by default.
    pub fn switch(&mut self, section: &str) -> bool {
        if let Some(value) = self.given.get_mut(&format!("{section}enabled"))
            && matches!(value.to_string().as_str(), "KEEPOUT_ZONE_ENABLED" | "SPEED_ZONE_ENABLED")
        {
            *value = Value::Bool(true);
        }
        self.value(section, "enabled", true)
    }

    /// Objects unless a key has the one value that the server supports.
    pub fn require(&mut self, section: &str, name: &'static str, supported: impl Field + Copy + PartialEq + Display) {
        if self.value(section, name, supported) != supported {
            self.object(&format!("{section}{name}"), format!("must be {supported}"));
        }
    }

    /// Reads a layer. One that is switched off is left out if it cannot be honoured, and raises no objection.
    pub fn unless_faulty_and_off<T>(&mut self, enabled: bool, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let before = self.objections.len();
        let layer = read(self);
        (enabled || self.objections.drain(before..).count() == 0).then_some(layer)
    }

    pub fn object(&mut self, key: &str, reason: impl Display) {
        self.objections.push(format!("{key} {reason}"));
    }

    /// The keys that nothing has read. The node itself takes care of `use_sim_time`.
    pub fn ignored(&self) -> Vec<String> {
        let is_unread = |key: &&String| !self.parameters.contains_key(*key) && !key.ends_with("use_sim_time");
        self.given.keys().filter(is_unread).cloned().collect()
    }

    fn within<T: Field>(
        &mut self,
        section: &str,
        name: &'static str,
        default: T,
        range: Option<RangeInclusive<f64>>,
    ) -> T {
        let key = format!("{section}{name}");
        let given = self.given.get(&key).map(|value| parse(name, range.clone(), value)).transpose();
        let given = given.inspect_err(|error| self.objections.push(format!("{section}{error}")));
        let value = given.ok().flatten().unwrap_or(default);
        self.parameters.insert(key, (Descriptor { name, description: "As in Nav2.", range }, value.to_value()));
        value
    }
}

pub fn is_ros_name(name: &str) -> bool {
    let is_token = |token: &str| {
        token.starts_with(|first: char| !first.is_ascii_digit())
            && token.chars().all(|letter| letter.is_ascii_alphanumeric() || "_{}".contains(letter))
    };
    name.strip_prefix('/').unwrap_or(name).split('/').all(is_token)
}

impl Field for Vec<String> {
    fn expected() -> String {
        "a list of names".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::List(items) = value else { return None };
        // ROS cannot pass an empty list, so people write [""].
        Some(items.iter().map(Value::to_string).filter(|name| !name.is_empty()).collect())
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(|name| name.as_str().into()).collect())
    }
}
