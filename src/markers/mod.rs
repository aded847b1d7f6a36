//! What a plan looks like in a viewer, as plain data that any interface can turn into messages.

mod label;
mod overview;
mod rectangles;
mod shapes;

use label::Label;
pub use overview::Overview;
pub use rectangles::cover;

use crate::costmap::{CostView, Costs};
use crate::map::{self, Geometry, Point, Pose, Vector};
use crate::planner::{Attempt, Failure, Plan, PlanError};
use crate::settings::Zone;

/// A rectangle takes 176 bytes in a message, so these stay under 1 MB.
const MAX_RECTANGLES: usize = 5000;
/// And so do this many more, for the edges of the robot's outlines.
const MAX_EDGES: usize = 600;
/// And for the steps that it drives backwards.
const MAX_STEPS: usize = 200;
/// Only a site with zones pays for these.
const MAX_ZONE_EDGES: usize = 8000;

// In metres.
const THIN_STROKE: f64 = 0.02;
const THICK_STROKE: f64 = 0.08;
/// How large even a point robot's arrowhead is.
const LEAST_ARROWHEAD: f64 = 0.08;
/// Text of this height suits a view of one room.
const LEAST_CLOSE_UP_TEXT: f64 = 0.25;

/// Somebody who zooms in on a trip sees about this many lines of text between its ends.
const TEXT_LINES_PER_TRIP: f64 = 20.0;

/// Red, green, blue and opacity, from 0 to 1.
pub type Colour = [f32; 4];

const YELLOW: Colour = [1.0, 0.9, 0.0, 0.6];
const CYAN: Colour = [0.0, 0.9, 1.0, 0.9];
const GREEN: Colour = [0.0, 0.6, 0.15, 1.0];
const VIOLET: Colour = [0.4, 0.0, 0.7, 1.0];
const MAGENTA: Colour = [0.9, 0.0, 0.9, 1.0];
const BLUE: Colour = [0.1, 0.3, 0.9, 1.0];
const ORANGE: Colour = [1.0, 0.5, 0.0, 1.0];
const TEAL: Colour = [0.0, 0.5, 0.5, 1.0];
const BLACK: Colour = [0.0, 0.0, 0.0, 1.0];
const WHITE: Colour = [1.0, 1.0, 1.0, 0.85];

/// One thing to draw. It replaces the last marker with the same namespace and id.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    /// The group by which a user turns it on and off.
    pub namespace: &'static str,
    pub id: i32,
    /// The origin of the figure, in the map's frame.
    pub pose: Pose,
    /// Metres above the floor, which decides what covers what.
    pub elevation: f64,
    pub colour: Colour,
    pub figure: Figure,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    /// Nothing: the marker is to be deleted.
    Nothing,
    /// One or more triangles, each as three corners in metres, counter-clockwise.
    Triangles(Vec<Point>),
    /// Lines of ASCII, never blank, centred on the pose.
    Text {
        text: String,
        /// The height of a line in metres.
        height: f64,
    },
}

/// All that is known of the latest request.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub start: Option<Pose>,
    pub goal: Option<Pose>,
    /// The outcome in words, one paragraph a line.
    pub status: String,
    /// The point that explains why there is no path.
    pub obstacle: Option<Point>,
}

impl Scene {
    /// The markers, always with the same namespaces and ids, so that none outlives its plan.
    /// With an attempt they show the robot's outlines, and its search as far as `progress`.
    pub fn markers(
        &self,
        costs: Option<CostView>,
        attempt: Option<&Attempt<impl Costs>>,
        progress: f64,
    ) -> Vec<Marker> {
        let overview = costs.map(Overview::of).unwrap_or_default();
        let outline = costs.map(|costs| costs.robot().outline()).unwrap_or_default();
        let arrowhead = costs.map_or(0.0, |costs| 0.8 * costs.robot().half_width()).max(LEAST_ARROWHEAD);
        let reach = outline.iter().map(|corner| corner.distance(Point::default())).fold(arrowhead, f64::max);
        let robot = shapes::robot(&outline, arrowhead);

        let mut markers = Vec::from(search(attempt, progress, overview));
        markers.push(Marker::new(("start", 0), self.start, 0.1, GREEN, robot.clone()));
        markers.push(Marker::new(("goal", 0), self.goal, 0.1, VIOLET, robot));
        markers.extend(self.status(attempt.map(Attempt::result).transpose(), reach, overview));
        markers.extend(details(attempt, overview.stroke_width().max(THICK_STROKE)));
        markers
    }

