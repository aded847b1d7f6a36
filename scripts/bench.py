"""Times the command line and the nodes on the maps and queries that the library's benchmark has written."""

import contextlib
import json
import os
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
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

PROGRAMS = Path(get_package_prefix("astar_planner")) / "lib/astar_planner"
NAV2 = get_packages_with_prefixes().get("nav2_planner")
PASSES = 3
IDLE_SECONDS = 20
OPENCV = """
import cv2, statistics, sys, timeit
cv2.setNumThreads(1)
floor = cv2.imread(sys.argv[1], cv2.IMREAD_GRAYSCALE)
seconds = timeit.repeat(lambda: cv2.distanceTransform(floor, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), number=1)
print(1e3 * statistics.median(seconds))
"""
SERVER_PARAMETERS = """
planner_server:
  ros__parameters:
    planner_plugins: [GridBased, NavFn]
    GridBased: {plugin: "astar_planner::AStarPlanner"}
    NavFn: {plugin: "nav2_navfn_planner::NavfnPlanner", use_astar: true}
global_costmap:
  global_costmap:
    ros__parameters:
      robot_base_frame: robot
      robot_radius: 0.22
      track_unknown_space: true
      always_send_full_costmap: true
      plugins: [static_layer, inflation_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer", map_topic: /map}
      inflation_layer: {plugin: "nav2_costmap_2d::InflationLayer", inflation_radius: 0.7, cost_scaling_factor: 3.0}
"""


def output(*command: str | Path) -> bytes:
    """Run a command, and return what it prints."""
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


Figures = Iterator[tuple[str, str]]


def write_queries(path: Path, lines: list[str]) -> Path:
    """Write a query file."""
    path.write_text("\n".join(["start_x,start_y,goal_x,goal_y", *lines]))
    return path


def time_command_line(folder: Path, queries: Path) -> tuple[float, float]:
    """Return the mean `planning_ms`, and the wall-clock milliseconds for each query with the loading."""
    began = time.perf_counter()
    lines = output("astar", "plan", folder / "map.yaml", "--queries", queries).splitlines()
    wall_clock = 1e3 * (time.perf_counter() - began) / len(lines)
    return statistics.mean(json.loads(line)["planning_ms"] for line in lines), wall_clock


def compare_inflation(folder: Path, python: Path) -> Figures:
    """Give our whole inflation beside OpenCV's distance transform alone."""
    ours = float((folder / "inflation_ms").read_text())
    theirs = float(output("env", "-i", python, "-c", OPENCV, folder / "map.pgm"))
    yield "Grid to costmap; OpenCV's exact distance transform alone", f"{ours:.1f}; {theirs:.1f}"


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
    client.wait_for_service(30)
    for transition in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
        time.sleep(1)
        reply: Any = client.call_async(ChangeState.Request(transition=Transition(id=transition)))
        rclpy.spin_until_future_complete(node, reply, timeout_sec=30)
        if not (reply.done() and reply.result().success):
            sys.exit("planner_server did not start")
    # Nav2's costmap has the map only after its next update.
    time.sleep(4)
    node.destroy_client(client)


def cpu_seconds(process: int) -> float:
    """Return the time that a process's threads have run for."""
    return sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{process}/task").glob("*/schedstat")) / 1e9


def time_action(queries: Path, *arguments: str) -> list[dict[str, float]]:
    """Return each planner's means."""
    return [json.loads(line) for line in output(PROGRAMS / "ros_bench", "action", queries, *arguments).splitlines()]


