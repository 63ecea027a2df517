"""How many answers of the point calls and of overlapping_pairs are wrong, for both benchmark tables."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
import torch
from torch import Tensor

from reference.box_oracle import exact_overlap
from reference.point_oracle import excess, wrong_locations, wrong_pairs
from reference.point_workloads import Scene

CHECKED_PAIRS = 2_000_000  # the oracle is slow, so it checks evenly spread points of a larger scene
CHECKED_ROWS = 2000


def point_error(scene: Scene) -> Callable[[Tensor], float]:
    """Takes a matrix [P, N] or the boxes' indices [P]."""
    points, boxes, box_format = scene
    some = slice(None, None, max(1, len(points) * len(boxes) // CHECKED_PAIRS) | 1)
    exact = excess(points[some], boxes, box_format)

    def error(result: Tensor) -> float:
        if result.dim() == 1:
            return wrong_locations(result[some], exact)
        return wrong_pairs(result[some].bool(), exact)

    return error


def polygons(boxes: Tensor) -> Any:
    """`xywhr` boxes for shapely."""
    x, y, width, height, angle = boxes.double().numpy().T[..., None]
    local = width * np.array([-0.5, 0.5, 0.5, -0.5]) + 1j * height * np.array([-0.5, -0.5, 0.5, 0.5])
    corners = x + 1j * y + local * np.exp(1j * angle)
    return shapely.polygons(np.stack([corners.real, corners.imag], -1))


def pairs_error(a: Tensor, b: Tensor) -> Callable[[Any], float]:
    """The worst error of the IoU on evenly spread rows, where a pair that is not listed counts as 0."""
    step = max(1, len(a) // CHECKED_ROWS) | 1
    rows, columns = torch.from_numpy(shapely.STRtree(polygons(b)).query(polygons(a[::step])))
    exact = exact_overlap(a[::step][rows], b[columns], "xywhr", mode="iou", aligned=True)

    def error(pairs: tuple[Tensor, Tensor, Tensor]) -> float:
        a_index, b_index, values = pairs
        if not ((a_index * len(b) + b_index).diff() > 0).all():
            return np.inf
        some = a_index % step == 0
        keys = torch.cat([rows * step * len(b) + columns, (a_index * len(b) + b_index)[some]])
        differences = np.concatenate([exact, -values[some].double().numpy()])
        return np.abs(np.bincount(np.unique(keys, return_inverse=True)[1], differences)).max()

    return error
