"""Histograms beside the vendor's, which counts on the scalar unit."""

from functools import partial

import torch
from torch import Tensor

import cannery
from benchmarks import vendor
from benchmarks.foreign import CORES
from benchmarks.histc_errors import count_error
from benchmarks.npu._measure import Comparison, Contender
from reference import workloads

MOST_CYCLES = dict(zip(workloads.HIST_BINS, (1.52, 4.58, 10.6), strict=True))
HISTOGRAM_V2 = vendor.Operator("ops-math", "math/histogram_v2", "HistogramV2")
VENDOR_TILE = 16320  # the values that its tiling gives a core at a time


def vendor_histogram(x: Tensor, bins: int) -> Tensor:
    bounds = [torch.tensor([float(bound)]) for bound in workloads.HIST_RANGE]
    return HISTOGRAM_V2(x, *bounds, outputs=[torch.zeros(bins, dtype=torch.int32)], bins=bins)[0]


def vendor_peer(x: Tensor, bins: int) -> Contender:
    """Its time grows with the tiles of a core, so it runs on one and on two."""
    one, two = x[: CORES * VENDOR_TILE], x[: 2 * CORES * VENDOR_TILE]
    call, smaller = (
        partial(vendor_histogram, two, bins),
        (partial(vendor_histogram, one, bins), len(one) / len(x)),
    )
    return Contender("histogram_v2", call, count_error(two, bins), len(two) / len(x), smaller, HISTOGRAM_V2)


def histogram(values: str, bins: int) -> Comparison:
    x = workloads.HIST_VALUES[values]()
    ours = Contender("cannery", partial(cannery.histc, x, bins, *workloads.HIST_RANGE), count_error(x, bins))
    return Comparison(ours, [vendor_peer(x, bins)], len(x), "element", 0, most=MOST_CYCLES[bins])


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
