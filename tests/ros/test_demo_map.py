"""The demo map greets a newcomer, and never steers a robot."""

import subprocess

import pytest
from grids import floor, message
from harness import LATCHED, REPOSITORY, points
from nav_msgs.msg import OccupancyGrid
from tf2_msgs.msg import TFMessage

LONGER_THAN_THE_DEMO_WAITS = 3.0

SIGNS_OF_A_ROBOT = {
    "a silent map publisher": lambda client: client.publisher(OccupancyGrid, "map", LATCHED),
    "a robot that is not localised": lambda client: client.set_transform("odom", "base_link", 0, 0),
}


def test_alone_the_node_shows_the_demo_already_planned_and_takes_goals(client, start):
    start()
    transforms = client.listen(TFMessage, "tf_static")
    route = points(client.wait(lambda: client.paths)[0])
    assert [route[0], route[-1]] == [(1.1, 1.1), (9.1, 9.1)]
    assert client.wait(lambda: client.costmaps)[0].info.width == 51
    assert client.wait(lambda: transforms)[0].transforms[0].header.frame_id == "map"
    assert points(client.plan((5, 5)))[-1] == (5, 5)
    assert client.node.count_publishers(f"{client.namespace}/map") == 0


@pytest.mark.parametrize("sign", SIGNS_OF_A_ROBOT)
def test_the_demo_never_appears_beside_a_robot(client, start, sign):
    start()
    SIGNS_OF_A_ROBOT[sign](client)
    client.idle(LONGER_THAN_THE_DEMO_WAITS)
    assert (client.paths, client.costmaps) == ([], [])


def test_a_remapped_map_publisher_keeps_the_demo_away(client, start):
    client.publisher(OccupancyGrid, "floor_plan", LATCHED)
    start("-r", "map:=floor_plan")
    client.idle(LONGER_THAN_THE_DEMO_WAITS)
    assert (client.paths, client.costmaps) == ([], [])


@pytest.mark.parametrize("sign", SIGNS_OF_A_ROBOT)
def test_the_demo_goes_with_its_start_goal_and_path(client, start, sign):
    start()
    client.wait(lambda: client.paths and client.shown("closed"))
    assert not client.next(client.paths, lambda: SIGNS_OF_A_ROBOT[sign](client)).poses
    client.wait(lambda: not any(map(client.shown, ["open", "closed", "start", "goal"])))
    client.wait(lambda: client.costmaps[-1].info.width != 51)

    assert client.set_map(message(floor(200))).info.width == 200
    assert not client.paths[-1].poses
    assert not client.plan((5, 5)).poses


def test_the_demo_script_prints_a_path_and_writes_a_picture(ros, tmp_path):
    demo = subprocess.run([REPOSITORY / "scripts/demo", "--no-rviz"], cwd=tmp_path, capture_output=True, timeout=60)
    assert demo.returncode == 0, demo.stderr
    assert b"poses from (1.1,1.1) to (7.1,9.1)" in demo.stdout
    assert (tmp_path / "demo.png").read_bytes().startswith(b"\x89PNG")
