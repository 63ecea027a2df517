"""overlapping_pairs, beside our own matching."""

from functools import partial

from torch import Tensor

import cannery
from benchmarks.box_errors import CAR_TOLERANCE, match_error, pairs_error
from benchmarks.npu._measure import SOC, Comparison, Contender
from reference import workloads


def our_pairs(a: Tensor, b: Tensor) -> Contender:
    return Contender("cannery", partial(cannery.overlapping_pairs, a, b, "xywhr"), pairs_error(a, b))


def beside_matching(name: str, target: float | None = None) -> Comparison:
    a, b = workloads.PAIRWISE[name]()
    with cannery.simulate(SOC):
        error = match_error(a, b, cannery.boxes_iou_bev(a, b, "xywhr"))
    peer = Contender("our matching", partial(cannery.match_boxes, a, b, "xywhr"), error)
    return Comparison(our_pairs(a, b), [peer], len(a) * len(b), "pair", CAR_TOLERANCE, target)


def with_themselves(count: int, side: float) -> Comparison:
    """torch's sorts, which order the boxes before the kernel and the pairs after it, are not charged."""
    boxes = workloads.cars(count, side)
    return Comparison(our_pairs(boxes, boxes), [], count, "box", CAR_TOLERANCE)


ROWS = {
    "pairs anchors": partial(beside_matching, "anchors", 1 / 1.5),
    **{f"pairs {name}": partial(beside_matching, name) for name in ("anchors-t", "scene", "dense")},
    "pairs town": partial(with_themselves, 137_000, 1180),
}
