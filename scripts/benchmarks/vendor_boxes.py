"""The box operators of Ascend/DrivingSDK, called as its torch bindings call them."""

import torch
from torch import Tensor

from benchmarks.foreign import CORES, ceil_div
from benchmarks.vendor import driving_sdk

VECTOR_OVERLAP = driving_sdk("boxes_overlap_bev", "BoxesOverlapBevV1")
SCALAR_OVERLAP = driving_sdk("boxes_overlap_bev", "BoxesOverlapBev")
NMS_MASK = driving_sdk("nms3d", "Nms3d")
NMS_SWEEP = driving_sdk("gather_nms3d_mask", "GatherNms3dMask")

TILE_COLUMNS = 64
_XYWHR, _XYZWHDR, _IOU = 1, 3, 1
_NMS_STEP = 16


def pairwise_iou(a: Tensor, b: Tensor) -> Tensor:
    """Of xyzwhdr boxes."""
    iou = torch.zeros(len(a), len(b))
    return VECTOR_OVERLAP(a, b, outputs=[iou], format_flag=_XYZWHDR, mode_flag=_IOU)[0]


def vector_tiles_a_core(rows: int, columns: int) -> int:
    return ceil_div(rows * ceil_div(columns, TILE_COLUMNS), CORES)


def aligned_iou(a: Tensor, b: Tensor) -> Tensor:
    """Of xywhr boxes."""
    return SCALAR_OVERLAP(
        a, b, outputs=[torch.zeros(len(a))], format_flag=_XYWHR, mode_flag=_IOU, aligned=True
    )[0]


def nms_pairs_of_busiest_core(count: int) -> int:
    """Each core fills some columns of a mask, and a column is compared with every box before it."""
    cores = min(ceil_div(count, _NMS_STEP), CORES)
    columns = ceil_div(count, cores * _NMS_STEP) * _NMS_STEP
    return max(sum(range(core * columns, min(count, (core + 1) * columns))) for core in range(cores))


def nms(boxes: Tensor, scores: Tensor, threshold: float) -> Tensor:
    """Of xyzwhdr boxes."""
    order, count = scores.argsort(descending=True, stable=True), len(boxes)
    mask = torch.empty(count, ceil_div(count, _NMS_STEP) * _NMS_STEP, dtype=torch.int16)
    NMS_MASK(boxes[order], outputs=[mask], threshold=threshold)
    keep, kept = NMS_SWEEP(mask, outputs=[torch.zeros(size, dtype=torch.int16) for size in (count, 1)])
    return order[keep[: int(kept)].long()]
