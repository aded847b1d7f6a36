"""planner_server's speed filter, and what all its filters share."""

import numpy as np
import pytest
from grids import message
from harness import LATCHED, VOLATILE
from nav2_msgs.msg import CostmapFilterInfo, SpeedLimit
from std_srvs.srv import SetBool

SPEED = {"filters": ["slow"], "slow": {"plugin": "nav2_costmap_2d::SpeedFilter", "filter_info_topic": "info"}}
KEEPOUT = {"filters": ["zones"], "zones": {"plugin": "nav2_costmap_2d::KeepoutFilter", "filter_info_topic": "info"}}


def toggle(client, name, on):
    reply = client.call_service(SetBool, f"global_costmap/{name}/toggle_filter", data=on)
    assert (reply.success, reply.message) == (True, "Enabled" if on else "Disabled")


@pytest.mark.parametrize(("kind", "base", "multiplier", "limit"), [(1, 100.0, -1.0, 60.0), (2, 0.25, 1 / 64, 0.875)])
def test_the_speed_limit_follows_the_robot(client, stack, kind, base, multiplier, limit):
    stack.bring_up(costmap=SPEED, robot=(0.5, 0.5))
    limits = client.listen(SpeedLimit, "speed_limit", VOLATILE)
    client.send(
        "info", CostmapFilterInfo(type=kind, filter_mask_topic="mask", base=base, multiplier=multiplier), LATCHED
    )
    client.send("mask", message(np.array([[0, 40, -1]]), resolution=1.0), LATCHED)
    first = client.next(limits, lambda: stack.place_robot(1.5, 0.5))
    assert (first.speed_limit, first.percentage, first.header.frame_id) == (limit, kind == 1, "map")
    assert stack.cost(1.5, 0.5) == 0

    for x in (2.5, 5.0):
        stack.place_robot(x, 0.5)
        client.idle(0.2)
    assert {it.speed_limit for it in limits} == {limit}
    assert client.next(limits, lambda: stack.place_robot(0.5, 0.5)).speed_limit == 0
    assert client.next(limits, lambda: stack.place_robot(1.5, 0.5)).speed_limit == limit
    assert client.next(limits, lambda: toggle(client, "slow", False)).speed_limit == 0
    assert client.next(limits, lambda: toggle(client, "slow", True)).speed_limit == limit
    assert client.wait(client.listen(SpeedLimit, "speed_limit", VOLATILE).copy)[0].speed_limit == limit


def test_a_keepout_filter_is_toggled_for_the_very_next_goal(client, stack):
    stack.bring_up(costmap=KEEPOUT)
    client.send("info", CostmapFilterInfo(filter_mask_topic="mask"), LATCHED)
    client.send("mask", message(np.full((10, 1), 100), origin=(4, 0, 0), resolution=1.0), LATCHED)
    client.wait(lambda: stack.cost(4.5, 5) == 254)
    for on in (False, True):
        toggle(client, "zones", on)
        assert bool(client.ask((7, 5)).path.poses) != on


def test_a_mask_moves_with_its_frame(client, stack):
    stack.bring_up(costmap=KEEPOUT)
    client.send("info", CostmapFilterInfo(filter_mask_topic="mask"), LATCHED)
    client.send("mask", message(np.full((1, 1), 100), resolution=1.0, frame="crane"), LATCHED)
    for x in (3, 5):
        client.set_transform("map", "crane", x, 1)
        client.wait(lambda x=x: [stack.cost(at + 0.5, 1.5) == 254 for at in (3, 5)] == [x == 3, x == 5])
