//! Why there is no path.

use astar_planner::map::{OccupancyGrid, Point};
use astar_planner::planner::{Explanation, Place};
use astar_planner::settings::Settings;

use crate::planning::with_keepout;
use crate::support::{World, block, centre, door, wall, with};

fn explain(mut world: World) -> Explanation {
    world.plan(centre(20, 50), centre(80, 50)).unwrap_err();
    world.explain()
}

#[test]
fn the_widest_of_several_doors_is_named_with_both_widths() {
    let map = with(with(wall(), block(50..=50, 10..=12), 0), block(50..=50, 80..=86), 0);
    let explanation = explain(World::new(map));
    assert_eq!(explanation.to_string(), "the widest route narrows to 0.40 m at (2.53, 4.17); the robot needs 0.45 m");
}

#[test]
fn the_point_is_in_the_passage_even_if_it_is_as_near_to_a_wall_elsewhere() {
    let mut world = World::with(OccupancyGrid::demo(), Settings { robot_radius: 1.05, ..Settings::default() });
    world.plan(Point::new(3.03, 7.35), Point::new(8.57, 1.54)).unwrap_err();
    let at = world.explain().point().unwrap();
    assert!((5.0..5.4).contains(&at.x) && (3.4..6.3).contains(&at.y), "{at}");
}

#[test]
fn a_rule_that_can_be_lifted_is_named() {
    let forbid_unknown = Settings { allow_unknown: false, ..Settings::default() };
    let unseen_door = with(door(20), block(50..=50, 46..=65), -1);
    let explanation = explain(World::with(unseen_door.clone(), forbid_unknown));
    assert_eq!(explanation.to_string(), "only unknown space is in the way, and allow_unknown is false");
    assert_eq!(
        explain(with_keepout(door(20), block(24..=26, 20..=35))).to_string(),
        "only a keepout zone is in the way"
    );

    let mut both = with_keepout(unseen_door, block(30..=30, 0..=49));
    both.settings.allow_unknown = false;
    assert_eq!(explain(both), Explanation::Forbidden { unknown: true, keepout: true });
}

#[test]
fn a_keepout_zone_is_not_blamed_for_a_wall() {
    let mut world = with_keepout(with(wall(), block(0..=49, 70..=70), 100), block(40..=45, 0..=5));
    world.plan(centre(20, 90), centre(80, 50)).unwrap_err();
    assert_eq!(world.explain(), Explanation::Sealed(Place::Start));
}

#[test]
fn a_success_has_no_explanation() {
    let mut world = World::new(wall());
    world.plan(centre(20, 50), centre(80, 50)).unwrap_err();
    world.plan(centre(20, 50), centre(30, 50)).unwrap();
    assert_eq!(world.planner.explain(world.costmap.view(), &|| false), None);
}
