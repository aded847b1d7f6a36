"""Plans, settings, tables and reach."""

import math
import pickle

import numpy as np
import pytest

import astar_planner as ap

CART = [(0.3, 0.2), (0.3, -0.2), (-0.3, -0.2), (-0.3, 0.2)]


@pytest.mark.parametrize(
    "robot", [{}, {"footprint": CART}, {"footprint": np.array(CART)}, {"minimum_turning_radius": np.float32(0.3)}]
)
def test_a_plan_passes_its_stops(rooms, robot):
    planner = ap.Planner(ap.Map(rooms), **robot)
    plan = planner.plan(np.array([1, 1]), (4, 1, -1.5), via=[[1.2, 2.5, 0]])
    assert plan.poses[0, :2].tolist() == [1, 1]
    assert plan.poses[-1].tolist() == [4, 1, -1.5]
    assert np.abs(plan.poses[:, :2] - (1.2, 2.5)).max(axis=1).min() < 0.05
    assert plan.length == pytest.approx(np.hypot(*np.diff(plan.poses[:, :2], axis=0).T).sum())
    assert planner.invalid_poses(plan.poses) == []


def test_every_setting_is_a_keyword_and_overrides_the_file(planner, tmp_path):
    assert planner.settings.keys() == ap.SETTINGS.keys()
    assert ap.Planner(planner.map, **planner.settings).settings == planner.settings
    file = tmp_path / "robot.yaml"
    file.write_text("astar_planner: {ros__parameters: {robot_radius: 0.4, tolerance: 2.0}}")
    settings = ap.Planner(planner.map, params=file, tolerance=1, smooth=False, footprint=None).settings
    assert (settings["robot_radius"], settings["tolerance"], settings["smooth"]) == (0.4, 1, False)


def test_a_failure_has_its_name_and_explanation_in_another_process_too(rooms):
    with pytest.raises(ap.PlanError, match="narrows to") as caught:
        ap.Planner(ap.Map(rooms), robot_radius=0.6).plan((1, 2), (4, 2))
    failure = pickle.loads(pickle.dumps(caught.value))
    assert failure.error == "no_valid_path"
    assert str(failure).endswith(failure.explanation)
    assert failure.point == pytest.approx((2.5, 2), abs=0.1)


def test_a_zones_file_may_be_a_path(rooms, tmp_path):
    file = tmp_path / "zones.yaml"
    file.write_text("zones: [{name: door, kind: keepout, polygon: [[2, 1], [3, 1], [3, 3], [2, 3]]}]")
    planner = ap.Planner(ap.Map(rooms), zones_file=file)
    assert planner.costs[40, 50] == 254
    with pytest.raises(ap.PlanError, match="zone `door`"):
        planner.plan((1, 2), (4, 2))


def test_a_replan_keeps_its_route():
    array = np.zeros((200, 200), np.int8)
    array[60:140, 90:110] = 100
    planner, memory = ap.Planner(ap.Map(array)), ap.RouteMemory()
    assert planner.plan((1, 5.1), (9, 5), memory=memory).poses[:, 1].max() > 7
    assert planner.plan((1, 4.9), (9, 5)).poses[:, 1].max() < 7
    assert planner.plan((1, 4.9), (9, 5), memory=memory).poses[:, 1].max() > 7


def test_the_table_has_the_plans_lengths_and_logs_its_gaps(planner, caplog):
    table = planner.matrix(np.array([(1, 1), (4, 1), (9, 9)]))
    assert table[0, 1] == pytest.approx(planner.plan((1, 1), (4, 1)).length, rel=0.03)
    assert np.isinf(table).sum() == 4
    assert "point 2" in caplog.text
    assert planner.matrix([]).shape == (0, 0)


def test_reach_has_masks_and_passages(rooms):
    reach = ap.Planner(ap.Map(rooms), robot_radius=0.6).reach((1, 2))
    assert (reach.reachable[40, 20], reach.reachable[40, 80], reach.unreachable[40, 80]) == (True, False, True)
    assert reach.reachable_area == pytest.approx(reach.reachable.sum() * 0.05**2)
    (door,) = reach.passages
    assert (door.passes, door.width, door.margin < 0) == (False, pytest.approx(1), True)


def test_a_notebook_gets_pictures(planner):
    for shown in (planner.plan((1, 1), (4, 1)), planner.reach((1, 1))):
        assert shown._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda it: ap.Planner(it.map, radius=1), TypeError, "no setting `radius`"),
        (lambda it: ap.Planner(it.map, robot_radius=-1), ValueError, "robot_radius must be a number from 0"),
        (lambda it: ap.Planner(it.map, footprint=[(0, 0)]), ValueError, "footprint must be"),
        (lambda it: ap.Planner("map.yaml"), TypeError, "Map"),
        (lambda it: it.plan("here", (1, 1)), TypeError, "start must be"),
        (lambda it: it.plan((1, 1), (1,)), ValueError, "goal must be"),
        (lambda it: it.plan((1, 1), (1, 1), via=(2, 2)), TypeError, "each waypoint must be"),
        (lambda it: it.plan((1, math.nan), (1, 1)), ValueError, "must be finite"),
        (lambda it: it.plan((1e300, 1), (1, 1)), ap.PlanError, "outside the map"),
        (lambda it: it.reach((math.inf, 1)), ValueError, "must be finite"),
        (lambda it: it.matrix(np.ones((2001, 2))), ValueError, "limit of 2000"),
        (lambda it: it.invalid_poses([(1, 1)]), ValueError, "yaw"),
    ],
)
def test_bad_input_names_the_cause(planner, call, error, cause):
    with pytest.raises(error, match=cause):
        call(planner)
