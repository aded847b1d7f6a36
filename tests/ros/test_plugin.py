"""The plugin inside Nav2's own planner server, where that is installed."""

import grids
import pytest
import yaml
from action_msgs.msg import GoalStatus
from ament_index_python.packages import get_packages_with_prefixes
from geometry_msgs.msg import Point32, Polygon
from harness import LATCHED, pose, yaw_of
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav2_msgs.action import ComputePathToPose
from nav2_msgs.srv import ClearEntireCostmap
from rclpy.action import ActionClient
from test_drives import tightest_radius

NAV2 = get_packages_with_prefixes().get("nav2_planner")
pytestmark = pytest.mark.skipif(NAV2 is None, reason="Nav2 is not installed")

START, GOAL = grids.centre(20, 20), grids.centre(80, 20)


class Server:
    """Nav2's server, under the name that the client expects, with the robot at START."""

    def __init__(self, client, start, file, settings, costmap):
        planner = {"plugin": "astar_planner::AStarPlanner", **settings}
        layers = {
            "robot_radius": 0.22,
            "plugins": ["static_layer", "inflation_layer"],
            "static_layer": {"plugin": "nav2_costmap_2d::StaticLayer", "map_topic": f"{client.namespace}/map"},
            "inflation_layer": {"plugin": "nav2_costmap_2d::InflationLayer"},
        }
        sections = {"/**/astar_planner": {"GridBased": planner}, "/**/global_costmap": layers | costmap}
        sections["controller_server"] = {"FollowPath": {"plugin": "dwb_core::DWBLocalPlanner"}}
        file.write_text(yaml.dump({node: {"ros__parameters": values} for node, values in sections.items()}))
        command = [f"{NAV2}/lib/nav2_planner/planner_server", "--ros-args", "--params-file", file]
        for rule in (f"__ns:={client.namespace}", "planner_server:__node:=astar_planner"):
            command += ["-r", rule]
        self.process = start(command=[*command, "-r", f"/tf_static:={client.namespace}/tf_static"], wait=False)
        self.client, client.action_prefix = client, ""
        self.action = ActionClient(client.node, ComputePathToPose, "compute_path_to_pose")

    def change(self, transition):
        return self.client.call(ChangeState, "change_state", transition=Transition(id=transition)).success

    def bring_up(self, cells=None):
        assert self.change(Transition.TRANSITION_CONFIGURE)
        self.client.set_transform("map", "base_link", *START, static=True)
        if cells is not None:
            self.set_map(cells)
        assert self.change(Transition.TRANSITION_ACTIVATE)
        self.client.wait(self.action.server_is_ready)
        return self

    def set_map(self, cells):
        self.client.send("map", grids.message(cells), LATCHED)
        self.client.wait(lambda: self.process.lines("Resizing costmap"))

    def plan(self, *goal):
        """The path, or None."""
        accepted = self.action.send_goal_async(ComputePathToPose.Goal(goal=pose(*goal), planner_id="GridBased"))
        self.client.wait(accepted.done)
        finished = accepted.result().get_result_async()
        self.client.wait(finished.done)
        self.result = finished.result().result
        return self.result.path if finished.result().status == GoalStatus.STATUS_SUCCEEDED else None


@pytest.fixture
def server(client, start, tmp_path):
    return lambda settings=None, **costmap: Server(client, start, tmp_path / "nav2.yaml", settings or {}, costmap)


def test_plans_and_draws_with_the_old_planners_keys_and_survives_a_reset(server, client):
    cells = grids.wall(door=14)
    nav2 = server({"use_astar": False, "tolerance": 1}).bring_up(cells)
    path = nav2.plan(*GOAL, 2.0)
    assert grids.is_drivable(path, grids.message(cells))
    assert yaw_of(path.poses[-1].pose.orientation) == pytest.approx(2.0)
    assert nav2.process.lines("no effect on this planner: GridBased.use_astar")
    assert nav2.process.lines("round, with radius 0.220 m and padding 0.010 m")

    client.wait_for_status("Path found")
    nav2.plan(*GOAL)
    assert client.wait(lambda: client.shown("closed")).header.frame_id == "map"

    assert nav2.change(Transition.TRANSITION_DEACTIVATE)
    assert nav2.change(Transition.TRANSITION_CLEANUP)
    assert nav2.bring_up().plan(*GOAL)
    assert nav2.process.stop() == 0


