"""Nav2's whole bring-up, with this package's planner_server in place of Nav2's.

It takes the arguments of Nav2's bringup_launch.py, because it is that file. Nav2 has no switch to leave a server out,
so its launch files are run with the planner's entries exchanged.
"""

from types import ModuleType
from typing import Any

from ament_index_python.packages import get_package_share_path
from launch import Action, LaunchDescription, LaunchDescriptionSource
from launch.actions import GroupAction
from launch.launch_description_sources import PythonLaunchDescriptionSource, load_python_launch_file_as_module
from launch_ros.actions import LoadComposableNodes, Node
from launch_ros.descriptions import ComposableNode

STOCK_PACKAGE = "nav2_planner"
NAVIGATION = "navigation_launch.py"


def stock(name: str) -> ModuleType:
    """Load a private copy of one of Nav2's launch files."""
    module: ModuleType = load_python_launch_file_as_module(
        str(get_package_share_path("nav2_bringup") / "launch" / name)
    )
    return module


def navigation() -> LaunchDescription:
    """Describe Nav2's servers. Ours is a process of its own, also when the others share a container."""
    ours: dict[str, Any] = {}

    def node(**arguments: object) -> Node:
        if arguments["package"] == STOCK_PACKAGE:
            arguments["package"] = "astar_planner"
            ours.update(arguments)
        return Node(**arguments)

    def component(**arguments: object) -> ComposableNode | None:
        return None if arguments["package"] == STOCK_PACKAGE else ComposableNode(**arguments)

    def load(composable_node_descriptions: list[ComposableNode | None], **arguments: object) -> Action:
        others = [description for description in composable_node_descriptions if description]
        if len(others) < len(composable_node_descriptions):
            components = LoadComposableNodes(composable_node_descriptions=others, **arguments)
            return GroupAction([Node(**ours), components], condition=arguments.get("condition"))
        return LoadComposableNodes(composable_node_descriptions=others, **arguments)

    module = stock(NAVIGATION)
    vars(module).update(Node=node, ComposableNode=component, LoadComposableNodes=load)
    description = module.generate_launch_description()
    if not ours:
        raise RuntimeError(f"Nav2's {NAVIGATION} starts no {STOCK_PACKAGE} that could be replaced")
    return description


def generate_launch_description() -> LaunchDescription:
    """Describe localisation or SLAM, and navigation."""
    unused = [LaunchDescriptionSource(navigation())]

    def source(path: object) -> LaunchDescriptionSource:
        return unused.pop() if str(path).endswith(NAVIGATION) else PythonLaunchDescriptionSource(path)

    module = stock("bringup_launch.py")
    vars(module).update(PythonLaunchDescriptionSource=source)
    description = module.generate_launch_description()
    if unused:
        raise RuntimeError(f"Nav2's bringup_launch.py does not include {NAVIGATION}")
    return description
