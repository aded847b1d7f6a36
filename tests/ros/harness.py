"""The planner as a process, and a client that talks to it as RViz and a robot would."""

import contextlib
import math
import os
import re
import signal
import subprocess
import time
from pathlib import Path
from unittest import mock

import rclpy
from ament_index_python.packages import get_package_prefix, get_package_share_path
from distribution import goals
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TransformStamped
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav_msgs.msg import OccupancyGrid
from nav_msgs.msg import Path as PathMessage
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

REPOSITORY = Path(__file__).parents[2]
CONFIG = get_package_share_path("astar_planner") / "config"
PATIENCE = 20.0
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
VOLATILE = QoSProfile(depth=100)


def pose(x, y, yaw=0.0, frame="map"):
    message = PoseStamped()
    message.header.frame_id = frame
    message.pose.position.x, message.pose.position.y = float(x), float(y)
    turn(message.pose.orientation, yaw)
    return message


def from_now(seconds):
    return Time(nanoseconds=time.time_ns() + int(seconds * 1e9)).to_msg()


def turn(quaternion, yaw):
    quaternion.z, quaternion.w = math.sin(yaw / 2), math.cos(yaw / 2)


def yaw_of(quaternion):
    return 2 * math.atan2(quaternion.z, quaternion.w)


def points(path):
    return [(pose.pose.position.x, pose.pose.position.y) for pose in path.poses]


class Planner:
    def __init__(self, command, log_file):
        self.log_file = log_file
        with log_file.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)

    @staticmethod
    def command(namespace, arguments, parameters, program="planner_node"):
        command = [Path(get_package_prefix("astar_planner")) / "lib/astar_planner" / program, "--ros-args"]
        for rule in (f"__ns:={namespace}", "/tf:=tf", "/tf_static:=tf_static"):
            command += ["-r", rule]
        command += arguments
        for name, value in parameters.items():
            command += ["-p", f"{name}:={value}"]
        return command

    @property
    def log(self):
        return self.log_file.read_text()

    def lines(self, text):
        return [line for line in self.log.splitlines() if text in line]

    def memory(self):
        """Its own resident memory in MiB, without libraries and DDS's shared segments."""
        return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1024

    def stop(self, how=signal.SIGINT):
        """Signal the whole process group, as a terminal does, and return the exit status."""
        if self.process.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, how)
        try:
            return self.process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            raise


