"""The CPU benchmark reports only right results, and says when a target is missed. No speed is asserted."""

import dataclasses
import time

import pytest
import torch

from benchmarks.cpu.__main__ import cells
from benchmarks.cpu._measure import Comparison, Contender, measure
from benchmarks.table import WrongResultError, discover_rows


@pytest.fixture(autouse=True)
def restore_the_thread_count():
    threads = torch.get_num_threads()
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def comparison():
    return discover_rows("benchmarks.cpu")["iou small"]()


def costing(name, milliseconds, units):
    """A contender whose call takes that much of the thread's CPU time."""

    def call():
        end = time.thread_time() + milliseconds / 1000
        while time.thread_time() < end:
            pass

    return Contender(name, call, lambda _: 0, units)


def test_the_ratio_is_the_fastest_peer_over_ours_for_each_unit():
    peers = [costing("quick call", 3, units=1), costing("quick unit", 8, units=4)]
    result = measure("known", Comparison(costing("ours", 2, units=4), peers, "pair", 0), seconds=0.01)
    assert result.peer == "quick unit"
    assert (result.nanoseconds, result.ratio) == pytest.approx((500_000, 4), rel=0.2)


def test_a_row_is_measured_and_held_to_its_target(comparison):
    result = measure("iou small", comparison, seconds=0.01)
    assert 0 < result.error <= comparison.tolerance
    for ratio, missed in ((1.1, False), (0.9, True)):
        assert ("missed" in " ".join(cells(dataclasses.replace(result, ratio=ratio)))) == missed


@pytest.mark.parametrize("value", [0, torch.nan])
def test_a_wrong_result_is_not_timed(comparison, value):
    wrong = dataclasses.replace(comparison.ours, call=lambda: torch.full((30, 30), value))
    with pytest.raises(WrongResultError, match="iou small: the error is"):
        measure("iou small", dataclasses.replace(comparison, ours=wrong), seconds=0.01)
