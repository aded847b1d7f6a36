"""Cars and traffic rules, through the two nodes."""

import itertools
import math

import pytest
from grids import floor, message
from harness import yaw_of
from test_rviz import assert_rviz_accepts

LANE = "zones: [{name: aisle 3, kind: one_way, yaw: 0, polygon: [[4, -1], [6, -1], [6, 11], [4, 11]]}]"


def poses(path):
    return [(step.pose.position.x, step.pose.position.y, yaw_of(step.pose.orientation)) for step in path.poses]


def tightest_radius(path):
    steps = (
        (math.dist(a[:2], b[:2]), abs(math.remainder(b[2] - a[2], math.tau)))
        for a, b in itertools.pairwise(poses(path))
    )
    return min(length / turn for length, turn in steps if turn > 1e-6)


def heading_at(path, point):
    return min(poses(path), key=lambda pose: math.dist(pose[:2], point))[2]


@pytest.mark.parametrize(
    ("planner", "heading"), [("nav2_smac_planner::SmacPlannerHybrid", 1.5), ("nav2_navfn_planner::NavfnPlanner", 0)]
)
def test_the_server_drives_and_passes_waypoints_as_the_files_planner_would(client, stack, planner, heading):
    stack.bring_up({"GridBased": {"plugin": planner, "minimum_turning_radius": 0.8}}, cells=floor(200))
    path = client.ask([(5, 5, 1.5), (9, 5, 0)], (1, 5, 0)).path
    assert heading_at(path, (5, 5)) == pytest.approx(heading, abs=1e-3)
    if heading:
        assert tightest_radius(path) > 0.79


def test_the_node_takes_a_turning_radius_and_draws_where_the_car_reverses(client, start):
    start(reversing="anywhere")
    client.watch_markers()
    client.set_map(message(floor(200)))
    assert client.set_parameter("minimum_turning_radius", 1.0).successful
    assert tightest_radius(client.ask((4, 5.3, 0), (5.5, 5, 0)).path) > 0.99
    client.wait(lambda: client.shown("status", 3))
    assert_rviz_accepts(client.markers[-1])


def test_the_node_shows_its_zones_and_keeps_them_when_a_bad_file_comes(client, start, tmp_path):
    good, bad = tmp_path / "good.yaml", tmp_path / "bad.yaml"
    good.write_text(LANE)
    bad.write_text(LANE.replace("yaw: 0", "yaw: 180"))
    start(zones_file=good)
    client.watch_markers()
    client.set_map(message(floor(200)))
    assert client.ask((9, 5), (1, 5)).path.poses
    client.wait(lambda: client.shown("zones"))
    assert_rviz_accepts(client.markers[-1])
    assert "zone `aisle 3`: it needs a `yaw` in radians" in client.set_parameter("zones_file", str(bad)).reason
    good.unlink()
    assert client.set_parameter("tolerance", 0.3).successful
    assert not client.ask((1, 5), (9, 5)).path.poses
    client.wait_for_status("only the one-way zone `aisle 3` is in the way")
