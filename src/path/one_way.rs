//! Whether a path keeps to the one-way zones.

use super::cell_under;
use crate::costmap::CostView;
use crate::map::{GridPoint, GridPose};

/// The sine of the angle by which a segment may point against the flow and still count as crossing it.
const CROSSING: f64 = 0.03;
/// The metres that a path may lose against the flow in one go. Its ends and a way out of a wall may need a little.
const LEEWAY: f64 = 0.15;

#[inline]
pub fn is_lawful(costs: CostView, from: GridPoint, to: GridPoint) -> bool {
    let Some(zones) = costs.zones() else { return true };
    let (way, length) = (to - from, (to - from).norm());
    let at = |step| from + way * ((f64::from(step) + 0.5) / length.ceil());
    (0..length.ceil() as u32).all(|step| zones.flow(cell_under(at(step))).dot(&way) >= -CROSSING * length)
}

/// The indices of the poses that have been reached against the flow.
pub fn against_the_flow(costs: CostView, poses: &[GridPose]) -> Vec<usize> {
    let Some(zones) = costs.zones() else { return Vec::new() };
    let (leeway, mut lost) = ((LEEWAY / costs.geometry().resolution()).max(1.5), 0.0_f64);
    let loses = |&index: &usize| {
        let (from, way) = (poses[index - 1].position, poses[index].position - poses[index - 1].position);
        let (length, count) = (way.norm(), way.norm().ceil());
        (0..count as u32).fold(false, |loses, step| {
            let flow = zones.flow(cell_under(from + way * ((f64::from(step) + 0.5) / count)));
            lost = (lost - (flow.dot(&way) + 2.0 * CROSSING * length) / count).max(0.0);
            loses || (lost > leeway && flow.dot(&way) < 0.0)
        })
    };
    (1..poses.len()).filter(loses).collect()
}
