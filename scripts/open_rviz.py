#!/usr/bin/env python3
"""Opens RViz on planner_node with its whole map in view. All arguments are passed on to RViz.

Nothing can zoom RViz once it runs, so this waits for the node's overview and writes a layout that fits it.
"""

import contextlib
import os
import shutil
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

PATIENCE_SECONDS = 10
# The height of the window's menu, tool bar and status bar.
BARS_PIXELS = 100
PATH_PIXELS = 2


def wait_for_overview() -> PolygonStamped | None:
    """Return the rectangle that planner_node wants shown, unless it has no map in time."""
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("open_rviz")
    overviews: list[PolygonStamped] = []
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(PolygonStamped, "astar_planner/overview", overviews.append, latched)
    node.get_logger().info(f"RViz opens once the planner has a map, or in {PATIENCE_SECONDS} s")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not overviews and time.monotonic() < deadline:
        rclpy.spin_once(node, timeout_sec=0.1)
    if not overviews:
        node.get_logger().warning("Zoom with the mouse wheel once there is a map: none has come to fit the view to")
    node.destroy_node()
    rclpy.shutdown()
    return overviews[0] if overviews else None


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
    layout = yaml.safe_load((get_package_share_path("astar_planner") / "config/planner.rviz").read_text())
    if overview := wait_for_overview():
        fit(layout, overview)
    file = Path(get_logging_directory()) / f"planner_{os.getpid()}.rviz"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(yaml.safe_dump(layout, sort_keys=False))
    # In place of this process, so that signals reach RViz.
    os.execv(rviz, [rviz, "-d", str(file), *sys.argv[1:]])


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
