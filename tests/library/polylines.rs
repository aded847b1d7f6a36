//! The quick geometry of paths against plain formulas.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use astar_planner::internals::*;
use fastrand::Rng;
use proptest::prelude::*;

use crate::support::seeded;

/// Steps of uneven length that run straight, bend gently or turn sharply.
fn wandering(rng: &mut Rng, steps: usize) -> Vec<GridPoint> {
    let (mut point, mut heading, mut bend) = (GridPoint::new(rng.f64() * 3e4, rng.f64() * 100.0), rng.f64() * 7.0, 0.0);
    let step = |_| {
        if rng.u8(..20) == 0 {
            bend = (rng.f64() - 0.5) * [0.0, 0.01, 0.08, 3.0][rng.usize(..4)];
        }
        heading += bend;
        point += Vector::new(heading.cos(), heading.sin()) * (0.5 + rng.f64());
        point
    };
    (0..steps).map(step).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn poses_face_from_the_point_before_to_the_one_after(seed: u64) {
        let points = wandering(&mut Rng::with_seed(seed), 2000);
        for (pose, around) in facing_ahead(&points)[1..].iter().zip(points.windows(3)) {
            let chord = around[2] - around[0];
            prop_assert!(turn_between(pose.yaw, chord.y.atan2(chord.x)).abs() < 1e-9);
            prop_assert!(pose.yaw.abs() <= PI);
        }
    }

    #[test]
    fn resampled_points_lie_at_equal_distances_along_the_polyline(seed: u64, spacing in 0.2..9.0, steps in 2..200_usize) {
        let polyline = wandering(&mut Rng::with_seed(seed), steps);
        let travelled = distances_along(polyline.iter().copied());
        let points = resample(&polyline, spacing, |_, _| true);
        let pieces = (travelled[steps - 1] / spacing).ceil();
        prop_assert_eq!(points.len(), pieces as usize + 1);
        for (point, index) in points.iter().zip(0..) {
            let distance = travelled[steps - 1] * f64::from(index) / pieces;
            let from = travelled.partition_point(|&other| other <= distance).min(steps - 1) - 1;
            let share = (distance - travelled[from]) / (travelled[from + 1] - travelled[from]);
            prop_assert!((point - polyline[from].lerp(&polyline[from + 1], share)).norm() < 1e-9);
        }
    }

    #[test]
    fn a_segment_enters_the_cells_that_have_corners_on_both_its_sides(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let [a, b] = [(); 2].map(|()| GridPoint::new(rng.f64() * 30.0 - 10.0, rng.f64() * 30.0 + 32_000.0));
        let is_cut = |cell: &Cell| {
            let is_left = |(x, y)| (b - a).perp(&(cell.centre() + Vector::new(x, y) - a)) > 0.0;
            let sides = [(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)].map(is_left);
            sides.contains(&true) && sides.contains(&false)
        };
        let expected: BTreeSet<_> = Window::around([a, b].map(Cell::containing)).cells().filter(is_cut).collect();
        prop_assert_eq!(cells_along(a, b).collect::<BTreeSet<_>>(), expected);
    }
}

#[test]
fn a_point_a_hair_below_a_cells_edge_is_in_the_cell_below() {
    for edge in [-3.0, 1.0, 3.0, 4.0, 32_767.0] {
        for value in [edge, f64::next_down(edge), f64::next_up(edge)] {
            let point = GridPoint::new(value, value);
            assert_eq!(cells_along(point, point).collect::<Vec<_>>(), [Cell::containing(point)]);
        }
    }
}
