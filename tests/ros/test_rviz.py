"""The markers and the layout, against what RViz demands."""

import grids
import numpy as np
import pytest
import yaml
from grids import centre, floor, message, wall
from harness import CONFIG, VOLATILE, yaw_of
from rclpy.serialization import serialize_message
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


def test_a_start_shows_before_there_is_a_goal(client, start):
    start()
    client.set_map(message(floor()))
    client.set_start(1, 2)
    client.wait_for_status("waiting for a goal")
    assert client.shown("start").pose.position.y == 2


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
