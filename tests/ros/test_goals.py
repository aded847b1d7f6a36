"""Starts, goals, frames, and what the node says about its answers."""

import math

import grids
import pytest
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from grids import centre, floor, is_drivable, message, wall
from harness import VOLATILE, from_now, points, pose, yaw_of
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger


@pytest.fixture
def planner(client, start):
    """A planner on 10 m by 10 m of floor."""
    planner = start()
    client.set_map(message(floor(200)))
    return planner


def test_the_path_has_exact_ends_and_the_goals_heading(client, planner):
    client.set_start(1.013, 1.037)
    path = client.plan((8.049, 6.001, 2.0))
    assert [points(path)[0], points(path)[-1]] == [(1.013, 1.037), (8.049, 6.001)]
    assert yaw_of(path.poses[-1].pose.orientation) == pytest.approx(2.0)
    assert {path.header.frame_id} | {pose.header.frame_id for pose in path.poses} == {"map"}


def test_a_goal_waits_for_a_start_and_follows_a_new_one(client, planner):
    assert not client.plan((5, 5)).poses
    client.wait(lambda: planner.lines("2D Pose Estimate"))
    for position in [(1, 1), (2, 8)]:
        assert points(client.next(client.paths, lambda at=position: client.set_start(*at)))[0] == position


def test_a_goal_is_planned_once_the_robot_is_localised(client, planner):
    client.set_transform("odom", "base_link", 1, 1, static=True)
    assert not client.plan((5, 5)).poses
    assert points(client.next(client.paths, lambda: client.set_transform("map", "odom", 2, 0)))[0] == pytest.approx(
        (3, 1)
    )


def test_the_robots_pose_outranks_an_estimate(client, planner):
    client.set_start(1, 1)
    client.set_transform("/map", "/base_link", 2, 3)
    assert points(client.plan((5, 5)))[0] == pytest.approx((2, 3))


def test_a_goal_in_another_frame_is_transformed(client, planner):
    client.set_start(1, 1)
    client.set_transform("map", "odom", 2, 0, static=True)
    assert points(client.plan(pose(1, 1, frame="odom")))[-1] == pytest.approx((3, 1))
    client.set_transform("odom", "dock", 1, 1, math.pi / 2)
    path = client.plan(pose(2, 0, frame="dock"))
    assert (*points(path)[-1], yaw_of(path.poses[-1].pose.orientation)) == pytest.approx((3, 3, math.pi / 2))


def test_a_goal_is_transformed_at_its_stamp_and_then_stays_put(client, planner):
    client.set_start(1, 1)
    client.set_transform("map", "cart", 2, 2, stamp=Time(sec=100))
    client.set_transform("map", "cart", 4, 2, stamp=Time(sec=102))
    goal = pose(0, 0, frame="cart")
    goal.header.stamp = Time(sec=101)
    assert points(client.plan(goal))[-1] == pytest.approx((3, 2))
    client.set_transform("map", "cart", 8, 8, stamp=Time(sec=120))
    assert points(client.next(client.paths, lambda: client.set_start(1, 2)))[-1] == pytest.approx((3, 2))


def test_a_frame_may_change_its_parent_and_bad_transforms_are_dropped(client, planner):
    client.set_transform("odom", "base_link", 1, 1)
    client.set_transform("map", "base_link", 2, 2)
    for _ in range(3):
        client.set_transform("map", "base_link", math.nan, 0)
    assert points(client.plan((5, 5)))[0] == pytest.approx((2, 2))
    assert len(planner.lines("Ignoring a transform")) == 1


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        (pose(1, 1, frame="nowhere"), ["'nowhere'", "'map'"]),
        (pose(1, 1, frame=""), ["frame_id"]),
        (pose(math.nan, 1), ["NaN"]),
        (pose(1, 1, math.nan), ["orientation"]),
        (pose(-0.001, 5), ["-0.001", "10.000"]),
        (pose(1e300, 0), ["outside"]),
    ],
)
def test_a_bad_goal_gets_one_line_and_an_empty_path(client, planner, goal, words):
    client.set_start(1, 1)
    assert client.plan((5, 5)).poses
    path = client.plan(goal)
    assert (path.header.frame_id, points(path)) == ("map", [])
    assert client.plan((6, 6)).poses
    [line] = planner.lines("[ERROR]") + planner.lines("[WARN]")
    assert all(word in line for word in words)