def test_takes_good_settings_while_running_and_refuses_bad_ones(server, client):
    nav2 = server().bring_up(grids.wall(door=14))
    on_wall = grids.centre(50, 20)
    assert "must be a number from 0 to 100" in client.set_parameter("GridBased.tolerance", -1.0).reason
    assert nav2.plan(*on_wall)
    assert client.set_parameter("GridBased.tolerance", 0.1).successful
    assert nav2.plan(*on_wall) is None
    # Humble has no error codes.
    assert getattr(nav2.result, "error_code", 208) == 208


def test_a_car_stays_one_when_only_the_plugin_is_changed_and_obeys_zones(server, client, tmp_path):
    nav2 = server({"motion_model_for_search": "DUBIN"}).bring_up(grids.floor(100))
    assert tightest_radius(nav2.plan(*GOAL, 3.0)) > 0.39
    zones = tmp_path / "zones.yaml"
    zones.write_text("zones: [{kind: keepout, polygon: [[2.5, -1], [2.6, -1], [2.6, 6], [2.5, 6]]}]")
    assert client.set_parameter("GridBased.zones_file", str(zones)).successful
    assert nav2.plan(*GOAL) is None


def test_does_not_configure_with_a_bad_setting(server):
    nav2 = server({"connectivity": 6})
    assert not nav2.change(Transition.TRANSITION_CONFIGURE)
    assert nav2.process.lines("GridBased.connectivity must be 4 or 8")


@pytest.mark.parametrize(
    "costmap",
    [
        {},
        {"plugins": ["static_layer"]},
        {"plugins": ["inflation_layer", "static_layer"]},
        {"inflation_layer": {"plugin": "nav2_costmap_2d::InflationLayer", "inflation_radius": 0.1}},
        {"inflation_layer": {"plugin": "nav2_costmap_2d::InflationLayer", "enabled": False}},
    ],
    ids=["inflated", "no inflation", "inflation first", "too little inflation", "inflation disabled"],
)
def test_keeps_out_of_a_narrow_door_until_the_robot_shrinks(server, client, costmap):
    nav2 = server(**costmap).bring_up(grids.wall(door=7))
    assert nav2.plan(*GOAL) is None
    assert nav2.process.lines("narrows to 0.40 m")

    corners = [Point32(x=x, y=y) for x, y in [(0.1, 0.1), (-0.1, 0.1), (-0.1, -0.1), (0.1, -0.1)]]
    client.send("global_costmap/footprint", Polygon(points=corners))
    client.wait(lambda: nav2.plan(*GOAL))
    assert nav2.process.lines("4 corners and an inscribed radius of 0.110 m")


def test_sees_the_walls_of_a_first_map_before_the_costmap_updates(server):
    cells = grids.wall(door=14)
    nav2 = server(update_frequency=0.2).bring_up()
    nav2.set_map(cells)
    assert grids.is_drivable(nav2.plan(*GOAL), grids.message(cells))


def test_a_clearing_amid_a_request_leaves_the_walls(server, client):
    cells = grids.wall(door=14)
    server({"algorithm": "dijkstra"}, update_frequency=5.0).bring_up(cells)
    for _ in range(10):
        # Nav2 waits for its costmap once, and then has each leg planned.
        handle = client.result(client.submit([GOAL, START] * 20))
        client.call_service(ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap")
        assert grids.is_drivable(client.result(handle.get_result_async()).result.path, grids.message(cells))


@pytest.mark.parametrize(("reversing", "warnings"), [("to_leave", 1), ("never", 0)])
def test_warns_of_a_controller_that_cannot_reverse(server, reversing, warnings):
    nav2 = server({"reversing": reversing}, footprint="[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]")
    assert nav2.change(Transition.TRANSITION_CONFIGURE)
    assert len(nav2.process.lines("Change FollowPath.min_vel_x")) == warnings
