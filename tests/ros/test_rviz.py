"""The markers and the layout, against what RViz demands."""

import os
import shutil
import signal
from pathlib import Path

import grids
import numpy as np
import pytest
import yaml
from grids import centre, floor, message, wall
from harness import CONFIG, LATCHED, PATIENCE, VOLATILE, Planner, yaw_of
from nav_msgs.msg import OccupancyGrid
from rclpy.serialization import serialize_message
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

TYPES = {
    "Map": "nav_msgs/msg/OccupancyGrid",
    "MarkerArray": "visualization_msgs/msg/MarkerArray",
    "Path": "nav_msgs/msg/Path",
    "SetGoal": "geometry_msgs/msg/PoseStamped",
    "SetInitialPose": "geometry_msgs/msg/PoseWithCovarianceStamped",
}


def triangles(marker):
    return np.array([(point.x, point.y) for point in marker.points]).reshape(-1, 3, 2)


def areas(marker):
    """Positive for triangles that run counter-clockwise."""
    corners = triangles(marker)
    return np.linalg.det(corners[:, 1:] - corners[:, :1]) / 2


def assert_rviz_accepts(array):
    names = [(marker.ns, marker.id) for marker in array.markers]
    assert len(set(names)) == len(names)
    assert len(serialize_message(array)) < 1_000_000
    for marker in array.markers:
        assert marker.header.frame_id == "map"
        assert np.isfinite([marker.pose.position.x, marker.pose.position.y, marker.pose.orientation.w]).all()
        assert min(marker.scale.x, marker.scale.y, marker.scale.z, marker.color.a) > 0
        if marker.action == Marker.DELETE:
            continue
        if marker.type == Marker.TRIANGLE_LIST:
            assert len(marker.points) == 3 * len(marker.colors) > 0
            assert (areas(marker) > 0).all()
        else:
            assert marker.type == Marker.TEXT_VIEW_FACING
            assert marker.text.strip()
            assert marker.text.isascii()


def test_the_layout_matches_the_nodes_topics_and_qos(client, start):
    start()
    layout = yaml.safe_load((CONFIG / "planner.rviz").read_text())["Visualization Manager"]
    kinds = set()
    for group, find in [
        ("Displays", client.node.get_publishers_info_by_topic),
        ("Tools", client.node.get_subscriptions_info_by_topic),
    ]:
        for item in (item for item in layout[group] if "Topic" in item):
            kind, topic = item["Class"].split("/")[1], item["Topic"]
            [endpoint] = client.wait(lambda find=find, topic=topic: find(f"{client.namespace}/{topic['Value']}"))
            assert endpoint.topic_type == TYPES[kind]
            assert endpoint.qos_profile.reliability.name == topic["Reliability Policy"].upper()
            assert endpoint.qos_profile.durability.name == topic["Durability Policy"].upper().replace(" ", "_")
            kinds.add(kind)
    assert kinds == set(TYPES)


def test_every_kind_of_outcome_gives_valid_markers(client, start):
    start()
    client.watch_markers()
    client.set_map(message(wall(door=8)))
    client.set_start(*centre(20, 50))
    for goal, status in [
        (centre(30, 90), "Path"),
        (centre(80, 50), "narrows"),
        ((1e300, 0), "outside"),
        ((1, 1, 0, "küche"), "k?che"),
        (centre(20, 50), "Path"),
    ]:
        client.plan(goal)
        client.wait_for_status(status)
    for array in client.markers:
        assert_rviz_accepts(array)
    drawn = {marker.ns for array in client.markers for marker in array.markers if marker.action == Marker.ADD}
    assert drawn == {"open", "closed", "start", "goal", "status"}


FAKE_RVIZ = """#!/usr/bin/env python3
import os, shutil, signal, sys
signal.signal(signal.SIGINT, signal.SIG_DFL)
name = f"{os.path.dirname(__file__)}/{os.getpid()}"
shutil.copy(sys.argv[2], name)
os.rename(name, name + ".window")
signal.pause()
"""


@pytest.fixture
def windows(tmp_path, monkeypatch):
    """Put a program in RViz's place, and return a function that gives the layouts of those running, by process."""
    (tmp_path / "rviz2").write_text(FAKE_RVIZ)
    (tmp_path / "rviz2").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    return lambda: {
        int(file.stem): yaml.safe_load(file.read_text())["Visualization Manager"]
        for file in tmp_path.glob("*.window")
        if Path("/proc", file.stem).exists()
    }


def fitted_layout(client, windows):
    stock = yaml.safe_load((CONFIG / "planner.rviz").read_text())["Visualization Manager"]
    client.wait(lambda: any(layout != stock for layout in windows().values()))
    [layout] = windows().values()
    return layout


def open_rviz(client, start):
    return start(command=Planner.command(client.namespace, [], {}, "open_rviz"), wait=False)


def anchor(transforms):
    link = transforms[-1].transforms[0]
    return link.child_frame_id, pytest.approx((link.transform.translation.x, link.transform.translation.y), abs=1e-4)


