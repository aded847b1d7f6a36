"""planner_server's global costmap: its layers, topics and services."""

import array
import math

import numpy as np
import pytest
from distribution import CostmapUpdate
from geometry_msgs.msg import Point32, Polygon, PolygonStamped
from grids import cells_of, floor, message
from harness import LATCHED, VOLATILE, pose, yaw_of
from map_msgs.msg import OccupancyGridUpdate
from nav2_msgs import srv
from nav2_msgs.msg import Costmap, CostmapFilterInfo
from nav2_msgs.srv import ClearCostmapAroundRobot, ClearCostmapExceptRegion, ClearEntireCostmap
from nav2_stack import CLEANUP, COSTMAP_NODE, DEACTIVATE, LASER, ROBOT, gap, room
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

AHEAD = (ROBOT[0] + 2, ROBOT[1])


def with_laser(**keys):
    return {"obstacle_layer": {"observation_sources": "laser", "laser": LASER | keys}}


def mark(stack):
    """Leave an obstacle 2 m ahead that the latest scan does not show."""
    stack.scan_until(2.0, lambda: stack.cost(*AHEAD) == 254)
    stack.scan_until(1.0, lambda: stack.cost(ROBOT[0] + 1, ROBOT[1]) == 254)


def test_scans_mark_and_clear(client, stack):
    stack.bring_up()
    straight = client.ask((7, ROBOT[1])).path
    assert (stack.check(straight).is_valid, stack.check(Path()).is_valid) == (True, False)
    stack.scan_until(2.0, lambda: not stack.check(straight).is_valid)
    xs = [straight.poses[index].pose.position.x for index in stack.check(straight).invalid_pose_indices]
    assert (min(xs), max(xs)) == pytest.approx((AHEAD[0] - 0.22, AHEAD[0] + 0.22), abs=0.1)
    assert 0.3 < gap(client.ask((7, ROBOT[1])).path, AHEAD) < 2

    stack.scan_until(6.0, lambda: stack.check(straight).is_valid)
    for distance in [math.nan, math.inf, -1.0, 1e30]:
        stack.scan(distance)
        assert client.ask((7, ROBOT[1])).path.poses


def test_a_path_is_checked_from_the_robot_on(client, stack):
    stack.bring_up()
    straight = client.ask((7, ROBOT[1])).path
    mark(stack)
    stack.scan(0.0)
    assert not stack.check(straight).is_valid
    stack.place_robot(5, ROBOT[1])
    client.wait(lambda: stack.check(straight).is_valid)


def test_a_goal_is_planned_on_the_latest_scan_however_seldom_the_costmap_updates(client, stack):
    stack.bring_up(costmap={"update_frequency": 0.0})
    stack.scan(2.0)
    client.idle(0.2)
    assert gap(client.ask((7, ROBOT[1])).path, AHEAD) > 0.3


def test_clearing_forgets_marks_but_neither_the_map_nor_what_is_still_seen(client, stack):
    def clear(kind, name, **request):
        client.call_service(kind, f"global_costmap/clear_{name}_global_costmap", **request)
        assert client.ask((8, 8)).error_code == 208
        return stack.cost(*AHEAD) == 254, stack.cost(ROBOT[0] + 1, ROBOT[1]) == 254

    stack.bring_up()
    for kind, name, keeps, forgets in [
        (ClearCostmapAroundRobot, "around", 3.5, 4.5),
        (ClearCostmapExceptRegion, "except", 4.5, 3.5),
    ]:
        mark(stack)
        assert clear(kind, name, reset_distance=keeps) == (True, True)
        assert clear(kind, name, reset_distance=forgets) == (False, True)
    mark(stack)
    assert clear(ClearEntireCostmap, "entirely") == (False, True)

    assert client.set_parameter("obstacle_layer.enabled", False, COSTMAP_NODE).successful
    client.wait(lambda: stack.cost(ROBOT[0] + 1, ROBOT[1]) == 0)
    assert client.set_parameter("obstacle_layer.enabled", True, COSTMAP_NODE).successful
    mark(stack)
    stack.change(DEACTIVATE), stack.change(CLEANUP)
    client.wait(lambda: stack.cost(*AHEAD) == stack.cost(ROBOT[0] + 1, ROBOT[1]) == 0)


