"""Maps as they come: early, late, changing, odd and broken."""

import math

import grids
import numpy as np
import pytest
from grids import cells_of, centre, floor, is_drivable, message, wall
from harness import LATCHED, VOLATILE, points, pose, yaw_of
from map_msgs.msg import OccupancyGridUpdate
from nav_msgs.msg import OccupancyGrid

LEFT, RIGHT = centre(20, 50), centre(80, 50)


def update(x, y, width, height, data, frame="map"):
    patch = OccupancyGridUpdate(x=x, y=y, width=width, height=height, data=data)
    patch.header.frame_id = frame
    return patch


def test_a_latched_map_from_before_the_start_arrives(client, start):
    client.publisher(OccupancyGrid, "map", LATCHED).publish(message(floor(70)))
    start()
    assert client.wait(lambda: client.costmaps)[0].info.width == 70


def test_a_volatile_map_from_after_the_start_arrives(client, start):
    start()
    assert client.set_map(message(floor(70)), VOLATILE).info.width == 70


def test_a_robot_without_a_map_is_told_the_topic_and_served_once_it_comes(client, start):
    planner = start("-r", "map:=floor_plan")
    client.set_transform("map", "base_link", *LEFT)
    assert not client.plan(RIGHT).poses
    client.wait(lambda: planner.lines(f"{client.namespace}/floor_plan"))
    assert client.next(client.paths, lambda: client.send("floor_plan", message(floor()))).poses


def test_a_probabilistic_wall_is_a_wall(client, start):
    start()
    cells = np.random.default_rng(1).integers(0, 21, (100, 100))
    cells[:, 50] = 80
    client.set_map(message(cells))
    client.set_start(*LEFT)
    assert not client.plan(RIGHT).poses
    assert client.plan(centre(30, 80)).poses


