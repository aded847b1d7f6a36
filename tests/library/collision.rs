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

#[test]
fn a_drives_joins_end_at_the_pose_that_they_are_for() {
    holds(500, 1000, |rng| {
        let mut frame = || Frame::new(GridPoint::new(rng.f64(), rng.f64()) * 60.0 * rng.f64(), 7.0 * rng.f64());
        let (from, to, sign) = (frame(), frame(), [1.0, -1.0][rng.usize(..2)]);
        let joins = Differential::new(10.0, 20.0).joins(Span::new(&from, &to, sign < 0.0));
        for curve in &joins {
            let (mut position, mut yaw) = (from.position, from.yaw);
            for arc in curve.iter().flat_map(|arc| [arc; 1000]) {
                let middle = yaw + arc.turn / 2000.0;
                position += Vector::new(middle.cos(), middle.sin()) * (sign * arc.length / 1000.0);
                yaw += arc.turn / 1000.0;
            }
            assert!((position - to.position).norm() < 1e-3 && (yaw - to.yaw).cos() > 1.0 - 1e-9, "{curve:?}");
        }
        joins.len() as u32
    });
}
