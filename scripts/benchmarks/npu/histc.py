"""Histograms beside the vendor's scalar kernel.

That kernel is in no package. To run it, set CANNERY_HISTOGRAM_V2 to the path of
math/histogram_v2/op_kernel/histogram_v2_scalar.h in a checkout of hicann/ops-math. Without it, compare with
the 34 cycles an element that the vendor measured for a scalar loop (asc-devkit, add_high_performance).
"""

import os
import struct
import tempfile
from functools import cache, partial
from pathlib import Path

import torch
from torch import Tensor

import cannery
from benchmarks import foreign
from benchmarks.foreign import CORES
from benchmarks.histc_errors import count_error
from benchmarks.npu._measure import Comparison, Contender
from reference import workloads

MOST_CYCLES = dict(zip(workloads.HIST_BINS, (3.4, 8.5, 40), strict=True))
VENDOR_TILE = 16320  # values, and bins of a pass: math/histogram_v2/op_host/histogram_v2_op_tiling.cpp


@cache
def vendor_kernel(header: Path) -> "cannery.sim.Kernel":
    text = header.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        # From the include guard on, so that a copy with a plain-text licence compiles too.
        source = Path(folder, "histogram_v2_scalar.h")
        source.write_text(text[text.index("#ifndef") :], encoding="utf-8")
        entry = Path(__file__).with_name("histogram_v2.cpp")
        return cannery.sim.compile(entry, "scalar_histogram", include_dirs=[folder])


def vendor_histogram(header: Path, x: Tensor, bins: int) -> Tensor:
    """Tiled as the vendor does: equal shares, and what is left over goes to the first core."""
    fields = [bins, VENDOR_TILE, 1]
    for length in (len(x) // CORES + len(x) % CORES, len(x) // CORES):
        fields += [
            length,
            foreign.pieces(length, 8) * 8,
            length // VENDOR_TILE,
            VENDOR_TILE,
            length % VENDOR_TILE,
        ]
    bounds = [torch.tensor([float(bound)]) for bound in workloads.HIST_RANGE]
    counts = torch.zeros(bins, dtype=torch.int32)
    tiling = struct.pack(f"{len(fields)}q", *fields)
    foreign.launch(vendor_kernel(header), x, *bounds, counts, tiling, blocks=CORES, collect=True)
    return counts


def vendor(x: Tensor, bins: int) -> list[Contender]:
    if not (header := os.environ.get("CANNERY_HISTOGRAM_V2")):
        return []
    # With several passes all its work is per tile, so one tile a core scales exactly.
    part = x[: CORES * VENDOR_TILE] if bins > VENDOR_TILE else x
    call = partial(vendor_histogram, Path(header), part, bins)
    return [Contender("histogram_v2", call, count_error(part, bins), len(part) / len(x))]


def histogram(values: str, bins: int) -> Comparison:
    x = workloads.HIST_VALUES[values]()
    ours = Contender("cannery", partial(cannery.histc, x, bins, *workloads.HIST_RANGE), count_error(x, bins))
    return Comparison(ours, vendor(x, bins), len(x), "element", 0, most=MOST_CYCLES[bins])


def int64_beside_int32() -> Comparison:
    """A million integers below 10^9 in 100 bins."""
    x = torch.randint(10**9, (10**6,), generator=torch.Generator().manual_seed(0))
    exact = torch.bincount(x // 10**7)

    def contender(name: str, values: Tensor) -> Contender:
        call = partial(cannery.histc, values, 100, 0, 10**9)
        return Contender(name, call, lambda counts: (counts - exact).abs().max().item())

    return Comparison(
        contender("cannery", x), [contender("cannery, int32", x.int())], len(x), "element", 0, 1 / 2
    )


ROWS = {
    **{
        f"hist, {values}, {bins} bins": partial(histogram, values, bins)
        for values in workloads.HIST_VALUES
        for bins in workloads.HIST_BINS
    },
    "hist, 1e6 int64 values that fit int32": int64_beside_int32,
}
