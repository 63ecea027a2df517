"""More of the main rows on ascend950, beside the same calls on ascend910b."""

import dataclasses
from functools import partial

from benchmarks.npu._measure import SOC, Comparison
from benchmarks.table import discover_rows
from cannery._chips import CHIPS

MAIN_ROWS = (
    *("iou anchors", "iou aligned", "match scene", "grad scene"),
    *("nms clustered 0.1", "hypot", "hypot bfloat16", "hist, normal, 100 bins", "hist, normal, 2048 bins"),
)
# At most 1.3 times the cycles, at a slower clock.
TARGET = CHIPS["ascend950"].megahertz / CHIPS[SOC].megahertz / 1.3


def on_950(row: str) -> Comparison:
    comparison = discover_rows("benchmarks.npu")[row]()
    ours = dataclasses.replace(comparison.ours, soc="ascend950")
    peer = dataclasses.replace(comparison.ours, name=f"cannery on {SOC}")
    return dataclasses.replace(comparison, ours=ours, peers=[peer], target=TARGET, most=None)


ROWS = {f"ascend950: {row}": partial(on_950, row) for row in MAIN_ROWS}