@pytest.mark.skipif(not hasattr(srv, "ClearCostmapAroundPose"), reason="this Nav2 has no such service")
def test_clearing_round_a_pose_in_any_frame(client, stack):
    stack.bring_up()
    mark(stack)
    for frame, is_kept in [("map", True), ("nowhere", True), ("base_link", False)]:
        name, centre = "global_costmap/clear_around_pose_global_costmap", pose(2, 0, frame=frame)
        client.call_service(srv.ClearCostmapAroundPose, name, pose=centre, reset_distance=0.5)
        assert client.ask((7, 5)).path.poses
        assert (stack.cost(*AHEAD) == 254) == is_kept


@pytest.mark.skipif(not (hasattr(srv, "GetCost") or hasattr(srv, "GetCosts")), reason="this Nav2 has no such service")
def test_the_cost_of_a_point_and_of_an_outline(client, stack):
    def cost(x, y, yaw=0.0, **request):
        name = "global_costmap/get_cost_global_costmap"
        if hasattr(srv, "GetCosts"):
            reply = client.call_service(srv.GetCosts, name, poses=[pose(x, y, yaw)], **request)
            return reply.costs[0] if reply.success else -1
        return client.call_service(srv.GetCost, name, x=x, y=y, theta=yaw, **request).cost

    stack.bring_up(costmap={"footprint": "[[1.0, 0.2], [-0.2, 0.2], [-0.2, -0.2], [1.0, -0.2]]"})
    assert [cost(x, 8.0) for x in (2.0, 6.52, 7.02, -1.0, math.nan)] == [0, stack.cost(6.52, 8), 254, -1, -1]
    outlines = [cost(*at, use_footprint=True) for at in [(6.5, 8.0, 0.0), (6.5, 8.0, math.pi), (9.5, 2.0, 0.0)]]
    assert outlines == [254, stack.cost(6.71, 8), 254]


def test_a_silent_laser_stops_planning(client, stack):
    server = stack.bring_up({"costmap_update_timeout": 0.5}, with_laser(expected_update_rate=1.0))
    result = client.ask((7, 5))
    assert (result.error_code, "scan" in result.error_msg) == (207, True)
    client.wait(lambda: stack.scan(6.0, "loose_laser") or server.lines("loose_laser"))
    assert "loose_laser" in client.ask((7, 5)).error_msg

    waiting = client.result(client.submit((7, 5))).get_result_async()
    stack.scan_until(6.0, waiting.done)
    assert waiting.result().result.path.poses
    client.idle(1.1)
    assert client.ask((7, 5)).error_code == 207


@pytest.mark.skipif(CostmapUpdate is None, reason="Humble has no updates to the raw costmap")
def test_changes_are_published_once_and_as_updates(client, stack):
    stack.bring_up(costmap={"static_layer": {"subscribe_to_updates": True}, "track_unknown_space": False})
    topics = {"costmap": OccupancyGrid, "costmap_updates": OccupancyGridUpdate}
    topics |= {"costmap_raw": Costmap, "costmap_raw_updates": CostmapUpdate}
    grids, updates, raws, raw_updates = (client.listen(kind, f"global_costmap/{name}") for name, kind in topics.items())
    client.wait(lambda: grids and raws)
    client.send("map", message(room()), LATCHED)
    client.idle(0.3)
    assert (len(grids), len(raws), raws[0].metadata.layer, cells_of(grids[0])[140, 150]) == (1, 1, "master", 100)

    updates.clear(), raw_updates.clear()
    speck = OccupancyGridUpdate(x=100, y=30, width=1, height=1, data=array.array("b", [100]))
    speck.header.frame_id = "map"
    client.send("map_updates", speck)
    [update], [raw] = client.wait(lambda: updates), client.wait(lambda: raw_updates)
    assert (update.x, update.y, update.width, update.data[14 * 29 + 14]) == (86, 16, 29, 100)
    costs = np.array(raws[0].data).reshape(200, 200)
    costs[raw.y : raw.y + raw.size_y, raw.x : raw.x + raw.size_x] = np.array(raw.data).reshape(raw.size_y, raw.size_x)
    assert (len(raws), costs.tobytes()) == (1, bytes(stack.costmap().data))

    late = client.listen(Costmap, "global_costmap/costmap_raw")
    client.wait(lambda: late and bytes(late[-1].data) == costs.tobytes())
    stack.set_map(floor(60))
    client.wait(lambda: grids[-1].info.width == raws[-1].metadata.size_x == 60)


@pytest.mark.parametrize(("kind", "topic"), [(OccupancyGrid, "costmap"), (Costmap, "costmap_raw")])
def test_every_volatile_subscriber_gets_a_costmap_that_never_changes(client, stack, kind, topic):
    stack.bring_up()
    for qos in (VOLATILE, VOLATILE, qos_profile_sensor_data):
        assert len(client.wait(client.listen(kind, f"global_costmap/{topic}", qos).copy)[0].data) == 200 * 200