    /// The status, beside the place that it is about. `reach` is the robot's, from its origin.
    ///
    /// For a short trip on a large map the user may have zoomed in or not. The label then suits the close-up, and a
    /// banner repeats it for the overview.
    fn status(&self, result: Result<Option<&Plan>, &PlanError>, reach: f64, overview: Overview) -> [Marker; 6] {
        let [start, goal] = [self.start, self.goal].map(|pose| pose.map(|pose| pose.position));
        let blames_start = result.is_err_and(|error| error.failure == Failure::StartOccupied);
        let trouble = self.obstacle.or(start.filter(|_| blames_start));
        let place = trouble.or(goal).or(start).map(|place| overview.hold(place, Vector::zeros()));

        let path = result.ok().flatten().into_iter().flat_map(|plan| &plan.poses).map(|pose| pose.position);
        let trip: Vec<_> = path.chain([start, goal, trouble].into_iter().flatten()).collect();
        let close_up = place.filter(|_| start.is_some() && goal.is_some()).and_then(|place| {
            let length = trip.iter().map(|point| point.distance(place)).fold(0.0, f64::max);
            Some((length / TEXT_LINES_PER_TRIP).max(LEAST_CLOSE_UP_TEXT))
                .filter(|&it| it < overview.text_height() / 2.0)
        });
        let height = close_up.unwrap_or(overview.text_height());
        let ring = (1.3 * reach).max(0.6 * height);
        let clearance = if trouble.is_some() { ring } else { reach };

        let banner = || Label::at_the_top(&self.status, overview);
        let label =
            place.map_or_else(banner, |place| Label::beside(place, clearance, (&self.status, height), &trip, overview));
        let banner = close_up.and_then(|_| banner());
        let part = |id, label: &Option<Label>, elevation, colour, draw: &dyn Fn(&Label) -> Figure| {
            let (pose, figure) = label.as_ref().map(|label| (at(label.centre), draw(label))).unzip();
            Marker::new(("status", id), pose, elevation, colour, figure.unwrap_or(Figure::Nothing))
        };
        let pointer = |label: &Label| place.map_or(Figure::Nothing, |place| label.pointer(place, clearance));
        [
            part(0, &label, 0.2, BLACK, &Label::text),
            Marker::new(("status", 1), trouble.map(at), 0.15, MAGENTA, shapes::ring(0.8 * ring, ring)),
            part(4, &label, 0.035, WHITE, &Label::plate),
            part(5, &label, 0.035, BLACK, &pointer),
            part(6, &banner, 0.2, BLACK, &Label::text),
            part(7, &banner, 0.035, WHITE, &Label::plate),
        ]
    }
}

impl Marker {
    /// Without a pose, it is deleted.
    fn new(
        (namespace, id): (&'static str, i32),
        pose: Option<Pose>,
        elevation: f64,
        colour: Colour,
        figure: Figure,
    ) -> Self {
        // A viewer works in single precision, and reports what overflows that as an error.
        let pose = pose.filter(|pose| [pose.position.x, pose.position.y].iter().all(|&it| (it as f32).is_finite()));
        let figure = if pose.is_some() { figure } else { Figure::Nothing };
        Self { namespace, id, pose: pose.unwrap_or_default(), elevation, colour, figure }
    }
}

const fn at(position: Point) -> Pose {
    Pose { position, yaw: 0.0 }
}

/// The closed cells, and the open ones in blocks that can be seen in the overview.
fn search(attempt: Option<&Attempt<impl Costs>>, progress: f64, overview: Overview) -> [Marker; 2] {
    let trace = attempt.map(|attempt| attempt.trace(progress)).unwrap_or_default();
    let geometry = attempt.map(|attempt| attempt.costs().geometry());
    let (origin, resolution) = (geometry.map(Geometry::origin), geometry.map_or(1.0, Geometry::resolution));
    let visible_block = (overview.stroke_width() / resolution).round().max(1.0) as i32;
    let [closed, open] = cover([(&trace.closed, 1), (&trace.open, visible_block)], MAX_RECTANGLES);
    [
        Marker::new(("closed", 0), origin, 0.01, YELLOW, shapes::tiles(&closed, resolution)),
        Marker::new(("open", 0), origin, 0.02, CYAN, shapes::tiles(&open, resolution)),
    ]
}

/// The body where it is tight, the stretches that are driven backwards, and the zones.
fn details(attempt: Option<&Attempt<impl Costs>>, thick_stroke: f64) -> [Marker; 3] {
    let outlines = attempt.map(Attempt::outlines).unwrap_or_default();
    let every = outlines.iter().map(Vec::len).sum::<usize>().div_ceil(MAX_EDGES).max(1);
    let edges = outlines.iter().step_by(every).flat_map(|corners| map::edges(corners));

    let backwards = attempt.and_then(|attempt| attempt.result().ok()).map(Plan::backward_stretches).unwrap_or_default();
    let steps = backwards.iter().flat_map(|poses| poses.windows(2)).map(|pair| (pair[0].position, pair[1].position));
    let steps = steps.clone().step_by(steps.count().div_ceil(MAX_STEPS).max(1));

    let zones = attempt.iter().flat_map(|attempt| attempt.zones()).flat_map(Zone::strokes).take(MAX_ZONE_EDGES);
    let origin = Some(Pose::default());
    [
        Marker::new(("status", 2), origin, 0.04, BLUE, shapes::figure(shapes::strokes(edges, THIN_STROKE))),
        Marker::new(("status", 3), origin, 0.06, ORANGE, shapes::figure(shapes::strokes(steps, thick_stroke))),
        Marker::new(("zones", 0), origin, 0.03, TEAL, shapes::figure(shapes::strokes(zones, thick_stroke))),
    ]
}
