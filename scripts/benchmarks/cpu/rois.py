"""RoIAlign with its backward pass, beside mmcv where it is installed."""

import importlib
import importlib.util
from functools import partial

import cannery
from benchmarks.cpu._measure import Comparison, Contender
from benchmarks.roi_contenders import BINS, SAMPLING_RATIO, TOLERANCE, both_passes, roi_error
from reference.roi_oracle import oriented_rcnn


def beside_mmcv() -> Comparison | None:
    if importlib.util.find_spec("mmcv") is None:
        return None
    workload = oriented_rcnn()
    error = roi_error(*workload)
    ours = partial(cannery.roi_align_rotated, output_size=BINS, sampling_ratio=SAMPLING_RATIO)
    theirs = importlib.import_module("mmcv.ops").RoIAlignRotated(BINS, 1, SAMPLING_RATIO, clockwise=True)
    own = Contender("cannery", partial(both_passes, ours, *workload), error)
    return Comparison(
        own, [Contender("mmcv", partial(both_passes, theirs, *workload), error)], "call", TOLERANCE, 5
    )


ROWS = {"roi align": beside_mmcv}
