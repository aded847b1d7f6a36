"""planner_server's point clouds and voxels, and what it says of sensors that show nothing."""

import math

import numpy as np
import pytest
from nav2_stack import LASER, ROBOT, cloud, gap
from rclpy.qos import qos_profile_sensor_data

AHEAD = (ROBOT[0] + 2, ROBOT[1])
CAMERA = LASER | {"topic": "points", "data_type": "PointCloud2", "min_obstacle_height": 0.1}
VOXELS = {"plugin": "nav2_costmap_2d::VoxelLayer", "z_resolution": 0.05, "z_voxels": 16}


def layer(keys=None, **sources):
    return {"obstacle_layer": {"observation_sources": " ".join(sources)} | sources | (keys or {})}


def show(client, points, condition):
    client.wait(lambda: client.send("points", points, qos_profile_sensor_data) or condition())


@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
def test_a_cloud_marks_and_clears_within_its_heights(client, stack, dtype):
    stack.bring_up(costmap=layer(camera=CAMERA))
    points = [(2, 0, 0.5), (1, 0, 0.05), (1.5, 0, 2.5), (math.nan, 0, 1), (math.inf, 0, 1), (1e30, 1e30, 1)]
    show(client, cloud(points, dtype=dtype), lambda: stack.cost(*AHEAD) == 254)
    assert bytes(stack.costmap().data).count(254) == 160 + 1
    assert gap(client.ask((7, ROBOT[1])).path, AHEAD) > 0.3
    show(client, cloud([(2.8, 0, 0.5)], dtype=dtype), lambda: stack.cost(*AHEAD) == 0)


def test_the_padding_of_a_clouds_rows_is_skipped(client, stack):
    stack.bring_up(costmap=layer(camera=CAMERA))
    points = cloud([(2, 1, 0.5), (1, 1, 0.5), (2, 0, 0.5), (1, -1, 0.5)])
    points.width, points.height, points.row_step = 1, 2, 32
    show(client, points, lambda: stack.cost(*AHEAD) == 254)
    assert bytes(stack.costmap().data).count(254) == 160 + 2


def test_malformed_clouds_get_one_line_and_leave_the_last_good_one(client, stack):
    server = stack.bring_up(costmap=layer(camera=CAMERA))
    show(client, cloud([(2, 0, 0.5)]), lambda: stack.cost(*AHEAD) == 254)
    for fault in [{"width": 2**32 - 1, "height": 2**32 - 1}, {"width": 2}, {"point_step": 0}, {"fields": []}] * 2:
        points = cloud([(2.8, 0, 0.5)])
        for name, value in fault.items():
            setattr(points, name, value)
        client.send("points", points, qos_profile_sensor_data)
        client.idle(0.1)
        assert gap(client.ask((7, ROBOT[1])).path, AHEAD) > 0.3
    assert len(server.lines("Ignoring a PointCloud2 on points")) == 1


def test_large_clouds_that_tf_cannot_place_do_not_pile_up(client, stack):
    server = stack.bring_up(costmap=layer(camera=CAMERA))
    before, points = server.memory(), cloud(np.tile((2, 0, 0.5), (300_000, 1)), "loose_camera")
    for _ in range(40):
        client.send("points", points, qos_profile_sensor_data)
        client.idle(0.05)
    show(client, points, lambda: server.lines("loose_camera"))
    assert server.memory() - before < 80
    stack.mount("loose_camera", 0.0)
    client.wait(lambda: stack.cost(*AHEAD) == 254)


def test_in_a_voxel_layer_a_high_laser_does_not_clear_what_a_low_one_sees(client, stack):
    stack.bring_up(costmap=layer(VOXELS, low=LASER | {"topic": "low"}, high=LASER | {"topic": "high"}))

    def scan(name, distance):
        client.wait(lambda: stack.scan(distance, name, name) or stack.cost(ROBOT[0] + distance, ROBOT[1]) == 254)
        return stack.cost(*AHEAD) == 254

    stack.mount("low", 0.12)
    stack.mount("high", 0.62)
    assert [scan("low", 2.0), scan("low", 1.0), scan("high", 2.4), scan("low", 2.2)] == [True, True, True, False]


@pytest.mark.parametrize(
    ("costmap", "height", "key"),
    [
        (layer(laser=LASER), -0.05, "obstacle_layer.laser.min_obstacle_height"),
        (layer(laser={"topic": "scan"}), 0.2, "obstacle_layer.laser.max_obstacle_height"),
        (layer({"max_obstacle_height": 0.1}, laser=LASER), 0.2, "obstacle_layer.max_obstacle_height"),
        (layer(VOXELS, laser=LASER), 0.9, "obstacle_layer.z_voxels"),
    ],
)
def test_a_height_that_drops_every_ray_is_named_once(client, stack, costmap, height, key):
    server = stack.bring_up(costmap=costmap)
    stack.mount("laser", height)
    client.wait(lambda: stack.scan(2.0, "laser") or server.lines(key))
    stack.scan(2.0, "laser")
    client.idle(0.2)
    assert (len(server.lines("Nothing on scan marks")), stack.cost(*AHEAD)) == (1, 0)


def test_a_sensor_that_has_never_spoken_is_named_once(client, stack):
    server = stack.bring_up(costmap=layer(laser=LASER, camera=CAMERA))
    stack.scan_until(2.0, lambda: stack.cost(*AHEAD) == 254)
    for _ in range(2):
        assert client.ask((7, 5)).path.poses
    [line] = server.lines("without a sensor")
    assert "no PointCloud2 has come on points" in line
