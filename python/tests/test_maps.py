"""Maps from arrays and messages, and patches."""

import array
import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest

import astar_planner as ap


@pytest.mark.parametrize("kind", ["i1", "u1", "i2", ">i4", "u8", "i8"])
def test_any_layout_and_integer_type_gives_the_same_map(rooms, kind):
    typed = rooms.astype(kind)
    for layout in (typed, np.asfortranarray(typed), typed.repeat(2, 1)[:, ::2], typed[::-1].copy()[::-1]):
        assert np.array_equal(ap.Map(layout).array, rooms)


def test_booleans_and_lists_serve_too(rooms):
    assert np.array_equal(ap.Map(rooms > 0).array, rooms)
    assert ap.Map([[0, -1, 100]]).array.tolist() == [[0, -1, 100]]


def test_a_message_keeps_its_place_and_turn(rooms):
    turn = Fields(x=0.0, y=0.0, z=math.sin(0.25), w=math.cos(0.25))
    origin = Fields(position=Fields(x=-1.0, y=2.0), orientation=turn)
    info = Fields(width=100, height=80, resolution=0.1, origin=origin)
    floor = ap.Map.from_message(Fields(info=info, data=array.array("b", rooms.tobytes())))
    assert np.array_equal(floor.array, rooms)
    assert (floor.resolution, *floor.origin) == pytest.approx((0.1, -1, 2, 0.5))
    with pytest.raises(ValueError, match="size 3"):
        ap.Map.from_message(Fields(info=info, data=[0, 0, 0]))


def test_a_patch_gives_the_costs_of_the_patched_map(rooms, planner):
    before = planner.map
    planner.update(np.full((3, 7), 100), row=10, column=20)
    assert np.array_equal(before.array, rooms)
    rooms[10:13, 20:27] = 100
    assert np.array_equal(planner.map.array, rooms)
    assert np.array_equal(planner.costs, ap.Planner(ap.Map(rooms)).costs)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: ap.Map(np.zeros((3, 3))), TypeError, "integers or booleans, not float64"),
        (lambda: ap.Map(np.zeros(3, int)), ValueError, "2 dimensions"),
        (lambda: ap.Map(np.zeros((0, 3), int)), ValueError, "3 x 0 cells"),
        (lambda: ap.Map(np.broadcast_to(0, (10**6, 10**6))), ValueError, "a side must have"),
        (lambda: ap.Map([[0, 255]]), ValueError, "not 255"),
        (lambda: ap.Map([[0, -256]]), ValueError, "not -256"),
        (lambda: ap.Map([[0]], resolution=0), ValueError, "resolution"),
        (lambda: ap.Map([[0]], origin=(0, math.nan)), ValueError, "origin must be finite"),
        (lambda: ap.Map.load("nowhere.yaml"), ValueError, "nowhere.yaml"),
        (lambda: ap.Map.from_message("map"), TypeError, "OccupancyGrid"),
        (lambda: ap.Planner(ap.Map.demo()).update([[0]], row=-1), ValueError, "outside the map"),
        (lambda: ap.Planner(ap.Map.demo()).update([[0]], column=2**40), ValueError, "outside the map"),
    ],
)
def test_a_bad_map_names_the_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
