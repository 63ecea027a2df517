"""The first step of voxelisation: the cell that each point lies in."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from cannery._operator import Operator
from cannery._options import checked_float
from cannery._tensors import require_real

__all__: list[str] = []

_OPERATOR = Operator("point_cells")
_MAX_COLUMNS, _MAX_KEYED_CELLS = 8, 2**30  # As in op_host/point_cells.toml.


def point_cells(
    points: Tensor, voxel_size: Sequence[float], point_range: Sequence[float]
) -> tuple[Tensor, Tensor | None]:
    """int32 [3, N] as z, y and x, and floats that sort the points by cell, or None for a large grid.

    A point outside the grid gets -1 and infinity.
    """
    require_real("points", points)
    if points.dim() != 2 or points.shape[1] < 3:
        raise ValueError(
            f"points must have shape [points, columns] and start with x, y, z, got {list(points.shape)}"
        )
    size, limits = _numbers("voxel_size", voxel_size), _numbers("point_range", point_range)
    coordinates = points[:, :3] if points.shape[1] > _MAX_COLUMNS else points
    cells, keys = _OPERATOR(coordinates.detach().to(torch.float32), size, limits)
    return cells, keys if _has_keys(size, limits[:3], limits[3:]) else None


def _has_keys(size: list[float], lows: list[float], highs: list[float]) -> bool:
    """Whether the grid is surely small enough for the operator to give each cell a key of its own."""
    # Rounding the bounds to float32 can lengthen an axis, and rounding to whole cells can add one.
    longest = [
        high - low + 2**-22 * (abs(low) + abs(high)) + step
        for low, high, step in zip(lows, highs, size, strict=True)
    ]
    return math.prod(longest) <= _MAX_KEYED_CELLS * math.prod(size)


def _numbers(name: str, values: Any) -> list[float]:
    values = values.tolist() if hasattr(values, "tolist") else values
    if not isinstance(values, (list, tuple)):
        raise TypeError(f"{name} must be a list of numbers, got {type(values).__name__}")
    return [checked_float(name, value, "a list of numbers") for value in values]
