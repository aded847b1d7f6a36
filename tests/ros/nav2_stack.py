"""The rest of a Nav2 stack, as planner_server sees it."""

import array
import math

import numpy as np
import yaml
from distribution import ALL_INVALID_POSES
from geometry_msgs.msg import TransformStamped
from grids import RESOLUTION, floor, message
from harness import LATCHED, Planner, points
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from nav2_msgs.srv import GetCostmap, IsPathValid
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan, PointCloud2, PointField
from tf2_msgs.msg import TFMessage

CONFIGURE, CLEANUP, ACTIVATE, DEACTIVATE, SHUTDOWN = 1, 2, 3, 4, 5
UNCONFIGURED, INACTIVE, ACTIVE, FINALIZED = 1, 2, 3, 4
COSTMAP_NODE = "global_costmap/global_costmap"
ROBOT = (2.025, 5.025)
LASER = {"topic": "scan", "max_obstacle_height": 2.0, "clearing": True}
COSTMAP = {
    "robot_radius": 0.22,
    "track_unknown_space": True,
    "update_frequency": 20.0,
    "publish_frequency": 20.0,
    "inflation_layer": {"inflation_radius": 0.7, "cost_scaling_factor": 3.0},
    "obstacle_layer": {"observation_sources": "laser", "laser": LASER},
}


def room():
    """10 m square, open but for a sealed box around (8, 8)."""
    cells = floor(200)
    cells[140:181, 140:181] = 100
    cells[141:180, 141:180] = 0
    return cells


def gap(path, point):
    return min(math.dist(point, other) for other in points(path))


def cloud(points, frame="base_link", dtype="<f4"):
    """Points with a fourth field in front of x, y and z."""
    data = np.pad(np.array(points, float), [(0, 0), (1, 0)]).astype(dtype)
    fields = [PointField(name=name, offset=4 * at, datatype=PointField.FLOAT32) for at, name in enumerate("ixyz")]
    points = PointCloud2(width=len(data), height=1, fields=fields, point_step=16, is_bigendian=dtype[0] == ">")
    points.header.frame_id, points.data = frame, array.array("B", data.tobytes())
    return points


class Stack:
    def __init__(self, client, start, folder):
        self.client, self.start_process, self.file = client, start, folder / "nav2_params.yaml"
        client.action_prefix, client.service_prefix = "", "planner_server/"

    def start(self, server=None, costmap=None, **parameters):
        sections = {
            "planner_server": {"ros__parameters": {"expected_planner_frequency": 20.0} | (server or {})},
            "global_costmap": {"global_costmap": {"ros__parameters": COSTMAP | (costmap or {})}},
        }
        self.file.write_text(yaml.safe_dump(sections))
        return self.start_with(self.file, **parameters)

    def start_with(self, file, *arguments, **parameters):
        arguments = ["--params-file", file, *arguments]
        command = Planner.command(self.client.namespace, arguments, parameters, "planner_server")
        self.server = self.start_process(command=command, wait=False)
        return self.server

    def bring_up(self, server=None, costmap=None, cells=None, robot=ROBOT, **parameters):
        self.start(server, costmap, **parameters)
        assert [self.change(CONFIGURE), self.change(ACTIVATE)] == [INACTIVE, ACTIVE]
        if robot:
            self.client.set_transform("map", "odom", 1, 0, static=True)
            self.place_robot(*robot)
        self.set_map(room() if cells is None else cells)
        return self.server

    def place_robot(self, x, y, yaw=0.0):
        self.client.set_transform("odom", "base_link", x - 1, y, yaw, static=True)

    def set_map(self, cells):
        """Publish a map of a new size, and wait until the server has it."""
        self.client.send("map", message(cells), LATCHED)
        self.client.wait(lambda: self.costmap().metadata.size_x == cells.shape[1])

    def state(self):
        return self.client.call(GetState, "get_state").current_state.id

    def change(self, transition, label=""):
        """The state after a transition, or None if that fails."""
        reply = self.client.call(ChangeState, "change_state", transition=Transition(id=transition, label=label))
        return self.state() if reply.success else None

    def costmap(self):
        return self.client.call_service(GetCostmap, "global_costmap/get_costmap").map

    def cost(self, x, y):
        costmap = self.costmap()
        return costmap.data[int(y / RESOLUTION) * costmap.metadata.size_x + int(x / RESOLUTION)]

    def check(self, path):
        return self.client.call_service(IsPathValid, "is_path_valid", path=path, **ALL_INVALID_POSES)

    def scan(self, distance, frame="base_link", topic="scan"):
        """A narrow fan straight ahead, with everything at this distance."""
        scan = LaserScan(angle_min=-0.1, angle_increment=0.005, range_min=0.1, range_max=10.0, ranges=[distance] * 41)
        scan.header.frame_id, scan.header.stamp = frame, self.client.node.get_clock().now().to_msg()
        self.client.send(topic, scan, qos_profile_sensor_data)

    def mount(self, frame, height):
        link = TransformStamped(child_frame_id=frame)
        link.header.frame_id, link.transform.translation.z = "base_link", height
        self.client.send("tf_static", TFMessage(transforms=[link]), LATCHED)

    def scan_until(self, distance, condition):
        self.client.wait(lambda: self.scan(distance) or condition())
