//! Pictures of one plan or failure.

use image::RgbImage;

use super::figure::{ENDS_KEY, Figure, keys_in_use};
use super::{BACKWARDS, BODY, CLOSED, OPEN, PATH, PICTURE_SIDE, TIGHT, WHITE};
use crate::costmap::{CostView, Costs};
use crate::map::{Cell, Point, Pose, Window};
use crate::planner::{Attempt, Plan};
use crate::search::Trace;

const PANEL_SIDE: u32 = 520;
const PANEL_GAP: u32 = 16;
const PANELS_PER_ROW: u32 = 3;
/// The least margin round what matters, in metres and in cells.
const LEAST_MARGIN: (f64, i32) = (2.0, 8);

/// Pictures side by side, all of the same part of the map.
pub fn sheet(panels: &[Picture]) -> RgbImage {
    let window = panels.iter().map(Picture::crop).fold(Window::default(), Window::union);
    let images: Vec<_> = panels.iter().map(|panel| panel.draw(window, PANEL_SIDE)).collect();
    let pitch = |side: fn(&RgbImage) -> u32| images.iter().map(side).max().unwrap_or(0) + PANEL_GAP;
    let (width, height) = (pitch(RgbImage::width), pitch(RgbImage::height));
    let rows = (images.len() as u32).div_ceil(PANELS_PER_ROW);
    let mut sheet = RgbImage::from_pixel(PANELS_PER_ROW * width + PANEL_GAP, rows * height + PANEL_GAP, WHITE.into());
    for (image, index) in images.iter().zip(0..) {
        let (x, y) = (index % PANELS_PER_ROW * width + PANEL_GAP, index / PANELS_PER_ROW * height + PANEL_GAP);
        image::imageops::replace(&mut sheet, image, x.into(), y.into());
    }
    sheet
}

/// A picture of an attempt: the map, the search, and the path or the place that the explanation names.
pub struct Picture<'a> {
    costs: CostView<'a>,
    trace_at: Box<dyn Fn(f64) -> Trace + 'a>,
    trace: Trace,
    path: &'a [Pose],
    backwards: Vec<&'a [Pose]>,
    stops: Vec<Point>,
    outlines: Vec<Vec<Point>>,
    tightest: Option<Point>,
    caption: String,
}

impl<'a> Picture<'a> {
    /// A picture with lines of text under the map.
    pub fn new(attempt: &'a Attempt<impl Costs>, caption: &str) -> Self {
        Self {
            costs: attempt.costs(),
            trace_at: Box::new(|progress| attempt.trace(progress)),
            trace: attempt.trace(1.0),
            path: attempt.result().map_or(&[], |plan| &plan.poses),
            backwards: attempt.result().map(Plan::backward_stretches).unwrap_or_default(),
            stops: attempt.request().places().map(|(_, stop)| stop.position).collect(),
            tightest: attempt.explain().and_then(|why| why.point()),
            outlines: attempt.outlines(),
            caption: caption.into(),
        }
    }

    /// A picture of a plan alone, without its search.
    pub fn of_plan(plan: &'a Plan, costs: CostView<'a>) -> Self {
        Self {
            costs,
            trace_at: Box::new(|_| Trace::default()),
            trace: Trace::default(),
            path: &plan.poses,
            backwards: plan.backward_stretches(),
            stops: plan.poses.first().into_iter().chain(plan.poses.last()).map(|pose| pose.position).collect(),
            tightest: None,
            outlines: Vec::new(),
            caption: plan.with_notes(format!("A path of {:.2} m", plan.length())),
        }
    }

    /// Draws the part of the map that matters, at most 1,200 pixels a side, with axes, a legend and a scale bar.
    pub fn image(&self) -> RgbImage {
        self.draw(self.crop(), PICTURE_SIDE)
    }

    /// The cells worth showing: those round all that is drawn or, if that is most of the map, all of it.
    pub(super) fn crop(&self) -> Window {
        let geometry = self.costs.geometry();
        let points = self.path.iter().map(|pose| pose.position).chain(self.stops.iter().copied()).chain(self.tightest);
        let runs = self.trace.closed.runs();
        let searched = runs.flat_map(|run| [run.columns.start, run.columns.end - 1].map(|x| Cell::new(x, run.y)));
        let drawn = Window::around(points.filter_map(|point| geometry.cell_at(point)).chain(searched));
        let margin =
            (drawn.width().max(drawn.height()) as i32 / 20).max((LEAST_MARGIN.0 / geometry.resolution()) as i32);
        let window = drawn.grown(margin.max(LEAST_MARGIN.1)).intersection(geometry.window());
        if drawn.is_empty() || 3 * window.area() > 2 * geometry.window().area() { geometry.window() } else { window }
    }

    /// The picture of a search that is still under way, which hides the outcome.
    pub(super) fn draw_progress(&self, window: Window, side: u32, progress: f64) -> RgbImage {
        let mut figure = self.figure(window, side, &(self.trace_at)(progress));
        self.draw_stops(&mut figure);
        figure.into_image()
    }

    /// Draws a window of the map at most `side` pixels wide and high.
    pub(super) fn draw(&self, window: Window, side: u32) -> RgbImage {
        let mut figure = self.figure(window, side, &self.trace);
        for outline in &self.outlines {
            figure.line(outline.iter().chain(outline.first()).copied(), 1.3, BODY);
        }
        figure.line(self.path.iter().map(|pose| pose.position), 2.5, PATH);
        for stretch in &self.backwards {
            figure.line(stretch.iter().map(|pose| pose.position), 3.5, BACKWARDS);
        }
        self.draw_stops(&mut figure);
        if let Some(point) = self.tightest {
            figure.canvas.ring(figure.pixel(point), 18.0, 3.0, TIGHT);
            figure.canvas.disc(figure.pixel(point), 3.0, TIGHT);
        }
        figure.into_image()
    }

    fn draw_stops(&self, figure: &mut Figure) {
        for (index, &stop) in self.stops.iter().enumerate() {
            figure.stop(stop, index == 0);
        }
    }

    /// The legend is that of the outcome, so that all frames of an animation have one size.
    fn figure(&self, window: Window, side: u32, trace: &Trace) -> Figure<'a> {
        let legend = keys_in_use([
            (("path", PATH), !self.path.is_empty()),
            (("backwards", BACKWARDS), !self.backwards.is_empty()),
            (ENDS_KEY, true),
            (("robot", BODY), !self.outlines.is_empty()),
            (("tightest point", TIGHT), self.tightest.is_some()),
            (("closed", CLOSED), !self.trace.closed.is_empty()),
            (("open", OPEN), !self.trace.open.is_empty()),
        ]);
        Figure::new(self.costs, (window, side), trace, &[], &self.caption, &legend)
    }
}
