"""Broken messages, clocks and clients, after which both nodes and the plugin must go on serving."""

import array
import itertools
import math
import select
import signal
import subprocess
import sys

import numpy as np
import pytest
import rclpy
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from grids import floor, is_drivable, message, wall
from harness import CONFIG, LATCHED, Client, Planner, from_now, points
from lifecycle_msgs.srv import GetState
from map_msgs.msg import OccupancyGridUpdate
from nav2_stack import LASER, ROBOT
from plugin_stack import PLUGIN
from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from test_actions import ABORTED, SUCCEEDED
from tf2_msgs.msg import TFMessage

ABSURD = [math.nan, math.inf, -math.inf, -1.0, 0.0, 1e-30, 1e30]
ACROSS = [(4, 1), (1, 1)]
# Beside the plugin, it is Nav2 that reads maps, scans and TF, and queues goals. Only the nodes are tested for those.
with_the_plugin = pytest.mark.parametrize("serve", ["planner_node", "planner_server", PLUGIN], indirect=True)
# Floods an action with goals and requests for their results, and reads no answer.
DOOMED_CLIENT = """
import sys, time, rclpy
from harness import Client
rclpy.init()
client = Client(sys.argv[1])
client.action_prefix = sys.argv[2]
handle = client.result(client.submit((99, 99), (1, 1)))
for _ in range(100):
    handle.get_result_async(), client.submit((99, 99), (1, 1))
print(flush=True)
time.sleep(60)
"""
# Subscribes to the server's paths and markers, and says when it has had both.
ONLOOKER = """
import sys, rclpy
from harness import VOLATILE, Client, MarkerArray, PathMessage
rclpy.init()
client = Client(sys.argv[1])
heard = [client.listen(PathMessage, "plan", VOLATILE), client.listen(MarkerArray, "planner_server/markers")]
client.wait(lambda: all(heard))
print(flush=True)
client.idle(10)
"""


def test_broken_maps_and_updates_leave_the_good_map(client, serve):
    planner = serve(wall(door=20))
    broken = [message(floor(), resolution=value) for value in ABSURD[:-1]]
    broken += [message(floor(), frame=""), message(floor())]
    broken[-1].info.width = 2**32 - 1
    for count, grid in enumerate(broken, 1):
        client.send("map", grid, LATCHED)
        client.wait(lambda count=count: len(planner.lines("Ignoring a map:")) == count)
    updates = [(-1, 2, 2, "map"), (99, 2, 2, "map"), (2**31 - 1, 2, 2, "map"), (50, 2**32 - 1, 2, "map")]
    for count, (x, width, size, frame) in enumerate([*updates, (50, 2, 1, "map"), (50, 2, 2, "odom")], 1):
        update = OccupancyGridUpdate(x=x, y=55, width=width, height=1, data=array.array("b", [100] * size))
        update.header.frame_id = frame
        client.send("map_updates", update)
        client.wait(lambda count=count: len(planner.lines("Ignoring a map update")) == count)
    assert is_drivable(client.ask(*ACROSS).path, message(wall(door=20)))


def test_a_loop_in_tf_is_refused_and_the_tree_stays(client, serve):
    planner = serve(floor())
    client.set_transform("map", "odom", 1, 0, static=True)
    client.set_transform("odom", "base_link", 1, 1, static=True)
    for count, (parent, child) in enumerate([("base_link", "map"), ("base_link", "odom"), ("dock", "dock")], 1):
        client.set_transform(parent, child, 1, 1)
        client.wait(lambda count=count: len(planner.lines("Ignoring a transform")) == count)
        assert points(client.ask((4, 4)).path)[:1] == [(2, 1)]


def test_frames_are_limited_in_number(client, start):
    planner = start()
    client.set_map(message(floor()))
    client.set_transform("map", "base_link", 1, 1)
    links = [TransformStamped(header=Header(frame_id="map"), child_frame_id=f"tag{it}") for it in range(10_000)]
    client.send("tf_static", TFMessage(transforms=links), LATCHED)
    client.wait(lambda: planner.lines("'tag9999' to 'map': TF has 10000 frames"))
    client.set_transform("map", "base_link", 2, 2)
    assert points(client.plan((4, 4)))[0] == (2, 2)


