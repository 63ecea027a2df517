"""Runs kernels that are not ours inside `cannery.simulate`. vendor.py does so for whole operators."""

from typing import Any

import cannery
from cannery._runtime import simulate as _simulate

CORES = 48  # of ascend910b


def ceil_div(total: int, size: int) -> int:
    return -(-total // size)


def launch(kernel: "cannery.sim.Kernel", *args: Any, **options: Any) -> "cannery.sim.Launch":
    """As one of the launches of the enclosing `simulate` block, and with its options."""
    assert _simulate.state.run is not None, "call this inside cannery.simulate"
    return _simulate.launch_in(_simulate.state.run, kernel, *args, **options)
