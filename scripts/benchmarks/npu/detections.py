"""Batched NMS beside a loop, and padded or large NMS and matching beside their ordinary neighbours."""

from functools import partial

import cannery
from benchmarks import detections
from benchmarks.box_errors import CAR_TOLERANCE, match_error
from benchmarks.npu._measure import SOC, Comparison, Contender
from reference import workloads

CLIFF = 1 / 2
BATCH_TARGETS = {"24 x 500": 5, "4 x 9000": 1}


def batched(name: str) -> Comparison:
    images, count, _, _ = sizes = detections.BATCHES[name]
    padded, loop = detections.batched_nms(*sizes)
    peer = Contender("a loop of nms_rotated", *loop)
    return Comparison(Contender("cannery", *padded), [peer], images * count, "box", 0, BATCH_TARGETS[name])


def padded_nms(padding: float) -> Comparison:
    ours = Contender("cannery", *detections.scene_nms(10_000, padding))
    return Comparison(ours, [Contender("no padding", *detections.scene_nms(10_000))], 10_000, "box", 0, CLIFF)


def large_nms() -> Comparison:
    call, error = detections.scene_nms(10_000)
    peer = Contender("four calls of 10,000", lambda: [call() for _ in range(4)], lambda kept: error(kept[0]))
    return Comparison(Contender("cannery", *detections.scene_nms(40_000)), [peer], 40_000, "box", 0, CLIFF)


def padded_matching() -> Comparison:
    anchors, cars = workloads.anchors()

    def plain() -> object:
        with cannery.simulate(SOC):
            return cannery.match_boxes(anchors, cars, "xywhr")

    with cannery.simulate(SOC):
        error = match_error(anchors, cars, cannery.boxes_iou_bev(anchors, cars, "xywhr"))
    ours = Contender("cannery", *detections.nan_padded_matching(detections.Job(plain, error)))
    peer = Contender("no padding", partial(cannery.match_boxes, anchors, cars, "xywhr"), error)
    return Comparison(ours, [peer], len(anchors) * len(cars), "pair", CAR_TOLERANCE, CLIFF)


ROWS = {
    **{f"nms padded, {name}": partial(batched, name) for name in detections.BATCHES},
    **{f"nms 10,000, 90% {name}": partial(padded_nms, value) for name, value in detections.PADDINGS.items()},
    "nms 40,000": large_nms,
    "match anchors, 60 NaN boxes": padded_matching,
}
