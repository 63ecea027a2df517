"""The overlap and NMS calls that several libraries have in common."""

from typing import Any

import torch

from cannery._ops._boxes import FORMAT_COLUMNS, computed_type, widest_type
from cannery._ops.boxes_overlap import boxes_iou_3d, boxes_overlap_bev
from cannery._ops.nms_rotated import by_falling_score, checked_scores, nms_rotated
from cannery._options import checked_integer, require_choice
from cannery.compat._arguments import flags, require_matrix


@torch.no_grad()
def overlap(a: torch.Tensor, b: torch.Tensor, box_format: str, **options: Any) -> torch.Tensor:
    """The originals' plain calls carry no gradient, and their callers rely on that."""
    return boxes_overlap_bev(a, b, box_format, **options)


def ratio(a: torch.Tensor, b: torch.Tensor, box_format: str, mode: str, **options: object) -> torch.Tensor:
    require_choice("mode", mode, ("iou", "iof"))
    return typed_like(overlap(a, b, box_format, mode=mode, **flags(**options)), a)


def quadrilateral_ratio(a: torch.Tensor, b: torch.Tensor, mode: str, aligned: bool) -> torch.Tensor:
    """In float64 on the CPU, which keeps thin and crossed shapes accurate."""
    require_matrix("boxes_a", a, 8)
    require_matrix("boxes_b", b, 8)
    dtype = widest_type(a)
    return typed_like(ratio(a.to(dtype), b.to(dtype), "xyxyxyxy", mode, aligned=aligned), a)


def iou_3d(a: torch.Tensor, b: torch.Tensor, aligned: bool = False) -> torch.Tensor:
    """The exact value, with the originals' gradient: they take the footprints' overlap as a constant."""
    with torch.no_grad():
        exact = boxes_iou_3d(a, b, "xyzwhdr", aligned=aligned)
    if not (torch.is_grad_enabled() and (a.requires_grad or b.requires_grad)):
        return exact
    shared_area = overlap(a, b, "xyzwhdr", aligned=aligned)
    a, b = a.to(exact.dtype), b.to(exact.dtype)
    if not aligned:
        a, b = a.unsqueeze(-2), b.unsqueeze(-3)
    top = torch.minimum(a[..., 2] + a[..., 5] / 2, b[..., 2] + b[..., 5] / 2)
    bottom = torch.maximum(a[..., 2] - a[..., 5] / 2, b[..., 2] - b[..., 5] / 2)
    shared = shared_area * (top - bottom).relu()
    iou = shared / (a[..., 3:6].prod(-1) + b[..., 3:6].prod(-1) - shared).clamp(min=1e-6)
    return exact + (iou - iou.detach())


def typed_like(result: torch.Tensor, boxes: torch.Tensor) -> torch.Tensor:
    return result.to(boxes.dtype if boxes.is_floating_point() else torch.float32)


def nms_of_best(
    boxes: torch.Tensor,
    scores: torch.Tensor,
    threshold: float,
    box_format: str,
    best: int | None,
    **options: Any,
) -> torch.Tensor:
    """NMS among the `best` highest scores, or among all."""
    require_matrix("boxes", boxes, FORMAT_COLUMNS[box_format])
    if best is None:
        return nms_rotated(boxes, scores, threshold, box_format, **options)
    count = checked_integer("pre_maxsize", best, "an integer or None")
    order = by_falling_score(checked_scores(scores, boxes))[:count]
    # The best boxes are in order already, and equal scores go by rising index.
    equal_scores = torch.zeros(len(order), device=order.device)
    best_boxes = boxes.to(computed_type(boxes))[order]
    return order[nms_rotated(best_boxes, equal_scores, threshold, box_format, **options)]
