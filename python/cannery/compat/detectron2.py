"""In place of the rotated calls of `detectron2.layers`. Boxes are xywhr in degrees, counter-clockwise.

detectron2 scripts its models. TorchScript cannot compile cannery's Python, so it reaches that through
an operator.
"""

import torch

import cannery
from cannery.compat import _arguments, _shared

__all__ = ["batched_nms_rotated", "nms_rotated", "pairwise_iou_rotated"]


def pairwise_iou_rotated(boxes1: torch.Tensor, boxes2: torch.Tensor) -> torch.Tensor:
    if torch.jit.is_scripting():
        return torch.ops.cannery_detectron2.pairwise_iou_rotated(boxes1, boxes2)
    else:
        return _shared.overlap(boxes1, boxes2, "xywhr", mode="iou", clockwise=False, degrees=True).float()


def nms_rotated(boxes: torch.Tensor, scores: torch.Tensor, iou_threshold: float) -> torch.Tensor:
    return batched_nms_rotated(boxes, scores, None, iou_threshold)


def batched_nms_rotated(
    boxes: torch.Tensor, scores: torch.Tensor, idxs: torch.Tensor | None, iou_threshold: float
) -> torch.Tensor:
    if torch.jit.is_scripting():
        return torch.ops.cannery_detectron2.batched_nms_rotated(boxes, scores, idxs, iou_threshold)
    else:
        labels = _arguments.integer_labels("idxs", idxs)
        return cannery.nms_rotated(
            boxes, scores, iou_threshold, "xywhr", labels=labels, clockwise=False, degrees=True
        )


_library = torch.library.Library("cannery_detectron2", "DEF")
for _call in (pairwise_iou_rotated, batched_nms_rotated):
    _library.define(_call.__name__ + torch.library.infer_schema(_call, mutates_args=()))
    _library.impl(_call.__name__, _call, "CompositeImplicitAutograd")
