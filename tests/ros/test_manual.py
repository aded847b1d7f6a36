"""Every example in README.md and docs/ runs, in a copy of examples/depot, and every link leads somewhere."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from ament_index_python.packages import get_package_prefix, get_package_share_path, get_packages_with_prefixes
from grids import floor
from harness import CONFIG, REPOSITORY, points, pose
from manual import PAGES, anchors, examples, matches, prose
from ros2_commands import VERBS

# What a test cannot run: installing, building, and the tests and benchmarks themselves.
NOT_RUN = (
    *("curl ", "rosdep install", "pip install", "cargo install", "[dependencies]"),
    *("colcon build", "cargo doc"),
    *("cargo test", "scripts/test", "scripts/soak", "cargo bench", "scripts/bench"),
)
PROGRAMS = Path(get_package_prefix("astar_planner")) / "lib/astar_planner"
EXAMPLES = list(examples())
unclaimed = list(EXAMPLES)


def each(language, *beginnings):
    """Run a test on these examples, and count them as covered."""
    chosen = [it for it in EXAMPLES if it.language == language and it.text.startswith(beginnings or "")]
    unclaimed[:] = [it for it in unclaimed if it not in chosen]
    return pytest.mark.parametrize("example", chosen, ids=str)


def runs_elsewhere(example):
    return (
        example.language == "pycon"  # python/tests/test_documentation.py
        or (example.language, example.page) == ("rust", "library.md")  # a doctest of src/lib.rs
        or (example.language == "shell" and example.words == ["scripts/demo"])  # test_demo_map.py
        or (example.language == "shell" and example.words[-1] == "open_rviz")  # test_rviz.py
    )


@pytest.fixture(autouse=True)
def depot(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(REPOSITORY / "examples/depot", tmp_path / "depot"))
    # The name for a reader's own map.
    shutil.copy("map.yaml", "warehouse.yaml")


def shell(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True, timeout=60)


def succeeds(command):
    run = shell(command)
    assert run.returncode == 0, run.stdout + run.stderr
    return run


def assert_that_the_node_plans(client):
    client.connect()
    client.wait(lambda: client.costmaps)
    client.set_start(2.5, 6)
    client.send("goal_pose", pose(8.5, 1.5))
    client.wait(lambda: [path for path in client.paths if points(path)[-1:] == [(8.5, 1.5)]])


def test_no_example_is_left_out():
    assert [str(it) for it in unclaimed if not (it.text.startswith(NOT_RUN) or runs_elsewhere(it))] == []


@each("shell", "astar ")
def test_a_command_of_astar(example):
    if example.output is None:
        succeeds(example.text)
    else:
        run = shell(example.text)
        assert matches(example.output, run.stdout), run.stdout + run.stderr
    for file in re.findall(r"(?:--picture|--animation|--out|>) (\S+)", example.text):
        assert Path(file).stat().st_size > 0


@each("yaml")
def test_a_yaml_file_is_read_in_full(example):
    Path("example.yaml").write_text(example.text)
    sections = yaml.safe_load(example.text)
    if "planner_server" in sections:
        assert "no effect" not in succeeds("astar nav2 example.yaml --planner plugin").stdout
    else:
        flag = "--zones-file" if "zones" in sections else "--params"
        assert succeeds(f"astar plan map.yaml --start 2.5,6 --goal 18,2 {flag} example.yaml").stderr == ""


def test_the_command_line_reads_the_shipped_parameter_file_without_a_warning():
    assert succeeds(f"astar plan --params {CONFIG}/planner.yaml").stderr == ""


@each("csv")
def test_every_row_of_a_query_file_has_a_path(example):
    Path("example.csv").write_text(example.text)
    answers = succeeds("astar plan map.yaml --queries example.csv").stdout.splitlines()
    assert [json.loads(answer)["ok"] for answer in answers] == [True] * (len(example.text.splitlines()) - 1)


@each("shell", *VERBS)
def test_a_ros2_command_on_a_running_node(example, client, start, stack):
    if "/planner_server" in example.words:
        stack.bring_up()
    else:
        start(map_file="map.yaml")
        assert_that_the_node_plans(client)
    [verb] = filter(example.text.startswith, VERBS)
    VERBS[verb](client, *example.words[len(verb.split()) :])


@each("shell", "scripts/with-ros .ros/wheels/install/lib/astar_planner/planner_node --ros-args")
def test_the_node_started_directly(example, client, start):
    start(*example.words[3:])
    assert_that_the_node_plans(client)


@each("shell", "ros2 run astar_planner ros_bench action")
def test_the_benchmarks_client(example, client, stack):
    stack.bring_up(cells=floor(400))
    command = [PROGRAMS / "ros_bench", *example.words[4:], "--name", f"{client.namespace}/compute_path_to_pose"]
    assert json.loads(subprocess.check_output(command, timeout=60))["solved"] == 3


@each("shell", "ros2 launch astar_planner planner.launch.py")
@pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 is not installed")
def test_a_launch_of_the_node(example, client, start):
    start(command=[*example.words, f"namespace:={client.namespace}", "rviz:=false"])
    assert_that_the_node_plans(client)


@each("shell", "ros2 launch astar_planner nav2.launch.py")
def test_a_launch_of_nav2(example, client, start):
    needed = {"ros2launch", "nav2_bringup"} | ({"slam_toolbox"} if "slam:=True" in example.words else set())
    if missing := needed - set(get_packages_with_prefixes()):
        pytest.skip(f"not installed: {', '.join(sorted(missing))}")
    shutil.copy(get_package_share_path("nav2_bringup") / "params/nav2_params.yaml", "my_nav2_params.yaml")
    launch = start(command=[*example.words, f"namespace:={client.namespace[1:]}", "use_namespace:=True"], wait=False)
    client.wait(lambda: launch.lines("Planning with the server"))
    launch.stop()
    # rclpy can crash if the client is destroyed just as a whole stack leaves.
    client.idle(1.0)


def test_the_readmes_settings_for_each_robot_give_a_path():
    table = prose(PAGES[0]).split("| Your robot |")[1].split("\n\n")[0]
    rows = [re.findall(r"`(\w+): ([^`]+)`", row) for row in table.splitlines()[2:]]
    assert len(rows) == 4
    for settings in rows:
        flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in settings)
        assert flags
        succeeds(f"astar plan map.yaml --start 2.5,6,0 --goal 18,2,0 {flags}")


@pytest.mark.parametrize("page", [*PAGES, REPOSITORY / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
