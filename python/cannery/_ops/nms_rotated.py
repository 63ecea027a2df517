"""Non-maximum suppression of rotated boxes."""

import sys

import torch
from torch import Tensor

from cannery._npu.graphs import refuse_capture
from cannery._operator import Operator, in_onnx_export
from cannery._ops._boxes import checked_angles, checked_format, computed_type
from cannery._options import checked_integer, checked_number
from cannery._runtime.torch_internals import leading_part
from cannery._tensors import require_real, require_tensor

__all__ = ["nms_rotated"]

_OPERATOR = Operator("nms_rotated")
_NO_LIMIT = -1


def nms_rotated(
    boxes: Tensor,
    scores: Tensor,
    iou_threshold: float,
    box_format: str | None = None,
    *,
    labels: Tensor | None = None,
    max_keep: int | None = None,
    clockwise: bool = True,
    degrees: bool = False,
) -> Tensor:
    """Goes through the boxes by falling score, and drops each that overlaps a kept one too much.

    Args:
        boxes: [N, K]. `box_format`, `clockwise` and `degrees` are those of `boxes_overlap_bev`.
        scores: [N]. Equal scores go by rising index; NaN comes first, as in `torch.sort`.
        iou_threshold: a box is dropped when the IoU of the footprints is greater than this. A box with a
            NaN or infinite value is kept and drops no other.
        labels: [N] integers. Boxes of different labels never drop each other.
        max_keep: stop after so many boxes.

    Returns:
        The int64 indices of the kept boxes, by falling score. On the meta device, as many as there can be.
    """
    require_real("boxes", boxes)
    found_format = checked_format("boxes", boxes, box_format)
    angles = checked_angles(clockwise, degrees)
    if boxes.dim() != 2:
        raise ValueError(f"boxes must have shape [boxes, columns], got {list(boxes.shape)}")
    require_real("scores", scores)
    _require_one_per_box("scores", scores, boxes)
    if labels is not None:
        require_tensor("labels", labels)
        _require_one_per_box("labels", labels, boxes)
        if labels.dtype.is_floating_point or labels.dtype.is_complex:
            raise TypeError(f"labels must hold integers, got {labels.dtype}")
    threshold, limit = float(checked_number("iou_threshold", iou_threshold)), _checked_limit(max_keep)

    refuse_capture(boxes, "nms_rotated must learn how many boxes it kept, to size its result")
    order = by_falling_score(scores)
    ranked_boxes = boxes.detach().to(computed_type(boxes)).index_select(0, order)
    ranked_labels = None if labels is None else labels.to(torch.int64).index_select(0, order)
    keep, count = _OPERATOR(ranked_boxes, ranked_labels, threshold, found_format, limit, *angles)
    if keep.is_meta:
        return keep if limit == _NO_LIMIT else keep[:limit]
    return order.index_select(0, leading_part(keep, count))


def by_falling_score(scores: Tensor) -> Tensor:
    scores = scores.detach()
    if scores.is_floating_point() and scores.dtype.itemsize == 1:
        scores = scores.float()  # torch cannot sort float8.
    if in_onnx_export():
        # No exporter knows the stable sort. The plain one becomes TopK, which ONNX defines as stable.
        return torch.sort(scores, descending=True).indices
    return torch.sort(scores, descending=True, stable=True).indices


def _require_one_per_box(name: str, values: Tensor, boxes: Tensor) -> None:
    if values.shape != boxes.shape[:1]:
        raise ValueError(f"{name} must have shape [{len(boxes)}], one for each box, got {list(values.shape)}")
    if values.device != boxes.device:
        raise ValueError(f"{name} must be on {boxes.device} like boxes, got {values.device}")


def _checked_limit(max_keep: object) -> int:
    if max_keep is None:
        return _NO_LIMIT
    limit = checked_integer("max_keep", max_keep, "an integer or None")
    if limit < 0:
        raise ValueError(f"max_keep must be 0 or more, or None for no limit, got {limit}")
    return min(limit, sys.maxsize)
