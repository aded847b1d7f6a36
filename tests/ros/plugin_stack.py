"""Nav2's own planner server with the plugin, in place of this package's."""

import pytest
import yaml
from ament_index_python.packages import get_packages_with_prefixes
from grids import message
from harness import LATCHED
from nav2_stack import ACTIVATE, ACTIVE, CONFIGURE, COSTMAP, INACTIVE, LASER, ROBOT, Stack, room

NAV2 = get_packages_with_prefixes().get("nav2_planner")
needs_nav2 = pytest.mark.skipif(NAV2 is None, reason="Nav2 is not installed")
PLUGIN = pytest.param("plugin", marks=needs_nav2)
LAYERS = {"static_layer": "StaticLayer", "obstacle_layer": "ObstacleLayer", "inflation_layer": "InflationLayer"}


class PluginStack(Stack):
    def start(self, server=None, costmap=None, **parameters):
        namespace, server, costmap = self.client.namespace, dict(server or {}), COSTMAP | (costmap or {})
        server["GridBased"] = {"plugin": "astar_planner::AStarPlanner"} | server.get("GridBased", {})
        for name, kind in LAYERS.items():
            costmap[name] = {"plugin": f"nav2_costmap_2d::{kind}"} | costmap.get(name, {})
        # The costmap's node has a namespace of its own.
        costmap["static_layer"]["map_topic"] = f"{namespace}/map"
        laser = costmap["obstacle_layer"].get("laser", LASER)
        costmap["obstacle_layer"]["laser"] = laser | {"topic": f"{namespace}/scan", "data_type": "LaserScan"}
        sections = {
            "/**/planner_server": server | parameters,
            "/**/global_costmap": {"plugins": list(LAYERS)} | costmap | parameters,
            "controller_server": {"FollowPath": {"plugin": "dwb_core::DWBLocalPlanner"}},
        }
        self.file.write_text(yaml.safe_dump({node: {"ros__parameters": values} for node, values in sections.items()}))
        command = [f"{NAV2}/lib/nav2_planner/planner_server", "--ros-args", "--params-file", self.file]
        for rule in (f"__ns:={namespace}", f"/tf:={namespace}/tf", f"/tf_static:={namespace}/tf_static"):
            command += ["-r", rule]
        self.server = self.start_process(command=command, wait=False)
        return self.server

    def bring_up(self, server=None, costmap=None, cells=None, robot=ROBOT, **parameters):
        self.start(server, costmap, **parameters)
        self.activate(room() if cells is None else cells, robot or ROBOT)
        return self.server

    def activate(self, cells, robot):
        """Nav2's server does not become active without a robot."""
        assert self.change(CONFIGURE) == INACTIVE
        self.client.set_transform("map", "odom", 1, 0, static=True)
        self.place_robot(*robot)
        if cells is not None:
            self.send_map(cells)
        assert self.change(ACTIVATE) == ACTIVE

    def send_map(self, cells):
        """Publish a map of a new size, and wait until the static layer has it."""
        self.client.send("map", message(cells), LATCHED)
        self.client.wait(lambda: self.server.lines(f"Resizing costmap to {cells.shape[1]} X {cells.shape[0]}"))
