"""Parameters: described, checked, and applied while running."""

import math

import pytest
import yaml
from grids import centre, floor, message, wall
from harness import CONFIG, PATIENCE, VOLATILE, points
from rcl_interfaces.msg import Parameter as ParameterMessage
from rcl_interfaces.msg import ParameterEvent, ParameterType, ParameterValue
from rcl_interfaces.srv import (
    DescribeParameters,
    GetParameters,
    GetParameterTypes,
    ListParameters,
    SetParameters,
    SetParametersAtomically,
)
from rclpy.parameter import Parameter, parameter_value_to_python


def values(client):
    names = client.call(ListParameters, "list_parameters").result.names
    found = client.call(GetParameters, "get_parameters", names=names).values
    return dict(zip(names, map(parameter_value_to_python, found), strict=True))


def test_the_shipped_file_holds_every_parameter_at_its_default(client, start):
    start()
    shipped = yaml.safe_load((CONFIG / "planner.yaml").read_text())["/**/astar_planner"]["ros__parameters"]
    assert shipped | {"use_sim_time": False} == values(client)


def test_every_parameter_is_described(client, start):
    start()
    names = list(values(client))
    described = client.call(DescribeParameters, "describe_parameters", names=names).descriptors
    types = client.call(GetParameterTypes, "get_parameter_types", names=names).types
    assert [(one.name, one.type) for one in described] == list(zip(names, types, strict=True))
    assert all(one.description for one in described)
    by_name = {one.name: one for one in described}
    assert by_name["cost_travel_multiplier"].floating_point_range[0].to_value == 100
    assert by_name["lethal_cost_threshold"].integer_range[0].to_value == 100


def test_a_change_is_announced_and_replanned_with(client, start):
    start()
    events = client.listen(ParameterEvent, "/parameter_events", VOLATILE)
    client.set_map(message(wall(door=8)))
    client.set_start(*centre(20, 50))
    assert not client.plan(centre(80, 50)).poses
    assert client.next(client.paths, lambda: client.set_parameter("robot_radius", 0.1)).poses
    [change] = client.wait(lambda: [change for event in events for change in event.changed_parameters])
    assert (change.name, change.value.double_value) == ("robot_radius", 0.1)


def test_a_path_is_not_kept_once_a_new_turning_radius_rules_it_out(client, start):
    start(footprint="'[[0.4, 0.3], [-0.4, 0.3], [-0.4, -0.3], [0.4, -0.3]]'")
    client.set_map(message(floor(200)))
    client.set_start(2, 2)
    assert points(client.plan((8, 8)))[5][1] > 2.1
    assert points(client.next(client.paths, lambda: client.set_parameter("minimum_turning_radius", 1.0)))[5][1] < 2.05


def test_a_footprint_is_taken_in_every_form_that_ros2_param_set_sends(client, start):
    triangle = "[[1.0, 0.0], [-1.0, 1.0], [-1.0, -1.0]]"
    flat = [1, 0, -1, 1, -1, -1]
    start()
    for kind, value, stored in [
        ("STRING", "[[1, 0], [-1, 1], [-1, -1]]", triangle),
        ("BOOL_ARRAY", [], "[]"),
        ("INTEGER_ARRAY", flat, triangle),
        ("BYTE_ARRAY", [], "[]"),
        ("DOUBLE_ARRAY", [float(number) for number in flat], triangle),
        ("STRING", "[]", "[]"),
        ("STRING", "[1.0, 0, -1, 1, -1, -1]", triangle),
    ]:
        sent = ParameterValue(type=getattr(ParameterType, f"PARAMETER_{kind}"), **{f"{kind.lower()}_value": value})
        change = ParameterMessage(name="footprint", value=sent)
        [result] = client.call(SetParameters, "set_parameters", parameters=[change]).results
        assert (result.reason, values(client)["footprint"]) == ("", stored)


def test_a_bad_value_is_refused_with_the_reason_and_the_old_one_stays(client, start):
    start()
    client.set_map(message(floor(1000)))
    before = values(client)
    for name, value, reason in [
        ("robot_radius", -1.0, "from 0"),
        ("robot_radius", math.nan, "NaN"),
        ("robot_radius", [1.0], "a number"),
        ("robot_radius", None, "type"),
        ("inflation_radius", 99.0, "limit"),
        ("connectivity", 6, "4 or 8"),
        ("footprint", "[[0, 0]]", "corners"),
        ("keepout_file", "absent.yaml", "absent.yaml"),
        ("global_frame", "", "frame"),
        ("use_sim_time", 1, "true or false"),
        ("robot_radios", 0.3, "robot_radios"),
    ]:
        result = client.set_parameter(name, value)
        assert (result.successful, reason in result.reason) == (False, True), result.reason
    pair = [Parameter(name, value=value).to_parameter_msg() for name, value in [("smooth", False), ("tolerance", -1)]]
    assert not client.call(SetParametersAtomically, "set_parameters_atomically", parameters=pair).result.successful
    assert values(client) == before


@pytest.mark.parametrize("section", ["astar_planner", "/**", "/**/astar_planner", "{namespace}/astar_planner"])
def test_a_parameter_file_applies_in_a_namespace_and_later_arguments_win(client, start, tmp_path, section):
    file = tmp_path / "robot.yaml"
    ours = {"ros__parameters": {"robot_radius": 1, "tolerance": 0.1, "robot_radios": 2}}
    others = {"ros__parameters": {"robot_radius": 3}}
    file.write_text(yaml.safe_dump({section.format(namespace=client.namespace): ours, "other": others}))
    planner = start("--params-file", file, tolerance=0.2)
    assert values(client).items() >= {"robot_radius": 1.0, "tolerance": 0.2}.items()
    assert len(planner.lines("robot_radios")) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-p", "robot_radius:=-1"], "robot_radius"),
        (["-p", "map_file:=absent.yaml"], "absent.yaml"),
        (["-p", "keepout_file:=absent.yaml"], "absent.yaml"),
        (["--params-file", "absent.yaml"], "absent.yaml"),
    ],
)
def test_the_node_does_not_start_on_a_bad_value(start, arguments, cause):
    planner = start(*arguments, wait=False)
    assert planner.process.wait(PATIENCE) == 1
    assert planner.lines(cause)
