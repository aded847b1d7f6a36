"""nav2.launch.py with the real `ros2 launch` and Nav2, where they are installed."""

import os
import shutil
from pathlib import Path

import pytest
import yaml
from ament_index_python.packages import get_package_prefix, get_package_share_path, get_packages_with_prefixes
from grids import floor, is_drivable, message, save
from harness import LATCHED, REPOSITORY
from nav2_msgs.msg import CostmapFilterInfo
from nav2_stack import ACTIVATE, ACTIVE, CONFIGURE, INACTIVE, ROBOT, room
from nav_msgs.msg import OccupancyGrid

pytestmark = pytest.mark.skipif(
    not (shutil.which("ros2") and "nav2_bringup" in get_packages_with_prefixes()), reason="Nav2 is not installed"
)
REAL_FILES = REPOSITORY.parent / "shared/nav2/params"


@pytest.fixture
def launch(client, start, tmp_path):
    processes = []

    def launch(file, **arguments):
        arguments = {
            "map": save(room(), tmp_path / "room.yaml"),
            "params_file": file,
            "namespace": client.namespace[1:],
            "use_namespace": True,
            "use_localization": False,
        } | arguments
        given = [f"{name}:={value}" for name, value in arguments.items() if value is not None]
        processes.append(start(command=["ros2", "launch", "astar_planner", "nav2.launch.py", *given], wait=False))
        return processes[-1]

    yield launch
    for process in processes:
        process.stop()
    # rclpy can crash if the client is destroyed just as a whole stack leaves.
    client.idle(1.0)


def stock_file():
    # The variable is for a Nav2 that lacks a plugin of its stock parameter file.
    return Path(
        os.environ.get("NAV2_PARAMS_FILE") or get_package_share_path("nav2_bringup") / "params/nav2_params.yaml"
    )


def changed_stock_file(folder, server=None, costmap=None):
    sections = yaml.safe_load(stock_file().read_text())
    sections["planner_server"]["ros__parameters"] |= server or {}
    sections["global_costmap"]["global_costmap"]["ros__parameters"] |= costmap or {}
    (folder / "changed.yaml").write_text(yaml.safe_dump(sections))
    return folder / "changed.yaml"


def localise(client, stack):
    """In place of Nav2's map server, whose reply to its manager is often lost on a busy machine."""
    client.publisher(OccupancyGrid, "map", LATCHED).publish(message(room()))
    client.set_transform("map", "odom", 1, 0, static=True)
    stack.place_robot(*ROBOT)


def assert_that_it_plans(client, process, planner, why):
    client.wait(lambda: client.ask((7, 5), planner_id="GridBased").path.poses)
    [line] = process.lines("Planning with the")
    assert (f"the {planner}," in line, why in line) == (True, True), line
    assert bool(process.lines("of type astar_planner::AStarPlanner")) == (planner == "plugin")
    assert client.node.count_publishers(f"{client.namespace}/planner_server/markers") == 1


def wait_for_the_manager(client, stack, process):
    localise(client, stack)
    client.wait(lambda: any("navigation" in line for line in process.lines("Managed nodes are active")))


@pytest.mark.parametrize("composed", [False, True])
@pytest.mark.parametrize(
    ("costmap", "planner", "why"), [({}, "server", "whole file"), ({"trinary_costmap": False}, "plugin", "trinary")]
)
def test_nav2s_manager_brings_up_what_the_file_needs(client, stack, launch, tmp_path, composed, costmap, planner, why):
    process = launch(
        changed_stock_file(tmp_path, costmap=costmap) if costmap else stock_file(), use_composition=composed
    )
    wait_for_the_manager(client, stack, process)
    assert_that_it_plans(client, process, planner, why)
    process.stop()
    assert not [line for line in process.lines("failed to terminate") if "planner_server" in line]


def test_the_plugin_can_be_asked_for(client, stack, launch):
    process = launch(stock_file(), planner="plugin")
    wait_for_the_manager(client, stack, process)
    assert_that_it_plans(client, process, "plugin", "asked")


def test_the_plugin_plans_where_the_server_was_not_built(client, stack, launch, tmp_path, monkeypatch):
    prefix = get_package_prefix("astar_planner")
    shutil.copytree(
        prefix, tmp_path / "prefix", ignore=shutil.ignore_patterns("planner_server"), copy_function=os.symlink
    )
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "prefix"), prepend=os.pathsep)
    process = launch(stock_file())
    wait_for_the_manager(client, stack, process)
    assert_that_it_plans(client, process, "plugin", "not installed")


@pytest.mark.parametrize(
    ("server", "costmap", "planner", "word"),
    [
        ({"GridBased": {"plugin": "mine::Coverage"}}, {}, "auto", "mine::Coverage"),
        ({}, {"rolling_window": True}, "server", "rolling_window"),
    ],
)
def test_a_refusal_ends_the_launch_with_its_reason(client, launch, tmp_path, server, costmap, planner, word):
    process = launch(changed_stock_file(tmp_path, server, costmap), planner=planner)
    client.wait(lambda: process.process.poll() is not None)
    assert (process.stop(), word in process.lines("cannot plan for this parameter file")[0]) == (1, True)


@pytest.mark.skipif(not REAL_FILES.exists(), reason="the real robots' files are not in ../shared")
@pytest.mark.parametrize(
    ("name", "planner", "why"),
    [
        ("turtlebot3", "server", "whole file"),
        ("mini_pupper_ros", "plugin", "PointCloud2 in a VoxelLayer"),
        ("navigation2_tutorials_gps", "plugin", "rolling_window"),
    ],
)
def test_a_real_robots_file_ends_in_a_path(client, stack, launch, name, planner, why):
    # Its other servers may be for another distribution, so the test does the manager's work.
    process = launch(REAL_FILES / f"{name}.yaml", autostart=False, use_composition=False)
    assert stack.change(CONFIGURE) == INACTIVE
    localise(client, stack)
    assert stack.change(ACTIVATE) == ACTIVE
    assert_that_it_plans(client, process, planner, why)


def test_the_plugin_takes_its_place_without_a_namespace_and_after_a_section_for_all_nodes(client, launch, tmp_path):
    file = tmp_path / "wild.yaml"
    file.write_text("/**:\n  ros__parameters: {use_sim_time: false}\n" + stock_file().read_text())
    process = launch(file, planner="plugin", namespace=None, use_namespace=False, use_composition=False)
    assert "astar_planner::AStarPlanner" in client.wait(lambda: process.lines("Created global planner plugin"))[0]


def test_the_plugin_keeps_the_body_out_of_nav2s_zones_unless_only_the_centre_fits(client, stack, launch, tmp_path):
    zones = {"plugin": "nav2_costmap_2d::KeepoutFilter", "filter_info_topic": f"{client.namespace}/info"}
    process = launch(changed_stock_file(tmp_path, costmap={"filters": ["zones"], "zones": zones}), planner="plugin")
    wait_for_the_manager(client, stack, process)
    client.send("info", CostmapFilterInfo(filter_mask_topic=f"{client.namespace}/mask", multiplier=1.0), LATCHED)
    for door, body_fits in [(14, True), (3, False)]:
        cells = floor(200)
        cells[:, 80] = 100
        cells[40 : 40 + door, 80] = 0
        client.send("mask", message(cells), LATCHED)
        client.wait(lambda door=door: stack.cost(4.02, 2.32) == 254 * (door < 7) and stack.cost(4.02, 5) == 254)
        assert is_drivable(client.ask((7, 5), planner_id="GridBased").path, message(cells)) == body_fits
        client.idle(0.2)
        assert bool(process.lines("only the robot's centre stays out")) != body_fits
