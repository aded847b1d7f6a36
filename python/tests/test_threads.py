"""The GIL and Ctrl-C."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import astar_planner as ap


@pytest.mark.parametrize(
    "work",
    [lambda it, ends: it.plan(*ends, via=ends * 1000), lambda it, ends: it.matrix(ends * 1000)],
    ids=["plan", "matrix"],
)
def test_another_thread_runs_meanwhile_and_ctrl_c_ends_the_work(work):
    # Either would take minutes, so only a released GIL and a look at the signals let the test end in time.
    floor = ap.Map(np.zeros((2000, 2000), np.int8), resolution=0.01)
    planner = ap.Planner(floor, algorithm="dijkstra", max_planning_time=3600)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        work(planner, [(1, 1), (19, 19)])
    signal.signal(signal.SIGINT, previous)
    assert planner.plan((1, 1), (1.5, 1)).length == pytest.approx(0.5, abs=0.01)


def test_threads_share_a_planner_while_it_is_updated(planner):
    def update_and_plan(number):
        planner.update([[100 * (number % 2)]], row=79, column=0)
        return planner.plan((1, 1), (4, 1)).poses

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(update_and_plan, range(200))
    assert all(np.array_equal(poses, first) for poses in others)
