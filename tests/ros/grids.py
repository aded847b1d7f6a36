"""Maps for the tests, and a collision check that owes nothing to the planner."""

import array
import math
import re

import numpy as np
import pytest
import yaml
from harness import REPOSITORY, points, pose, yaw_of
from nav_msgs.msg import OccupancyGrid

RESOLUTION = 0.05
# The default robot's inscribed radius, less the distance from a cell's centre to its corner.
CLEARANCE = 0.2254 - RESOLUTION / math.sqrt(2)


def centre(column, row):
    return ((column + 0.5) * RESOLUTION, (row + 0.5) * RESOLUTION)


def floor(side=100):
    return np.zeros((side, side), np.int8)


def wall(door=0):
    """A wall along column 50, with a door of so many cells from row 46."""
    cells = floor()
    cells[:, 50] = 100
    cells[46 : 46 + door, 50] = 0
    return cells


def message(cells, origin=(0, 0, 0), resolution=RESOLUTION, frame="map"):
    grid = OccupancyGrid(data=array.array("b", cells.astype(np.int8).tobytes()))
    grid.header.frame_id = frame
    grid.info.height, grid.info.width = cells.shape
    grid.info.resolution, grid.info.origin = resolution, pose(*origin).pose
    return grid


def cells_of(grid):
    return np.array(grid.data, np.int8).reshape(grid.info.height, grid.info.width)


def save(cells, path):
    """Write a map_server file, and return its path."""
    height, width = cells.shape
    pixels = np.select([cells[::-1] == 100, cells[::-1] == -1], [0, 205], 254).astype(np.uint8)
    path.with_suffix(".pgm").write_bytes(f"P5 {width} {height} 255\n".encode() + pixels.tobytes())
    keys = {"image": path.with_suffix(".pgm").name, "resolution": RESOLUTION, "origin": [0, 0, 0], "negate": 0}
    path.write_text(yaml.safe_dump(keys | {"occupied_thresh": 0.65, "free_thresh": 0.196}))
    return path


def real_map_file(name):
    files = list((REPOSITORY.parent / "shared/maps" / name).glob("*.yaml"))
    if not files:
        pytest.skip(f"the map {name} is not in ../shared/maps")
    return files[0]


def real_map(name):
    """A map with a PGM image, as map_server would publish it."""
    file = real_map_file(name)
    keys = yaml.safe_load(file.read_text())
    image = (file.parent / keys["image"]).read_bytes()
    width, height = map(int, re.sub(rb"#.*", b"", image[:200]).split()[1:3])
    darkness = 1 - np.frombuffer(image[-width * height :], np.uint8).reshape(height, width)[::-1] / 255
    cells = np.select([darkness >= keys["occupied_thresh"], darkness <= keys["free_thresh"]], [100, 0], -1)
    return message(cells, keys["origin"], keys["resolution"])


def to_grid(grid, world):
    """From metres in the map's frame to metres along the grid's rows and columns."""
    origin = grid.info.origin
    cos, sin = math.cos(yaw_of(origin.orientation)), math.sin(yaw_of(origin.orientation))
    return (np.array(world) - (origin.position.x, origin.position.y)) @ np.array([[cos, -sin], [sin, cos]])


def is_drivable(path, grid):
    """Whether a path is dense, stays on the map, and keeps the default robot off its walls."""
    route, resolution = to_grid(grid, points(path)), grid.info.resolution
    size = np.array([grid.info.width, grid.info.height]) * resolution
    walls = (np.argwhere(cells_of(grid) >= 65)[:, ::-1] + 0.5) * resolution
    return (
        np.linalg.norm(np.diff(route, axis=0), axis=1).max() <= 0.0501
        and ((route >= 0) & (route <= size)).all()
        and all(((walls - point) ** 2).sum(axis=1).min(initial=np.inf) >= CLEARANCE**2 for point in route)
    )
