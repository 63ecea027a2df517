"""What several libraries do alike."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
import torch

from cannery._ops._boxes import widest_type
from cannery._ops.boxes_overlap import boxes_iou_3d, boxes_overlap_bev
from cannery._ops.nms_rotated import by_falling_score, nms_rotated
from cannery._options import checked_flag, checked_integer, require_choice
from cannery._tensors import require_real, require_tensor

_Call = TypeVar("_Call", bound=Callable[..., Any])


def flag(name: str, value: object) -> bool:
    """The peers also take 0 and 1."""
    return bool(value) if isinstance(value, int) and value in (0, 1) else checked_flag(name, value)


def flags(**values: object) -> dict[str, bool]:
    return {name: flag(name, value) for name, value in values.items()}


@torch.no_grad()
def overlap(a: torch.Tensor, b: torch.Tensor, box_format: str, **options: Any) -> torch.Tensor:
    """The peers' plain calls carry no gradient, and their callers rely on that."""
    return boxes_overlap_bev(a, b, box_format, **options)


def ratio(a: torch.Tensor, b: torch.Tensor, box_format: str, mode: str, **options: object) -> torch.Tensor:
    require_choice("mode", mode, ("iou", "iof"))
    return typed_like(overlap(a, b, box_format, mode=mode, **flags(**options)), a)


def quadrilateral_ratio(a: torch.Tensor, b: torch.Tensor, mode: str, aligned: bool) -> torch.Tensor:
    """In float64 on the CPU, which keeps thin and crossed shapes accurate."""
    for name, rows in (("boxes_a", a), ("boxes_b", b)):
        require_real(name, rows)
        if rows.shape[1:] != (8,):
            raise ValueError(f"{name} must have shape [N, 8], got {list(rows.shape)}")
    dtype = widest_type(a)
    return typed_like(ratio(a.to(dtype), b.to(dtype), "xyxyxyxy", mode, aligned=aligned), a)


def iou_3d(a: torch.Tensor, b: torch.Tensor, aligned: bool = False) -> torch.Tensor:
    """The exact value, with the peers' gradient: they take the footprints' overlap as a constant."""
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


def first_columns(name: str, boxes: torch.Tensor, count: int) -> torch.Tensor:
    """mmcv ignores further columns, such as a score, and takes `tensor([])` for no boxes."""
    require_tensor(name, boxes)
    return boxes.reshape(0, count) if boxes.shape == (0,) else boxes[..., :count]


def as_tensor(values: Any) -> Any:
    # The copy takes any strides and byte order; float64 keeps map coordinates exact.
    if isinstance(values, np.ndarray):
        return torch.from_numpy(values.astype(np.result_type(values.dtype, np.float32), order="C"))
    return values


def write_into(name: str, target: torch.Tensor, values: torch.Tensor) -> int:
    """Compiled extensions fill a tensor of the caller's, and return 1."""
    require_tensor(name, target)
    if target.shape != values.shape:
        raise ValueError(f"{name} must have shape {list(values.shape)}, got {list(target.shape)}")
    target.copy_(values)
    return 1


def former_names(**current_names: str) -> Callable[[_Call], _Call]:
    """Lets a call take the keywords that older configurations still use."""

    def decorate(call: _Call) -> _Call:
        @functools.wraps(call)
        def renaming(*args: Any, **kwargs: Any) -> Any:
            former = {current_names[name]: kwargs.pop(name) for name in current_names if name in kwargs}
            return call(*args, **kwargs, **former)

        return cast(_Call, renaming)

    return decorate


def typed_like(result: torch.Tensor, boxes: torch.Tensor) -> torch.Tensor:
    return result.to(boxes.dtype if boxes.is_floating_point() else torch.float32)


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


def pair(value: Any) -> tuple[Any, Any]:
    first, second = value if isinstance(value, (tuple, list)) else (value, value)
    return first, second
