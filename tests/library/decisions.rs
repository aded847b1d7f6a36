//! What the nodes decide, without ROS.

use std::time::{Duration, Instant};

use astar_planner::internals::decisions::{
    Answer, FramedGrid, MapChange, Maps, Mission, Patch, Pinned, Refusal, Report, controllers,
};
use astar_planner::internals::*;

use crate::support::*;

const SECOND: Duration = Duration::from_secs(1);

fn pinned(x: f64) -> Pinned {
    Pinned { frame: "map".into(), pose: Pose::new(x, 0.0, 0.0) }
}

fn under_way(now: Instant) -> Mission {
    let mut mission = Mission::new(now);
    mission.end_demo();
    mission.follow(Some(Pose::default()), now);
    mission.set_goal(pinned(5.0), now);
    assert_eq!([mission.take_due(now), mission.take_due(now)], [Some(pinned(5.0)), None]);
    mission.set_path(Some(Pose::default()), &[Pose::default(), Pose::new(4.6, 0.0, 0.0)]);
    mission
}

#[test]
fn an_early_goal_waits_for_the_demo_and_ends_with_it() {
    let now = Instant::now();
    let mut mission = Mission::new(now);
    mission.set_goal(pinned(5.0), now);
    assert!(!mission.begin_demo("map", now + SECOND) && !mission.is_due(now + SECOND));
    assert!(mission.begin_demo("map", now + 2 * SECOND));
    assert_eq!(mission.take_due(now + 2 * SECOND), Some(pinned(5.0)));
    assert!(mission.end_demo() && mission.goal.is_none() && !mission.begin_demo("map", now + 9 * SECOND));
}

#[test]
fn a_localiser_gets_a_second_to_act_on_an_estimate() {
    let now = Instant::now();
    let mut mission = under_way(now);
    mission.set_estimate(pinned(1.0), true, now);
    assert!(mission.estimate.is_none() && !mission.is_due(now) && mission.is_due(now + SECOND));
}

#[test]
fn a_robot_that_is_found_again_is_planned_for_and_replaces_the_estimate() {
    let now = Instant::now();
    let mut mission = under_way(now);
    mission.follow(None, now);
    mission.set_estimate(pinned(1.0), false, now);
    assert!(mission.take_due(now).is_some() && mission.estimate.is_some());
    mission.follow(Some(Pose::default()), now);
    assert!(mission.is_due(now) && mission.estimate.is_none());
}

#[test]
fn the_goal_is_dropped_at_the_end_of_the_path() {
    let now = Instant::now();
    let mut mission = under_way(now);
    assert_eq!([4.3, 4.4, 4.5].map(|x| mission.follow(Some(Pose::new(x, 0.0, 0.0)), now)), [false, true, false]);
    mission.replan_by(now);
    assert!(!mission.is_due(now));
}

#[test]
fn a_plan_is_due_once_the_robot_is_well_off_its_path_or_has_left_where_planning_failed() {
    let now = Instant::now();
    let mut mission = under_way(now);
    let replans_at = |mission: &mut Mission, x, y| {
        assert!(!mission.follow(Some(Pose::new(x, y, 0.0)), now));
        mission.take_due(now).is_some()
    };
    assert_eq!([0.0, 0.45, -0.55].map(|y| replans_at(&mut mission, 2.0, y)), [false, false, true]);
    mission.set_path(Some(Pose::new(2.0, 7.0, 0.0)), &[]);
    assert_eq!([7.0, 7.45, 7.55].map(|y| replans_at(&mut mission, 2.0, y)), [false, false, true]);
}

#[test]
fn losing_the_robot_makes_one_plan_due_and_keeps_the_goal() {
    let now = Instant::now();
    let mut mission = under_way(now);
    let replans = |robot| {
        mission.follow(robot, now);
        mission.take_due(now).is_some()
    };
    assert_eq!([None, None, Some(Pose::default())].map(replans), [true, false, true]);
}

#[test]
fn a_pose_that_was_stale_only_while_planning_is_planned_from_afterwards() {
    let now = Instant::now();
    let mut mission = under_way(now);
    mission.set_path(None, &[]);
    mission.follow(Some(Pose::default()), now);
    assert!(mission.is_due(now));
}

#[test]
fn a_cancelled_goal_is_never_planned_again() {
    let now = Instant::now();
    let mut mission = under_way(now);
    mission.replan_by(now);
    assert_eq!([mission.drop_goal(), mission.drop_goal()], [true, false]);
    for robot in [None, Some(Pose::new(2.0, 7.0, 0.0)), Some(Pose::new(4.6, 0.0, 0.0))] {
        assert!(!mission.follow(robot, now) && !mission.is_due(now));
    }
}

