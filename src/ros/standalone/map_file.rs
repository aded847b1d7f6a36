//! Publishes `map_file` as a map server would. The node then hears it like any other map.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Context, Result};
use r2r::nav_msgs::msg as nav;

use super::options::Options;
use crate::costmap::Costmap;
use crate::map::OccupancyGrid;
use crate::ros::common::convert;
use crate::ros::runtime::{Clock, LATCHED, Node};

pub const MAP_TOPIC: &str = "map";

pub struct MapFile(Rc<RefCell<State>>);

struct State {
    clock: Clock,
    /// The file's name, empty for none, and its frame.
    source: (String, String),
    unsent: Option<nav::OccupancyGrid>,
    /// Exists only while there is a file, so that the topic otherwise shows no publisher.
    publisher: Option<r2r::Publisher<nav::OccupancyGrid>>,
}

impl MapFile {
    pub fn serve(node: &mut Node) -> Self {
        let state = State { clock: node.clock(), source: Default::default(), unsent: None, publisher: None };
        let state = Rc::new(RefCell::new(state));
        let shared = Rc::clone(&state);
        node.after_spin(move |ros| {
            if let Err(error) = shared.borrow_mut().publish(ros) {
                log::error!("Cannot publish map_file: {error}");
            }
        });
        Self(state)
    }

    /// Loads the file if the options name another one than before.
    pub fn load(&self, options: &Options) -> Result<()> {
        let state = &mut *self.0.borrow_mut();
        let source = (options.map_file.clone(), options.global_frame.clone());
        if source != state.source && !options.map_file.is_empty() {
            let grid = OccupancyGrid::load(&options.map_file).context("map_file")?;
            Costmap::check(grid.geometry(), &options.settings.robot, &options.settings.inflation)
                .context("map_file")?;
            let header = state.clock.header(&options.global_frame);
            state.unsent = Some(convert::grid_message(header, grid.geometry(), grid.data().to_vec()));
        }
        state.source = source;
        Ok(())
    }
}

impl State {
    fn publish(&mut self, ros: &mut r2r::Node) -> r2r::Result<()> {
        if let Some(map) = self.unsent.take() {
            let publisher = self.publisher.take().map_or_else(|| ros.create_publisher(MAP_TOPIC, LATCHED), Ok)?;
            self.publisher.insert(publisher).publish(&map)?;
        }
        if let Some(publisher) = self.publisher.take_if(|_| self.source.0.is_empty()) {
            ros.destroy_publisher(publisher);
        }
        Ok(())
    }
}
