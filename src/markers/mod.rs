//! What a plan looks like in a viewer, as plain data that any interface can turn into messages.

mod rectangles;

use std::f64::consts::TAU;

use crate::map::{self, Geometry, Point, Pose, Vector, Window};
use crate::search::Trace;

/// A rectangle takes 176 bytes in a message, so these stay under 1 MB.
const MAX_RECTANGLES: usize = 5000;
/// And so do this many more, for the edges of the robot's outlines.
const MAX_EDGES: usize = 600;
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
const BLACK: Colour = [0.0, 0.0, 0.0, 1.0];

/// One thing to draw. It replaces the last marker with the same namespace and id.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    /// The group by which a user turns it on and off.
    pub namespace: &'static str,
    /// Its number within the namespace.
    pub id: i32,
    /// The origin of the shape, in the map's frame.
    pub pose: Pose,
    /// Metres above the floor, which decides what covers what.
    pub elevation: f64,
    /// The colour of the whole shape.
    pub colour: Colour,
    /// What to draw.
    pub shape: Shape,
}

/// What a marker draws.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// Nothing: the marker is to be deleted.
    Nothing,
    /// One or more triangles, each as three corners in metres, counter-clockwise.
    Triangles(Vec<Point>),
    /// Lines of ASCII, never blank, centred on the pose.
    Text {
        /// The lines.
        text: String,
        /// The height of a line in metres.
        height: f64,
    },
}

/// All that is known of the latest request.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// Where the path begins.
    pub start: Option<Pose>,
    /// Where it should end.
    pub goal: Option<Pose>,
    /// The outcome in words, one paragraph a line.
    pub status: String,
    /// The point that explains why there is no path.
    pub obstacle: Option<Point>,
}

impl Scene {
    /// The markers, always with the same namespaces and ids, so that none outlives its plan.
    pub fn markers(&self, geometry: Option<&Geometry>, trace: &Trace, outlines: &[Vec<Point>]) -> Vec<Marker> {
        let nowhere = Pose::new(0.0, 0.0, 0.0);
        let marker = |namespace, id, elevation, colour, pose: Option<Pose>, shape| {
            // A viewer works in single precision, and reports what overflows that as an error.
            let pose = pose.filter(|pose| pose.position.iter().all(|&value| (value as f32).is_finite()));
            let shape = if pose.is_some() && shape != Shape::Triangles(Vec::new()) { shape } else { Shape::Nothing };
            Marker { namespace, id, pose: pose.unwrap_or(nowhere), elevation, colour, shape }
        };
        let at = |position| Pose { position, yaw: 0.0 };

        let origin = geometry.map(Geometry::origin);
        let resolution = geometry.map_or(0.0, Geometry::resolution);
        let [closed, open] =
            rectangles::cover([&trace.closed, &trace.open], MAX_RECTANGLES).map(|cover| tiles(&cover, resolution));

        let (low, high) = geometry.map_or((Point::origin(), Point::new(10.0, 10.0)), bounds);
        let size = (high - low).max() / TEXT_LINES_PER_MAP;
        let lines = wrap(&self.status);
        let above_map = Point::new(low.x.midpoint(high.x), high.y + size * (1.0 + 0.6 * lines.len() as f64));
        let text = if lines.is_empty() { Shape::Nothing } else { Shape::Text { text: lines.join("\n"), height: size } };
        vec![
            marker("closed", 0, 0.01, YELLOW, origin, closed),
            marker("open", 0, 0.02, CYAN, origin, open),
            marker("start", 0, 0.1, GREEN, self.start, ring(0.0, size / 2.0)),
            marker("goal", 0, 0.1, GREEN, self.goal, arrowhead(size)),
            marker("status", 0, 0.2, BLACK, Some(at(above_map)), text),
            marker("status", 1, 0.15, MAGENTA, self.obstacle.map(at), ring(0.75 * size, size)),
            marker("status", 2, 0.04, BLUE, Some(nowhere), strokes(outlines)),
        ]
    }
}

/// The lowest and highest coordinates that the map covers.
fn bounds(geometry: &Geometry) -> (Point, Point) {
    map::bounds(corners(geometry.window()).map(|corner| geometry.to_world(corner)))
}

/// In cells, counter-clockwise.
fn corners(Window { min, end }: Window) -> [Point; 4] {
    [(min.x, min.y), (end.x, min.y), (end.x, end.y), (min.x, end.y)].map(|(x, y)| Point::new(x.into(), y.into()))
}

fn quadrilaterals(all: impl Iterator<Item = [Point; 4]>) -> Shape {
    Shape::Triangles(all.flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect())
}

/// Closed polygons as thin lines. If there are too many, an even selection.
fn strokes(outlines: &[Vec<Point>]) -> Shape {
    let every = outlines.iter().map(Vec::len).sum::<usize>().div_ceil(MAX_EDGES).max(1);
    let edges = outlines.iter().step_by(every).flat_map(|corners| map::edges(corners));
    quadrilaterals(edges.filter_map(|(a, b)| {
        let left = Vector::new(a.y - b.y, b.x - a.x).try_normalize(0.0)? * STROKE_WIDTH / 2.0;
        Some([a - left, b - left, b + left, a + left])
    }))
}

fn tiles(rectangles: &[Window], resolution: f64) -> Shape {
    quadrilaterals(rectangles.iter().map(|&rectangle| corners(rectangle).map(|corner| corner * resolution)))
}

fn ring(inner: f64, outer: f64) -> Shape {
    let point = |radius: f64, step: u32| {
        let (sin, cos) = (TAU * f64::from(step) / f64::from(CIRCLE_SEGMENTS)).sin_cos();
        Point::from(Vector::new(cos, sin) * radius)
    };
    // A disc keeps a pinhole, because a triangle with no area has no normal.
    let inner = inner.max(outer / 100.0);
    let segment = |step| [point(inner, step), point(outer, step), point(outer, step + 1), point(inner, step + 1)];
    quadrilaterals((0..CIRCLE_SEGMENTS).map(segment))
}

fn arrowhead(size: f64) -> Shape {
    let outline = [(0.9, 0.0), (-0.6, 0.6), (-0.25, 0.0), (-0.6, -0.6)];
    quadrilaterals(std::iter::once(outline.map(|(x, y)| Point::new(x, y) * size)))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_text_and_empty_sets_delete_their_markers() {
        let geometry = Geometry::new(10, 10, 0.1, Pose::new(0.0, 0.0, 0.0)).ok();
        let scene = Scene { status: " \n\t".into(), goal: Some(Pose::new(1e300, 0.0, 0.0)), ..Scene::default() };
        let markers = scene.markers(geometry.as_ref(), &Trace::default(), &[]);
        assert_eq!(markers.iter().map(|marker| &marker.shape).collect::<Vec<_>>(), [&Shape::Nothing; 7]);
    }

    #[test]
    fn text_is_wrapped_and_made_ascii() {
        let lines = wrap(&format!("no frame 'küche'\n\n{}", "word ".repeat(13)));
        assert_eq!(lines, ["no frame 'k?che'", &["word"; 12].join(" "), "word"]);
    }
}
