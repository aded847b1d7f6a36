"""Real robots' Nav2 files, unchanged: which way each takes, and that the server sees through each one's sensors."""

import json
import subprocess

import numpy as np
import pytest
import yaml
from ament_index_python.packages import get_package_prefix
from grids import floor
from harness import REPOSITORY
from nav2_stack import ACTIVATE, ACTIVE, CONFIGURE, INACTIVE, ROBOT, cloud, gap
from rclpy.qos import qos_profile_sensor_data

FOLDER = REPOSITORY.parent / "shared/nav2/params"
pytestmark = pytest.mark.skipif(not FOLDER.exists(), reason="the real robots' files are not in ../shared")

FOR_THE_SERVER = [
    "andino",
    "clearpath_nav2_demos",
    "go2_ros2_sdk",
    "isaacsim_ros_workspaces",
    "limo_ros2",
    "mir_robot",
    "navigation2_humble",
    "navigation2_jazzy",
    "navigation2_kilted",
    "navigation2_main",
    "navigation2_tutorials",
    "neo_mpo_700_2",
    "neo_simulation2",
    "panther_navigation",
    "pmb2_navigation",
    "raspimouse_slam_navigation_ros2",
    "rosbot_xl_autonomy",
    "stretch_ros2",
    "turtlebot3",
    "turtlebot4",
    "webots_ros2",
]
DECISIONS = dict.fromkeys(FOR_THE_SERVER, ("server", "whole file")) | {
    "linorobot2": ("plugin", "PointCloud2 in a VoxelLayer"),
    "mini_pupper_ros": ("plugin", "PointCloud2 in a VoxelLayer"),
    "navigation2_tutorials_gps": ("plugin", "rolling_window"),
    "nova_carter": ("plugin", "must include a StaticLayer"),
}


@pytest.mark.parametrize("name", DECISIONS)
def test_each_file_takes_its_way_for_its_reason(name):
    command = [f"{get_package_prefix('astar_planner')}/bin/astar", "nav2", "--json", FOLDER / f"{name}.yaml"]
    decision = json.loads(subprocess.run(command, capture_output=True).stdout)
    planner, why = DECISIONS[name]
    assert (decision["planner"], why in decision["reason"]) == (planner, True), decision


def sources(file):
    """The message type on each sensor topic."""
    costmap = yaml.safe_load(file.read_text())["global_costmap"]["global_costmap"]["ros__parameters"]
    layers = [costmap[name] for name in costmap["plugins"]]
    named = [layer[name] for layer in layers for name in layer.get("observation_sources", "").split()]
    return {source["topic"]: source["data_type"] for source in named}


@pytest.mark.parametrize("name", FOR_THE_SERVER)
def test_the_server_plans_round_what_only_the_files_own_sensors_show(client, stack, name):
    file = FOLDER / f"{name}.yaml"
    stack.start_with(file, "-r", "/map:=map", use_sim_time=False)
    assert [stack.change(CONFIGURE), stack.change(ACTIVATE)] == [INACTIVE, ACTIVE]
    client.set_transform("map", "base_link", *ROBOT, static=True)
    stack.mount("sensor", 0.3)
    stack.set_map(floor(200))

    def path():
        return client.ask((8, ROBOT[1]), planner_id="GridBased").path

    assert gap(path(), (ROBOT[0] + 2, ROBOT[1])) < 0.05
    assert sources(file)
    for distance, (topic, kind) in zip((2.3, 1.4), sources(file).items(), strict=False):

        def is_seen(distance=distance, topic=topic, kind=kind):
            if kind == "LaserScan":
                stack.scan(distance, "sensor", topic)
            else:
                points = cloud([(distance, y, 0) for y in np.linspace(-0.2, 0.2, 41)], "sensor")
                client.send(topic, points, qos_profile_sensor_data)
            return path().poses and stack.cost(ROBOT[0] + distance, ROBOT[1]) == 254

        client.wait(is_seen)
        assert gap(path(), (ROBOT[0] + distance, ROBOT[1])) > 0.25
