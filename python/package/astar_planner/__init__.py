"""A global planner for robots on occupancy grids, in metres and radians.

>>> planner = Planner(Map.demo(), robot_radius=0.3)
>>> round(planner.plan((1.1, 1.1), (9.1, 9.1)).length)
25

`SETTINGS` describes each keyword that a `Planner` takes.
"""

from ._native import SETTINGS, Map, Passage, Plan, PlanError, Planner, Reach, RouteMemory, __version__

__all__ = ["SETTINGS", "Map", "Passage", "Plan", "PlanError", "Planner", "Reach", "RouteMemory", "__version__"]
