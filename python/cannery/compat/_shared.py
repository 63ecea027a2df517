"""What several libraries do alike."""

from typing import Any

import torch

from cannery._arguments import require_choice
from cannery._ops.boxes_overlap import boxes_overlap_bev
from cannery._ops.nms_rotated import nms_rotated


@torch.no_grad()
def overlap(a: torch.Tensor, b: torch.Tensor, box_format: str, **options: Any) -> torch.Tensor:
    """The peers' plain calls carry no gradient, and their callers rely on that."""
    return boxes_overlap_bev(a, b, box_format, **options)


def ratio(a: torch.Tensor, b: torch.Tensor, mode: str, aligned: bool, clockwise: bool) -> torch.Tensor:
    require_choice("mode", mode, ("iou", "iof"))
    return overlap(a, b, "xywhr", mode=mode, aligned=aligned, clockwise=clockwise)


def typed_like(result: torch.Tensor, boxes: torch.Tensor) -> torch.Tensor:
    return result.to(boxes.dtype) if boxes.is_floating_point() else result


def unturned(boxes: torch.Tensor) -> torch.Tensor:
    return torch.cat([boxes[..., :-1], torch.zeros_like(boxes[..., -1:])], dim=-1)


def nms_of_best(
    boxes: torch.Tensor,
    scores: torch.Tensor,
    threshold: float,
    box_format: str,
    best: int | None,
    **options: Any,
) -> torch.Tensor:
    """NMS among the `best` highest scores, or among all."""
    # Scores that do not fit the boxes are for nms_rotated to refuse.
    if best is None or scores.shape != boxes.shape[:1]:
        return nms_rotated(boxes, scores, threshold, box_format, **options)
    order = scores.sort(descending=True, stable=True).indices[:best]
    return order[nms_rotated(boxes[order], scores[order], threshold, box_format, **options)]


def integer_labels(name: str, labels: torch.Tensor | None) -> torch.Tensor | None:
    """The peers also take class numbers stored as floats."""
    if labels is None or not labels.is_floating_point():
        return labels
    whole = labels.to(torch.int64)
    if not torch.equal(whole.to(labels.dtype), labels):
        raise ValueError(f"{name} must be whole numbers")
    return whole
