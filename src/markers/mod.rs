//! What a plan looks like in a viewer, as plain data that any interface can turn into messages.

mod rectangles;

use std::f64::consts::TAU;

pub use rectangles::cover;

use crate::costmap::Costs;
use crate::map::{self, Geometry, GridPoint, Point, Pose, Vector, Window};
use crate::planner::{Attempt, Plan};
use crate::settings::Zone;

/// A rectangle takes 176 bytes in a message, so these stay under 1 MB.
const MAX_RECTANGLES: usize = 5000;
/// And so do this many more, for the edges of the robot's outlines.
const MAX_EDGES: usize = 600;
/// And for the steps that it drives backwards.
const MAX_STEPS: usize = 200;
/// Only a site with zones pays for these.
const MAX_ZONE_EDGES: usize = 8000;
/// In metres.
const STROKE_WIDTH: f64 = 0.02;
const CIRCLE_SEGMENTS: u32 = 24;
const LINE_LENGTH: usize = 60;
/// Text and symbols scale with the map, so that they can be read when all of it is in view.
const TEXT_LINES_PER_MAP: f64 = 35.0;

/// Red, green, blue and opacity, from 0 to 1.
pub type Colour = [f32; 4];

const YELLOW: Colour = [1.0, 0.9, 0.0, 0.6];
const CYAN: Colour = [0.0, 0.9, 1.0, 0.9];
const GREEN: Colour = [0.0, 0.7, 0.2, 1.0];
const MAGENTA: Colour = [0.9, 0.0, 0.9, 1.0];
const BLUE: Colour = [0.1, 0.3, 0.9, 1.0];
const ORANGE: Colour = [1.0, 0.5, 0.0, 1.0];
const TEAL: Colour = [0.0, 0.5, 0.5, 1.0];
const BLACK: Colour = [0.0, 0.0, 0.0, 1.0];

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
        geometry: Option<&Geometry>,
        attempt: Option<&Attempt<impl Costs>>,
        progress: f64,
    ) -> Vec<Marker> {
        let (trace, outlines) =
            attempt.map(|attempt| (attempt.trace(progress), attempt.outlines())).unwrap_or_default();
        let backwards =
            attempt.and_then(|attempt| attempt.result().ok()).map(Plan::backward_stretches).unwrap_or_default();
        let steps =
            backwards.iter().flat_map(|poses| poses.windows(2)).map(|pair| (pair[0].position, pair[1].position));
        let every = outlines.iter().map(Vec::len).sum::<usize>().div_ceil(MAX_EDGES).max(1);
        let outlines: Vec<_> = outlines.iter().step_by(every).collect();
        let steps = steps.clone().step_by(steps.count().div_ceil(MAX_STEPS).max(1));
        let zones = attempt.iter().flat_map(|attempt| attempt.zones()).flat_map(Zone::strokes);
        let nowhere = Pose::default();
        let marker = |namespace, id, elevation, colour, pose: Option<Pose>, figure| {
            // A viewer works in single precision, and reports what overflows that as an error.
            let pose =
                pose.filter(|pose| [pose.position.x, pose.position.y].iter().all(|&value| (value as f32).is_finite()));
            let figure =
                if pose.is_some() && figure != Figure::Triangles(Vec::new()) { figure } else { Figure::Nothing };
            Marker { namespace, id, pose: pose.unwrap_or(nowhere), elevation, colour, figure }
        };
        let at = |position| Pose { position, yaw: 0.0 };

        let origin = geometry.map(Geometry::origin);
        let resolution = geometry.map_or(0.0, Geometry::resolution);
        let [closed, open] = cover([&trace.closed, &trace.open], MAX_RECTANGLES).map(|cover| tiles(&cover, resolution));

        let (low, high) = geometry.map_or((Point::default(), Point::new(10.0, 10.0)), bounds);
        let size = (high - low).max() / TEXT_LINES_PER_MAP;
        let lines = wrap(&self.status);
        let above_map = Point::new(low.x.midpoint(high.x), high.y + size * (1.0 + 0.6 * lines.len() as f64));
        let text =
            if lines.is_empty() { Figure::Nothing } else { Figure::Text { text: lines.join("\n"), height: size } };
        vec![
            marker("closed", 0, 0.01, YELLOW, origin, closed),
            marker("open", 0, 0.02, CYAN, origin, open),
            marker("start", 0, 0.1, GREEN, self.start, ring(0.0, size / 2.0)),
            marker("goal", 0, 0.1, GREEN, self.goal, arrowhead(size)),
            marker("status", 0, 0.2, BLACK, Some(at(above_map)), text),
            marker("status", 1, 0.15, MAGENTA, self.obstacle.map(at), ring(0.75 * size, size)),
            marker(
                "status",
                2,
                0.04,
                BLUE,
                Some(nowhere),
                strokes(outlines.iter().flat_map(|corners| map::edges(corners)), STROKE_WIDTH),
            ),
            marker("status", 3, 0.06, ORANGE, Some(nowhere), strokes(steps, 4.0 * STROKE_WIDTH)),
            marker("zones", 0, 0.03, TEAL, Some(nowhere), strokes(zones.take(MAX_ZONE_EDGES), 4.0 * STROKE_WIDTH)),
        ]
    }
}

