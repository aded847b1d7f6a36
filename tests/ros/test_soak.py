"""planner_server and the plugin through a robot's long life. scripts/soak runs this with many more goals."""

import collections
import math
import os
import time
import uuid

import numpy as np
import pytest
from action_msgs.msg import GoalInfo
from action_msgs.srv import CancelGoal
from grids import CLEARANCE, RESOLUTION, floor, message
from harness import LATCHED, points, pose, yaw_of
from nav2_msgs.action import ComputePathToPose
from nav2_stack import ACTIVATE, ACTIVE, CLEANUP, CONFIGURE, COSTMAP, COSTMAP_NODE, DEACTIVATE, INACTIVE, UNCONFIGURED
from plugin_stack import PLUGIN, PluginStack
from test_actions import ABORTED, CANCELED, SUCCEEDED, endpoint, result_of
from unique_identifier_msgs.msg import UUID

GOALS = int(os.environ.get("SOAK_GOALS", 1000))
ROUNDS = math.isqrt(GOALS)
BURST = 5
LARGE_SIDE = 3000
RECTANGLE = "[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]]"
PADDED_HALF_SIDES = (0.31, 0.21)
DRIVES, TURNING_RADIUS = ["polygon", "round", "car", "sideways"], 0.4
# The robot's laser looks at the one pillar that no map has.
ROBOT, SCAN_RANGE, SCANNED_POINT, SCANNED_CELLS = (1.425, 0.725), 0.7, (2.125, 0.725), np.s_[13:16, 42]


def pillars(random, width):
    """Pillars at least 1 m apart, so that each robot can reach any place where it can turn."""
    cells = np.zeros((random.integers(60, 80), width), np.int8)
    for row in range(14, cells.shape[0], 28):
        for column in range(14, width, 28):
            down, up, left, right = random.integers(1, 5, 4)
            cells[row - down : row + up, column - left : column + right] = 0 if (row, column) == (14, 42) else 100
    return cells


def centres(mask):
    """In metres. Here a point is a complex number."""
    return (np.argwhere(mask) + 0.5) @ [1j, 1] * RESOLUTION


def collides(places, yaws, walls, is_polygon):
    """Whether the robot touches a wall at a pose, or at a quarter of the way to the next."""
    steps, turns = np.arange(0, len(places) - 0.9, 0.25), np.unwrap(yaws)
    places, yaws = (np.interp(steps, np.arange(len(places)), values)[:, None] for values in (places, turns))
    seen = (walls - places) * np.exp(-1j * yaws)
    if is_polygon:
        return ((abs(seen.real) < PADDED_HALF_SIDES[0]) & (abs(seen.imag) < PADDED_HALF_SIDES[1])).any()
    return (abs(seen) < CLEARANCE).any()


def set_robot(client, drive):
    planning = {
        "minimum_turning_radius": TURNING_RADIUS * (drive == "car"),
        "reversing": "anywhere" if drive == "car" else "to_leave",
        "allow_sideways": drive == "sideways",
        "tolerance": 0.0,
    }
    assert all(
        client.set_parameter(f"GridBased.{key}", it, "planner_server").successful for key, it in planning.items()
    )
    is_polygon = drive != "round"
    # Nav2 keeps its last polygon until it is given a radius.
    changes = {"footprint": RECTANGLE} if is_polygon else {"footprint": "[]", "robot_radius": COSTMAP["robot_radius"]}
    assert all(client.set_parameter(name, value, COSTMAP_NODE).successful for name, value in changes.items())


class World:
    """One map, with the scan and the robot that go with it."""

    def __init__(self, stack, random, number):
        self.random, self.drive, is_scanned = random, DRIVES[number % len(DRIVES)], number % 3 == 0
        set_robot(stack.client, self.drive)
        cells = pillars(random, width=60 + number % 20)
        stack.set_map(cells)
        stack.scan_until(SCAN_RANGE if is_scanned else 6.0, lambda: (stack.cost(*SCANNED_POINT) == 254) == is_scanned)
        cells[SCANNED_CELLS] = 100 * is_scanned
        self.size, self.walls, floors = np.array(cells.shape[::-1]) * RESOLUTION, centres(cells), centres(cells == 0)
        self.places = floors[abs(floors[:, None] - self.walls).min(axis=1) > 0.45]
        if self.drive == "car":
            # Its origin stays on the map, so it can be boxed in at a corner.
            across = np.stack([self.places.real, self.places.imag], axis=1)
            self.places = self.places[(np.minimum(across, self.size - across) > TURNING_RADIUS).all(axis=1)]

    def pose(self):
        place = self.random.choice(self.places) + complex(*self.random.uniform(-0.02, 0.02, 2))
        return place.real, place.imag, self.random.uniform(-math.pi, math.pi)

    def check(self, path, start, goal):
        route = np.array(points(path))
        places, yaws = route @ [1, 1j], [yaw_of(it.pose.orientation) for it in path.poses]
        assert max(math.dist(route[0], start[:2]), math.dist(route[-1], goal[:2])) < 1e-6
        assert abs(math.remainder(yaws[-1] - goal[2], math.tau)) < 1e-6
        assert abs(np.diff(places)).max(initial=0) <= 0.0501
        assert ((route >= 0) & (route <= self.size)).all()
        assert not collides([places[0], *places], [start[2], *yaws], self.walls, self.drive != "round")
        if self.drive == "car":
            assert (abs(np.diff(np.unwrap(yaws))) * TURNING_RADIUS <= 1.01 * abs(np.diff(places)) + 1e-6).all()


