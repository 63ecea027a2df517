"""In place of the rotated calls of `detectron2.layers`. Boxes are xywhr in degrees, counter-clockwise."""

import torch

import cannery
from cannery.compat import _shared

__all__ = ["batched_nms_rotated", "nms_rotated", "pairwise_iou_rotated"]


def pairwise_iou_rotated(boxes1: torch.Tensor, boxes2: torch.Tensor) -> torch.Tensor:
    return _shared.overlap(boxes1, boxes2, "xywhr", mode="iou", clockwise=False, degrees=True).float()


def nms_rotated(boxes: torch.Tensor, scores: torch.Tensor, iou_threshold: float) -> torch.Tensor:
    return batched_nms_rotated(boxes, scores, None, iou_threshold)


def batched_nms_rotated(
    boxes: torch.Tensor, scores: torch.Tensor, idxs: torch.Tensor | None, iou_threshold: float
) -> torch.Tensor:
    labels = _shared.integer_labels("idxs", idxs)
    return cannery.nms_rotated(
        boxes, scores, iou_threshold, "xywhr", labels=labels, clockwise=False, degrees=True
    )
