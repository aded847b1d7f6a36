"""The plugin inside Nav2's own planner server, where that is installed."""

import grids
import pytest
from geometry_msgs.msg import Point32, Polygon
from harness import yaw_of
from nav2_msgs.srv import ClearEntireCostmap
from nav2_stack import CLEANUP, CONFIGURE, DEACTIVATE, INACTIVE, UNCONFIGURED
from plugin_stack import PLUGIN
from test_drives import tightest_radius
from visualization_msgs.msg import MarkerArray

pytestmark = pytest.mark.parametrize("stack", [PLUGIN], indirect=True)

START, GOAL = grids.centre(20, 20), grids.centre(80, 20)


def test_plans_and_draws_with_the_old_planners_keys_and_survives_a_reset(stack, client):
    cells = grids.wall(door=14)
    server = stack.bring_up({"GridBased": {"use_astar": False, "tolerance": 1}}, cells=cells, robot=START)
    path = client.ask((*GOAL, 2.0)).path
    assert grids.is_drivable(path, grids.message(cells))
    assert yaw_of(path.poses[-1].pose.orientation) == pytest.approx(2.0)
    assert server.lines("no effect on this planner: GridBased.use_astar")
    assert server.lines("round, with radius 0.220 m and padding 0.010 m")

    client.markers = client.listen(MarkerArray, "planner_server/markers")
    client.wait_for_status("Path found")
    client.ask(GOAL)
    assert client.wait(lambda: client.shown("closed")).header.frame_id == "map"

    assert [stack.change(DEACTIVATE), stack.change(CLEANUP)] == [INACTIVE, UNCONFIGURED]
    stack.activate(None, START)
    assert client.ask(GOAL).path.poses
    assert server.stop() == 0


def test_takes_good_settings_while_running_and_refuses_bad_ones(stack, client):
    stack.bring_up(cells=grids.wall(door=14), robot=START)
    on_wall = grids.centre(50, 20)
    assert "must be a number from 0 to 100" in client.set_parameter("GridBased.tolerance", -1.0).reason
    assert client.ask(on_wall).path.poses
    assert client.set_parameter("GridBased.tolerance", 0.1).successful
    assert client.ask(on_wall).error_code == 208


def test_a_car_stays_one_when_only_the_plugin_is_changed_and_obeys_zones(stack, client, tmp_path):
    stack.bring_up({"GridBased": {"motion_model_for_search": "DUBIN"}}, cells=grids.floor(100), robot=START)
    assert tightest_radius(client.ask((*GOAL, 3.0)).path) > 0.39
    zones = tmp_path / "zones.yaml"
    zones.write_text("zones: [{kind: keepout, polygon: [[2.5, -1], [2.6, -1], [2.6, 6], [2.5, 6]]}]")
    assert client.set_parameter("GridBased.zones_file", str(zones)).successful
    assert not client.ask(GOAL).path.poses


def test_does_not_configure_with_a_bad_setting(stack):
    server = stack.start({"GridBased": {"connectivity": 6}})
    assert stack.change(CONFIGURE) is None
    assert server.lines("GridBased.connectivity must be 4 or 8")


@pytest.mark.parametrize(
    "costmap",
    [
        {},
        {"plugins": ["static_layer"]},
        {"plugins": ["inflation_layer", "static_layer"]},
        {"inflation_layer": {"inflation_radius": 0.1}},
        {"inflation_layer": {"enabled": False}},
    ],
    ids=["inflated", "no inflation", "inflation first", "too little inflation", "inflation disabled"],
)
def test_keeps_out_of_a_narrow_door_until_the_robot_shrinks(stack, client, costmap):
    server = stack.bring_up(costmap=costmap, cells=grids.wall(door=7), robot=START)
    assert not client.ask(GOAL).path.poses
    assert server.lines("narrows to 0.40 m")

    corners = [Point32(x=x, y=y) for x, y in [(0.1, 0.1), (-0.1, 0.1), (-0.1, -0.1), (0.1, -0.1)]]
    client.send("global_costmap/footprint", Polygon(points=corners))
    client.wait(lambda: client.ask(GOAL).path.poses)
    assert server.lines("4 corners and an inscribed radius of 0.110 m")


def test_sees_the_walls_of_a_first_map_before_the_costmap_updates(stack, client):
    cells = grids.wall(door=14)
    stack.start(costmap={"update_frequency": 0.2})
    stack.activate(None, START)
    stack.send_map(cells)
    assert grids.is_drivable(client.ask(GOAL).path, grids.message(cells))


def test_a_clearing_amid_a_request_leaves_the_walls(stack, client):
    cells = grids.wall(door=14)
    stack.bring_up({"GridBased": {"algorithm": "dijkstra"}}, {"update_frequency": 5.0}, cells, START)
    for _ in range(10):
        # Nav2 waits for its costmap once, and then has each leg planned.
        handle = client.result(client.submit([GOAL, START] * 20))
        client.call_service(ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap")
        assert grids.is_drivable(client.result(handle.get_result_async()).result.path, grids.message(cells))


@pytest.mark.parametrize(("reversing", "warnings"), [("to_leave", 1), ("never", 0)])
def test_warns_of_a_controller_that_cannot_reverse(stack, reversing, warnings):
    server = stack.start(
        {"GridBased": {"reversing": reversing}}, {"footprint": "[[0.3, 0], [-0.2, 0.2], [-0.2, -0.2]]"}
    )
    assert stack.change(CONFIGURE) == INACTIVE
    assert len(server.lines("Change FollowPath.min_vel_x")) == warnings
