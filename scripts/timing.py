"""Runs and times the command line and the nodes, for the benchmarks."""

import contextlib
import json
import math
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import rclpy
from ament_index_python.packages import get_package_prefix, get_packages_with_prefixes
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
from isolation import use_private_domain
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

PROGRAMS = Path(get_package_prefix("astar_planner")) / "lib/astar_planner"
NAV2 = get_packages_with_prefixes().get("nav2_planner")
NAV2_SERVER = Path(NAV2) / "lib/nav2_planner/planner_server" if NAV2 else None
# In seconds.
PATIENCE = 30

Settings = dict[str, Any]


def start_node() -> Node:
    """Join a private domain, and place a robot in it: Nav2's server does not become active without one."""
    use_private_domain()
    rclpy.init()
    node = rclpy.create_node("bench")
    robot = TransformStamped(child_frame_id="robot")
    robot.header.frame_id = "map"
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_publisher(TFMessage, "tf_static", latched).publish(TFMessage(transforms=[robot]))
    return node


def write_server_parameters(folder: Path, settings: Settings) -> Path:
    """Write a Nav2 file with our planner and NavFn."""
    planner = {"plugin": "astar_planner::AStarPlanner"} | settings
    inflation = {"inflation_radius": planner.pop("inflation_radius", 0.7), "cost_scaling_factor": 3.0}
    costmap = {
        "robot_base_frame": "robot",
        "robot_radius": 0.22,
        "footprint": planner.pop("footprint", "[]"),
        "track_unknown_space": True,
        "always_send_full_costmap": True,
        "plugins": ["static_layer", "inflation_layer"],
        "static_layer": {"plugin": "nav2_costmap_2d::StaticLayer", "map_topic": "/map"},
        "inflation_layer": {"plugin": "nav2_costmap_2d::InflationLayer"} | inflation,
    }
    planners = {"GridBased": planner, "NavFn": {"plugin": "nav2_navfn_planner::NavfnPlanner", "use_astar": True}}
    sections = {
        "planner_server": {"ros__parameters": {"planner_plugins": list(planners), **planners}},
        "global_costmap": {"global_costmap": {"ros__parameters": costmap}},
    }
    (folder / "server.yaml").write_text(json.dumps(sections))
    return folder / "server.yaml"


def output(*command: str | Path) -> bytes:
    """Run a command, and return what it prints."""
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def time_command_line(map_file: Path, queries: Path, *flags: str) -> tuple[float, float]:
    """Return the mean `planning_ms`, and the wall-clock milliseconds for each query with the loading."""
    began = time.perf_counter()
    lines = output("astar", "plan", map_file, "--queries", queries, *flags).splitlines()
    wall_clock = 1e3 * (time.perf_counter() - began) / len(lines)
    return statistics.mean(json.loads(line)["planning_ms"] for line in lines), wall_clock


@contextlib.contextmanager
def running(program: Path, *arguments: str | Path) -> Iterator[int]:
    """Run a node, and give its process id."""
    with subprocess.Popen([program, "--ros-args", "--log-level", "error", *arguments]) as process:
        try:
            yield process.pid
        finally:
            process.send_signal(signal.SIGINT)


def activate(node: Node) -> None:
    """Do the lifecycle manager's part."""
    client = node.create_client(ChangeState, "planner_server/change_state")
    client.wait_for_service(PATIENCE)
    for transition in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
        time.sleep(1)
        reply: Any = client.call_async(ChangeState.Request(transition=Transition(id=transition)))
        rclpy.spin_until_future_complete(node, reply, timeout_sec=PATIENCE)
        if not (reply.done() and reply.result().success):
            sys.exit("planner_server did not start")
    # Nav2's costmap has the map only after its next update.
    time.sleep(4)
    node.destroy_client(client)


def time_action(queries: Path, *arguments: str) -> list[dict[str, float]]:
    """Return each planner's means."""
    return [json.loads(line) for line in output(PROGRAMS / "ros_bench", "action", queries, *arguments).splitlines()]


def time_topic(node: Node, queries: Path, x: float, y: float, yaw: float = 0.0) -> float:
    """Return the mean milliseconds from `goal_pose` to `plan`, with all goals planned from one start."""
    estimate = PoseWithCovarianceStamped()
    estimate.header.frame_id, pose = "map", estimate.pose.pose
    pose.position.x, pose.position.y = x, y
    pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    estimates = node.create_publisher(PoseWithCovarianceStamped, "initialpose", 1)
    deadline = time.monotonic() + PATIENCE
    while not estimates.get_subscription_count() and time.monotonic() < deadline:
        time.sleep(0.1)
    estimates.publish(estimate)
    estimates.wait_for_all_acked(Duration(seconds=PATIENCE))
    milliseconds: float = json.loads(output(PROGRAMS / "ros_bench", "topic", queries))["round_trip"]
    node.destroy_publisher(estimates)
    return milliseconds
