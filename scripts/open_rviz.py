#!/usr/bin/env python3
"""Opens RViz on planner_node with its whole map in view. All arguments are passed on to RViz.

Nothing can zoom RViz once it runs, so this waits for the node's overview and writes a layout that fits it.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import rclpy
import yaml
from ament_index_python.packages import get_package_share_path
from geometry_msgs.msg import PolygonStamped
from rclpy.logging import get_logging_directory
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

STOCK_LAYOUT = get_package_share_path("astar_planner") / "config/planner.rviz"
PATIENCE_SECONDS = 3
# The height of the window's menu, tool bar and status bar.
BARS_PIXELS = 100
PATH_PIXELS = 2


def wait_for_overview(rviz: str) -> PolygonStamped:
    """Return the rectangle that planner_node wants shown. If that is slow to come, show the stock layout meanwhile."""
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("open_rviz")
    overviews: list[PolygonStamped] = []
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(PolygonStamped, "astar_planner/overview", overviews.append, latched)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not overviews and time.monotonic() < deadline:
        rclpy.spin_once(node, timeout_sec=0.1)
    if not overviews:
        with subprocess.Popen(command(rviz, STOCK_LAYOUT)) as window:
            try:
                while not overviews and window.poll() is None:
                    rclpy.spin_once(node, timeout_sec=0.1)
            finally:
                window.send_signal(signal.SIGINT)
        if not overviews:
            sys.exit(window.returncode)
        node.get_logger().info("A map has arrived, so RViz opens again to show all of it")
    node.destroy_node()
    rclpy.shutdown()
    return overviews[0]


def command(rviz: str, layout: Path) -> list[str]:
    return [rviz, "-d", str(layout), *sys.argv[1:]]


def fit(layout: dict[str, Any], overview: PolygonStamped) -> None:
    """Give the layout the map's frame, a scale that shows the overview, and a path that is wide enough to see."""
    heights = [corner.y for corner in overview.polygon.points]
    pixels_per_metre = (layout["Window Geometry"]["Height"] - BARS_PIXELS) / (max(heights) - min(heights))
    manager, frame = layout["Visualization Manager"], overview.header.frame_id
    manager["Global Options"]["Fixed Frame"] = frame
    manager["Views"]["Current"] |= {"Target Frame": f"{frame}_anchor", "Scale": pixels_per_metre}
    for display in manager["Displays"]:
        if "Line Width" in display:
            display["Line Width"] = max(display["Line Width"], PATH_PIXELS / pixels_per_metre)


def main() -> None:
    rviz = shutil.which("rviz2") or sys.exit("Install RViz (the package rviz2), or launch with rviz:=false.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    layout = yaml.safe_load(STOCK_LAYOUT.read_text())
    fit(layout, wait_for_overview(rviz))
    file = Path(get_logging_directory()) / f"planner_{os.getpid()}.rviz"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(yaml.safe_dump(layout, sort_keys=False))
    # In place of this process, so that signals reach RViz.
    os.execv(rviz, command(rviz, file))


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
