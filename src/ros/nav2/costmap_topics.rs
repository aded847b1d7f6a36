//! Publishes the costmap and the footprint: only to subscribers, and only what they do not have.

use std::mem;
use std::time::Instant;

use anyhow::Result;
use r2r::WrappedTypesupport;
use r2r::geometry_msgs::msg::{Point32, PolygonStamped};
use r2r::map_msgs::msg::OccupancyGridUpdate;
use r2r::nav_msgs::msg::OccupancyGrid;
use r2r::nav2_msgs::msg::Costmap;
use r2r::std_msgs::msg::Header;

use super::sensors::outline;
use crate::costmap::{CostView, to_occupancy};
use crate::map::Window;
use crate::ros::common::{SendUpdate, convert, distribution};
use crate::ros::runtime::{Clock, LATCHED, LIVE, Node, Publisher, Tf};
use crate::settings::nav2::Nav2Config;

pub struct CostmapTopics {
    clock: Clock,
    grid: Channel<OccupancyGrid>,
    raw: Channel<Costmap>,
    footprint: Publisher<PolygonStamped>,
}

impl CostmapTopics {
    pub fn new(node: &mut Node) -> Result<Self> {
        let updates = node.publisher("global_costmap/costmap_updates", LATCHED)?;
        let updates: SendUpdate = Box::new(move |header, costs, window| {
            updates.publish(&OccupancyGridUpdate {
                header,
                x: window.min.x,
                y: window.min.y,
                width: window.width() as u32,
                height: window.height() as u32,
                data: convert::costs_in(costs, window).map(to_occupancy).collect(),
            });
        });
        let raw_updates = distribution::raw_updates(node, "global_costmap/costmap_raw_updates")?;
        Ok(Self {
            clock: node.clock(),
            grid: Channel::new(
                node.publisher("global_costmap/costmap", LATCHED)?,
                convert::costmap_message,
                Some(updates),
            ),
            raw: Channel::new(
                node.publisher("global_costmap/costmap_raw", LATCHED)?,
                convert::raw_costmap_message,
                raw_updates,
            ),
            footprint: node.publisher("global_costmap/published_footprint", LIVE)?,
        })
    }

    /// Notes that costs have changed.
    pub fn note(&mut self, changed: Window) {
        for unsent in [&mut self.grid.unsent, &mut self.raw.unsent] {
            *unsent = unsent.union(changed);
        }
    }

    pub fn publish_costs(&mut self, costs: CostView, config: &Nav2Config) {
        self.grid.publish(&self.clock, costs, config);
        self.raw.publish(&self.clock, costs, config);
    }

    /// The stamp is the robot's transform's, because subscribers look that up.
    pub fn publish_footprint(&self, tf: &Tf, config: &Nav2Config) {
        if self.footprint.subscribers() > 0
            && let Ok((robot, time)) = tf.latest(&config.map_frame, &config.robot_base_frame)
        {
            let mut message = PolygonStamped { header: self.clock.header(&config.map_frame), ..Default::default() };
            message.header.stamp = time.map_or(message.header.stamp, |time| r2r::Clock::to_builtin_time(&time));
            let corners = outline(config, robot).into_iter();
            message.polygon.points = corners.map(|at| Point32 { x: at.x as f32, y: at.y as f32, z: 0.0 }).collect();
            self.footprint.publish(&message);
        }
    }
}

/// One form of the costmap, with its updates.
struct Channel<M: WrappedTypesupport> {
    whole: Publisher<M>,
    message: fn(Header, CostView) -> M,
    updates: Option<SendUpdate>,
    /// How many subscribers have had the whole costmap.
    served: usize,
    unsent: Window,
    sent: Instant,
}

impl<M: WrappedTypesupport + 'static> Channel<M> {
    fn new(whole: Publisher<M>, message: fn(Header, CostView) -> M, updates: Option<SendUpdate>) -> Self {
        Self { whole, message, updates, served: 0, unsent: Window::default(), sent: Instant::now() }
    }

    fn publish(&mut self, clock: &Clock, costs: CostView, config: &Nav2Config) {
        let subscribers = if config.publish_frequency > 0.0 { self.whole.subscribers() } else { 0 };
        let has_changed = !self.unsent.is_empty();
        // A volatile subscriber gets nothing that was latched.
        let has_joined = subscribers > mem::replace(&mut self.served, subscribers);
        let is_due =
            subscribers > 0 && has_changed && self.sent.elapsed().as_secs_f64() * config.publish_frequency >= 1.0;
        if !(has_joined || is_due) {
            return;
        }
        let (header, all) = (clock.header(&config.map_frame), costs.geometry().window());
        // A new map, which may have another geometry, changes every cell.
        let window = mem::take(&mut self.unsent).intersection(all);
        let updates =
            self.updates.as_ref().filter(|_| !(has_joined || window == all || config.always_send_full_costmap));
        match updates {
            Some(send) => send(header, costs, window),
            None => self.whole.publish(&(self.message)(header, costs)),
        }
        self.sent = Instant::now();
    }
}
