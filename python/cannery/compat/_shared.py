"""What several libraries do alike."""

from typing import Any

import torch

from cannery._ops._boxes import QUADRILATERALS, widest_type
from cannery._ops.boxes_overlap import boxes_overlap_bev
from cannery._ops.nms_rotated import by_falling_score, nms_rotated
from cannery._options import checked_flag, checked_integer, require_choice
from cannery._tensors import require_real, require_tensor


def flag(name: str, value: object) -> bool:
    """The peers also take 0 and 1."""
    return bool(value) if isinstance(value, int) and value in (0, 1) else checked_flag(name, value)


def flags(**values: object) -> dict[str, bool]:
    return {name: flag(name, value) for name, value in values.items()}


@torch.no_grad()
def overlap(a: torch.Tensor, b: torch.Tensor, box_format: str, **options: Any) -> torch.Tensor:
    """The peers' plain calls carry no gradient, and their callers rely on that."""
    return boxes_overlap_bev(a, b, box_format, **options)


def ratio(a: torch.Tensor, b: torch.Tensor, mode: str, aligned: bool, clockwise: bool) -> torch.Tensor:
    require_choice("mode", mode, ("iou", "iof"))
    return overlap(a, b, "xywhr", mode=mode, **flags(aligned=aligned, clockwise=clockwise))


def quadrilateral_ratio(a: torch.Tensor, b: torch.Tensor, mode: str, aligned: bool) -> torch.Tensor:
    require_choice("mode", mode, ("iou", "iof"))
    for name, rows in (("boxes_a", a), ("boxes_b", b)):
        require_real(name, rows)
        if rows.dim() != 2 or rows.shape[1] != 8:
            raise ValueError(f"{name} must have shape [N, 8], got {list(rows.shape)}")
    dtype = widest_type(a)
    return overlap(a.to(dtype), b.to(dtype), QUADRILATERALS, mode=mode, **flags(aligned=aligned)).float()


def typed_like(result: torch.Tensor, boxes: torch.Tensor) -> torch.Tensor:
    return result.to(boxes.dtype) if boxes.is_floating_point() else result


def unturned(boxes: torch.Tensor) -> torch.Tensor:
    require_tensor("boxes", boxes)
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
    require_tensor("boxes", boxes)
    require_tensor("scores", scores)
    # Scores that do not fit the boxes are for nms_rotated to refuse.
    if best is None or scores.shape != boxes.shape[:1]:
        return nms_rotated(boxes, scores, threshold, box_format, **options)
    count = checked_integer("pre_maxsize", best, "an integer or None")
    order = by_falling_score(scores)[:count]
    return order[nms_rotated(boxes[order], scores.index_select(0, order), threshold, box_format, **options)]


def integer_labels(name: str, labels: torch.Tensor | None) -> torch.Tensor | None:
    """The peers also take class numbers stored as floats."""
    if not (isinstance(labels, torch.Tensor) and labels.is_floating_point()):
        return labels
    whole = labels.to(torch.int64)
    if not torch.equal(whole.to(labels.dtype), labels):
        raise ValueError(f"{name} must be whole numbers")
    return whole
