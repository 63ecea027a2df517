"""Checks and converts arguments in the forms that the other libraries take."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
import torch

from cannery._options import checked_flag
from cannery._tensors import require_real, require_tensor

_Call = TypeVar("_Call", bound=Callable[..., Any])


def flag(name: str, value: object) -> bool:
    """The originals also take 0 and 1."""
    return bool(value) if isinstance(value, int) and value in (0, 1) else checked_flag(name, value)


def flags(**values: object) -> dict[str, bool]:
    return {name: flag(name, value) for name, value in values.items()}


def first_columns(name: str, boxes: torch.Tensor, count: int) -> torch.Tensor:
    """mmcv ignores further columns, such as a score, and takes any empty list for no boxes."""
    require_tensor(name, boxes)
    if boxes.shape[:1] == (0,) and boxes.dim() <= 2:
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


def unturned(boxes: torch.Tensor, columns: int) -> torch.Tensor:
    require_matrix("boxes", boxes, columns)
    return torch.cat([boxes[..., :-1], torch.zeros_like(boxes[..., -1:])], dim=-1)


def integer_labels(name: str, labels: torch.Tensor | None) -> torch.Tensor | None:
    """The originals also take class numbers stored as floats."""
    if not (isinstance(labels, torch.Tensor) and labels.is_floating_point()):
        return labels
    whole = labels.to(torch.int64)
    if not torch.equal(whole.to(labels.dtype), labels):
        raise ValueError(f"{name} must be whole numbers")
    return whole


def pair(value: Any) -> tuple[Any, Any]:
    first, second = value if isinstance(value, (tuple, list)) else (value, value)
    return first, second
