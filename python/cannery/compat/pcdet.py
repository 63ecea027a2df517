"""In place of OpenPCDet's `iou3d_nms_utils`, its point tests, and its KITTI evaluator's `rotate_iou`."""

from typing import Any

import numpy as np
import torch

import cannery
from cannery.compat import _arguments, _shared
from cannery.compat import _pcdet_extension as iou3d_nms_cuda

__all__ = [
    "boxes_aligned_iou3d_gpu",
    "boxes_bev_iou_cpu",
    "boxes_iou3d_gpu",
    "boxes_iou_bev",
    "iou3d_nms_cuda",
    "nms_gpu",
    "nms_normal_gpu",
    "paired_boxes_iou3d_gpu",
    "points_in_boxes_cpu",
    "points_in_boxes_gpu",
    "rotate_iou_gpu_eval",
]


def boxes_iou_bev(boxes_a: torch.Tensor, boxes_b: torch.Tensor) -> torch.Tensor:
    return _shared.overlap(boxes_a, boxes_b, "xyzwhdr", mode="iou").float()


def boxes_bev_iou_cpu(boxes_a: Any, boxes_b: Any) -> Any:
    """Takes tensors or numpy arrays. The result is of the kind of `boxes_b`."""
    iou = boxes_iou_bev(_arguments.as_tensor("boxes_a", boxes_a), _arguments.as_tensor("boxes_b", boxes_b))
    return iou.numpy() if isinstance(boxes_b, np.ndarray) else iou


def boxes_iou3d_gpu(boxes_a: torch.Tensor, boxes_b: torch.Tensor) -> torch.Tensor:
    return _shared.iou_3d(boxes_a, boxes_b).float()


def paired_boxes_iou3d_gpu(boxes_a: torch.Tensor, boxes_b: torch.Tensor) -> torch.Tensor:
    return _shared.iou_3d(boxes_a, boxes_b, aligned=True).float()


def boxes_aligned_iou3d_gpu(boxes_a: torch.Tensor, boxes_b: torch.Tensor) -> torch.Tensor:
    """One column."""
    return paired_boxes_iou3d_gpu(boxes_a, boxes_b).unsqueeze(-1)


def nms_gpu(
    boxes: torch.Tensor, scores: torch.Tensor, thresh: float, pre_maxsize: int | None = None, **kwargs: Any
) -> tuple[torch.Tensor, None]:
    """OpenPCDet passes its whole NMS configuration as `kwargs`, and then cuts the result to NMS_POST_MAXSIZE.

    So this stops there. It also passes `post_max_size`, but never cuts to that.
    """
    limit = kwargs.get("NMS_POST_MAXSIZE")
    max_keep = limit if isinstance(limit, int) and limit >= 0 else None
    return _shared.nms_of_best(boxes, scores, thresh, "xyzwhdr", pre_maxsize, max_keep=max_keep), None


def nms_normal_gpu(
    boxes: torch.Tensor, scores: torch.Tensor, thresh: float, **kwargs: Any
) -> tuple[torch.Tensor, None]:
    return nms_gpu(
        _arguments.unturned(boxes, 7), scores, thresh, NMS_POST_MAXSIZE=kwargs.get("NMS_POST_MAXSIZE")
    )


def points_in_boxes_gpu(points: torch.Tensor, boxes: torch.Tensor) -> torch.Tensor:
    """[B, M, 3] and [B, T, 7] give int32 [B, M]: the first box that holds each point, or -1."""
    return cannery.locate_points(points, boxes, "xyzwhdr", margin=1e-5).int()


def points_in_boxes_cpu(points: Any, boxes: Any) -> Any:
    """[M, 3] and [T, 7] give int32 [T, M], of the kind of `boxes`. Footprints are 1 cm wider on each side."""
    tensors = _arguments.as_tensor("points", points), _arguments.as_tensor("boxes", boxes)
    inside = cannery.points_in_boxes(*tensors, "xyzwhdr", margin=1e-2)
    by_box = inside.mT.to(torch.int32, memory_format=torch.contiguous_format)
    return by_box.numpy() if isinstance(boxes, np.ndarray) else by_box


def rotate_iou_gpu_eval(
    boxes: np.ndarray, query_boxes: np.ndarray, criterion: int = -1, device_id: int = 0
) -> np.ndarray:
    """On the CPU. Criterion -1 is IoU, 0 divides by the query box's area, 1 by the box's; else the area."""
    a, b = _arguments.as_tensor("boxes", boxes), _arguments.as_tensor("query_boxes", query_boxes)
    if len(a) == 0 or len(b) == 0:  # A frame without objects may have any number of columns.
        return np.zeros((len(a), len(b)), np.float32)
    if criterion == 0:
        result = _shared.overlap(b, a, "xywhr", mode="iof", clockwise=False).mT.contiguous()
    else:
        mode = "iou" if criterion == -1 else "iof" if criterion == 1 else "overlap"
        result = _shared.overlap(a, b, "xywhr", mode=mode, clockwise=False)
    return result.float().numpy()