def test_goals_that_wait_for_tf_do_not_pile_up(client, planner):
    client.set_start(1, 1)
    for _ in range(40):
        client.send("goal_pose", pose(1, 1, frame="nowhere"))
    client.send("goal_pose", pose(5, 5))
    client.wait(lambda: client.paths and client.paths[-1].poses)
    assert len(client.paths) < 10


def test_replanning_ends_when_the_robot_arrives(client, planner):
    client.set_transform("map", "base_link", 1, 1)
    client.plan((5, 5))
    client.set_transform("map", "base_link", 3, 3)
    assert points(client.next(client.paths, lambda: client.send("map", message(floor(210)))))[0] == pytest.approx(
        (3, 3)
    )
    client.set_transform("map", "base_link", 4.9, 5)
    client.wait_for_status("reached")
    client.set_map(message(floor(220)))
    assert len(client.paths) == 2


def test_a_robot_that_leaves_its_path_gets_a_new_one(client, planner):
    client.set_transform("map", "base_link", 1, 1)
    client.plan((9, 1))
    client.set_transform("map", "base_link", 3, 1.4)
    client.idle(0.3)
    assert len(client.paths) == 1
    assert points(client.next(client.paths, lambda: client.set_transform("map", "base_link", 3, 8)))[0] == (3, 8)
    assert client.set_parameter("replan_distance", 100.0).successful
    client.set_transform("map", "base_link", 1, 1)
    client.idle(0.3)
    assert len(client.paths) == 2


def test_the_path_is_withdrawn_while_the_pose_is_stale(client, planner):
    client.set_transform("map", "base_link", 1, 1, stamp=from_now(1))
    assert client.plan((5, 5)).poses
    client.wait(lambda: not client.paths[-1].poses)
    client.wait(lambda: planner.lines("is localisation running"))
    route = points(client.next(client.paths, lambda: client.set_transform("map", "base_link", 2, 2)))
    assert (route[0], route[-1], len(client.paths)) == ((2, 2), (5, 5), 3)


@pytest.mark.parametrize(("frame", "end"), [("world", (3, 3)), ("base_link", (4, 4))])
def test_a_goal_waits_for_a_map_in_any_frame_and_stays_put(client, start, frame, end):
    start()
    client.set_transform("world", "base_link", 1, 1)
    assert not client.plan(pose(3, 3, frame=frame)).poses
    client.set_transform("world", "base_link", 2, 1)
    client.send("map", message(floor(), frame="world"))
    client.wait(lambda: client.paths[-1].poses)
    assert (client.paths[-1].header.frame_id, points(client.paths[-1])[-1]) == ("world", end)


def test_cancelling_withdraws_the_path_and_ends_replanning(client, planner):
    client.set_transform("map", "base_link", 1, 1)
    client.plan((5, 5))
    assert client.call(Trigger, "cancel").success
    client.wait_for_status("cancelled")
    client.set_transform("map", "base_link", 1, 8)
    client.set_map(message(floor(210)))
    assert [bool(path.poses) for path in client.paths] == [True, False]
    assert not client.call(Trigger, "cancel").success
    client.wait(lambda: len(client.paths) == 3)
    assert client.plan((6, 6)).poses


def test_cancelling_stops_a_long_search(client, start):
    planner = start(algorithm="dijkstra", max_planning_time=600)
    client.set_map(message(floor(4000)))
    client.set_start(1, 1)
    assert not client.call(Trigger, "cancel").success
    client.send("goal_pose", pose(199, 199))
    client.idle(0.1)
    assert client.call(Trigger, "cancel").success
    assert not planner.lines("Path of") + planner.lines("Cannot plan")