@with_the_plugin
def test_absurd_poses_are_refused(client, serve):
    serve(floor())
    for value in (math.nan, math.inf, -math.inf, 1e300):
        for ends in [((value, 1), (1, 1)), ((1, 1), (1, value)), ([(value, value), (2, 2)], (1, 1))]:
            assert client.ask(*ends).error_code in (200, 203, 204, 300, 304)
    client.set_transform("map", "base_link", 1e300, -1e300)
    client.wait(lambda: client.ask((4, 4)).error_code == 203)
    assert client.ask(*ACROSS).path.poses


def test_absurd_scans_spoil_nothing(client, stack):
    laser = LASER | {"inf_is_valid": True, "raytrace_max_range": 1e6, "obstacle_max_range": 1e6}
    stack.bring_up(costmap={"obstacle_layer": {"observation_sources": "laser", "laser": laser}})
    before = stack.costmap().data
    for field, value in itertools.product(["angle_min", "angle_increment", "range_min", "range_max"], ABSURD):
        scan = LaserScan(**{"range_min": 0.1, "range_max": math.inf, "ranges": ABSURD, field: value})
        scan.header.frame_id = "base_link"
        client.send("scan", scan, qos_profile_sensor_data)
        assert client.ask((7, ROBOT[1])).path.poses
    assert stack.costmap().data == before


@with_the_plugin
def test_no_value_of_any_parameter_stops_the_node(client, serve):
    serve(floor(60))
    client.set_transform("map", "base_link", 1, 1, static=True)
    names = client.call(ListParameters, "list_parameters").result.names
    for name, old in zip(names, client.call(GetParameters, "get_parameters", names=names).values, strict=True):
        for value in [*ABSURD, 2**63 - 1, "[" * 10_000, [1, 2]]:
            if client.set_parameter(name, value).successful:
                assert client.ask((2, 2), (1, 1)) is not None, (name, value)
                assert client.set_parameter(name, parameter_value_to_python(old)).successful
    assert client.ask((2, 2)).path.poses


def test_waiting_ends_when_the_clock_stands_still_and_a_restart_forgets_the_pose(client, serve):
    serve(floor(), use_sim_time=True)
    for seconds in (500, 3):
        now = Time(sec=seconds)
        client.wait(
            lambda now=now: client.send("/clock", Clock(clock=now)) or client.ask(*ACROSS).path.header.stamp == now
        )
        assert client.ask((4, 4)).error_code == 202
        client.set_transform("map", "base_link", 2, 2, stamp=now)
        client.wait(lambda: client.ask((4, 4)).path.poses)


@pytest.mark.parametrize("lead", [3600, 8])
def test_a_transform_from_the_future_hides_no_later_one(client, serve, lead):
    planner = serve(floor())
    client.set_transform("map", "base_link", 1, 1, stamp=from_now(0))
    client.set_transform("map", "base_link", 1, 4, stamp=from_now(lead))
    for x in (2, 3):
        client.set_transform("map", "base_link", x, 2, stamp=from_now(0.5))
        assert points(client.ask((4, 4)).path)[0] == (x, 2)
    assert len(planner.lines("in the future")) == 1


def test_a_robot_whose_clock_is_far_ahead_is_not_planned_from(client, serve):
    planner = serve(floor())
    for _ in range(3):
        client.set_transform("map", "base_link", 1, 1, stamp=from_now(3600))
    assert not client.ask((4, 4)).path.poses
    assert len(planner.lines("in the future")) == 1


