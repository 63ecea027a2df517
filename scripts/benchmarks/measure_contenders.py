"""Our GIoU, DIoU and IoU of quadrilaterals, each with its check, for both benchmark tables."""

from collections.abc import Callable
from functools import partial
from typing import Any

from torch import Tensor

import cannery
from benchmarks.box_errors import overlap_error
from reference import workloads
from reference.box_oracle import exact_overlap
from reference.quad_families import skewed
from reference.quad_oracle import exact_quad_overlap

CHECKED_PAIRS = 20_000
QUAD_TOLERANCE = 4.5e-6  # 3e-6 + 3e-7 * aspect
PENALISED_TOLERANCE = 8e-6  # twice that of the IoU of cars
MOST_TIMES_IOU = {"diou": 1.4, "giou": 2.5}
WORKLOADS = {"dense": workloads.dense, "aligned": workloads.aligned}

Call = Callable[[], Tensor]
Error = Callable[[Any], float]


def penalised_iou(a: Tensor, b: Tensor, mode: str, aligned: bool) -> tuple[Call, Error]:
    call = partial(cannery.boxes_overlap_bev, a, b, "xywhr", mode=mode, aligned=aligned)
    return call, overlap_error(
        partial(exact_overlap, box_format="xywhr", mode=mode), a, b, aligned, CHECKED_PAIRS
    )


def quads(name: str) -> workloads.Pair:
    a, b = workloads.PAIRWISE[name]()
    return skewed(a), skewed(b, seed=1)


def quad_iou(a: Tensor, b: Tensor) -> tuple[Call, Error]:
    call = partial(cannery.boxes_iou_bev, a, b, "xyxyxyxy")
    return call, overlap_error(partial(exact_quad_overlap, mode="iou"), a, b, False, CHECKED_PAIRS)