def test_simulated_time_stamps_the_path_and_may_restart(client, start):
    start(use_sim_time="true")
    client.set_map(message(floor(200)))
    for seconds, position in [(500, (1, 1)), (3, (2, 2))]:
        client.send("/clock", Clock(clock=Time(sec=seconds)))
        client.idle(0.1)
        client.set_transform("map", "base_link", *position, stamp=Time(sec=seconds))
        path = client.plan((5, 5))
        assert (path.header.stamp.sec, *points(path)[0]) == pytest.approx((seconds, *position))


def test_a_moved_goal_is_noted_in_the_log_and_the_status(client, start):
    planner = start()
    client.set_map(message(wall()))
    client.set_start(*centre(10, 50))
    assert points(client.plan(centre(50, 50)))[-1][0] // grids.RESOLUTION == 45
    client.wait_for_status("moved")
    assert len(planner.lines("moved")) == 1


def test_a_narrow_door_is_explained_and_shown(client, start):
    planner = start()
    client.set_map(message(wall(door=8)))
    client.set_start(*centre(20, 50))
    assert not client.plan(centre(80, 50)).poses
    client.wait_for_status("narrows to 0.40 m")
    door = client.shown("status", 1).pose.position
    assert (door.x, door.y) == pytest.approx((2.525, 2.5), abs=0.06)
    assert len(planner.lines("narrows to 0.40 m")) == 1

    client.send("map", message(wall(door=9)))
    client.wait(lambda: client.paths[-1].poses and not client.shown("status", 1))


def test_a_replan_keeps_its_side_until_that_is_blocked(client, start):
    def passes_above(path):
        return max(y for _, y in points(path)) > 6

    start()
    cells = floor(200)
    cells[80:120, 80:120] = 100
    client.set_map(message(cells))
    client.set_start(*centre(20, 99))
    above = passes_above(client.plan((9, 5)))
    for row in [100, 99, 100, 99]:
        assert passes_above(client.next(client.paths, lambda row=row: client.set_start(*centre(20, row)))) == above
    cells[slice(120, None) if above else slice(80), 100] = 100
    assert passes_above(client.next(client.paths, lambda: client.send("map", message(cells)))) != above


def test_a_keepout_file_keeps_the_robots_body_out(client, start, tmp_path):
    zone = floor()
    zone[30:70, 40:60] = 100
    start(keepout_file=grids.save(zone, tmp_path / "keepout.yaml"))
    client.set_map(message(floor()))
    client.set_start(*centre(10, 50))
    assert is_drivable(client.plan(centre(90, 50)), message(zone))
    assert not is_drivable(client.next(client.paths, lambda: client.set_parameter("keepout_file", "")), message(zone))


def test_diagnostics_tell_the_map_and_the_last_outcome(client, planner):
    arrays = client.listen(DiagnosticArray, "/diagnostics", VOLATILE)

    def report(outcome):
        reports = [{pair.key: pair.value for pair in array.status[0].values} for array in arrays[-1:]]
        return next((report for report in reports if report.get("last_outcome") == outcome), None)

    client.set_start(1, 1)
    client.plan((5, 5))
    values = client.wait(lambda: report("ok"))
    assert values["map_size"] == "200 x 200"
    assert min(float(values["planning_ms"]), float(values["map_age_s"]) + 0.05) > 0
    client.plan((50, 5))
    client.wait(lambda: report("goal_outside_map"))
    assert arrays[-1].status[0].level == arrays[-1].status[0].WARN


def test_a_goal_waits_for_a_fresh_pose_of_the_robot(client, planner):
    stamp = client.node.get_clock().now().to_msg()
    stamp.sec -= 3
    client.set_transform("map", "base_link", 1, 1, stamp=stamp)
    assert not client.plan((5, 5)).poses
    client.wait_for_status("ago")
    assert points(client.next(client.paths, lambda: client.set_transform("map", "base_link", 2, 2)))[0] == (2, 2)
