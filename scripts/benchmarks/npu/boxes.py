"""Overlap, matching and NMS of rotated boxes, beside the vendor's kernels and our own plain IoU."""

import math
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor

import cannery
from benchmarks import vendor_boxes
from benchmarks.box_errors import CAR_TOLERANCE, iou_error, match_error, nms_error
from benchmarks.foreign import CORES, ceil_div
from benchmarks.npu._measure import SOC, Comparison, Contender
from reference import workloads

# How much of a workload the vendor's kernels run.
SLICE_TILES, SLICE_PAIRS, SLICE_BOXES = 480, 4800, 160


def our_iou(name: str, a: Tensor, b: Tensor, box_format: str = "xywhr", **options: bool) -> Contender:
    call = partial(cannery.boxes_iou_bev, a, b, box_format, **options)
    return Contender(name, call, iou_error(a, b, box_format, **options))


def evenly(count: int, boxes: Tensor) -> Tensor:
    return boxes[torch.linspace(0, len(boxes) - 1, count).long()]


def vendor_pairwise(a: Tensor, b: Tensor) -> Contender:
    """Its cost goes by tiles of one row and 64 columns, whatever they hold, so it runs on some of them."""
    whole = vendor_boxes.vector_tiles_a_core(len(a), len(b))
    b = workloads.with_heights(evenly(min(len(b), 2048), b))
    a = workloads.with_heights(evenly(SLICE_TILES // ceil_div(len(b), vendor_boxes.TILE_COLUMNS), a))
    (call, share), smaller = (
        (
            partial(vendor_boxes.pairwise_iou, rows, b),
            vendor_boxes.vector_tiles_a_core(len(rows), len(b)) / whole,
        )
        for rows in (a, a[: len(a) // 5])
    )
    error = iou_error(a, b, "xyzwhdr")
    return Contender("boxes_overlap_bev_v1", call, error, share, smaller, vendor_boxes.VECTOR_OVERLAP)


def pairwise(name: str, target: float, most: float) -> Comparison:
    a, b = workloads.PAIRWISE[name]()
    ours = our_iou("cannery", a, b)
    return Comparison(ours, [vendor_pairwise(a, b)], len(a) * len(b), "pair", CAR_TOLERANCE, target, most)


def aligned() -> Comparison:
    a, b = workloads.aligned()
    some = a[:SLICE_PAIRS], b[:SLICE_PAIRS]
    call, error = partial(vendor_boxes.aligned_iou, *some), iou_error(*some, aligned=True)
    smaller = partial(vendor_boxes.aligned_iou, a[:CORES], b[:CORES]), CORES / len(a)
    peer = Contender(
        "boxes_overlap_bev", call, error, SLICE_PAIRS / len(a), smaller, vendor_boxes.SCALAR_OVERLAP
    )
    return Comparison(our_iou("cannery", a, b, aligned=True), [peer], len(a), "pair", CAR_TOLERANCE, 300, 20)


def nms(name: str) -> Comparison:
    """Neither side is charged for sorting the scores."""
    detections, threshold = workloads.NMS[name]
    boxes, scores = detections()
    call = partial(cannery.nms_rotated, boxes, scores, threshold, "xywhr")
    ours = Contender("cannery", call, nms_error(boxes, scores, threshold))
    some, their_scores = boxes[:SLICE_BOXES], scores[:SLICE_BOXES]
    peer = Contender(
        "nms3d",
        partial(vendor_boxes.nms, workloads.with_heights(some), their_scores, threshold),
        nms_error(some, their_scores, threshold),
        vendor_boxes.nms_pairs_of_busiest_core(len(some))
        / vendor_boxes.nms_pairs_of_busiest_core(len(boxes)),
        operator=vendor_boxes.NMS_MASK,
    )
    return Comparison(ours, [peer], len(boxes), "box", 0, 20)


def volumes(name: str) -> Comparison:
    a, b = (workloads.with_heights(boxes, seed) for seed, boxes in enumerate(workloads.PAIRWISE[name]()))
    ours = Contender("cannery", partial(cannery.boxes_iou_3d, a, b), iou_error(a, b, "xyzwhdr", volume=True))
    return Comparison(
        ours, [our_iou("our BEV", a, b, "xyzwhdr")], len(a) * len(b), "pair", CAR_TOLERANCE, 1 / 1.2
    )


def on_chip(name: str, soc: str, target: float | None = None) -> Comparison:
    a, b = workloads.PAIRWISE[name]()
    usual = our_iou(f"cannery on {SOC}", a, b)
    ours = replace(usual, name="cannery", soc=soc)
    return Comparison(ours, [usual], len(a) * len(b), "pair", CAR_TOLERANCE, target)


def padded() -> Comparison:
    """The last 24 of the 40 cars are NaN."""
    a, b = workloads.anchors()
    used, error = 16, iou_error(a, b[:16])
    padded_b = torch.cat([b[:used], torch.full_like(b[used:], math.nan)])
    ours = Contender(
        "cannery",
        partial(cannery.boxes_iou_bev, a, padded_b, "xywhr"),
        lambda iou: error(iou[:, :used]) if iou[:, used:].isnan().all() else math.inf,
    )
    return Comparison(
        ours, [our_iou("cannery, 40 cars", a, b)], len(a) * len(b), "pair", CAR_TOLERANCE, 1 / 2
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
    "iou anchors, 60% NaN padding": padded,
    "iou dense on ascend950": partial(on_chip, "dense", "ascend950", 1 / 1.3),
    "iou scene on ascend950": partial(on_chip, "scene", "ascend950", 1 / 1.3),
    "iou dense on ascend310p": partial(on_chip, "dense", "ascend310p"),
    "iou scene on ascend310p": partial(on_chip, "scene", "ascend310p"),
    **{f"3-D {name}": partial(volumes, name) for name in ("dense", "scene")},
    **{f"match {name}": partial(matching, name) for name in TARGETS},
    **{name: partial(nms, name) for name in workloads.NMS},
}