def hall_in_a_canvas():
    """Known from 10 to 70 m in x, and from 50 to 90 m in y."""
    cells = np.full((2000, 2000), -1, np.int8)
    cells[1000:1800, 200:1400] = 0
    return cells


@pytest.mark.parametrize("source", ["file", "topic", "launch"])
def test_rviz_opens_with_the_known_map_in_view(client, start, windows, tmp_path, source):
    transforms, frame = client.listen(TFMessage, "tf_static"), "site" if source == "topic" else "map"
    file = grids.save(hall_in_a_canvas(), tmp_path / "hall.yaml")
    if source == "launch":
        if not shutil.which("ros2"):
            pytest.skip("ros2 launch is not installed")
        arguments = [f"map:={file}", f"namespace:={client.namespace}", "rviz:=true"]
        start(command=["ros2", "launch", "astar_planner", "planner.launch.py", *arguments])
    else:
        client.publisher(OccupancyGrid, "map", LATCHED)
        open_rviz(client, start)
        start(**({"map_file": file} if source == "file" else {}))
    if source == "topic":
        grid = message(hall_in_a_canvas())
        grid.header.frame_id = frame
        client.set_map(grid)

    layout = fitted_layout(client, windows)
    view = layout["Views"]["Current"]
    assert (view["Target Frame"], (40, 70)) == anchor(client.wait(lambda: transforms))
    assert layout["Global Options"]["Fixed Frame"] == frame
    assert 700 < 60 * view["Scale"] < 850
    assert max(display.get("Line Width", 0) for display in layout["Displays"]) * view["Scale"] >= 1.99


def test_rviz_shows_the_demo_and_opens_again_for_a_map_that_comes_later(client, start, windows):
    start()
    transforms = client.listen(TFMessage, "tf_static")
    open_rviz(client, start)
    [layout] = client.wait(windows).values()
    view = layout["Views"]["Current"]
    assert (view["Target Frame"], (5.1, 5.1)) == anchor(client.wait(lambda: transforms))
    assert 550 < 10.2 * view["Scale"] < 700
    client.send("map", message(floor(1000)), LATCHED)
    assert 550 < 50 * fitted_layout(client, windows)["Views"]["Current"]["Scale"] < 700


@pytest.mark.parametrize("ended", ["window", "opener"])
def test_rviz_and_its_opener_end_together(client, start, windows, ended):
    opener = open_rviz(client, start).process
    [window] = client.wait(windows)
    os.kill(window if ended == "window" else opener.pid, signal.SIGTERM)
    opener.wait(PATIENCE)
    assert not windows()


def test_the_camera_follows_a_new_map_but_not_each_small_change(client, start):
    start()
    transforms = client.listen(TFMessage, "tf_static")
    for cells, middle in [(200, 5), (204, 5), (400, 10)]:
        client.set_map(message(floor(cells)))
        client.idle(0.3)
        assert anchor(transforms) == ("map_anchor", (middle, middle))


def test_the_screen_and_the_log_say_what_to_do_until_the_first_plan(client, start):
    def asks(words):
        assert client.wait_for_status(words).startswith(words)
        assert len(planner.lines(f"]: {words}")) == 1

    client.publisher(OccupancyGrid, "map", LATCHED)
    planner = start()
    asks("Start a map server")
    client.set_map(message(floor()))
    asks("Click 2D Pose Estimate")
    client.set_start(1, 2)
    asks("Click 2D Goal Pose")
    assert client.shown("start").pose.position.y == 2
    client.plan((4, 4))
    client.idle(0.5)
    asks("Path of")


def test_a_localised_robot_needs_only_a_goal(client, start):
    start()
    client.set_transform("map", "base_link", 1, 1)
    client.set_map(message(floor()))
    client.wait_for_status("Click 2D Goal Pose")


def test_a_goal_without_a_start_says_what_to_click_beside_it_and_then_what_tf_lacks(client, start):
    planner = start()
    client.set_map(message(floor(1000)))
    client.plan((40, 10))
    status = client.wait_for_status("TF has no transform from 'base_link'")
    assert status.startswith("Click 2D Pose Estimate")
    assert "]: Click 2D Pose Estimate" in planner.lines("TF has no transform")[0]
    assert gap_to_label(client, 40, 10) < 4


def gap_to_label(client, x, y):
    plate = client.shown("status", 4)
    offset = np.abs([x - plate.pose.position.x, y - plate.pose.position.y]) - triangles(plate).max(axis=(0, 1))
    assert offset.max() > 0, "the label hides the place"
    return np.linalg.norm(offset.clip(0))


def test_a_failure_is_labelled_at_the_tight_place(client, start):
    start()
    client.set_map(message(wall(door=8)))
    client.set_start(*centre(10, 10))
    client.plan(centre(90, 10))
    assert client.wait_for_status("narrows").startswith("Move the start or goal")
    assert gap_to_label(client, *centre(50, 50)) < 0.8


