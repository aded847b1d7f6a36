"""Nav2's whole bring-up, with this package's server or plugin in place of its planner.

It takes the arguments of Nav2's bringup_launch.py, because it is that file. Nav2 has no switch to leave a server out,
so its launch files are run with the planner's entries exchanged.
"""

import json
import subprocess
from pathlib import Path
from types import ModuleType
from typing import Any

from ament_index_python.packages import get_package_prefix, get_package_share_path
from launch import Action, LaunchContext, LaunchDescription, LaunchDescriptionSource
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource, load_python_launch_file_as_module
from launch.logging import get_logger
from launch_ros.actions import LoadComposableNodes, Node
from launch_ros.descriptions import ComposableNode, ParameterFile

PACKAGE = "astar_planner"
STOCK_PACKAGE = "nav2_planner"
NAVIGATION = "navigation_launch.py"

Arguments = dict[str, Any]


def stock(name: str) -> ModuleType:
    """Load a private copy of one of Nav2's launch files."""
    module: ModuleType = load_python_launch_file_as_module(
        str(get_package_share_path("nav2_bringup") / "launch" / name)
    )
    return module


def decide(context: LaunchContext, file: ParameterFile) -> Arguments:
    """Ask `astar` whether the server or the plugin plans, and log the answer."""
    prefix, wanted = Path(get_package_prefix(PACKAGE)), context.launch_configurations["planner"]
    has_server = (prefix / "lib" / PACKAGE / "planner_server").exists()
    if not has_server and wanted == "server":
        raise RuntimeError(f"planner:=server: {PACKAGE} was built without its server here")
    command = [str(prefix / "bin/astar"), "nav2", "--json", str(file.evaluate(context))]
    if wanted != "auto" or not has_server:
        command += ["--planner", wanted if has_server else "plugin"]
    run = subprocess.run(command, capture_output=True, text=True)
    if not run.stdout:
        raise RuntimeError(run.stderr.strip())
    decision: Arguments = json.loads(run.stdout)
    if decision["planner"] == "neither":
        raise RuntimeError(f"{PACKAGE} cannot plan for this parameter file: {decision['reason']}")
    if wanted == "auto" and not has_server:
        decision["reason"] = decision["reason"].replace("it was asked for", "its server is not installed")
    get_logger(PACKAGE).info(f"Planning with the {decision['planner']}, because {decision['reason']}")
    return decision


def with_overrides(arguments: Arguments, decision: Arguments) -> Arguments:
    """Give Nav2's server the parameters that put the plugin in."""
    return arguments | {"parameters": [*arguments["parameters"], decision["overrides"]]}


def navigation() -> LaunchDescription:
    """Describe Nav2's servers. Ours is a process of its own, also when the others share a container."""
    planner: Arguments = {}

    def process(context: LaunchContext, decision: Arguments) -> Node:
        if decision["planner"] == "server":
            return Node(**planner | {"package": PACKAGE})
        # Without a namespace, the overrides would be for `/**`, and could lose to the file's own section.
        namespace = context.launch_configurations.get("ros_namespace") or "/"
        return Node(**{"namespace": namespace} | with_overrides(planner, decision))

    def node(**arguments: object) -> Action:
        if arguments["package"] != STOCK_PACKAGE:
            return Node(**arguments)
        planner.update(arguments)
        return OpaqueFunction(function=lambda context: [process(context, decide(context, planner["parameters"][0]))])

    def load(composable_node_descriptions: list[Arguments], condition: object = None, **container: object) -> Action:
        def actions(context: LaunchContext) -> list[Action]:
            processes, components = [], []
            for arguments in composable_node_descriptions:
                if arguments["package"] != STOCK_PACKAGE:
                    components.append(ComposableNode(**arguments))
                elif (decision := decide(context, arguments["parameters"][0]))["planner"] == "plugin":
                    components.append(ComposableNode(**with_overrides(arguments, decision)))
                else:
                    processes.append(process(context, decision))
            return [*processes, LoadComposableNodes(composable_node_descriptions=components, **container)]

        return OpaqueFunction(function=actions, condition=condition)

    module = stock(NAVIGATION)
    vars(module).update(Node=node, ComposableNode=dict, LoadComposableNodes=load)
    description = module.generate_launch_description()
    if not planner:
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
    planner = DeclareLaunchArgument(
        "planner",
        default_value="auto",
        choices=["auto", "server", "plugin"],
        description="What plans. auto takes the server if it can honour the parameter file, and else the plugin",
    )
    return LaunchDescription([planner, *description.entities])
