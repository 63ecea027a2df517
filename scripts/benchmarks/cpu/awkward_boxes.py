"""Padded, large, finely batched and expanded boxes, each beside its ordinary neighbour."""

import math
from functools import partial

import numpy as np

import cannery
from benchmarks import detections
from benchmarks.box_errors import CAR_TOLERANCE, iou_error, match_error
from benchmarks.cpu._measure import Comparison, Contender
from benchmarks.cpu.boxes import our_iou
from reference import workloads
from reference.box_oracle import exact_overlap

TARGET = 1 / 2


def padded_matching() -> Comparison:
    anchors, cars = workloads.anchors()
    plain_error = match_error(anchors, cars, cannery.boxes_iou_bev(anchors, cars, "xywhr"))
    plain = Contender("no padding", partial(cannery.match_boxes, anchors, cars, "xywhr"), plain_error)
    ours = Contender("cannery", *detections.nan_padded_matching(detections.Job(plain.call, plain_error)))
    return Comparison(ours, [plain], "call", CAR_TOLERANCE, TARGET)


def scene_matching(name: str, count: int) -> Contender:
    """As many cars to the square metre as in `scene`. The error is that of a few rows."""
    side = 100 * math.sqrt(count / 2000)
    a, b = workloads.cars(count, side), workloads.cars(count, side, seed=1)
    rows = range(0, count, count // 50)
    near = [b[(b[:, :2] - a[row, :2]).norm(dim=1) < 6] for row in rows]
    exact = [
        exact_overlap(a[row, None], boxes, "xywhr", mode="iou").max() if len(boxes) else 0
        for row, boxes in zip(rows, near, strict=True)
    ]
    call = partial(cannery.match_boxes, a, b, "xywhr")
    return Contender(name, call, lambda found: np.abs(found[0][rows].numpy() - exact).max(), count)


def large_matching() -> Comparison:
    ours, peer = scene_matching("cannery", 100_000), scene_matching("10,000 boxes", 10_000)
    return Comparison(ours, [peer], "box", CAR_TOLERANCE, TARGET)


def tiny_batches(batches: int, count: int) -> Comparison:
    a, b = (workloads.cars(batches * count, 2, seed).view(batches, count, 5) for seed in (0, 1))
    rows, columns = a.repeat_interleave(count, 1).view(-1, 5), b.repeat(1, count, 1).view(-1, 5)
    peer = our_iou("our aligned", rows, columns, aligned=True)
    call = partial(cannery.boxes_iou_bev, a, b, "xywhr")
    ours = Contender("cannery", call, lambda iou: peer.error(iou.flatten()), peer.units)
    return Comparison(ours, [peer], "pair", CAR_TOLERANCE, TARGET)


def expanded() -> Comparison:
    """Each of a thousand pairs a thousand times."""
    a, b = (boxes.expand(1000, -1, -1) for boxes in workloads.aligned(1000))
    flat = a.reshape(-1, 5), b.reshape(-1, 5)
    error = iou_error(*flat, aligned=True)
    call = partial(cannery.boxes_iou_bev, a, b, "xywhr", aligned=True)
    ours = Contender("cannery", call, lambda iou: error(iou.flatten()), len(flat[0]))
    return Comparison(ours, [our_iou("contiguous", *flat, aligned=True)], "pair", CAR_TOLERANCE, TARGET)


ROWS = {
    "match anchors, 60 NaN boxes": padded_matching,
    "match 100,000 shuffled boxes": large_matching,
    "iou, 100,000 batches of 1": partial(tiny_batches, 100_000, 1),
    "iou, 4096 batches of 8": partial(tiny_batches, 4096, 8),
    "iou aligned, expanded": expanded,
}