def test_a_new_footprint_is_inflated_for_and_published(client, stack):
    stack.bring_up()
    outlines = client.listen(PolygonStamped, "global_costmap/published_footprint", VOLATILE)
    assert len(client.wait(lambda: outlines)[0].polygon.points) == 16
    stack.place_robot(2, 5, math.pi / 2)
    corners = [(1.0, 0.5), (-0.5, 0.5), (-0.5, -0.5), (1.0, -0.5)]
    client.send("global_costmap/footprint", Polygon(points=[Point32(x=x, y=y) for x, y in corners]))
    client.wait(lambda: len(outlines[-1].polygon.points) == 4 and stack.cost(6.52, 8) == 253)
    client.send("global_costmap/footprint", Polygon(points=[Point32(x=math.nan)]))
    client.wait(lambda: stack.server.lines("corners"))
    first = outlines[-1].polygon.points[0]
    assert (outlines[-1].header.frame_id, (first.x, first.y)) == ("map", pytest.approx((1.49, 6.01)))


def test_keepout_zones_are_not_inflated_and_let_a_robot_inside_leave(client, stack):
    keepout = {"plugin": "nav2_costmap_2d::KeepoutFilter", "filter_info_topic": "zones", "override_lethal_cost": True}
    server = stack.bring_up(costmap={"filters": ["keepout"], "keepout": keepout | {"lethal_override_cost": 200}})
    assert client.ask((7, 5)).path.poses
    assert server.lines("without keepout")

    mask = np.full((41, 5), 100)
    mask[0] = 50
    client.send("zones", CostmapFilterInfo(filter_mask_topic="mask"), LATCHED)
    client.send("mask", message(mask, origin=(3, -0.1, 0), resolution=0.25, frame="odom"), LATCHED)
    client.wait(lambda: stack.cost(4.02, 5) == 254)
    assert [stack.cost(3.98, 5), stack.cost(4.5, 0.1)] == [0, 127]
    assert gap(client.ask((7, 5)).path, (4.5, 0.1)) < 0.2
    client.wait(lambda: server.lines("only the robot's centre stays out"))

    stack.place_robot(4.6, 5)
    assert gap(client.ask((7, 5)).path, (6, 5)) < 0.3
    assert stack.cost(4.02, 5) == 200


def test_services_answer_during_a_search(client, stack):
    stack.bring_up({"GridBased": {"algorithm": "dijkstra", "max_planning_time": 600.0}}, cells=floor(4000))
    path = client.ask((3, 5)).path
    goal = client.result(client.submit((199, 199)))
    assert stack.check(path).is_valid
    client.call_service(ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap")
    assert client.result(goal.cancel_goal_async()).goals_canceling


def test_a_polygon_is_planned_for_and_checked_with_its_heading(client, stack):
    cells = room()
    cells[[31, 49], :80] = 100
    stack.bring_up(costmap={"footprint": "[[1.0, 0.2], [-0.2, 0.2], [-0.2, -0.2], [1.0, -0.2]]"}, cells=cells)
    # In the corridor it cannot turn, so it leaves as it stands.
    for yaw in (0, math.pi):
        path = client.ask((6, 2), (2, 2.025, yaw)).path
        assert math.cos(yaw_of(path.poses[0].pose.orientation) - yaw) == pytest.approx(1, abs=0.01)
        assert stack.check(path).is_valid
    stack.place_robot(6.5, 8)
    # Beside the box, the robot fits unless its nose points at it.
    paths = [Path(poses=[pose(6.5, 8, math.pi / 2), pose(6.5, 8.02, yaw)]) for yaw in (math.pi / 2, 0)]
    assert [stack.check(path).is_valid for path in paths] == [True, False]


def test_maps_and_scans_do_not_pile_up_while_the_worker_is_busy(client, stack):
    # The goal waits for its frame, which, unlike a search, takes no memory.
    server = stack.bring_up(costmap={"transform_tolerance": 600.0})
    client.result(client.submit((3, 3, 0, "late")))
    before = server.memory()
    for number in range(200):
        client.send("map", message(np.full((500, 500), number % 50)), LATCHED)
        client.send("scan", LaserScan(ranges=array.array("f", bytes(80_000))), qos_profile_sensor_data)
        stack.state()
    assert server.memory() - before < 12
    client.set_transform("map", "late", 0, 0, static=True)
    client.wait(lambda: stack.costmap().metadata.size_x == 500)
