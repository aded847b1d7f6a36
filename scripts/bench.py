"""Times the command line and the nodes on the maps and queries that the library's benchmark has written."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from rclpy.node import Node
from timing import (
    NAV2_SERVER,
    PROGRAMS,
    activate,
    output,
    running,
    start_node,
    time_action,
    time_command_line,
    time_topic,
    write_server_parameters,
)

PASSES = 3
IDLE_SECONDS = 20
OPENCV = """
import cv2, statistics, sys, timeit
cv2.setNumThreads(1)
floor = cv2.imread(sys.argv[1], cv2.IMREAD_GRAYSCALE)
seconds = timeit.repeat(lambda: cv2.distanceTransform(floor, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), number=1)
print(1e3 * statistics.median(seconds))
"""


Figures = Iterator[tuple[str, str]]


def write_queries(path: Path, lines: list[str]) -> Path:
    """Write a query file."""
    path.write_text("\n".join(["start_x,start_y,goal_x,goal_y", *lines]))
    return path


def compare_inflation(folder: Path, python: Path) -> Figures:
    """Give our whole inflation beside OpenCV's distance transform alone."""
    ours = float((folder / "inflation_ms").read_text())
    theirs = float(output("env", "-i", python, "-c", OPENCV, folder / "map.pgm"))
    yield "Grid to costmap; OpenCV's exact distance transform alone", f"{ours:.1f}; {theirs:.1f}"


def cpu_seconds(process: int) -> float:
    """Return the time that a process's threads have run for."""
    return sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{process}/task").glob("*/schedstat")) / 1e9


def time_servers(node: Node, folder: Path, repeated: Path) -> Figures:
    """Time our server and, if it is installed, Nav2's with the plugin and NavFn taking turns."""
    parameters, once = write_server_parameters(folder, {}), folder / "queries.csv"
    with running(PROGRAMS / "planner_server", "--params-file", parameters) as server:
        activate(node)
        [first], [cold], [warm] = time_action(once, "--cold"), time_action(repeated, "--cold"), time_action(repeated)
        yield "`planner_server`, replans: `planning_time`", f"{warm['planning']:.2f}"
        yield "Goal to result; with an empty server", f"{warm['round_trip']:.2f}; {warm['empty_round_trip']:.2f}"
        yield "The slowest acknowledgement", f"{warm['slowest_acknowledgement']:.1f}"
        yield "Its memory afterwards; its idle CPU", idle_figures(server)
        yield "Its cold `planning_time`: first plans; replans", f"{first['planning']:.2f}; {cold['planning']:.2f}"
    if NAV2_SERVER is None:
        return
    with running(NAV2_SERVER, "--params-file", parameters) as server:
        activate(node)
        runs = [("first plans", once, []), ("replans", repeated, []), ("cold replans", repeated, ["--cold"])]
        for kind, queries, arguments in runs:
            ours, navfn = time_action(queries, "--planner-id", "GridBased", "--planner-id", "NavFn", *arguments)
            yield f"In Nav2, {kind}: NavFn's `planning_time`; the plugin's", ratio(navfn, ours, "planning")
            yield f"In Nav2, {kind}: goal to result", ratio(navfn, ours, "round_trip")
        yield "NavFn; `planner_server`'s first plans, both cold", ratio(navfn, first, "planning")
        yield "NavFn; `planner_server`'s replans, both cold", ratio(navfn, cold, "planning")
        yield "The memory of Nav2's server; its idle CPU", idle_figures(server)


def ratio(theirs: dict[str, float], ours: dict[str, float], key: str) -> str:
    """Return two means with their ratio."""
    return f"{theirs[key]:.1f}; {ours[key]:.2f}: {theirs[key] / ours[key]:.0f} x"


def idle_figures(process: int) -> str:
    """Return a process's resident memory, and its CPU use while nothing is asked of it."""
    pages, before = int(Path(f"/proc/{process}/statm").read_text().split()[1]), cpu_seconds(process)
    time.sleep(IDLE_SECONDS)
    share = (cpu_seconds(process) - before) / IDLE_SECONDS
    return f"{pages * os.sysconf('SC_PAGE_SIZE') / 2**20:.0f} MiB; {100 * share:.2f} %"


def compare_topic(node: Node, folder: Path, lines: list[str]) -> Figures:
    """Give the topic's time beside the library's, with all goals planned from the first query's start."""
    start = lines[0].split(",")[:2]
    queries = write_queries(folder / "from_one_start.csv", [",".join(start + line.split(",")[2:]) for line in lines])
    whole, (library, _) = time_topic(node, queries, *map(float, start)), time_command_line(folder / "map.yaml", queries)
    yield "`goal_pose` to `plan`; the library on those", f"{whole:.2f}; {library:.2f}"


def measure(node: Node, folder: Path, opencv: Path) -> Figures:
    """Give all figures for one map."""
    lines = (folder / "queries.csv").read_text().splitlines()[1:] * PASSES
    queries = write_queries(folder / "repeated.csv", lines)
    yield from compare_inflation(folder, opencv)
    planning, wall_clock = time_command_line(folder / "map.yaml", queries)
    yield "`astar plan --queries`, for each query; its `planning_ms`", f"{wall_clock:.2f}; {planning:.2f}"
    # It publishes the map for the servers too.
    with running(PROGRAMS / "planner_node", "-p", f"map_file:={folder / 'map.yaml'}"):
        yield from compare_topic(node, folder, lines)
        yield from time_servers(node, folder, queries)


def main() -> None:
    """Print the table."""
    work, node = Path(sys.argv[1]), start_node()
    maps = {it.name: dict(measure(node, it, work / "opencv/bin/python")) for it in sorted((work / "maps").iterdir())}
    print(f"\n## interfaces\n\n| Mean ms | {' | '.join(maps)} |\n|---|---|---|")
    for name in next(iter(maps.values())):
        print(f"| {name} | {' | '.join(figures[name] for figures in maps.values())} |")


if __name__ == "__main__":
    main()
