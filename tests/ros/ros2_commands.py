"""Does what a `ros2` command line does, with rclpy and in the client's namespace. The wheels have no `ros2`."""

import importlib

import yaml
from action_msgs.msg import GoalStatus
from harness import VOLATILE
from rcl_interfaces.msg import Parameter
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient

try:
    from rclpy.parameter import get_parameter_value
except ImportError:  # Humble
    from ros2param.api import get_parameter_value


def interface(name, folder):
    package, *_, kind = name.split("/")
    return getattr(importlib.import_module(f"{package}.{folder}"), kind)


def filled(message, values):
    for name, value in (values or {}).items():
        old = getattr(message, name)
        setattr(message, name, filled(old, value) if isinstance(value, dict) else type(old)(value))
    return message


def set_parameter(client, node, name, value):
    parameter = Parameter(name=name, value=get_parameter_value(string_value=value))
    service = f"{client.namespace}{node}/set_parameters"
    [result] = client.call_service(SetParameters, service, parameters=[parameter]).results
    assert result.successful, result.reason


def publish(client, topic, kind, values):
    """Every topic that the manual publishes on makes the node plan."""
    message = filled(interface(kind, "msg")(), yaml.safe_load(values))
    assert client.next(client.paths, lambda: client.send(topic.lstrip("/"), message)).poses


def echo(client, topic):
    """The topic's name is taken as it is, since `/diagnostics` is in no namespace."""
    publisher, *_ = client.wait(lambda: client.node.get_publishers_info_by_topic(topic))
    messages = client.listen(interface(publisher.topic_type, "msg"), topic, VOLATILE)
    client.wait(lambda: messages)


def call_service(client, name, kind, values=""):
    kind = interface(kind, "srv")
    request = filled(kind.Request(), yaml.safe_load(values))
    fields = {field: getattr(request, field) for field in request.get_fields_and_field_types()}
    assert client.call_service(kind, client.namespace + name, **fields).success


def send_goal(client, name, kind, values):
    kind = interface(kind, "action")
    action = client.actions[kind] = ActionClient(client.node, kind, client.namespace + name)
    client.wait(action.server_is_ready)
    handle = client.result(action.send_goal_async(filled(kind.Goal(), yaml.safe_load(values))))
    assert client.result(handle.get_result_async()).status == GoalStatus.STATUS_SUCCEEDED


VERBS = {
    "ros2 param set": set_parameter,
    "ros2 topic pub --once": publish,
    "ros2 topic echo --once": echo,
    "ros2 service call": call_service,
    "ros2 action send_goal": send_goal,
}
