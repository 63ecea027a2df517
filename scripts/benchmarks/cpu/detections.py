"""Batched NMS beside a loop, and padded or large NMS beside its ordinary neighbour."""

from functools import partial

from benchmarks import detections
from benchmarks.cpu._measure import Comparison, Contender

CLIFF = 1 / 2


def batched(name: str) -> Comparison:
    padded, loop = detections.batched_nms(*detections.BATCHES[name])
    return Comparison(
        Contender("cannery", *padded), [Contender("a loop of nms_rotated", *loop)], "call", 0, 1
    )


def padded_nms(padding: float) -> Comparison:
    ours = Contender("cannery", *detections.scene_nms(10_000, padding))
    return Comparison(ours, [Contender("no padding", *detections.scene_nms(10_000))], "call", 0, CLIFF)


def large_nms() -> Comparison:
    ours = Contender("cannery", *detections.scene_nms(100_000), 100_000)
    return Comparison(
        ours, [Contender("10,000 boxes", *detections.scene_nms(10_000), 10_000)], "box", 0, CLIFF
    )


ROWS = {
    **{f"nms padded, {name}": partial(batched, name) for name in detections.BATCHES},
    **{f"nms 10,000, 90% {name}": partial(padded_nms, value) for name, value in detections.PADDINGS.items()},
    "nms 100,000": large_nms,
}
