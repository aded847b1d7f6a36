"""A polygon robot, through the standalone node."""

import math

import numpy as np
from grids import message
from harness import Planner, pose, yaw_of
from test_rviz import assert_rviz_accepts

CART = "[[0.45, 0.3], [-0.45, 0.3], [-0.45, -0.3], [0.45, -0.3]]"
NOSE_IN = (7.0, 2.15, 0.0)
HALL = (1.5, 3.0, 3.0)


def dead_end():
    """A hall, and an aisle that the cart fits but cannot turn in."""
    cells = np.full((100, 200), 100, np.int8)
    cells[5:81, 5:81] = cells[35:51, 80:161] = 0
    return cells


def faces_into_the_aisle(path):
    return all(abs(yaw_of(step.pose.orientation)) < 0.3 for step in path.poses if step.pose.position.x > 4.3)


def test_the_node_backs_out_of_a_dead_end_and_draws_the_body(client, start):
    start(footprint=f"'{CART}'")
    client.watch_markers()
    client.set_map(message(dead_end()))
    client.set_transform("map", "base_link", *NOSE_IN, static=True)
    client.send("goal_pose", pose(*HALL))
    client.wait_for_status("backwards")
    assert faces_into_the_aisle(client.wait(lambda: [path for path in client.paths if path.poses])[-1])
    outlines = client.wait(lambda: client.shown("status", 2))
    assert math.isclose(max(point.x for point in outlines.points), 7.46, abs_tol=0.02)
    assert_rviz_accepts(client.markers[-1])


def test_the_server_warns_once_of_a_controller_that_cannot_reverse(client, start, tmp_path):
    file = tmp_path / "nav2.yaml"
    file.write_text(
        "controller_server: {ros__parameters: {FollowPath: {plugin: 'dwb_core::DWBLocalPlanner'}}}\n"
        "global_costmap/global_costmap: {ros__parameters: {footprint: '[[0.3, 0], [-0.2, 0.2], [-0.2, -0.2]]'}}"
    )
    command = Planner.command(client.namespace, ["--params-file", file], {"autostart_node": True}, "planner_server")
    server = start(command=command, wait=False)
    client.wait(lambda: server.lines("The server is active"))
    assert len(server.lines("Change FollowPath.min_vel_x")) == 1