/// The lowest and highest coordinates that the map covers.
fn bounds(geometry: &Geometry) -> (Point, Point) {
    let corners = corners(geometry.window()).map(|corner| geometry.to_world(corner));
    let extreme =
        |pick: fn(f64, f64) -> f64| corners.iter().fold(corners[0], |a, b| Point::new(pick(a.x, b.x), pick(a.y, b.y)));
    (extreme(f64::min), extreme(f64::max))
}

/// Counter-clockwise.
fn corners(Window { min, end }: Window) -> [GridPoint; 4] {
    [(min.x, min.y), (end.x, min.y), (end.x, end.y), (min.x, end.y)].map(|(x, y)| GridPoint::new(x.into(), y.into()))
}

fn quadrilaterals(all: impl Iterator<Item = [Point; 4]>) -> Figure {
    Figure::Triangles(all.flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect())
}

fn strokes(lines: impl Iterator<Item = (Point, Point)>, width: f64) -> Figure {
    quadrilaterals(lines.filter_map(|(a, b)| {
        let left = Vector::new(a.y - b.y, b.x - a.x).try_normalize(0.0)? * width / 2.0;
        Some([a + -left, b + -left, b + left, a + left])
    }))
}

fn tiles(rectangles: &[Window], resolution: f64) -> Figure {
    quadrilaterals(
        rectangles
            .iter()
            .map(|&rectangle| corners(rectangle).map(|at| Point::new(at.x * resolution, at.y * resolution))),
    )
}

fn ring(inner: f64, outer: f64) -> Figure {
    let point = |radius: f64, step: u32| {
        let (sin, cos) = (TAU * f64::from(step) / f64::from(CIRCLE_SEGMENTS)).sin_cos();
        Point::new(cos * radius, sin * radius)
    };
    // A disc keeps a pinhole, because a triangle with no area has no normal.
    let inner = inner.max(outer / 100.0);
    let segment = |step| [point(inner, step), point(outer, step), point(outer, step + 1), point(inner, step + 1)];
    quadrilaterals((0..CIRCLE_SEGMENTS).map(segment))
}

fn arrowhead(size: f64) -> Figure {
    let outline = [(0.9, 0.0), (-0.6, 0.6), (-0.25, 0.0), (-0.6, -0.6)];
    quadrilaterals(std::iter::once(outline.map(|(x, y)| Point::new(x * size, y * size))))
}

/// Short lines of printable ASCII. A viewer shows nothing else, and crashes on blank text.
fn wrap(text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split_whitespace() {
            if !line.is_empty() && line.len() + word.len() >= LINE_LENGTH {
                lines.push(std::mem::take(&mut line));
            }
            line.extend((!line.is_empty()).then_some(' '));
            line.extend(word.chars().map(|letter| if letter.is_ascii_graphic() { letter } else { '?' }));
        }
        lines.extend((!line.is_empty()).then_some(line));
    }
    lines
}
