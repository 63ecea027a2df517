"""In place of OpenPCDet's `iou3d_nms_utils`, and of its KITTI evaluator's `rotate_iou`."""

from typing import Any

import numpy as np
import torch

import cannery
from cannery.compat import _shared
from cannery.compat.mx_driving import boxes_iou_bev

__all__ = [
    "boxes_aligned_iou3d_gpu",
    "boxes_bev_iou_cpu",
    "boxes_iou3d_gpu",
    "boxes_iou_bev",
    "nms_gpu",
    "nms_normal_gpu",
    "paired_boxes_iou3d_gpu",
    "rotate_iou_gpu_eval",
]


def boxes_bev_iou_cpu(boxes_a: Any, boxes_b: Any) -> Any:
    """Takes tensors or numpy arrays. The result is of the kind of `boxes_b`."""
    iou = boxes_iou_bev(_tensor(boxes_a), _tensor(boxes_b))
    return iou.numpy() if isinstance(boxes_b, np.ndarray) else iou


@torch.no_grad()
def boxes_iou3d_gpu(boxes_a: torch.Tensor, boxes_b: torch.Tensor) -> torch.Tensor:
    return cannery.boxes_iou_3d(boxes_a, boxes_b, "xyzwhdr").float()


@torch.no_grad()
def paired_boxes_iou3d_gpu(boxes_a: torch.Tensor, boxes_b: torch.Tensor) -> torch.Tensor:
    return cannery.boxes_iou_3d(boxes_a, boxes_b, "xyzwhdr", aligned=True).float()


def boxes_aligned_iou3d_gpu(boxes_a: torch.Tensor, boxes_b: torch.Tensor) -> torch.Tensor:
    """One column."""
    return paired_boxes_iou3d_gpu(boxes_a, boxes_b).unsqueeze(-1)


def nms_gpu(
    boxes: torch.Tensor, scores: torch.Tensor, thresh: float, pre_maxsize: int | None = None, **kwargs: Any
) -> tuple[torch.Tensor, None]:
    """OpenPCDet passes its whole NMS configuration as `kwargs`, and nothing reads it."""
    return _shared.nms_of_best(boxes, scores, thresh, "xyzwhdr", pre_maxsize), None


def nms_normal_gpu(
    boxes: torch.Tensor, scores: torch.Tensor, thresh: float, **kwargs: Any
) -> tuple[torch.Tensor, None]:
    return nms_gpu(_shared.unturned(boxes), scores, thresh)


def rotate_iou_gpu_eval(
    boxes: np.ndarray, query_boxes: np.ndarray, criterion: int = -1, device_id: int = 0
) -> np.ndarray:
    """On the CPU. Criterion -1 is IoU, 0 divides by the query box's area, 1 by the box's; else the area."""
    a, b = _tensor(boxes), _tensor(query_boxes)
    if criterion == 0:
        result = _shared.overlap(b, a, "xywhr", mode="iof", clockwise=False).mT.contiguous()
    else:
        result = _shared.overlap(
            a, b, "xywhr", mode={-1: "iou", 1: "iof"}.get(criterion, "overlap"), clockwise=False
        )
    return result.float().numpy()


def _tensor(boxes: Any) -> torch.Tensor:
    # The copy takes any strides and byte order; float64 keeps map coordinates exact.
    if isinstance(boxes, np.ndarray):
        return torch.from_numpy(boxes.astype(np.result_type(boxes.dtype, np.float32), order="C"))
    return boxes
