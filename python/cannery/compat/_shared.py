"""What several libraries do alike."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
import torch

from cannery._ops._boxes import FORMAT_COLUMNS, widest_type
from cannery._ops.boxes_overlap import boxes_iou_3d, boxes_overlap_bev
from cannery._ops.nms_rotated import by_falling_score, checked_scores, nms_rotated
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
    require_matrix("boxes_a", a, 8)
    require_matrix("boxes_b", b, 8)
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
    if boxes.shape == (0,):
        return boxes.reshape(0, count)
    if boxes.dim() < 2 or boxes.shape[-1] < count:
        raise ValueError(f"{name} must have rows of {count} columns, got shape {list(boxes.shape)}")
    return boxes[..., :count]


def require_columns(name: str, rows: torch.Tensor, count: int) -> None:
    require_real(name, rows)
    if rows.dim() < 2 or rows.shape[-1] != count:
        raise ValueError(f"{name} must have shape [..., N, {count}], got {list(rows.shape)}")


def require_matrix(name: str, rows: torch.Tensor, columns: int) -> None:
    require_real(name, rows)
    if rows.shape[1:] != (columns,):
        raise ValueError(f"{name} must have shape [N, {columns}], got {list(rows.shape)}")


def as_tensor(name: str, values: Any) -> torch.Tensor:
    """For the calls that take NumPy arrays too."""
    if not isinstance(values, np.ndarray):
        require_real(name, values)
        return cast(torch.Tensor, values)
    if values.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold floats or integers, got {values.dtype}")
    # The copy takes any strides and byte order; float64 keeps map coordinates exact.
    return torch.from_numpy(values.astype(np.result_type(values.dtype, np.float32), order="C"))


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


def unturned(boxes: torch.Tensor, columns: int) -> torch.Tensor:
    require_matrix("boxes", boxes, columns)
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
    require_matrix("boxes", boxes, FORMAT_COLUMNS[box_format])
    if best is None:
        return nms_rotated(boxes, scores, threshold, box_format, **options)
    count = checked_integer("pre_maxsize", best, "an integer or None")
    order = by_falling_score(checked_scores(scores, boxes))[: max(-len(boxes), min(count, len(boxes)))]
    # The best boxes are in order already, and equal scores go by rising index.
    equal_scores = torch.zeros(len(order), device=order.device)
    return order[nms_rotated(boxes[order], equal_scores, threshold, box_format, **options)]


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
