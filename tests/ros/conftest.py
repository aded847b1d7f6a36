"""Each test gets real planner processes and an rclpy client, in a namespace of its own."""

import ctypes
import fcntl
import itertools
import os
import socket
import struct

import pytest
import rclpy
from grids import message
from harness import Client, Planner
from isolation import use_private_domain
from nav2_stack import Stack
from plugin_stack import PluginStack

CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS = 0x8914
IFF_UP = 1

# Shared memory crosses network namespaces, so two runs on one machine may meet in a domain.
namespaces = (f"/test{os.getpid()}_{number}" for number in itertools.count())


def leave_the_network():
    """Where allowed, which takes root, move to a network namespace that has only loopback."""
    if ctypes.CDLL(None).unshare(CLONE_NEWNET) == 0:
        with socket.socket() as control:
            fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


@pytest.fixture(scope="session")
def ros(tmp_path_factory):
    use_private_domain()
    leave_the_network()
    os.environ["ROS_LOG_DIR"] = str(tmp_path_factory.mktemp("log"))
    rclpy.init()
    yield
    rclpy.shutdown()


@pytest.fixture
def client(ros):
    client = Client(next(namespaces))
    yield client
    client.close()


@pytest.fixture
def start(client, tmp_path):
    """Start planner_node with these parameters, or another command, and wait until it is connected."""
    planners = []

    def start(*arguments, command=None, wait=True, **parameters):
        command = command or Planner.command(client.namespace, arguments, parameters)
        planners.append(Planner(command, tmp_path / f"planner{len(planners)}.log"))
        if wait:
            client.connect()
        return planners[-1]

    yield start
    for planner in planners:
        planner.stop()
        print(planner.log)
        assert "panicked" not in planner.log


@pytest.fixture
def stack(request, client, start, tmp_path):
    """Around planner_server, unless the test's parameter is "plugin"."""
    kind = PluginStack if getattr(request, "param", None) == "plugin" else Stack
    return kind(client, start, tmp_path)


@pytest.fixture(params=["planner_node", "planner_server"])
def serve(request, client, start, tmp_path):
    """Start each of the nodes on a map, with no robot. A test may ask for the "plugin" too, which has one."""

    def serve(cells, use_sim_time=False, **settings):
        if request.param != "planner_node":
            stack = (PluginStack if request.param == "plugin" else Stack)(client, start, tmp_path)
            costmap = {"static_layer": {"subscribe_to_updates": True}}
            # rcl cannot read an empty mapping.
            return stack.bring_up(
                settings and {"GridBased": settings}, costmap, cells, robot=None, use_sim_time=use_sim_time
            )
        planner = start(use_sim_time=use_sim_time, **settings)
        client.set_map(message(cells))
        return planner

    return serve