def test_the_costmap_is_on_nav2s_scale(client, start):
    start()
    cells = wall()
    cells[0, 0] = -1
    costmap = cells_of(client.set_map(message(cells)))
    graded = [1 + 97 * (cost - 1) // 251 for cost in (234, 201, 173, 149, 128, 110, 95, 81, 70, 60)]
    assert list(costmap[50, 50:66]) == [100, 99, 99, 99, 99, *graded, 0]
    assert costmap[0, 0] == -1


@pytest.mark.parametrize("value", [0.0, math.nan])
def test_an_origin_without_a_rotation_is_not_rotated(client, start, value):
    start()
    grid = message(wall(door=20))
    grid.info.origin.orientation.z = grid.info.origin.orientation.w = value
    assert client.set_map(grid).info.origin.orientation.w == 1
    client.set_start(*LEFT)
    assert is_drivable(client.plan(RIGHT), message(wall(door=20)))


def test_a_rotated_origin_is_honoured_and_published(client, start):
    start()
    grid = message(wall(door=20), origin=(10, 0, math.pi / 2))
    origin = client.set_map(grid).info.origin
    assert (origin.position.x, yaw_of(origin.orientation)) == pytest.approx((10, math.pi / 2))
    client.set_start(9, 1)
    assert is_drivable(client.plan((9, 4)), grid)


def test_a_real_rotated_map_file_is_planned_on(client, start):
    start(map_file=grids.real_map_file("f1tenth_stata"))
    costmap = client.wait(lambda: client.costmaps)[0]
    ends = [(15.716, -1.103), (-29.588, 34.098)]
    assert (grids.to_grid(costmap, ends) // costmap.info.resolution).tolist() == [[200, 984], [1100, 287]]
    client.set_start(*ends[0])
    route = points(client.plan(ends[1]))
    assert [route[0], route[-1]] == ends


def test_each_broken_map_gets_one_line_and_the_good_one_stays(client, start):
    planner = start()
    good = message(wall(door=20))
    client.set_map(good)
    short = message(floor())
    short.info.height = 101
    broken = {
        "needs 10100 values": short,
        "0 x 0": message(floor(0)),
        "not NaN": message(floor(), resolution=math.nan),
        "not -1": message(floor(), resolution=-1.0),
        "origin": message(floor(), origin=(math.nan, 0, 0)),
        "frame_id": message(floor(), frame=""),
        "limit": message(floor(1000), resolution=0.0001),
    }
    for cause, grid in broken.items():
        client.send("map", grid)
        client.wait(lambda cause=cause: cause in "".join(planner.lines("Ignoring a map")))
    client.set_start(*LEFT)
    assert is_drivable(client.plan(RIGHT), good)
    assert len(planner.lines("[ERROR]")) == len(broken)
    assert len(client.costmaps) == 1
    assert client.set_parameter("tolerance", 0.2).successful


def test_a_changed_map_is_replanned_on_and_an_equal_one_is_not(client, start):
    start()
    client.set_map(message(floor()))
    client.set_start(*centre(20, 10))
    client.plan(centre(80, 10))
    client.send("map", message(floor()))
    client.idle(0.3)
    assert len(client.paths) == 1
    walled = message(wall(door=20))
    assert is_drivable(client.next(client.paths, lambda: client.send("map", walled)), walled)


def test_an_update_closes_a_door_and_the_same_map_opens_it_again(client, start):
    planner = start()
    client.set_map(message(wall(door=20)))
    client.set_start(*LEFT)
    assert client.plan(RIGHT).poses
    for bad in (update(95, 0, 10, 1, [0] * 10), update(0, 0, 2, 2, [0]), update(0, 0, 1, 1, [0], "odom")):
        client.send("map_updates", bad)
    client.wait(lambda: len(planner.lines("Ignoring a map update")) == 3)
    assert not client.next(client.paths, lambda: client.send("map_updates", update(50, 46, 1, 20, [100] * 20))).poses
    assert client.next(client.paths, lambda: client.send("map", message(wall(door=20)))).poses


def test_paths_stay_valid_while_slam_grows_the_map(client, start):
    def grown(step):
        cells = floor(100 + 20 * step)
        cells[:, 50 + 10 * step] = 100
        door = 10 * step + (10, 70)[step % 2]
        cells[door : door + 20, 50 + 10 * step] = 0
        return message(cells, origin=(-0.5 * step, -0.5 * step, 0))

    start()
    maps = [grown(step) for step in range(10)]
    client.set_map(maps[0])
    client.set_start(*LEFT)
    for grid in maps[1:]:
        client.publishers["map"].publish(grid)
        for row in range(4):
            client.publishers["goal_pose"].publish(pose(*centre(80, 48 + row)))
            client.idle(0.05)
    client.wait(lambda: client.costmaps[-1].info.width == maps[-1].info.width)
    client.wait(lambda: len(client.paths) >= 9 and is_drivable(client.paths[-1], maps[-1]))
    assert all(any(is_drivable(path, grid) for grid in maps) for path in client.paths)


def test_a_goal_right_after_a_map_is_planned_on_that_map_fully_inflated(client, start):
    start()
    client.set_map(message(floor()))
    client.set_start(*LEFT)
    for step in range(1, 20):
        cells = floor(240)
        cells[:, 50] = 100
        cells[(100, 5)[step % 2] :, 50][:12] = 0
        grid, goal = message(cells), centre(80, 50 + step)
        client.send("map", grid)
        client.send("goal_pose", pose(*goal))
        answers = client.wait(lambda goal=goal: [path for path in client.paths if points(path)[-1:] == [goal]])
        assert is_drivable(answers[0], grid)


def test_only_a_map_file_is_published_on_map(client, start, tmp_path):
    start(map_file=grids.save(wall(door=20), tmp_path / "a.yaml"), global_frame="world")
    maps = client.listen(OccupancyGrid, "map")
    assert client.wait(lambda: maps)[0].header.frame_id == "world"
    assert (cells_of(maps[0]) == wall(door=20)).all()
    client.set_start(*LEFT, frame="world")
    assert client.plan(pose(*RIGHT, frame="world")).header.frame_id == "world"

    assert "b.yaml" in client.set_parameter("map_file", str(tmp_path / "b.yaml")).reason
    closed = str(grids.save(wall(), tmp_path / "b.yaml"))
    assert not client.next(client.paths, lambda: client.set_parameter("map_file", closed)).poses
    client.set_parameter("map_file", "")
    client.wait(lambda: client.node.count_publishers(f"{client.namespace}/map") == 0)
