"""Points in boxes, in extended precision or float64. It shares nothing with the kernels."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from reference.box_oracle import as_solids, widened

# Only a point within this share of the box's half sides, summed, may be inside although it lies outside.
TOLERANCE = {torch.float32: 1.2e-6, torch.float64: 3e-15}


def excess(
    points: Tensor,
    boxes: Tensor,
    box_format: str,
    margin: float = 0.0,
    precision: Any = np.float64,
    **options: Any,
) -> Tensor:
    """[..., P, N]: how far each point lies outside each box, as a share of its summed half sides.

    It is 0 on a face, negative inside, and infinite if the point or the box is not finite.
    """
    has_z = "z" in box_format
    at = widened(points).astype(precision)[..., :, None, : 2 + has_z]
    with np.errstate(all="ignore"):
        solids = as_solids(widened(boxes)[..., None, :, :], box_format, volume=has_z, **options)
        centre, sides, bottom, top = (np.asarray(field, precision) for field in solids[:2] + solids[3:])
        cos, sin = np.cos(solids.angle).astype(precision), np.sin(solids.angle).astype(precision)
        x, y = np.moveaxis(at[..., :2] - centre, -1, 0)
        half = sides / 2 + margin
        outside = np.maximum(abs(x * cos + y * sin) - half[..., 0], abs(y * cos - x * sin) - half[..., 1])
        scale = abs(half).sum(-1) + np.finfo(np.float32).tiny
        share = outside / scale
        if has_z:
            above = np.maximum(bottom - at[..., 2], at[..., 2] - top)
            share = np.maximum(share, above / (top - bottom + np.finfo(np.float32).tiny))
    finite = np.isfinite(at).all(-1) & solids.is_finite()
    return torch.from_numpy(np.where(finite, share, np.inf).astype(np.float64))


def wrong_pairs(inside: Tensor, excess: Tensor, dtype: torch.dtype = torch.float32) -> int:
    """How many answers of `points_in_boxes` are wrong."""
    return int(torch.where(inside, excess > TOLERANCE[dtype], excess <= 0).sum())


def wrong_locations(index: Tensor, excess: Tensor, dtype: torch.dtype = torch.float32) -> int:
    """How many answers of `locate_points` name a box that is wrong, or pass over one that is right."""
    boxes = torch.arange(excess.shape[-1])
    named = index[..., None] == boxes
    passed = (boxes < index[..., None]) | (index[..., None] == -1)
    wrong = (named & (excess > TOLERANCE[dtype])) | (passed & (excess <= 0))
    return int((wrong.any(-1) | (index < -1) | (index >= len(boxes))).sum())
