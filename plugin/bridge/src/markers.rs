//! Markers as C++ can read them.

use astar_planner::markers::{Marker, Shape};

use crate::ffi;

impl From<Marker> for ffi::Marker {
    fn from(Marker { namespace, id, pose, elevation, colour, shape }: Marker) -> Self {
        let (triangles, text, text_height) = match shape {
            Shape::Nothing => Default::default(),
            Shape::Triangles(corners) => (corners.into_iter().map(Into::into).collect(), String::new(), 0.0),
            Shape::Text { text, height } => (Vec::new(), text, height),
        };
        Self { group: namespace.into(), id, pose: pose.into(), elevation, colour, triangles, text, text_height }
    }
}