@pytest.mark.parametrize("before", [500, 9])
def test_a_late_transform_from_before_a_restart_hides_neither_the_pose_nor_the_scans(client, stack, before):
    server = stack.bring_up(robot=None, use_sim_time=True)
    for now in (Time(sec=before), Time(sec=3)):
        client.wait(
            lambda now=now: client.send("/clock", Clock(clock=now)) or client.ask(*ACROSS).path.header.stamp == now
        )
    client.set_transform("map", "base_link", 1, 1, stamp=Time(sec=before))
    client.set_transform("map", "base_link", *ROBOT, stamp=now)
    assert points(client.ask((4, 4)).path)[0] == ROBOT
    scan = LaserScan(header=Header(frame_id="base_link", stamp=now), range_max=10.0, ranges=[2.0])
    client.wait(lambda: client.send("scan", scan, qos_profile_sensor_data) or stack.cost(ROBOT[0] + 2, ROBOT[1]) == 254)
    assert len(server.lines("in the future")) == 1


@with_the_plugin
def test_thousands_of_waypoints_are_served(client, serve):
    serve(floor())
    assert len(client.ask([(2, 2), (2.04, 2)] * 1000, (1, 1)).path.poses) >= 2000


def test_waypoints_are_limited_in_number(client, serve):
    serve(floor())
    assert "limit of 10000" in client.ask([(2, 2), (2.04, 2)] * 5001, (1, 1)).error_msg


def test_several_clients_each_get_their_own_answer(client, serve):
    serve(floor())
    others = [Client(client.namespace) for _ in range(3)]
    try:
        for other in others:
            other.action_prefix = client.action_prefix
            other.action()
        for _ in range(10):
            goals = {other: (2 + number, 2) for number, other in enumerate(others)}
            sent = {other: other.submit(goal, (1, 1)) for other, goal in goals.items()}
            answers = {other: other.result(other.result(sent[other]).get_result_async()) for other in others}
            for other, answer in answers.items():
                assert (answer.status, points(answer.result.path)[-1:]) in [(SUCCEEDED, [goals[other]]), (ABORTED, [])]
            assert SUCCEEDED in [answer.status for answer in answers.values()]
    finally:
        for other in others:
            other.close()


@pytest.mark.parametrize(
    ("program", "kind", "name"),
    [("planner_server", GetState, "planner_server/get_state"), ("planner_node", Trigger, "astar_planner/cancel")],
)
def test_an_answer_waits_until_its_client_is_discovered(client, start, program, kind, name):
    # The node hears of all these readers before the one for the answer.
    for number in range(600):
        client.listen(Header, f"decoy{number}")
    service = client.node.create_client(kind, name)
    start(command=Planner.command(client.namespace, [], {}, program), wait=False)
    client.wait(service.service_is_ready)
    assert isinstance(client.result(service.call_async(kind.Request())), kind.Response)


@with_the_plugin
def test_a_client_that_vanishes_holds_nobody_up(client, serve, request):
    serve(floor(2000), algorithm="dijkstra")
    command = [sys.executable, "-c", DOOMED_CLIENT, client.namespace, client.action_prefix]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=request.path.parent) as doomed:
        assert doomed.stdout.readline()
        doomed.send_signal(signal.SIGKILL)
    client.wait(lambda: client.ask(*ACROSS).path.poses)


@pytest.mark.skipif(rclpy.get_rmw_implementation_identifier() != "rmw_fastrtps_cpp", reason="it is about Fast DDS")
def test_with_the_shipped_profile_a_frozen_subscriber_holds_up_no_result(client, stack, request, tmp_path, monkeypatch):
    profile, udp = tmp_path / "fastdds.xml", "<type>UDPv4</type>"
    loopback = "<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>"
    profile.write_text((CONFIG / "fastdds.xml").read_text().replace(udp, udp + loopback))
    random, cells = np.random.default_rng(0), floor(600)
    cells[tuple(random.integers(40, 560, (2, 150)))] = 100
    with monkeypatch.context() as server_only:
        server_only.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(profile))
        stack.bring_up(cells=cells)

    def ask():
        return client.ask((29, random.uniform(1, 29)), (1, 1)).path.poses

    command = [sys.executable, "-c", ONLOOKER, client.namespace]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=request.path.parent) as onlooker:
        try:
            client.wait(lambda: ask() and select.select([onlooker.stdout], [], [], 0)[0])
            assert onlooker.stdout.readline()
            onlooker.send_signal(signal.SIGSTOP)
            assert all(ask() for _ in range(60))
        finally:
            onlooker.kill()
