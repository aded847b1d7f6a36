//! The keepout and speed filters.

use super::reader::{Reader, is_ros_name};

/// A filter, which takes a mask from the topic that its information names.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    /// Its name among the `filters`.
    pub name: String,
    pub enabled: bool,
    pub info_topic: String,
    pub kind: FilterKind,
}

/// What a filter does with its mask.
#[derive(Clone, Debug, PartialEq)]
pub enum FilterKind {
    Keepout {
        /// The highest cost of any zone while the robot is in a forbidden one.
        escape_cost: Option<u8>,
    },
    Speed {
        /// Where the limit goes.
        topic: String,
    },
}

impl Filter {
    pub(super) fn read(reader: &mut Reader, section: &str, name: &str, enabled: bool, is_keepout: bool) -> Self {
        let info_topic = reader.topic(section, "filter_info_topic", "");
        if info_topic.is_empty() {
            reader.object(&format!("{section}filter_info_topic"), "is missing");
        }
        if !is_ros_name(&format!("/{name}")) {
            reader.object(section.trim_end_matches('.'), "cannot be part of its service's name");
        }
        let kind = if is_keepout {
            let cost = reader.value(section, "lethal_override_cost", 252_u32).min(252) as u8;
            FilterKind::Keepout { escape_cost: reader.value(section, "override_lethal_cost", false).then_some(cost) }
        } else {
            reader.require(section, "enable_path_lookahead", false);
            FilterKind::Speed { topic: reader.topic(section, "speed_limit_topic", "speed_limit") }
        };
        Self { name: name.into(), enabled, info_topic, kind }
    }

    /// All that decides its topics and its service.
    pub(super) fn endpoints(&self) -> impl PartialEq {
        let out = if let FilterKind::Speed { topic } = &self.kind { Some(topic) } else { None };
        (&self.name, &self.info_topic, out)
    }
}
