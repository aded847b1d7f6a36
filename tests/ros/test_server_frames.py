"""Where planner_server takes the walls to be: rotated origins, and maps in other frames."""

import math

import pytest
from builtin_interfaces.msg import Time
from grids import is_drivable, message, save, wall
from harness import LATCHED, points, pose
from nav2_msgs.action import ComputePathToPose
from nav2_msgs.msg import CostmapFilterInfo
from nav2_stack import room
from nav_msgs.msg import Path

TURNED = (0, 0, 0.3)


def test_the_yaw_of_a_maps_origin_is_ignored_with_one_warning(client, stack):
    server = stack.bring_up()
    for door in (14, 16):
        client.send("map", message(wall(door), TURNED), LATCHED)
    client.wait(lambda: stack.costmap().metadata.size_x == 100)
    assert is_drivable(client.ask((4, 1), (1, 1)).path, message(wall(16)))
    assert stack.costmap().metadata.origin.orientation.z == 0
    assert len(server.lines("yaw of 0.300")) == 1


def test_the_yaw_of_a_mask_is_ignored_too(client, stack, tmp_path):
    zone = room() * 0
    zone[:20, 180] = 100
    file = save(zone, tmp_path / "mask.yaml")
    file.write_text(file.read_text().replace("- 0\n- 0\n- 0", "- 0\n- 0\n- 0.3"))
    keepout = {"plugin": "nav2_costmap_2d::KeepoutFilter", "filter_info_topic": "zones"}
    server = stack.bring_up(costmap={"keepout_file": str(file), "filters": ["keepout"], "keepout": keepout})
    client.send("zones", CostmapFilterInfo(filter_mask_topic="mask"), LATCHED)
    client.send("mask", message(zone.T, TURNED), LATCHED)
    client.wait(lambda: stack.cost(9.02, 0.5) == stack.cost(0.5, 9.02) == 254)
    assert len(server.lines("yaw of 0.300")) == 2


def test_the_standalone_node_warns_that_amcl_ignores_the_yaw(client, start):
    planner = start()
    for door in (14, 16):
        client.set_map(message(wall(door), TURNED))
    assert len(planner.lines("AMCL will not")) == 1


def test_a_map_in_another_frame_has_its_walls_where_tf_puts_them(client, stack):
    cells = wall(door=14)
    server = stack.bring_up(costmap={"global_frame": "odom"}, cells=cells, robot=None)
    assert server.lines("global_frame is 'odom', but the map is in 'map'")
    assert "TF has no transform" in client.ask((2, 1, 0, "odom"), (-1, 1, 0, "odom")).error_msg

    client.set_transform("map", "odom", 2, 0)
    client.set_transform("odom", "base_link", -1, 1, static=True)
    goal = ComputePathToPose.Goal(goal=pose(2, 1, frame="odom"))
    goal.goal.header.stamp = Time(sec=1)
    path = client.result(client.result(client.action().send_goal_async(goal)).get_result_async()).result.path
    assert (path.header.frame_id, is_drivable(path, message(cells))) == ("map", True)
    assert math.dist(points(path)[0], (1, 1)) + math.dist(points(path)[-1], (4, 1)) == pytest.approx(0, abs=1e-6)

    across = Path(poses=[pose(0.2, 1), pose(0.8, 1)])
    for frame, is_valid in [("map", True), ("odom", False)]:
        across.header.frame_id = frame
        assert stack.check(across).is_valid == is_valid
