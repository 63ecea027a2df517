"""The CPU benchmark reports only right results, and says when a target is missed. No speed is asserted."""

import dataclasses

import pytest
import torch

from benchmarks.cpu.__main__ import cells
from benchmarks.cpu._measure import measure
from benchmarks.table import WrongResultError, discover_rows
from support.resources import using_threads


@pytest.fixture
def comparison():
    with using_threads(1):
        yield discover_rows("benchmarks.cpu")["iou small"]()


def test_a_row_is_measured_and_held_to_its_target(comparison):
    result = measure("iou small", comparison, seconds=0.01)
    assert result.ratio == result.peer_nanoseconds / result.nanoseconds
    assert 0 < result.error <= comparison.tolerance
    for ratio, missed in ((1.1, False), (0.9, True)):
        assert ("missed" in " ".join(cells(dataclasses.replace(result, ratio=ratio)))) == missed


@pytest.mark.parametrize("value", [0, torch.nan])
def test_a_wrong_result_is_not_timed(comparison, value):
    wrong = dataclasses.replace(comparison.ours, call=lambda: torch.full((30, 30), value))
    with pytest.raises(WrongResultError, match="iou small: the error is"):
        measure("iou small", dataclasses.replace(comparison, ours=wrong), seconds=0.01)
