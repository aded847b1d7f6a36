"""The action server, which both nodes share."""

import math
import uuid

import pytest
from action_msgs.msg import GoalInfo, GoalStatusArray
from action_msgs.srv import CancelGoal
from grids import floor, is_drivable, message, wall
from harness import LATCHED, points, yaw_of
from nav2_msgs.action import ComputePathToPose
from nav2_stack import gap, room
from unique_identifier_msgs.msg import UUID

UNKNOWN, EXECUTING, SUCCEEDED, CANCELED, ABORTED = 0, 2, 4, 5, 6
# Takes seconds on the large map.
SLOW = {"algorithm": "dijkstra", "max_planning_time": 600.0}
FAR, NEAR = [(199, 199), (1, 1)], [(2, 2), (1, 1)]


def endpoint(client, name):
    return f"{client.action_prefix}compute_path_to_pose/_action/{name}"


def result_of(client, goal_id):
    return client.call_service(ComputePathToPose.Impl.GetResultService, endpoint(client, "get_result"), goal_id=goal_id)


def cancel(client, **which):
    return client.call_service(CancelGoal, endpoint(client, "cancel_goal"), goal_info=GoalInfo(**which))


def test_both_actions_plan(client, serve):
    serve(room(), tolerance=0.5)
    client.set_transform("map", "odom", 1, 0, static=True)
    client.set_transform("odom", "base_link", 1, 5)
    path = client.ask((7, 5, 2.0)).path
    assert (path.header.frame_id, points(path)[0], points(path)[-1]) == ("map", (2, 5), (7, 5))
    assert yaw_of(path.poses[-1].pose.orientation) == pytest.approx(2)
    assert is_drivable(path, message(room()))
    path = client.ask((3, 2, 0, "odom"), (1, 1)).path
    assert (points(path)[0], points(path)[-1]) == ((1, 1), (4, 2))
    tour = client.ask([(4, 2), (7, 5)]).path
    assert (gap(tour, (4, 2)), gap(tour, (7, 5))) == pytest.approx((0, 0), abs=1e-6)


def test_failures_have_nav2s_codes_and_a_cause(client, serve):
    cells = room()
    cells[:60, 140:] = 100
    serve(cells, tolerance=0.1)
    for goal, start, code, cause in [
        ((7, 5), None, 202, "base_link"),
        ((7, 5, 0, "nowhere"), (1, 1), 202, "'nowhere' to 'map'"),
        ((7, 5, 0, ""), (1, 1), 202, "frame_id"),
        ((math.nan, 5), (1, 1), 200, "finite"),
        ((11, 5), (-1, 5), 203, "start"),
        ((11, 5), (1, 1), 204, "outside"),
        ((8, 8), (1, 1), 208, "no path"),
        ((8.5, 1.5), (1, 1), 208, "on an obstacle"),
        ((1, 1), (8.5, 1.5), 208, "on an obstacle"),
        ([(2, 2), (8, 8), (3, 3)], (1, 1), 308, "waypoint 1"),
        ([], (1, 1), 309, "empty"),
    ]:
        result = client.ask(goal, start)
        assert (result.error_code, cause in result.error_msg) == (code, True), result.error_msg
    assert client.set_parameter("tolerance" if client.action_prefix else "GridBased.tolerance", 0.0).successful
    assert client.ask((8.5, 1.5), (1, 1)).error_code == 206


def test_a_cancel_stops_the_search_and_a_newer_goal_takes_the_waiting_ones_place(client, serve):
    planner = serve(floor(4000), **SLOW)
    statuses = client.listen(GoalStatusArray, endpoint(client, "status"))
    running = client.result(client.submit(*FAR))
    client.idle(0.1)
    overtaken, waiting = [client.result(client.submit(*NEAR)) for _ in range(2)]
    response = result_of(client, overtaken.goal_id)
    assert (response.status, response.result.error_code) == (ABORTED, 0)

    assert [goal.goal_id for goal in cancel(client, goal_id=running.goal_id).goals_canceling] == [running.goal_id]
    assert [result_of(client, goal.goal_id).status for goal in (running, waiting)] == [CANCELED, SUCCEEDED]
    client.wait(lambda: statuses and [it.status for it in statuses[-1].status_list] == [ABORTED, CANCELED, SUCCEEDED])
    assert len(client.wait(lambda: planner.lines("Path of"))) == 1

    stranger = UUID(uuid=list(uuid.uuid4().bytes))
    assert [cancel(client, goal_id=it).return_code for it in (running.goal_id, stranger)] == [3, 2]
    assert result_of(client, stranger).status == UNKNOWN
    running = client.result(client.submit(*FAR))
    assert len(cancel(client).goals_canceling) == 1
    assert result_of(client, running.goal_id).status == CANCELED


def test_each_goal_of_a_flood_ends_exactly_once(client, serve):
    serve(room(), tolerance=0.5)
    statuses = client.listen(GoalStatusArray, endpoint(client, "status"))
    finals = {}
    for _ in range(100):
        handles = [client.result(future) for future in [client.submit((8, 8), (1, 1)) for _ in range(10)]]
        cancels = [handle.cancel_goal_async() for handle in handles]
        results = [handle.get_result_async() for handle in handles]
        for handle, cancelled, result in zip(handles, cancels, results, strict=True):
            status = finals[bytes(handle.goal_id.uuid)] = client.result(result).status
            assert status == (CANCELED if client.result(cancelled).goals_canceling else ABORTED)
    listed = [(bytes(it.goal_info.goal_id.uuid), it.status) for array in statuses for it in array.status_list]
    assert all(status in (EXECUTING, finals[goal]) for goal, status in listed)
    assert (len(finals), max(len(array.status_list) for array in statuses) < 25) == (1000, True)
    assert client.ask(*NEAR).path.poses


def test_a_goal_that_follows_a_map_is_planned_on_it(client, serve):
    serve(wall(door=20), tolerance=0.5)
    for door in [0, 20] * 10:
        client.send("map", message(wall(door)), LATCHED)
        assert bool(client.ask((4, 1), (1, 1)).path.poses) == bool(door)


def test_results_expire(client, stack):
    stack.bring_up({"action_server_result_timeout": 1.0})
    goal = client.result(client.submit(*NEAR))
    assert result_of(client, goal.goal_id).status == SUCCEEDED
    client.wait(lambda: result_of(client, goal.goal_id).status == UNKNOWN)


def test_the_demo_map_answers_no_action(client, start):
    start()
    demo = client.wait(lambda: client.paths)[0]
    result = client.ask(points(demo)[-1], points(demo)[0])
    assert (result.error_code, f"{client.namespace}/map" in result.error_msg) == (207, True)


def test_an_action_leaves_the_standalone_nodes_path_alone(client, start):
    start()
    client.set_map(message(floor()))
    client.set_start(1, 1)
    client.plan((2, 2))
    assert points(client.ask((4, 4)).path)[0] == (1, 1)
    client.idle(0.2)
    assert len(client.paths) == 1


def test_a_stale_pose_gives_no_plan_until_a_fresh_one_comes(client, serve):
    serve(floor(), tolerance=0.5)
    stamp = client.node.get_clock().now().to_msg()
    stamp.sec -= 3
    client.set_transform("map", "base_link", 1, 1, stamp=stamp)
    result = client.ask((4, 4))
    assert (result.error_code, "ago" in result.error_msg) == (207, True)
    client.set_transform("map", "base_link", 2, 2)
    assert points(client.ask((4, 4)).path)[0] == pytest.approx((2, 2))
