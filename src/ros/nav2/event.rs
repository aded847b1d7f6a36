//! What the spinning thread passes to the server's worker.

use std::mem;
use std::sync::Arc;

use r2r::nav2_msgs::msg::CostmapFilterInfo;

use super::sensors::Clearing;
use crate::ros::common::Job;
use crate::ros::decisions::{FramedGrid, MapChange};
use crate::ros::runtime::worker;
use crate::settings::nav2::Nav2Config;

pub enum Event {
    Config(Arc<Nav2Config>),
    Active(bool),
    /// Forget what the sensors have seen, and the last route.
    Reset,
    Map(MapChange),
    /// For the filter with this index.
    FilterInfo(usize, CostmapFilterInfo),
    Mask(usize, FramedGrid),
    Clear(Clearing),
    Job(Job),
}

impl worker::Event for Event {
    fn supersedes(&self, older: &Self) -> bool {
        match (self, older) {
            (Self::Map(new), Self::Map(old)) => new.supersedes(old),
            (Self::Mask(new, _), Self::Mask(old, _)) | (Self::FilterInfo(new, _), Self::FilterInfo(old, _)) => {
                new == old
            }
            (Self::Clear(new), Self::Clear(old)) => new == old,
            (Self::Job(new), Self::Job(old)) => new.supersedes(old),
            _ => mem::discriminant(self) == mem::discriminant(older),
        }
    }

    fn is_request(&self) -> bool {
        matches!(self, Self::Job(_))
    }
}
