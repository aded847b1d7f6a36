//! The exact sweeps and curves against many small steps.

use astar_planner::internals::*;

use crate::body_properties::random_world;
use crate::inspector::Inspector;
use crate::support::holds;

#[test]
fn a_sweep_keeps_a_margin_exactly_when_its_poses_do() {
    holds(100, 900, |rng| {
        let world = random_world(rng, 60);
        let (inspector, geometry) = (Inspector::new(&world), world.costmap.geometry());
        let (body, cell) = (Body::new(world.costmap.view(), &world.settings.planning), geometry.resolution());
        let sweeps = (0..20).filter_map(|_| {
            let from = Frame::from(geometry.pose_to_grid(
                inspector.random_pose(rng, |pose| inspector.keeps(pose, -0.03) && !inspector.keeps(pose, 0.1))?,
            ));
            let (shift, turn) = (
                Vector::new(rng.f64() - 0.5, rng.f64() - 0.5) * body.reach(),
                6.2 * (rng.f64() - 0.5) * rng.f64().powi(2),
            );
            let to = Frame::new(from.position + shift * rng.f64().powi(2), from.yaw + turn);
            Some((
                if rng.bool() { Sweep::arc(from, to) } else { Sweep::straight(from, to) },
                [-0.0351, world.settings.robot.footprint_padding][rng.usize(..2)],
            ))
        });
        let is_kept = |&(sweep, margin): &(Sweep, f64)| {
            let poses = (0..=300).map(|step| geometry.pose_to_world(sweep.at(f64::from(step) / 300.0)));
            let is_seen_to_keep = poses.into_iter().all(|pose| inspector.keeps(pose, margin));
            // The cloud misses what comes between its points.
            assert!(if is_seen_to_keep {
                body.keeps(&sweep, (margin - 0.025) / cell)
            } else {
                !body.keeps(&sweep, margin / cell)
            });
            is_seen_to_keep
        };
        sweeps.filter(is_kept).count() as u32
    });
}
