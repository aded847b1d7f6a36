//! Why there is no path.

use crate::planning::with_keepout;
use crate::support::{CELL, World, block, centre, door, open, wall, with};
use astar_planner::internals::*;

fn explain(world: &World) -> Explanation {
    world.explain(centre(20, 50), centre(80, 50))
}

#[test]
fn the_widest_of_several_doors_is_named_with_both_widths() {
    let map = with(with(wall(), block(50..=50, 10..=12), 0), block(50..=50, 80..=86), 0);
    let explanation = explain(&World::new(map));
    assert_eq!(explanation.to_string(), "the widest route narrows to 0.40 m at (2.53, 4.17); the robot needs 0.45 m");
}

#[test]
fn the_widest_door_is_found_across_open_floor_from_either_side() {
    for (upright, row) in [(true, 10), (true, 190), (false, 128), (false, 290)] {
        let across = |cells| if upright { block(150..=150, cells) } else { block(cells, 150..=150) };
        let map = with(with(with(open(300), across(0..=299), 100), across(60..=62), 0), across(row..=row + 6), 0);
        let (world, ends) = (World::new(map), [centre(40, 40), centre(260, 260)]);
        let door = if upright { centre(150, row + 3) } else { centre(row + 3, 150) };
        for [start, goal] in [ends, [ends[1], ends[0]]] {
            let Explanation::TooNarrow { at, radius, .. } = world.explain(start, goal) else { panic!() };
            assert_eq!((at, (radius / CELL).round()), (door, 4.0));
        }
    }
}

#[test]
fn the_smaller_side_is_the_one_that_is_sealed_in() {
    let (world, [large, small]) = (World::new(with(open(200), block(170..=170, 0..=199), 100)), [20, 190]);
    assert_eq!(world.explain(centre(large, 100), centre(small, 100)), Explanation::Sealed(Place::Goal));
    assert_eq!(world.explain(centre(small, 100), centre(large, 100)), Explanation::Sealed(Place::Start));
}

#[test]
fn the_point_is_in_the_passage_even_if_it_is_as_near_to_a_wall_elsewhere() {
    let world = World::with(OccupancyGrid::demo(), settings!(robot.robot_radius = 1.05));
    let at = world.explain((3.03, 7.35), (8.57, 1.54)).point().unwrap();
    assert!((5.0..5.4).contains(&at.x) && (3.4..6.3).contains(&at.y), "{at}");
}

#[test]
fn a_rule_that_can_be_lifted_is_named() {
    let forbid_unknown = settings!(planning.allow_unknown = false);
    let unseen_door = with(door(20), block(50..=50, 46..=65), -1);
    let explanation = explain(&World::with(unseen_door.clone(), forbid_unknown));
    assert_eq!(
        explanation.to_string(),
        "only unknown space is in the way, and allow_unknown is false; the robot is stopped at (2.53, 2.80)"
    );
    assert!(
        explain(&with_keepout(door(20), block(24..=26, 20..=35)))
            .to_string()
            .starts_with("only a keepout zone is in the way; the robot is stopped at (2.2")
    );

    let mut both = with_keepout(unseen_door, block(30..=30, 0..=49));
    both.settings.planning.allow_unknown = false;
    assert!(matches!(explain(&both), Explanation::Forbidden { unknown: true, keepout: true, .. }));
}

#[test]
fn a_keepout_zone_is_not_blamed_for_a_wall() {
    let world = with_keepout(with(wall(), block(0..=49, 70..=70), 100), block(40..=45, 0..=5));
    assert_eq!(world.explain(centre(20, 90), centre(80, 50)), Explanation::Sealed(Place::Start));
}

#[test]
fn attempts_keep_their_own_explanations_and_cells() {
    let world = World::new(wall());
    let [failure, success] = [80, 30].map(|x| world.attempt(centre(20, 50), centre(x, 50)));
    assert_eq!([success.explain(), failure.explain()], [None, Some(Explanation::Sealed(Place::Goal))]);
    assert_eq!([success.trace(1.0).closed.len(), failure.trace(1.0).closed.len()], [11, 46 * 100]);
    drop(failure);
    assert_eq!(world.attempt(centre(20, 50), (99.0, 0.0)).trace(1.0), Trace::default());
}

#[test]
fn the_robot_is_the_one_that_the_costs_are_for() {
    let (planner, request) = (Planner::default(), Request::new(centre(20, 50), centre(80, 50)));
    let [small, large] =
        [0.1, 0.5].map(|radius| Costmap::new(door(9), &Robot::round(radius), &Inflation::default()).unwrap());
    assert!(planner.plan(&small, &request).result().is_ok());
    assert!(planner.plan(&large, &request).into_result().unwrap_err().message.ends_with("the robot needs 1.00 m"));
}
