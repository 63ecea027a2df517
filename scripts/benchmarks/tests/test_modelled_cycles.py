"""Modelled cycles are deterministic. `scripts/bench-npu --baseline` rewrites the figures held here."""

import json

import pytest

from benchmarks.npu._measure import BASELINE, model
from benchmarks.table import discover_rows

# Scalar work is counted in g++'s instructions. These rows differ by up to 2% between g++ 10 and 12.
SLACK = 0.03


@pytest.mark.parametrize(("row", "expected"), json.loads(BASELINE.read_text()).items())
def test_a_benchmark_row_is_right_and_as_fast_as_before(row, expected):
    comparison = discover_rows("benchmarks.npu")[row]()
    cost = model(comparison.ours, comparison.units)
    assert cost.error <= comparison.tolerance
    assert cost.cycles == pytest.approx(expected, rel=SLACK)
