//! Markers as C++ can read them.

use astar_planner::internals::{Figure, Marker};

use crate::ffi;

impl From<Marker> for ffi::Marker {
    fn from(Marker { namespace, id, pose, elevation, colour, figure }: Marker) -> Self {
        let (triangles, text, text_height) = match figure {
            Figure::Nothing => Default::default(),
            Figure::Triangles(corners) => (corners.into_iter().map(Into::into).collect(), String::new(), 0.0),
            Figure::Text { text, height } => (Vec::new(), text, height),
        };
        Self { group: namespace.into(), id, pose: pose.into(), elevation, colour, triangles, text, text_height }
    }
}
