"""Histograms of 1e7 values beside pygram11, and of 1e8 beside our own of 1e7."""

from functools import partial

import pygram11
from torch import Tensor

import cannery
from benchmarks.cpu._measure import Comparison, Contender
from benchmarks.histc_errors import count_error
from reference import workloads

LOW, HIGH = workloads.HIST_RANGE


def our_histogram(name: str, x: Tensor, bins: int) -> Contender:
    return Contender(name, partial(cannery.histc, x, bins, LOW, HIGH), count_error(x, bins), len(x))


def beside_pygram11(values: str, bins: int) -> Comparison:
    x = workloads.HIST_VALUES[values]()
    ours = our_histogram("cannery", x, bins)
    pygram11.disable_omp()
    call = partial(pygram11.fix1d, x.numpy(), bins, (LOW, HIGH))
    peer = Contender("pygram11", call, lambda result: ours.error(result[0]), len(x))
    return Comparison(ours, [peer], "element", 0, 1.3)


def tenfold(bins: int) -> Comparison:
    x = workloads.normal_values(10 * workloads.ELEMENTS)
    tenth = our_histogram("cannery, 1e7 values", x[: workloads.ELEMENTS], bins)
    return Comparison(our_histogram("cannery", x, bins), [tenth], "element", 0)


ROWS = {
    **{
        f"hist, {values}, {bins} bins": partial(beside_pygram11, values, bins)
        for values in workloads.HIST_VALUES
        for bins in workloads.HIST_BINS
    },
    "hist, 1e8 values, 2048 bins": partial(tenfold, 2048),
}
