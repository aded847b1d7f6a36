"""planner_server as a member of a Nav2 stack: lifecycle, bond and parameters."""

import os
import subprocess
import sys

import pytest
from bond.msg import Status
from builtin_interfaces.msg import Time
from grids import floor, message
from harness import LATCHED, REPOSITORY, VOLATILE, Planner, points
from lifecycle_msgs.msg import TransitionEvent
from lifecycle_msgs.srv import GetAvailableTransitions
from nav2_stack import (
    ACTIVATE,
    ACTIVE,
    CLEANUP,
    CONFIGURE,
    COSTMAP_NODE,
    DEACTIVATE,
    FINALIZED,
    INACTIVE,
    UNCONFIGURED,
    room,
)
from nav_msgs.msg import Path
from rcl_interfaces.srv import GetParameters, ListParameters
from rosgraph_msgs.msg import Clock

CONFORMANCE = REPOSITORY.parent / "shared/nav2/conformance.py"


@pytest.mark.skipif(not CONFORMANCE.exists(), reason="the conformance checks are not in ../shared")
@pytest.mark.skipif(os.environ["ROS_DISTRO"] != "jazzy", reason="the checks are Jazzy's")
def test_the_server_passes_the_checks_that_nav2s_own_does(ros):
    server = Planner.command("/", [], {}, "planner_server")[0]
    run = subprocess.run([sys.executable, CONFORMANCE, server], capture_output=True, text=True, timeout=120)
    assert (run.returncode, " 0 failed" in run.stdout) == (0, True), run.stdout + run.stderr


def test_it_serves_and_beats_only_while_active(client, stack):
    beats = client.listen(Status, "bond", VOLATILE)
    server = stack.start()
    assert stack.state() == UNCONFIGURED
    events = client.listen(TransitionEvent, "planner_server/transition_event", VOLATILE)
    client.send("map", message(room()), LATCHED)
    assert [stack.change(ACTIVATE), stack.change(0, "configure")] == [None, INACTIVE]
    available = client.call(GetAvailableTransitions, "get_available_transitions").available_transitions
    assert [it.transition.label for it in available] == ["cleanup", "activate", "shutdown"]
    assert (client.ask((7, 5), (1, 1)), beats) == (None, [])

    for _ in range(2):
        assert stack.change(ACTIVATE) == ACTIVE
        client.wait(lambda: len(beats) >= 3 and all(beat.active for beat in beats[-3:]))
        assert client.ask((7, 5), (1, 1)).path.poses
        assert stack.change(DEACTIVATE) == INACTIVE
        client.wait(lambda: not beats[-1].active)
        assert client.ask((7, 5), (1, 1)) is None
        assert [stack.change(CLEANUP), stack.change(CONFIGURE)] == [UNCONFIGURED, INACTIVE]
    assert ({beat.id for beat in beats}, len({beat.instance_id for beat in beats})) == ({"planner_server"}, 2)
    assert ("activating", "active") in [(event.start_state.label, event.goal_state.label) for event in events]
    assert stack.change(0, "shutdown") == FINALIZED
    assert server.stop() == 0


def test_deactivating_aborts_a_search_and_exiting_breaks_the_bond(client, stack):
    beats = client.listen(Status, "bond", VOLATILE)
    server = stack.bring_up({"GridBased": {"algorithm": "dijkstra"}}, cells=floor(4000))
    result = client.result(client.submit((199, 199))).get_result_async()
    assert stack.change(DEACTIVATE) == INACTIVE
    assert "deactivated" in client.result(result).result.error_msg
    assert stack.change(ACTIVATE) == ACTIVE
    client.wait(lambda: beats and beats[-1].active)
    assert server.stop() == 0
    client.wait(lambda: not beats[-1].active)


def test_it_activates_without_a_map_or_a_robot_and_plans_once_they_come(client, stack):
    stack.start({"autostart_node": True, "costmap_update_timeout": 0.2})
    assert stack.state() == ACTIVE
    result = client.ask((7, 5), (1, 1))
    assert (result.error_code, f"{client.namespace}/map" in result.error_msg) == (207, True)
    stack.set_map(room())
    assert [client.ask((7, 5), (1, 1)).error_code, client.ask((7, 5)).error_code] == [0, 202]
    client.set_transform("map", "base_link", 2, 2)
    assert points(client.ask((7, 5)).path)[0] == pytest.approx((2, 2))