def send(client, world, frame="map"):
    """Through the action's services, because rclpy's action client takes longer than the server."""
    goal_id, start, goal = UUID(uuid=list(uuid.uuid4().bytes)), world.pose(), world.pose()
    request = ComputePathToPose.Goal(start=pose(*start), goal=pose(*goal, frame), use_start=True)
    kind = ComputePathToPose.Impl.SendGoalService
    assert client.call_service(kind, endpoint(client, "send_goal"), goal_id=goal_id, goal=request).accepted
    return goal_id, start, goal


def collect(client, world, goal_id, start, goal):
    response = result_of(client, goal_id)
    if response.status == SUCCEEDED:
        world.check(response.result.path, start, goal)
    else:
        assert (response.result.error_code, response.result.path.poses) == (0, []), (start, goal, response.result)
    return response.status


def burst(client, world):
    """Goals queue behind one that waits for TF, and every second is cancelled. Asking again gives the same answers."""
    blocker, goals, cancelled = send(client, world, frame="nowhere")[0], [], []
    for number in range(BURST):
        goals.append(send(client, world))
        which, name = GoalInfo(goal_id=goals[-1][0]), endpoint(client, "cancel_goal")
        cancelled.append(number % 2 and client.call_service(CancelGoal, name, goal_info=which).goals_canceling)
    statuses = [collect(client, world, *goal) for goal in goals]
    for status, was_cancelled, goal in zip(statuses, cancelled, goals, strict=True):
        assert status in ([CANCELED] if was_cancelled else [SUCCEEDED, ABORTED])
        assert collect(client, world, *goal) == status
    assert result_of(client, blocker).status == ABORTED
    return [*statuses, ABORTED]


def alone(client, world):
    assert collect(client, world, *send(client, world)) == SUCCEEDED
    return SUCCEEDED


class Nav2Goals:
    """The same for Nav2's server, which may answer a goal with the path for the one that it overtook. It also leaves
    a goal that comes just as its thread ends waiting for the next one, and then drops it and logs that."""

    def __init__(self, client, server):
        self.server, self.stranded = server, 0
        self.results = client.node.create_client(
            ComputePathToPose.Impl.GetResultService, endpoint(client, "get_result")
        )
        client.wait(self.results.service_is_ready)

    def is_answered(self, client, world, goal_id):
        result, deadline = self.results.call_async(self.results.srv_type.Request(goal_id=goal_id)), time.monotonic() + 3
        client.wait(lambda: result.done() or time.monotonic() > deadline)
        if result.done():
            return True
        alone(client, world)
        self.stranded += 1
        assert len(self.server.lines("Forgot to handle a preemption")) == self.stranded
        return False

    def alone(self, client, world):
        goal = send(client, world)
        if not self.is_answered(client, world, goal[0]):
            return ABORTED
        assert collect(client, world, *goal) == SUCCEEDED
        return SUCCEEDED

    def burst(self, client, world):
        statuses = []
        for _ in range(BURST):
            goal = send(client, world)
            client.call_service(CancelGoal, endpoint(client, "cancel_goal"), goal_info=GoalInfo(goal_id=goal[0]))
            statuses.append(collect(client, world, *goal) if self.is_answered(client, world, goal[0]) else ABORTED)
        return statuses


def test_the_check_sees_a_collision_between_poses():
    wall = np.array([0.32 + 0j])
    assert [collides([0, end], [0, 0], wall, False) for end in (0.05, 1)] == [False, True]
    assert [collides([0, 0], [0, end], wall, True) for end in (0.1, math.pi / 2)] == [False, True]


@pytest.mark.parametrize("stack", ["planner_server", PLUGIN], indirect=True)
def test_every_goal_gets_one_right_answer_and_memory_stays_level(client, stack):
    server = stack.bring_up(costmap={"transform_tolerance": 0.03}, cells=floor(59), robot=ROBOT)
    random, statuses, paths, memory = np.random.default_rng(0), collections.Counter(), collections.Counter(), []
    nav2 = isinstance(stack, PluginStack) and Nav2Goals(client, server)
    one, several = (nav2.alone, nav2.burst) if nav2 else (alone, burst)
    for number in range(ROUNDS):
        if number % 10 == 9:
            set_robot(client, "round")
            states = [stack.change(step) for step in (DEACTIVATE, CLEANUP, CONFIGURE, ACTIVATE)]
            assert states == [INACTIVE, UNCONFIGURED, INACTIVE, ACTIVE]
        world = World(stack, random, number)
        before = statuses[SUCCEEDED]
        statuses.update(several(client, world))
        while statuses.total() < GOALS * (number + 1) / ROUNDS:
            statuses[one(client, world)] += 1
        paths[world.drive] += statuses[SUCCEEDED] - before
        memory.append(server.memory())

    set_robot(client, "round")
    warm, last = memory[ROUNDS // 4], memory[-1]
    client.send("map", message(floor(LARGE_SIDE)), LATCHED)
    client.wait(lambda: client.ask((149, 149), (1, 1)).path.poses)
    large = server.memory()
    client.send("map", message(floor(60)), LATCHED)
    client.wait(lambda: client.ask((2, 2), (1, 1)).path.poses and client.ask((4, 4), (1, 1)).error_code == 204)
    small = server.memory()
    print(
        f"\n{statuses.total()} goals on {ROUNDS} maps with {ROUNDS // 10} resets: paths checked {dict(paths)}, "
        f"{statuses[CANCELED]} cancelled, {statuses[ABORTED]} aborted\n"
        f"MiB: {warm:.1f} after a quarter, {last:.1f} at the end, {large:.1f} on a large map, {small:.1f} after it"
    )
    assert last - warm < 3
    # Fast DDS keeps the buffer that the large map came in.
    assert small - last < 1.5 * LARGE_SIDE**2 / 2**20 < (large - last) / 1.5
    assert server.stop() == 0
