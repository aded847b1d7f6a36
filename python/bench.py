"""Times the Python package beside pyastar2d and scikit-image. `--cpu` counts CPU time, for a busy machine."""

import csv
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyastar2d
from numpy.typing import NDArray
from skimage.graph import MCP_Geometric

import astar_planner as ap

SHARED = Path(__file__).resolve().parents[2] / "shared"
CLOCK = time.process_time if "--cpu" in sys.argv else time.perf_counter
MAX_GRADED, UNKNOWN = 252, 255
STATIONS = 50

Point = tuple[float, float]


def milliseconds(work: Callable[[], object]) -> float:
    """Time one call."""
    began = CLOCK()
    work()
    return 1e3 * (CLOCK() - began)


def load(name: str) -> tuple[ap.Planner, list[tuple[Point, Point]]]:
    """Return a planner with the default settings, and the queries that Nav2's planners were timed on."""
    with (SHARED / f"nav2/baseline/{name}.queries.csv").open() as file:
        rows = [[float(field) for field in row] for row in list(csv.reader(file))[1:]]
    floor = ap.Map.load(next((SHARED / "maps" / name).glob("*.yaml")))
    return ap.Planner(floor), [((x, y), (to_x, to_y)) for x, y, to_x, to_y in rows]


def weights(planner: ap.Planner) -> NDArray[np.float32]:
    """Return what a step into each cell costs the planner."""
    costs = np.where(planner.costs == UNKNOWN, MAX_GRADED, planner.costs)
    graded = 1 + float(planner.settings["cost_travel_multiplier"]) * costs / MAX_GRADED
    return np.where(costs > MAX_GRADED, np.inf, graded).astype(np.float32)


def cell(floor: ap.Map, point: Point) -> tuple[int, int]:
    """Return the row and column of a point."""
    return int((point[1] - floor.origin[1]) / floor.resolution), int((point[0] - floor.origin[0]) / floor.resolution)


def overhead(planner: ap.Planner, start: Point, goal: Point) -> float:
    """Return the microseconds of a call and of fetching its poses, beyond the plan itself."""
    began = time.perf_counter()
    plan = planner.plan(start, goal)
    _ = plan.poses
    return 1e6 * (time.perf_counter() - began) - 1e3 * plan.planning_ms


def time_plans(name: str) -> None:
    """Print the mean time of a finished plan, and of pyastar2d's search."""
    planner, queries = load(name)
    floor, grid = planner.map, weights(planner)
    search = partial(pyastar2d.astar_path, grid, allow_diagonal=True)
    ours, theirs = [], []
    for _ in range(3):
        ours.append(milliseconds(lambda: [len(planner.plan(*query).poses) for query in queries]) / len(queries))
        theirs.append(milliseconds(lambda: [search(cell(floor, a), cell(floor, b)) for a, b in queries]) / len(queries))
    compare(f"A plan on {name}, beside pyastar2d", statistics.median(ours), statistics.median(theirs))
    beyond = statistics.median(overhead(planner, *query) for query in queries * 5)
    print(f"| The call's own share of that | {beyond:.1f} µs |")


def time_site(name: str) -> None:
    """Print the times of a table's row, and of reach on four copies of the map."""
    planner, queries = load(name)
    floor, grid, stations = planner.map, weights(planner), [start for start, _ in queries[:STATIONS]]
    row = statistics.median(milliseconds(lambda: planner.matrix(stations)) for _ in range(3)) / len(stations)
    floods = [milliseconds(partial(MCP_Geometric(grid).find_costs, [cell(floor, start)])) for start in stations[:3]]
    compare(f"A row of {len(stations)} stations on {name}, beside `MCP_Geometric`", row, statistics.median(floods))

    tiled = np.tile(floor.array, (2, 2))
    middle = len(tiled) // 2
    tiled[middle - 20 : middle + 20] = tiled[:, middle - 20 : middle + 20] = 0  # joins the copies
    large = ap.Planner(ap.Map(tiled, floor.resolution, floor.origin))
    reach = statistics.median(milliseconds(lambda: large.reach(stations[0])) for _ in range(3))
    print(f"| Reach on {tiled.size / 1e6:.0f} M cells | {reach:.0f} ms |")


def compare(work: str, ours: float, theirs: float) -> None:
    """Print one row of the table."""
    print(f"| {work} | {ours:.2f} ms and {theirs:.1f} ms: {theirs / ours:.0f} x |", flush=True)


def main() -> None:
    """Print the table."""
    print("\n## python\n")
    if not SHARED.is_dir():
        print("Skipped: it needs the maps in ../shared.")
        return
    print("| Work | Figure |\n|---|---|")
    time_plans("nav2_warehouse")
    time_plans("nav2_100by100_20")
    time_site("nav2_100by100_20")


if __name__ == "__main__":
    main()