def time_servers(node: Node, folder: Path, queries: Path) -> Figures:
    """Time our server and, if it is installed, Nav2's with the plugin and NavFn taking turns."""
    parameters = folder / "server.yaml"
    parameters.write_text(SERVER_PARAMETERS)
    with running(PROGRAMS / "planner_server", "--params-file", parameters) as server:
        activate(node)
        [warm], [cold] = time_action(queries), time_action(queries, "--cold")
        yield (
            "`planner_server`'s `planning_time`: without `--cold`; with",
            f"{warm['planning']:.2f}; {cold['planning']:.2f}",
        )
        yield "Goal to result; with an empty server", f"{warm['round_trip']:.2f}; {warm['empty_round_trip']:.2f}"
        yield "The slowest acknowledgement", f"{warm['slowest_acknowledgement']:.1f}"
        yield "Its memory afterwards; its idle CPU", idle_figures(server)
    if NAV2 is None:
        return
    with running(Path(NAV2) / "lib/nav2_planner/planner_server", "--params-file", parameters) as server:
        activate(node)
        for caches, arguments in [("taking turns", []), ("caches emptied too", ["--cold"])]:
            ours, navfn = time_action(queries, "--planner-id", "GridBased", "--planner-id", "NavFn", *arguments)
            yield f"In Nav2, {caches}: NavFn's `planning_time`; the plugin's", ratio(navfn, ours, "planning")
            yield f"In Nav2, {caches}: goal to result", ratio(navfn, ours, "round_trip")
        yield "NavFn's `planning_time`; `planner_server`'s, both cold", ratio(navfn, cold, "planning")
        yield "The memory of Nav2's server; its idle CPU", idle_figures(server)


def ratio(theirs: dict[str, float], ours: dict[str, float], key: str) -> str:
    """Return two means with their ratio."""
    return f"{theirs[key]:.1f}; {ours[key]:.2f}: {theirs[key] / ours[key]:.0f} x"


def idle_figures(process: int) -> str:
    """Return a process's resident memory, and its CPU use while nothing is asked of it."""
    pages, before = int(Path(f"/proc/{process}/statm").read_text().split()[1]), cpu_seconds(process)
    time.sleep(IDLE_SECONDS)
    share = (cpu_seconds(process) - before) / IDLE_SECONDS
    return f"{pages * os.sysconf('SC_PAGE_SIZE') / 2**20:.0f} MiB; {100 * share:.2f} %"


def time_topic(node: Node, folder: Path, lines: list[str]) -> Figures:
    """Give the time from `goal_pose` to `plan`, with all goals planned from the first query's start."""
    start = lines[0].split(",")[:2]
    queries = write_queries(folder / "from_one_start.csv", [",".join(start + line.split(",")[2:]) for line in lines])
    estimate = PoseWithCovarianceStamped()
    estimate.header.frame_id = "map"
    estimate.pose.pose.position.x, estimate.pose.pose.position.y = map(float, start)
    estimates = node.create_publisher(PoseWithCovarianceStamped, "initialpose", 1)
    time.sleep(3)
    estimates.publish(estimate)
    whole = json.loads(output(PROGRAMS / "ros_bench", "topic", queries))["round_trip"]
    yield "`goal_pose` to `plan`; the library on those", f"{whole:.2f}; {time_command_line(folder, queries)[0]:.2f}"


def measure(node: Node, folder: Path, opencv: Path) -> Figures:
    """Give all figures for one map."""
    lines = (folder / "queries.csv").read_text().splitlines()[1:] * PASSES
    queries = write_queries(folder / "repeated.csv", lines)
    yield from compare_inflation(folder, opencv)
    planning, wall_clock = time_command_line(folder, queries)
    yield "`astar plan --queries`, for each query; its `planning_ms`", f"{wall_clock:.2f}; {planning:.2f}"
    # It publishes the map for the servers too.
    with running(PROGRAMS / "planner_node", "-p", f"map_file:={folder / 'map.yaml'}"):
        yield from time_topic(node, folder, lines)
        yield from time_servers(node, folder, queries)


def main() -> None:
    """Print the table."""
    work = Path(sys.argv[1])
    use_private_domain()
    rclpy.init()
    node = rclpy.create_node("bench")
    # Nav2's server does not become active without a robot.
    robot = TransformStamped(child_frame_id="robot")
    robot.header.frame_id = "map"
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_publisher(TFMessage, "tf_static", latched).publish(TFMessage(transforms=[robot]))

    maps = {it.name: dict(measure(node, it, work / "opencv/bin/python")) for it in sorted((work / "maps").iterdir())}
    print(f"\n## interfaces\n\n| Mean ms | {' | '.join(maps)} |\n|---|---|---|")
    for name in next(iter(maps.values())):
        print(f"| {name} | {' | '.join(figures[name] for figures in maps.values())} |")


if __name__ == "__main__":
    main()
