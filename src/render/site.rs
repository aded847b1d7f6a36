//! Pictures of a whole map: its costs, a robot's reach, or many paths.

use image::{GrayImage, Luma, RgbImage};

use super::canvas::Colour;
use super::figure::{ENDS_KEY, Figure};
use super::footer::Key;
use super::{BODY, ENDS, PATH, PICTURE_SIDE};
use crate::costmap::{CostView, Costs};
use crate::map::{Cell, CellSet, Point};
use crate::planner::Reach;
use crate::search::Trace;

const REACHABLE: Colour = [150, 220, 150];
const UNREACHABLE: Colour = [255, 170, 110];
const PASSES: Colour = BODY;
const FAILS: Colour = PATH;
/// For paths in turn.
const PALETTE: [Colour; 6] = [PATH, BODY, [200, 110, 0], [170, 0, 170], [90, 90, 90], [110, 70, 30]];

fn whole<'a>(costs: CostView<'a>, shaded: &[(&CellSet, Colour)], caption: &str, legend: &[Key]) -> Figure<'a> {
    Figure::new(costs, (costs.geometry().window(), PICTURE_SIDE), &Trace::default(), shaded, caption, legend)
}

/// The raw costs as grey values, the way up that a map's image has.
pub fn raw_costs(costs: CostView) -> GrayImage {
    let (width, height) = (costs.geometry().width() as u32, costs.geometry().height() as u32);
    GrayImage::from_fn(width, height, |x, y| Luma([costs.cost(Cell::new(x as i32, (height - 1 - y) as i32))]))
}

/// Walls, inflation and unknown space, each in its colour.
pub fn costs_image(costs: CostView) -> RgbImage {
    whole(costs, &[], "", &[]).into_image()
}

/// One request among many in a picture.
pub struct Trip {
    pub name: Option<String>,
    pub ends: [Point; 2],
    /// Empty if there is no path.
    pub path: Vec<Point>,
}

/// All paths on one map, each with its name halfway along.
pub fn trips_image(costs: CostView, trips: &[Trip]) -> RgbImage {
    let planned = trips.iter().filter(|trip| !trip.path.is_empty()).count();
    let caption = format!("{planned} of {} queries have a path", trips.len());
    let mut figure = whole(costs, &[], &caption, &[ENDS_KEY]);
    let coloured = || trips.iter().zip(PALETTE.into_iter().cycle());
    for (trip, colour) in coloured() {
        figure.line(trip.path.iter().copied(), 2.0, colour);
    }
    for (Trip { name, ends, path }, colour) in coloured() {
        figure.stop(ends[1], false);
        figure.stop(ends[0], true);
        if let Some((name, &middle)) = name.as_ref().zip(path.get(path.len() / 2)) {
            figure.label(middle, name, colour);
        }
    }
    figure.into_image()
}

impl Reach {
    /// Draws the floor in and out of reach and the numbered passages, on the costs that it was found on.
    /// Pass them through [`Planner::with_zones`](crate::Planner::with_zones) to show the zones.
    pub fn image(&self, costs: impl Costs) -> RgbImage {
        let legend = [
            ("start", ENDS),
            ("reachable", REACHABLE),
            ("out of reach", UNREACHABLE),
            ("passes", PASSES),
            ("fails", FAILS),
        ];
        let shaded = [(&self.reachable, REACHABLE), (&self.unreachable, UNREACHABLE)];
        let mut figure = whole(costs.view(), &shaded, &self.summary(), &legend);
        figure.stop(self.start, true);
        for (passage, number) in self.passages.iter().zip(1..) {
            let colour = if passage.passes { PASSES } else { FAILS };
            figure.canvas.ring(figure.pixel(passage.at), 9.0, 2.5, colour);
            figure.label(passage.at, &format!("{number}"), colour);
        }
        figure.into_image()
    }
}
