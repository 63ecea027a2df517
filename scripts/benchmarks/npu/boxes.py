"""Overlap, matching and NMS of rotated boxes, beside the vendor's kernels and our own plain IoU."""

from functools import partial

from torch import Tensor

import cannery
from benchmarks import workloads
from benchmarks.box_errors import CAR_TOLERANCE, iou_error, match_error
from benchmarks.npu._measure import SOC, Comparison, Contender


def our_iou(name: str, a: Tensor, b: Tensor, box_format: str = "xywhr", **options: bool) -> Contender:
    call = partial(cannery.boxes_iou_bev, a, b, box_format, **options)
    return Contender(name, call, iou_error(a, b, box_format, **options))


def pairwise(name: str, target: float, most: float) -> Comparison:
    a, b = workloads.PAIRWISE[name]()
    return Comparison(our_iou("cannery", a, b), [], len(a) * len(b), "pair", CAR_TOLERANCE, target, most)


def aligned() -> Comparison:
    a, b = workloads.aligned()
    return Comparison(our_iou("cannery", a, b, aligned=True), [], len(a), "pair", CAR_TOLERANCE, 300, 20)


def volumes(name: str) -> Comparison:
    a, b = (workloads.with_heights(boxes, seed) for seed, boxes in enumerate(workloads.PAIRWISE[name]()))
    ours = Contender("cannery", partial(cannery.boxes_iou_3d, a, b), iou_error(a, b, "xyzwhdr", volume=True))
    return Comparison(
        ours, [our_iou("our BEV", a, b, "xyzwhdr")], len(a) * len(b), "pair", CAR_TOLERANCE, 1 / 1.2
    )


def matching(name: str) -> Comparison:
    a, b = workloads.PAIRWISE[name]()
    matrix = our_iou("our matrix", a, b)
    with cannery.simulate(SOC):
        error = match_error(a, b, matrix.call())
    ours = Contender("cannery", partial(cannery.match_boxes, a, b, "xywhr"), error)
    return Comparison(ours, [matrix], len(a) * len(b), "pair", CAR_TOLERANCE, 1)


TARGETS = {"dense": (50, 9), "scene": (150, 3), "anchors": (150, 3), "anchors-t": (150, 3)}

ROWS = {
    **{f"iou {name}": partial(pairwise, name, *targets) for name, targets in TARGETS.items()},
    "iou aligned": aligned,
    **{f"3-D {name}": partial(volumes, name) for name in ("dense", "scene")},
    **{f"match {name}": partial(matching, name) for name in TARGETS},
}
