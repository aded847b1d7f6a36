"""Times each drive and rule through each interface, on the files that the library's benchmark has written."""

import contextlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from rclpy.node import Node
from timing import (
    NAV2_SERVER,
    PROGRAMS,
    Settings,
    activate,
    output,
    running,
    start_node,
    time_action,
    time_command_line,
    time_topic,
    write_server_parameters,
)

PYTHON = """
import astar_planner as ap, json, numpy, sys, time
planner = ap.Planner(ap.Map.load(sys.argv[1]), **json.loads(sys.argv[3]))
rows = numpy.loadtxt(sys.argv[2], delimiter=",", skiprows=1).tolist()
began = time.perf_counter()
for x, y, to_x, to_y, yaw, to_yaw in rows:
    planner.plan((x, y, yaw), (to_x, to_y, to_yaw)).poses
print(1e3 * (time.perf_counter() - began) / len(rows))
"""


def typed(texts: dict[str, str]) -> Settings:
    """Return settings with the types that they have in a Nav2 file, where a footprint is text."""
    settings: Settings = dict(texts)
    for name in texts.keys() - {"footprint"}:
        with contextlib.suppress(ValueError):
            settings[name] = json.loads(texts[name])
    return settings


def measure(node: Node, folder: Path, python: Path) -> Iterator[str]:
    """Give one feature's mean milliseconds in each interface."""
    map_file, queries = folder.parent / "map.yaml", folder / "queries.csv"
    texts = dict(line.split("=", 1) for line in (folder / "settings").read_text().splitlines())
    settings, flags = typed(texts), [f"--{name.replace('_', '-')}={text}" for name, text in texts.items()]
    library, command_line = time_command_line(map_file, queries, *flags)
    yield f"{library:.2f}"
    yield f"{float(output('env', '-i', python, '-c', PYTHON, map_file, queries, json.dumps(settings))):.2f}"
    yield f"{command_line:.2f}"

    (folder / "node.yaml").write_text(json.dumps({"/**": {"ros__parameters": settings | {"map_file": str(map_file)}}}))
    rows = queries.read_text().splitlines()[1:]
    x, y, _, _, yaw, _ = map(float, rows[0].split(","))
    # It publishes the map for the servers too.
    with running(PROGRAMS / "planner_node", "--params-file", folder / "node.yaml"):
        yield f"{time_topic(node, queries, x, y, yaw):.2f}"
        for server in filter(None, [PROGRAMS / "planner_server", NAV2_SERVER]):
            with running(server, "--params-file", write_server_parameters(folder, settings)):
                activate(node)
                [means] = time_action(queries)
                refused = len(rows) - means["solved"]
                yield f"{means['planning']:.2f}; {means['round_trip']:.2f}" + f" ({refused} refused)" * bool(refused)


def main() -> None:
    """Print the table."""
    folder, python, node = Path(sys.argv[1]), Path(sys.argv[2]), start_node()
    columns = ["Map", "Feature", "Library", "Python", "Command line", "Topic", "Server"] + ["Plugin"] * bool(
        NAV2_SERVER
    )
    print(f"\n## features\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for feature in sorted(file.parent for file in folder.glob("*/*/settings")):
        cells = [feature.parent.name, feature.name.split(" ", 1)[1], *measure(node, feature, python)]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
