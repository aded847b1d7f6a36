"""The node as a process: launched, logging, and stopped."""

import csv
import shutil
import signal
import subprocess

import grids
import pytest
from grids import is_drivable, message, wall
from harness import LATCHED, REPOSITORY, Planner, points, pose
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.msg import Log
from test_rviz import assert_rviz_accepts

needs_launch = pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 launch is not installed")


def launch(client, *arguments):
    namespace = f"namespace:={client.namespace}"
    return ["ros2", "launch", "astar_planner", "planner.launch.py", "rviz:=false", namespace, *arguments]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_node_cleanly(client, start, how):
    planner = start()
    client.set_map(message(wall()))
    assert planner.stop(how) == 0
    assert not planner.lines("ERROR")
    client.wait(lambda: client.node.count_publishers(f"{client.namespace}/plan") == 0)


@pytest.mark.parametrize(("program", "words"), [("planner_node", "robot_radius:=0.22"), ("planner_server", "Nav2")])
def test_help_is_printed_in_place_of_starting(ros, program, words):
    executable = Planner.command("", [], {}, program)[0]
    text = subprocess.run([executable, "--help"], capture_output=True, text=True, timeout=20, check=True).stdout
    assert f"Usage: {program}" in text
    assert words in text


def test_ctrl_c_interrupts_a_long_search(client, start):
    planner = start(algorithm="dijkstra", max_planning_time=600)
    client.set_map(message(grids.floor(4000)))
    client.set_start(1, 1)
    client.send("goal_pose", pose(199, 199))
    client.idle(0.1)
    assert planner.stop() == 0
    assert not planner.lines("Path of")


@pytest.mark.parametrize(("level", "expected"), [("info", {20, 30}), ("warn", {30})])
def test_the_log_reaches_rosout_at_the_chosen_level(client, start, level, expected):
    def levels():
        return {entry.level for entry in entries if entry.name == f"{client.namespace[1:]}.astar_planner"}

    planner = start("--log-level", level)
    entries = client.listen(Log, "/rosout")
    client.set_map(message(wall()))
    client.plan((1, 1))
    client.wait(lambda: 30 in levels())
    assert levels() == expected
    assert bool(planner.lines("[INFO]")) == (level == "info")


@pytest.mark.parametrize("launched", [False, pytest.param(True, marks=needs_launch)])
def test_a_warehouse_and_a_goal_give_a_safe_path_with_markers(client, start, launched):
    warehouse = grids.real_map("nav2_warehouse")
    with (REPOSITORY.parent / "shared/nav2/baseline/nav2_warehouse.queries.csv").open() as file:
        query = {key: float(value) for key, value in next(csv.DictReader(file)).items()}
    ends = [(query["start_x"], query["start_y"]), (query["goal_x"], query["goal_y"])]

    client.publisher(OccupancyGrid, "map", LATCHED)
    start(command=launch(client) if launched else None)
    client.set_map(warehouse)
    client.set_transform("map", "base_link", *ends[0])
    path = client.plan(ends[1])
    assert [points(path)[0], points(path)[-1]] == ends
    assert is_drivable(path, warehouse)
    client.wait(lambda: client.shown("open") and client.shown("closed"))
    assert_rviz_accepts(client.markers[-1])


@needs_launch
def test_the_launch_file_passes_its_arguments_on(client, start, tmp_path):
    map_file, parameters = grids.save(wall(door=8), tmp_path / "my map.yaml"), tmp_path / "robot.yaml"
    parameters.write_text("astar_planner: {ros__parameters: {robot_radius: 0.1}}")
    planner = start(command=launch(client, f"map:={map_file}", f"params_file:={parameters}", "use_sim_time:=true"))
    client.wait(lambda: client.costmaps)
    client.set_start(*grids.centre(20, 50))
    path = client.plan(grids.centre(80, 50))
    assert (bool(path.poses), path.header.stamp.sec) == (True, 0)
    assert planner.stop() == 0
    assert planner.lines("finished cleanly")