def test_only_paths_that_were_found_are_published_and_on_the_simulators_clock(client, stack):
    stack.bring_up(use_sim_time="true")
    paths = client.listen(Path, "plan", VOLATILE)
    client.send("/clock", Clock(clock=Time(sec=500)))
    client.wait(lambda: client.ask((7, 5)) and paths)
    assert not client.ask((8, 8)).path.poses
    path = client.ask((7, 4)).path
    client.wait(lambda: paths[-1] == path)
    assert (path.header.stamp.sec, all(path.poses for path in paths)) == (500, True)


def test_each_planner_id_has_its_own_settings(client, stack):
    navfn = {"plugin": "nav2_navfn_planner::NavfnPlanner", "use_astar": True}
    planners = {"planner_plugins": ["Exact", "Loose"], "Exact": navfn | {"tolerance": 0.1}, "Loose": navfn}
    server = stack.bring_up(planners, {"resolution": 0.05})
    codes = [client.ask((7.02, 8), planner_id=name).error_code for name in ("Exact", "Loose", "Other", "")]
    assert codes == [208, 0, 201, 201]
    [ids] = client.call(GetParameters, "get_parameters", names=["planner_plugins"]).values
    assert ids.string_array_value == ["Exact", "Loose"]
    [line] = server.lines("no effect")
    assert line.endswith(": Exact.use_astar, Loose.use_astar, expected_planner_frequency, global_costmap.resolution")


def test_the_costmaps_parameters_change_under_either_name(client, stack):
    stack.bring_up()
    assert stack.cost(6.72, 8) < 253
    assert client.set_parameter("robot_radius", 0.3, COSTMAP_NODE).successful
    client.wait(lambda: [stack.cost(x, 8) for x in (7.02, 6.72, 6.67)] == [254, 253, 219])
    assert client.set_parameter("global_costmap.inflation_layer.inflation_radius", 0.0).successful
    client.wait(lambda: stack.cost(6.67, 8) == 0)
    assert "robot_radius" in client.call_service(ListParameters, f"{COSTMAP_NODE}/list_parameters").result.names
    for name, value, reason in [
        ("robot_radius", -1.0, "from 0"),
        ("rolling_window", True, "must be false"),
        ("obstacle_layer.laser.topic", "other", "start-up"),
        ("resolution", 0.1, "no effect"),
    ]:
        result = client.set_parameter(name, value, COSTMAP_NODE)
        assert (result.successful, reason in result.reason) == (False, True), result.reason


@pytest.mark.parametrize(
    ("server", "costmap", "words"),
    [
        (
            {},
            {"obstacle_layer": {"plugin": "nav2_costmap_2d::DenoiseLayer"}},
            ["obstacle_layer.plugin", "AStarPlanner"],
        ),
        ({"GridBased": {"plugin": "mine::Coverage"}}, {}, ["GridBased.plugin", "mine::Coverage"]),
        ({}, {"robot_radius": -1.0}, ["global_costmap.robot_radius"]),
        ({}, {"keepout_file": "absent.yaml"}, ["absent.yaml"]),
    ],
)
def test_configuring_fails_on_what_cannot_be_honoured(stack, server, costmap, words):
    server = stack.start(server, costmap)
    assert (stack.change(CONFIGURE), stack.state()) == (None, UNCONFIGURED)
    [line] = server.lines("Cannot configure")
    assert all(word in line for word in words), line


def test_a_refusal_is_logged_without_a_manager(client, stack):
    server = stack.start({"autostart_node": True}, {"rolling_window": True})
    assert stack.state() == UNCONFIGURED
    assert "rolling_window" in server.lines("Cannot configure")[0]


def test_a_file_is_read_as_ros_and_nav2_read_it(client, stack):
    stack.file.write_text("""
/**:
  ros__parameters: {use_sim_time: no, costmap_update_timeout: 5.0}
amcl:
  ros__parameters: {alpha1: 0.1, alpha1: 0.2}# and a comment without its space
/**/planner_server:
  ros__parameters: {costmap_update_timeout: 6.0, costmap_update_timeout: 7.0, bond_heartbeat_period: -1.0}
/**:
  ros__parameters: {use_sim_time: yes, costmap_update_timeout: 8.0, autostart_node: on}
---
global_costmap:
  global_costmap:
    ros__parameters: {lethal_cost_threshold: 253, publish_frequency: -1.0, transform_tolerance: .inf}
""")
    stack.start_with(stack.file)
    assert stack.state() == ACTIVE
    names = ["use_sim_time", "costmap_update_timeout", "bond_heartbeat_period", "global_costmap.lethal_cost_threshold"]
    values = client.call(GetParameters, "get_parameters", names=names).values
    assert [value.bool_value or value.double_value or value.integer_value for value in values] == [True, 7, 0, 100]
