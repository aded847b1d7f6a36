//! Even spacing.

use super::SAME_POINT;
use crate::map::{Point, distances_along};

/// Points along a polyline, evenly spaced and at most `spacing` apart, with the same ends.
///
/// A chord across a corner must pass `may_cut`. Otherwise the corner is kept, and the two sides are spaced separately.
pub fn resample(polyline: &[Point], spacing: f64, may_cut: impl Fn(Point, Point) -> bool) -> Vec<Point> {
    let travelled = distances_along(polyline.iter().copied());
    let mut points = Vec::with_capacity((travelled[polyline.len() - 1] / spacing) as usize + 2);
    points.push(polyline[0]);

    // The last vertex of each stretch that is still to do, the nearest on top.
    let mut ends = vec![polyline.len() - 1];
    let mut first = 0;
    while let Some(&last) = ends.last() {
        let (done, waiting) = (points.len(), ends.len());
        let length = travelled[last] - travelled[first];
        let count = (length / spacing).ceil() as u32;
        let mut segment = first;
        for index in 1..=count {
            let (distance, passed) = (travelled[first] + length / f64::from(count) * f64::from(index), segment);
            while segment + 1 < last && (index == count || travelled[segment + 1] < distance) {
                segment += 1;
            }
            let share = (distance - travelled[segment]) / (travelled[segment + 1] - travelled[segment]);
            let point =
                if index == count { polyline[last] } else { polyline[segment].lerp(&polyline[segment + 1], share) };
            if segment > passed && !may_cut(points[points.len() - 1], point) {
                ends.push((passed + 1).midpoint(segment));
            }
            points.push(point);
        }
        if ends.len() > waiting {
            ends[waiting..].reverse();
            points.truncate(done);
        } else {
            first = last;
            ends.pop();
        }
    }
    let end = polyline[polyline.len() - 1];
    points.dedup_by(|next, kept| (*next - *kept).amax() < SAME_POINT / 10.0);
    points.pop();
    points.push(end);
    points
}
