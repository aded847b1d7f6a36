import numpy as np
import pytest

import astar_planner as ap


@pytest.fixture
def rooms():
    """5 m by 4 m, with a wall at x = 2.5 m that has a door 1 m wide."""
    array = np.zeros((80, 100), np.int8)
    array[:30, 50] = array[50:, 50] = 100
    return array


@pytest.fixture
def planner(rooms):
    return ap.Planner(ap.Map(rooms))
