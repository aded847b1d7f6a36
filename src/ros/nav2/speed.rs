//! The speed filters, which tell the controller the limit where the robot is.

use std::collections::BTreeMap;

use anyhow::Result;
use r2r::nav2_msgs::msg::{CostmapFilterInfo, SpeedLimit};
use r2r::std_msgs::msg::Header;

use super::filters::Masks;
use crate::map::{OccupancyGrid, Pose};
use crate::ros::runtime::{LIVE, Node, Publisher};
use crate::settings::nav2::{Filter, FilterKind};

// The types of a filter's information.
const PERCENT: u8 = 1;
const ABSOLUTE: u8 = 2;
const NO_LIMIT: f64 = 0.0;

struct SpeedFilter {
    publisher: Publisher<SpeedLimit>,
    info: Option<CostmapFilterInfo>,
    /// The last limit that was sent, and whether it was in per cent.
    sent: (f64, bool),
    /// How many subscribers have had it.
    served: usize,
}

/// By the filter's index.
pub struct SpeedFilters(BTreeMap<usize, SpeedFilter>);

impl SpeedFilters {
    pub fn new(node: &mut Node, filters: &[Filter]) -> Result<Self> {
        let mut all = BTreeMap::new();
        for (index, filter) in filters.iter().enumerate() {
            if let FilterKind::Speed { topic } = &filter.kind {
                let publisher = node.publisher(topic, LIVE)?;
                all.insert(index, SpeedFilter { publisher, info: None, sent: (NO_LIMIT, false), served: 0 });
            }
        }
        Ok(Self(all))
    }

    pub fn receive(&mut self, index: usize, info: CostmapFilterInfo) {
        match self.0.get_mut(&index) {
            Some(filter) if matches!(info.type_, PERCENT | ABSOLUTE) => filter.info = Some(info),
            Some(_) => log::error!("Ignoring a speed filter's information: its type is {}, not 1 or 2", info.type_),
            None => {}
        }
    }

    /// Publishes the limits that have changed, or that a new subscriber has missed.
    pub fn update(&mut self, filters: &[Filter], masks: &Masks, robot: Option<Pose>, header: &Header) {
        for (&index, filter) in &mut self.0 {
            let Some(info) = &filter.info else { continue };
            let here = || limit_at(masks.get(index)?, info, robot?);
            let limit = if filters[index].enabled { here() } else { Some(NO_LIMIT) };
            let wanted = limit.map_or(filter.sent, |limit| (limit, limit != NO_LIMIT && info.type_ == PERCENT));
            let subscribers = filter.publisher.subscribers();
            if wanted != filter.sent || (subscribers > filter.served && wanted.0 != NO_LIMIT) {
                let (speed_limit, percentage) = wanted;
                filter.publisher.publish(&SpeedLimit { header: header.clone(), percentage, speed_limit });
            }
            (filter.sent, filter.served) = (wanted, subscribers);
        }
    }
}

/// As in Nav2, nothing off the mask or on its unknown cells, where the last limit holds.
fn limit_at(mask: &OccupancyGrid, info: &CostmapFilterInfo, robot: Pose) -> Option<f64> {
    let value = mask.data()[mask.geometry().index(mask.geometry().cell_at(robot.position)?)];
    let limit = f64::from(value) * f64::from(info.multiplier) + f64::from(info.base);
    let most = if info.type_ == PERCENT { 100.0 } else { f64::MAX };
    match value {
        OccupancyGrid::UNKNOWN => None,
        OccupancyGrid::FREE => Some(NO_LIMIT),
        _ => Some(if (0.0..=most).contains(&limit) { limit } else { NO_LIMIT }),
    }
}
