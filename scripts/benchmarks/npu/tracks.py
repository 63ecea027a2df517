"""Real labels: the IoU of a frame's boxes with the next frame's, as a tracker asks for it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from torch import Tensor

import cannery
from benchmarks import vendor_boxes
from benchmarks.box_errors import CAR_TOLERANCE, iou_error
from benchmarks.npu._measure import Comparison, Contender
from reference import workloads

FRAMES = 12  # of each file, evenly spaced


def tracks(file: str) -> Comparison | None:
    path = workloads.LABEL_FOLDER / file
    if not path.exists():
        return None
    every_frame = workloads.consecutive_frames(path)
    frames = [every_frame[index * len(every_frame) // FRAMES] for index in range(FRAMES)]
    checks = [iou_error(a, b, "xyzwhdr") for a, b in frames]

    def calls(iou: Callable[[Tensor, Tensor], Tensor]) -> Callable[[], list[Tensor]]:
        return lambda: [iou(a, b) for a, b in frames]

    def error(results: list[Tensor]) -> float:
        return np.max([check(iou) for check, iou in zip(checks, results, strict=True)])

    ours = Contender("cannery", calls(cannery.boxes_iou_bev), error)
    peer = Contender(
        "boxes_overlap_bev_v1", calls(vendor_boxes.pairwise_iou), error, operator=vendor_boxes.VECTOR_OVERLAP
    )
    pairs = sum(len(a) * len(b) for a, b in frames)
    return Comparison(ours, [peer], pairs, "pair", CAR_TOLERANCE, 1, calls=FRAMES)


ROWS = {
    f"iou tracks, {name}": partial(tracks, file)
    for name, file in zip(("KITTI", "Argoverse"), workloads.LABEL_FILES, strict=True)
}
