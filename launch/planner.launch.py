"""Starts the standalone planner and, where there is a display, RViz."""

import os
import shutil
from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

CONFIG = get_package_share_path("astar_planner") / "config"

# As in Nav2, a robot in a namespace has its own TF topics.
TF_IN_NAMESPACE = [("/tf", "tf"), ("/tf_static", "tf_static")]


def file_argument(context: LaunchContext, name: str) -> str:
    """Return an argument as an absolute path. The shell expands no tilde after `:=`."""
    path = Path(context.launch_configurations[name]).expanduser().absolute()
    # launch_ros would only warn of a missing parameter file, and plan for the wrong robot.
    if not path.is_file():
        raise FileNotFoundError(f"{name}: there is no file {path}")
    return str(path)


def nodes(context: LaunchContext) -> list[Node]:
    """Describe the nodes. An argument that was left out overrides nothing in the parameter file."""
    arguments = context.launch_configurations
    time, map_file = {}, {}
    if arguments["use_sim_time"]:
        time["use_sim_time"] = IfCondition(arguments["use_sim_time"]).evaluate(context)
    if arguments["map"]:
        map_file["map_file"] = ParameterValue(file_argument(context, "map"), value_type=str)
    return [
        Node(
            package="astar_planner",
            executable="planner_node",
            namespace=arguments["namespace"],
            parameters=[file_argument(context, "params_file"), time | map_file],
            remappings=TF_IN_NAMESPACE,
            output="screen",
            on_exit=Shutdown(),
        ),
        Node(
            package="astar_planner",
            executable="open_rviz",
            namespace=arguments["namespace"],
            parameters=[time],
            remappings=TF_IN_NAMESPACE,
            condition=IfCondition(LaunchConfiguration("rviz")),
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    """Declare the arguments."""
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    can_show = bool(has_display and shutil.which("rviz2"))
    arguments = [
        ("map", "", "A map_server YAML file to plan on and publish. Without it, the map topic"),
        ("params_file", str(CONFIG / "planner.yaml"), "The planner's parameter file"),
        ("rviz", str(can_show).lower(), "Whether to open RViz"),
        ("namespace", "", "The namespace of the nodes and their topics, TF included"),
        ("use_sim_time", "", "Whether to follow a simulator's clock"),
    ]
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=nodes)])