class Client:
    def __init__(self, namespace):
        self.namespace = namespace
        # For this process only: the planner keeps DDS's defaults.
        with mock.patch.dict(os.environ, FASTRTPS_DEFAULT_PROFILES_FILE=str(Path(__file__).with_name("client.xml"))):
            self.node = rclpy.create_node("client", namespace=namespace, start_parameter_services=False)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.publishers = {}
        # The topics whose subscribers are known to hear this client.
        self.heard = set()
        self.services = {}
        self.actions = {}
        # Where the planner's actions and private services are.
        self.action_prefix = self.service_prefix = "astar_planner/"
        self.paths = self.listen(PathMessage, "plan")
        self.costmaps = self.listen(OccupancyGrid, "astar_planner/costmap")
        self.markers = None

    def close(self):
        self.executor.shutdown()
        for action in self.actions.values():
            action.destroy()
        self.node.destroy_node()

    def wait(self, condition):
        """Spin until the condition gives something true, and return that."""
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, "timed out"
            self.executor.spin_once(timeout_sec=0.01)
        return result

    def idle(self, seconds):
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > end)

    def connect(self):
        self.heard.clear()
        # Of its topics, the node subscribes to goals last.
        topic = self.publisher(PoseStamped, "goal_pose")
        self.wait(lambda: topic.get_subscription_count() and self.node.count_publishers(f"{self.namespace}/plan"))

    def listen(self, kind, topic, qos=LATCHED):
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def publisher(self, kind, topic, qos=VOLATILE):
        if topic not in self.publishers:
            self.publishers[topic] = self.node.create_publisher(kind, topic, qos)
        return self.publishers[topic]

    def send(self, topic, message, qos=VOLATILE):
        """Publish, once the planner is listening. On loopback, small messages then arrive in the order sent."""
        is_new = topic not in self.publishers
        publisher = self.publisher(type(message), topic, qos)
        self.wait(publisher.get_subscription_count)
        if is_new:
            # A best-effort subscription drops what is sent before it, too, has discovered the publisher.
            self.idle(0.1)
        publisher.publish(message)
        if topic not in self.heard:
            # A reliable one gets it up to half a second late, so a message on another topic would overtake it.
            self.wait(lambda: publisher.wait_for_all_acked(Duration(seconds=0.005)))
            self.heard.add(topic)

    def next(self, messages, action):
        """The first message that follows an action."""
        count = len(messages)
        action()
        return self.wait(lambda: messages[count:])[0]

    def set_map(self, grid, qos=LATCHED):
        """Publish a map, and return the costmap made of it."""
        return self.next(self.costmaps, lambda: self.send("map", grid, qos))

    def set_start(self, x, y, frame="map"):
        estimate = PoseWithCovarianceStamped()
        estimate.header.frame_id, estimate.pose.pose = frame, pose(x, y).pose
        self.send("initialpose", estimate)

    def set_transform(self, parent, child, x, y, yaw=0.0, stamp=None, static=False):
        """Unless given a stamp, it is dated ahead, as localisers do, so that it stays fresh for ten seconds."""
        link = TransformStamped(child_frame_id=child)
        link.header.frame_id, link.header.stamp = parent, stamp or from_now(9.5)
        link.transform.translation.x, link.transform.translation.y = float(x), float(y)
        turn(link.transform.rotation, yaw)
        self.send("tf_static" if static else "tf", TFMessage(transforms=[link]), LATCHED if static else VOLATILE)

    def plan(self, goal):
        goal = pose(*goal) if isinstance(goal, tuple) else goal
        return self.next(self.paths, lambda: self.send("goal_pose", goal))

    def watch_markers(self):
        if self.markers is None:
            self.markers = self.listen(MarkerArray, "astar_planner/markers")
        return self.markers

    def shown(self, namespace, number=0):
        """The marker that RViz would be showing now, if any."""
        latest = [marker for array in self.watch_markers()[-1:] for marker in array.markers]
        return next((m for m in latest if (m.ns, m.id, m.action) == (namespace, number, Marker.ADD)), None)

    def wait_for_status(self, text):
        def status():
            marker = self.shown("status")
            return marker and text in (words := " ".join(marker.text.split())) and words

        return self.wait(status)

    def call(self, kind, name, **request):
        return self.call_service(kind, self.service_prefix + name, **request)

    def call_service(self, kind, name, **request):
        if name not in self.services:
            self.services[name] = self.node.create_client(kind, name)
        self.wait(self.services[name].service_is_ready)
        return self.result(self.services[name].call_async(kind.Request(**request)))

    def result(self, future):
        self.wait(future.done)
        return future.result()

    def action(self, kind=ComputePathToPose):
        if kind not in self.actions:
            name = "compute_path_to_pose" if kind is ComputePathToPose else "compute_path_through_poses"
            self.actions[kind] = ActionClient(self.node, kind, self.action_prefix + name)
            self.wait(self.actions[kind].server_is_ready)
        return self.actions[kind]

    def submit(self, goal, start=None, planner_id=""):
        """Send a goal, or a list of them to pass through, and return the future of its handle."""
        kind = ComputePathThroughPoses if isinstance(goal, list) else ComputePathToPose
        ends = {"goals": goals([pose(*stop) for stop in goal])} if isinstance(goal, list) else {"goal": pose(*goal)}
        start = {"start": pose(*start), "use_start": True} if start else {}
        return self.action(kind).send_goal_async(kind.Goal(planner_id=planner_id, **ends, **start))

    def ask(self, *arguments, **keywords):
        """The result of an action, or None if the goal is rejected."""
        handle = self.result(self.submit(*arguments, **keywords))
        if not handle.accepted:
            return None
        response = self.result(handle.get_result_async())
        assert response.status == (4 if response.result.path.poses else 6)
        return response.result

    def set_parameter(self, name, value, node=None):
        parameter = Parameter(name, value=value).to_parameter_msg()
        service = f"{node}/set_parameters" if node else f"{self.service_prefix}set_parameters"
        return self.call_service(SetParameters, service, parameters=[parameter]).results[0]