fn maps_with_a_failed_attempt() -> (Maps, Report) {
    let (mut maps, mut report) = (Maps::default(), Report::default());
    maps.receive(MapChange::Replace(FramedGrid { frame: "map".into(), grid: wall() }));
    maps.apply();
    let request = Request::new(centre(20, 50), centre(80, 50));
    let answer = Answer::new(Ok(Planner::default().plan(maps.begin_attempt().unwrap(), &request)));
    report.answer(&answer);
    maps.keep(answer.attempt.ok());
    (maps, report)
}

#[test]
fn only_a_change_of_the_costs_outdates_the_last_attempt() {
    let (mut maps, _) = maps_with_a_failed_attempt();
    maps.configure(&Robot::default(), &Inflation::default());
    maps.receive(MapChange::Replace(FramedGrid { frame: "map".into(), grid: wall() }));
    maps.receive(MapChange::Update(Patch { frame: "odom".into(), window: block(0..=0, 0..=0), data: vec![100] }));
    assert!(maps.apply().is_empty() && maps.attempt().is_some());

    let before = maps.costmap().unwrap().view().costs().as_ptr();
    maps.receive(MapChange::Update(Patch { frame: "map".into(), window: block(0..=0, 0..=0), data: vec![100] }));
    assert!(!maps.apply().is_empty() && maps.attempt().is_none());
    assert_eq!(maps.costmap().unwrap().view().costs().as_ptr(), before, "the costs were copied");
}

#[test]
fn the_explanation_follows_the_answer_once() {
    let (maps, mut report) = maps_with_a_failed_attempt();
    let message = |report: &Report| report.outcome.as_ref().unwrap().message.clone();
    let answer = message(&report);
    assert_eq!([0; 2].map(|_| report.follow_up(maps.attempt(), &|| false)), [true, false]);
    assert_eq!(message(&report), answer + ": the goal is sealed in: no gap of any size leads out");
}

#[test]
fn a_goal_waits_longer_for_a_late_pose_than_for_an_unknown_frame() {
    let config = nav2::Nav2Config::read(&std::collections::BTreeMap::new()).unwrap();
    assert_eq!([true, false].map(|is_stale| Refusal::of_tf("", is_stale).patience(&config).to_string()), ["1", "0.3"]);
}

#[test]
fn a_controller_that_cannot_reverse_is_named_by_its_key_if_paths_may_lead_backwards() {
    let triangle = [(0.3, 0.0), (-0.2, 0.2), (-0.2, -0.2)].map(|(x, y)| Point::new(x, y));
    let polygon = Robot { footprint: Footprint::new(triangle.to_vec()), ..Robot::default() };
    let check_drive = |section: &str, robot: &Robot, reversing, minimum_turning_radius| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("node: {{ros__parameters: {{{section}}}}}")).unwrap();
        controllers::check(
            &ParameterFile::read(file.path()).unwrap().for_node("node"),
            robot,
            &Planning { minimum_turning_radius, reversing, ..Planning::default() },
        )
    };
    let check = |section, robot, reversing| check_drive(section, robot, reversing, 0.0);
    let pursuit = "FollowPath: {plugin: a::RegulatedPurePursuitController}";
    for (section, key) in [
        (pursuit, Some("FollowPath.allow_reversing")),
        ("FollowPath: {plugin: a::RegulatedPurePursuitController, allow_reversing: true}", None),
        ("FollowPath: {plugin: a::GracefulController}", Some("FollowPath.allow_backward")),
        ("FollowPath: {plugin: a::DWBLocalPlanner, min_vel_x: -0.1}", None),
        ("FollowPath: {plugin: a::MPPIController}", None),
        ("controller_plugins: [Slow], Slow: {plugin: a::MPPIController, vx_min: 0.0}", Some("Slow.vx_min")),
        ("controller_plugins: [Slow], FollowPath: {plugin: a::DWBLocalPlanner}", None),
        ("FollowPath: {plugin: a::Shim, primary_controller: a::DWBLocalPlanner}", Some("FollowPath.min_vel_x")),
        ("FollowPath: {primary_controller: {plugin: a::DWBLocalPlanner}}", Some("primary_controller.min_vel_x")),
        ("FollowPath: {plugin: a::Homemade, min_vel_x: 0.0}", None),
        ("use_sim_time: true", None),
    ] {
        let warning = check(section, &polygon, Reversing::ToLeave);
        assert_eq!(warning.is_some(), key.is_some(), "{section}");
        assert!(warning.unwrap_or_default().contains(key.unwrap_or_default()), "{section}");
    }
    assert_eq!(check(pursuit, &polygon, Reversing::Never), None);
    let round = Robot::default();
    assert_eq!(check_drive(pursuit, &round, Reversing::Anywhere, 0.0), None);
    assert!(check_drive(pursuit, &round, Reversing::Anywhere, 1.0).is_some());
}
