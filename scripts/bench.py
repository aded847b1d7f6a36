"""Times the command line and the nodes on the map and queries that the library's benchmark has written to a folder."""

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
from ament_index_python.packages import get_package_prefix
from geometry_msgs.msg import PoseWithCovarianceStamped
from isolation import use_private_domain
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rclpy.node import Node

PROGRAMS = Path(get_package_prefix("astar_planner")) / "lib/astar_planner"
PASSES = 10
IDLE_SECONDS = 20
OPENCV = """
import cv2, statistics, sys, timeit
cv2.setNumThreads(1)
floor = cv2.imread(sys.argv[1], cv2.IMREAD_GRAYSCALE)
seconds = timeit.repeat(lambda: cv2.distanceTransform(floor, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), number=1)
print(1e3 * statistics.median(seconds))
"""
SERVER_PARAMETERS = """
planner_server: {ros__parameters: {planner_plugins: [GridBased]}}
global_costmap:
  global_costmap:
    ros__parameters:
      robot_radius: 0.22
      track_unknown_space: true
      always_send_full_costmap: true
      plugins: [static_layer, inflation_layer]
      static_layer: {plugin: "nav2_costmap_2d::StaticLayer"}
      inflation_layer: {plugin: "nav2_costmap_2d::InflationLayer", inflation_radius: 0.7, cost_scaling_factor: 3.0}
"""


def output(*command: str | Path) -> bytes:
    """Run a command, and return what it prints."""
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def row(work: str, figure: str) -> None:
    """Print one row of the table."""
    print(f"| {work} | {figure} |", flush=True)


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


def compare_inflation(folder: Path) -> None:
    """Print our whole inflation beside OpenCV's distance transform alone."""
    ours = float((folder / "inflation_ms").read_text())
    theirs = float(output("env", "-i", folder / "opencv/bin/python", "-c", OPENCV, folder / "map.pgm"))
    row("Grid to costmap, beside OpenCV's exact transform", f"{ours:.1f} ms and {theirs:.1f} ms: {theirs / ours:.1f} x")


@contextlib.contextmanager
def running(program: str, *arguments: str | Path) -> Iterator[int]:
    """Run one of our nodes, and give its process id."""
    with subprocess.Popen([PROGRAMS / program, "--ros-args", "--log-level", "error", *arguments]) as process:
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
    time.sleep(1)


def cpu_seconds(process: int) -> float:
    """Return the time that a process's threads have run for."""
    return sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{process}/task").glob("*/schedstat")) / 1e9


def time_server(node: Node, folder: Path, queries: Path) -> None:
    """Print the action's overhead, and the server's memory and idle CPU."""
    (folder / "server.yaml").write_text(SERVER_PARAMETERS)
    with running("planner_server", "--params-file", folder / "server.yaml") as server:
        activate(node)
        means = json.loads(output(PROGRAMS / "ros_bench", "action", queries))
        whole, planning, empty = (means[key] for key in ("round_trip", "planning", "empty_round_trip"))
        parts = f"{planning:.2f} planning, {empty:.2f} for an empty server, {whole - planning - empty:.2f} beyond those"
        row("Goal to result through the action", f"{whole:.2f} ms: {parts}")
        row("The slowest acknowledgement among those", f"{means['slowest_acknowledgement']:.1f} ms")
        pages = int(Path(f"/proc/{server}/statm").read_text().split()[1])
        row("`planner_server` resident memory afterwards", f"{pages * os.sysconf('SC_PAGE_SIZE') / 2**20:.0f} MiB")
        before = cpu_seconds(server)
        time.sleep(IDLE_SECONDS)
        row("Its idle CPU", f"{100 * (cpu_seconds(server) - before) / IDLE_SECONDS:.2f} %")


def time_topic(node: Node, folder: Path, lines: list[str]) -> None:
    """Print the time from `goal_pose` to `plan`, with all goals planned from the first query's start."""
    start = lines[0].split(",")[:2]
    queries = write_queries(folder / "from_one_start.csv", [",".join(start + line.split(",")[2:]) for line in lines])
    estimate = PoseWithCovarianceStamped()
    estimate.header.frame_id = "map"
    estimate.pose.pose.position.x, estimate.pose.pose.position.y = map(float, start)
    estimates = node.create_publisher(PoseWithCovarianceStamped, "initialpose", 1)
    time.sleep(1)
    estimates.publish(estimate)
    whole = json.loads(output(PROGRAMS / "ros_bench", "topic", queries))["round_trip"]
    row("`goal_pose` to `plan`", f"{whole:.2f} ms, where the library takes {time_command_line(folder, queries)[0]:.2f}")


def main() -> None:
    """Print the table."""
    folder = Path(sys.argv[1])
    lines = (folder / "queries.csv").read_text().splitlines()[1:] * PASSES
    queries = write_queries(folder / "repeated.csv", lines)
    print("\n## interfaces\n\n| Work, on 4 M cells | Figure |\n|---|---|")
    compare_inflation(folder)
    planning, wall_clock = time_command_line(folder, queries)
    row("`astar plan --queries`, for each query", f"{wall_clock:.2f} ms, of which {planning:.2f} is `planning_ms`")

    use_private_domain()
    rclpy.init()
    node = rclpy.create_node("bench")
    # It publishes the map for the server too.
    with running("planner_node", "-p", f"map_file:={folder / 'map.yaml'}"):
        time_server(node, folder, queries)
        time_topic(node, folder, lines)


if __name__ == "__main__":
    main()
