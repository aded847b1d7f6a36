//! Even spacing.

use super::SAME_POINT;
use crate::map::{GridPoint, distances_along};

/// Points along a polyline, evenly spaced and at most `spacing` apart, with the same ends.
///
/// A chord across a corner must pass `may_cut`. Otherwise the corner is kept, and the two sides are spaced separately.
pub fn resample(
    polyline: &[GridPoint],
    spacing: f64,
    may_cut: impl Fn(GridPoint, GridPoint) -> bool,
) -> Vec<GridPoint> {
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
        let (stride, mut index) = (length / f64::from(count), 1);
        // The first vertex that the chord from the last point cuts off.
        let mut passed = first + 1;
        for segment in first..last {
            let (from, along) = (polyline[segment], polyline[segment + 1] - polyline[segment]);
            let (begins, reaches) = (travelled[segment] - travelled[first], travelled[segment + 1] - travelled[first]);
            let (inverse, before) = ((reaches - begins).recip(), points.len());
            while index < count && stride * f64::from(index) <= reaches {
                points.push(from + along * ((stride * f64::from(index) - begins) * inverse));
                index += 1;
            }
            if segment + 1 == last && count > 0 {
                points.push(polyline[last]);
            }
            if points.len() > before {
                if segment >= passed && !may_cut(points[before - 1], points[before]) {
                    ends.push(passed.midpoint(segment));
                }
                passed = segment + 1;
            }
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