def test_a_bad_start_is_named_before_and_after_the_goal(client, start):
    start()
    cells = floor()
    cells[30:70, 30:70] = 100
    client.set_map(message(cells))
    for place, advice, cause in [
        ((-1, 1), "Click 2D Pose Estimate", "outside the map"),
        (centre(28, 50), "Click 2D Goal Pose", "touches an obstacle"),
        (centre(50, 50), "Click 2D Pose Estimate", "is on an obstacle"),
    ]:
        client.set_start(*place)
        assert client.wait_for_status(cause).startswith(advice)
    client.plan((0.5, 0.5))
    assert "is on an obstacle" in client.wait_for_status("Put the start on free floor")
    assert client.shown("status", 1).pose.position.x == centre(50, 50)[0]


@pytest.mark.parametrize(
    ("robot", "low", "high"),
    [
        ({"robot_radius": 0.3}, (-0.3, -0.3), (0.3, 0.3)),
        ({"footprint": "'[[0.9, 0.3], [-0.2, 0.3], [-0.2, -0.3], [0.9, -0.3]]'"}, (-0.2, -0.3), (0.9, 0.3)),
    ],
)
def test_start_and_goal_have_the_robots_outline_on_a_large_map(client, start, robot, low, high):
    start(**robot)
    client.set_map(message(floor(2000)))
    client.set_start(10, 10)
    client.plan((90, 80, 1.0))
    client.wait_for_status("Path of")
    for namespace in ["start", "goal"]:
        corners = triangles(client.shown(namespace)).reshape(-1, 2)
        assert [*corners.min(axis=0), *corners.max(axis=0)] == pytest.approx([*low, *high], abs=0.06)
    assert yaw_of(client.shown("goal").pose.orientation) == pytest.approx(1.0)


def test_cells_lie_on_a_rotated_map_and_off_its_walls(client, start):
    start()
    grid = message(wall(door=20), origin=(10, 0, np.pi / 2))
    blocked = grids.cells_of(client.set_map(grid)) >= 99
    client.set_start(9, 1)
    client.plan((9, 4))
    covered = np.zeros((100, 100), int)
    for namespace in ["closed", "open"]:
        marker = client.wait(lambda namespace=namespace: client.shown(namespace))
        assert (marker.pose.position.x, yaw_of(marker.pose.orientation)) == pytest.approx((10, np.pi / 2))
        for corners in np.rint(triangles(marker) / grids.RESOLUTION).astype(int).reshape(-1, 6, 2):
            (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
            covered[bottom:top, left:right] += 1
    assert covered.max() == covered[20, 20] == covered[56, 50] == 1
    assert not covered[blocked].any()


def test_a_ragged_search_of_a_large_map_stays_under_a_megabyte(client, start):
    start(robot_radius=0, footprint_padding=0, inflation_radius=0)
    cells = np.where(np.random.default_rng(1).random((2000, 2000)) < 0.2, 100, floor(2000))
    cells[:20, :20] = cells[-20:, -20:] = 0
    client.set_map(message(cells))
    client.set_start(*centre(5, 5))
    assert client.plan(centre(1995, 1995)).poses
    closed = client.wait(lambda: client.shown("closed"))
    assert areas(closed).sum() > 100_000 * grids.RESOLUTION**2
    assert client.shown("open")
    assert_rviz_accepts(client.markers[-1])


def test_cells_are_built_only_for_subscribers_and_sent_to_each_that_joins(client, start):
    def has_cells(array):
        return any(marker.ns == "closed" and marker.points for marker in array.markers)

    start()
    client.set_map(message(wall(door=20)))
    client.set_start(*centre(20, 20))
    client.plan(centre(80, 20))
    client.idle(0.3)
    client.wait(lambda: client.shown("closed"))
    assert not has_cells(client.markers[0])

    late = client.listen(MarkerArray, "astar_planner/markers", VOLATILE)
    assert has_cells(client.wait(lambda: late)[0])


def test_a_search_is_replayed_after_its_path_and_the_algorithm_can_be_switched(client, start):
    def closed_areas():
        markers = [marker for array in client.watch_markers() for marker in array.markers]
        return [areas(marker).sum() for marker in markers if marker.ns == "closed" and marker.points]

    start(algorithm="classic")
    client.watch_markers()
    client.set_map(message(floor()))
    client.set_start(1, 1)
    client.plan((4, 4))
    classic = client.wait(closed_areas)[-1]

    assert client.set_parameter("replay_duration", 3.0).successful
    client.markers.clear()
    assert client.next(client.paths, lambda: client.set_parameter("algorithm", "dijkstra")).poses
    client.idle(0.2)
    early = closed_areas()[-1]
    client.idle(3.5)
    frames = closed_areas()
    assert (frames == sorted(frames), len(set(frames)) > 5) == (True, True)
    assert frames[-1] > 2 * max(early, classic)
    client.idle(0.3)
    assert closed_areas() == frames
