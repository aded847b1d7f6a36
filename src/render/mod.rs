//! Pictures of costmaps, searches and paths.

mod animation;
mod axes;
mod canvas;
mod cells;
mod figure;
mod footer;
mod picture;
mod site;

use canvas::Colour;
pub use picture::{Picture, sheet};
pub use site::{Trip, costs_image, raw_costs, trips_image};

const WHITE: Colour = [255, 255, 255];
const WALL: Colour = [0, 0, 0];
const INFLATED: Colour = [165, 165, 170];
const UNEXPLORED: Colour = [200, 214, 222];
const KEEPOUT: Colour = [125, 70, 160];
const CLOSED: Colour = [255, 236, 110];
const OPEN: Colour = [0, 235, 245];
const PATH: Colour = [230, 0, 0];
const BACKWARDS: Colour = [255, 140, 0];
const ENDS: Colour = [0, 170, 50];
const BODY: Colour = [20, 70, 220];
const ZONES: Colour = [0, 130, 130];
const TIGHT: Colour = [235, 0, 200];

const PICTURE_SIDE: u32 = 1200;
