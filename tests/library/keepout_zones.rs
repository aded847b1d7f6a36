//! A round robot among a keepout filter's zones, which are not inflated.

use std::sync::Arc;

use astar_planner::internals::*;

use crate::support::*;

const RADIUS: f64 = 0.22;

fn filtered(mask: OccupancyGrid) -> Costmap {
    let mut costmap = inflate(open(120), &Settings::default()).unwrap();
    costmap.set_filters(vec![KeepoutFilter { mask: Arc::new(mask), ceiling: LETHAL }]);
    costmap
}

/// The plans on the server's costmap, and on its bare costs as the plugin gets them, with and without their formula.
fn plans(costmap: &Costmap, start: Point, goal: Point) -> [Plan; 3] {
    let (own, settings) = (costmap.view(), Settings::default());
    let bare = CostView::new(own.geometry(), own.costs(), own.robot());
    let curve = CostCurve::new(&settings.robot, &settings.inflation, CELL);
    [own, bare.with_curve(Some(&curve)), bare].map(|costs| {
        let attempt = Planner::default().plan(costs, &Request::new(start, goal));
        assert!(!attempt.trace(1.0).closed.is_empty());
        attempt.into_result().unwrap()
    })
}

/// The least distance from a path to the squares of a window.
fn gap(plan: &Plan, zone: Window) -> f64 {
    let outside = |at: f64, cells: std::ops::Range<i32>| {
        (f64::from(cells.start) * CELL - at).max(at - f64::from(cells.end) * CELL).max(0.0)
    };
    let to_zone =
        |Pose { position, .. }: &Pose| outside(position.x, zone.columns()).hypot(outside(position.y, zone.rows()));
    plan.poses.iter().map(to_zone).fold(f64::INFINITY, f64::min)
}

fn overlaps(plan: &Plan) -> bool {
    plan.notes.iter().any(|note| matches!(note, Note::OverlapsKeepout(_)))
}

#[test]
fn the_body_stays_out_of_a_zone() {
    let zone = block(50..=70, 0..=70);
    let [own, plugin, bare] = plans(&filtered(with(open(120), zone, 100)), centre(20, 20), centre(100, 20));
    assert!(gap(&own, zone) > RADIUS && gap(&plugin, zone) > RADIUS && gap(&bare, zone) > RADIUS - DEEPEST_GRAZE);
    assert!(![own, plugin, bare].iter().any(overlaps));
}

#[test]
fn a_lane_for_the_centre_is_followed_with_a_note_and_other_zones_are_still_avoided() {
    let zones = [block(20..=40, 0..=58), block(20..=40, 62..=119), block(70..=80, 40..=80)];
    let mask = zones.into_iter().fold(open(120), |mask, zone| with(mask, zone, 100));
    for plan in plans(&filtered(mask), centre(5, 60), centre(110, 60)) {
        assert!(overlaps(&plan) && gap(&plan, zones[0]) > 0.0 && gap(&plan, zones[1]) > 0.0);
        assert!(gap(&plan, zones[2]) > RADIUS - DEEPEST_GRAZE, "{}", gap(&plan, zones[2]));
    }
}

#[test]
fn a_robot_beside_a_zone_leaves_it_and_a_goal_beside_one_moves() {
    let zone = block(50..=70, 0..=70);
    for plan in plans(&filtered(with(open(120), zone, 100)), centre(48, 20), centre(72, 20)) {
        assert!(matches!(plan.notes[..], [Note::Escaped { .. }, Note::Moved { .. }, ..]), "{:?}", plan.notes);
    }
}

#[test]
fn a_line_between_the_cells_centres_is_a_zone() {
    // From x = 3.00 to 3.02 m, and the nearest centre is at 3.025 m.
    let fine = OccupancyGrid::filled(Geometry::new(300, 300, 0.02, Pose::default()).unwrap(), 0);
    let costmap = filtered(with(fine, block(150..=150, 0..=199), 100));
    assert_eq!(costmap.view().terrain(Cell::new(60, 20)), Terrain::Keepout);
    let [plan, ..] = plans(&costmap, centre(20, 20), centre(100, 20));
    assert!(gap(&plan, block(60..=60, 0..=79)) > RADIUS);
}
