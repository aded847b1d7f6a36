"""Starts the planner on the demo map, sends it a goal over ROS and shows the result."""

import argparse
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import rclpy
from ament_index_python.packages import get_package_prefix, get_package_share_path
from geometry_msgs.msg import PoseStamped
from isolation import use_private_domain
from nav_msgs.msg import Path as PathMessage
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

GOAL = (7.1, 9.1)
PATIENCE_SECONDS = 30


@contextlib.contextmanager
def planner_running() -> Iterator[None]:
    """Run planner_node, with its log on this terminal."""
    with subprocess.Popen([Path(get_package_prefix("astar_planner")) / "lib/astar_planner/planner_node"]) as planner:
        try:
            yield
        finally:
            planner.send_signal(signal.SIGINT)


def request_path() -> PathMessage:
    """Publish the goal as RViz would, and return the answer."""
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("demo")
    paths: list[PathMessage] = []
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(PathMessage, "plan", paths.append, latched)
    goals = node.create_publisher(PoseStamped, "goal_pose", 1)

    def wait_until(done: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not done():
            if time.monotonic() > deadline:
                sys.exit(f"The planner did not answer within {PATIENCE_SECONDS} s.")
            rclpy.spin_once(node, timeout_sec=0.1)

    # The first path is the one that the demo map comes with.
    wait_until(lambda: paths and goals.get_subscription_count())
    goal = PoseStamped()
    goal.header.frame_id = "map"
    goal.pose.position.x, goal.pose.position.y = GOAL
    print(f"Sending the goal {GOAL} on /goal_pose", flush=True)
    goals.publish(goal)
    wait_until(lambda: len(paths) > 1)
    rclpy.shutdown()
    return paths[-1]


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--picture", default="demo.png", help="the PNG file to write (default: %(default)s)")
    parser.add_argument("--no-rviz", action="store_true", help="do not open RViz")
    arguments = parser.parse_args()

    use_private_domain()
    with planner_running():
        points = [pose.pose.position for pose in request_path().poses]
        if not points:
            sys.exit("The planner found no path.")
        start, goal = (f"{point.x},{point.y}" for point in (points[0], points[-1]))
        print(f"Received on /plan: {len(points)} poses from ({start}) to ({goal})")

        draw = ["astar", "plan", "--start", start, "--goal", goal, "--picture", arguments.picture]
        if failure := subprocess.run(draw, stdout=subprocess.DEVNULL).returncode:
            sys.exit(failure)
        print(f"A picture of that search is in {arguments.picture}", flush=True)

        has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        if has_display and shutil.which("rviz2") and not arguments.no_rviz:
            print("Click goals with RViz's 2D Goal Pose. Close it to end the demo.", flush=True)
            subprocess.run(["rviz2", "-d", get_package_share_path("astar_planner") / "config/planner.rviz"])


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
