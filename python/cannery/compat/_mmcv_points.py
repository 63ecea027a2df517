"""mmcv's tests of points. z is the bottom of a box, and a point on a side is outside."""

import math

import torch
from torch import Tensor

import cannery
from cannery._ops._boxes import computed_type
from cannery.compat import _arguments


def points_in_boxes_part(points: Tensor, boxes: Tensor) -> Tensor:
    """[B, M, 3] and [B, T, 7] give int32 [B, M]: the first box that holds each point, or -1."""
    return cannery.locate_points(points, _without_sides(boxes), "xyzwhdr", z_origin="bottom").int()


def points_in_boxes_all(points: Tensor, boxes: Tensor) -> Tensor:
    """[B, M, 3] and [B, T, 7] give int32 [B, M, T]."""
    return cannery.points_in_boxes(points, _without_sides(boxes), "xyzwhdr", z_origin="bottom").int()


points_in_boxes_cpu = points_in_boxes_all


def _without_sides(boxes: Tensor) -> Tensor:
    """Narrows each footprint by one rounding step. One of no area, such as padding, then holds nothing."""
    _arguments.require_columns("boxes", boxes, 7)
    boxes = boxes.detach().to(computed_type(boxes))
    sides = boxes[..., 3:5]
    narrowed = torch.where(sides > 0, sides * (1 - torch.finfo(boxes.dtype).eps), math.nan)
    return torch.cat([boxes[..., :3], narrowed, boxes[..., 5:]], dim=-1)


def points_in_polygons(points: Tensor, polygons: Tensor) -> Tensor:
    """[P, 2] and [T, 8] give float32 [P, T]. Made of ordinary torch calls on the tensors' device."""
    _arguments.require_matrix("points", points, 2)
    _arguments.require_matrix("polygons", polygons, 8)
    dtype = computed_type(points, polygons)
    x, y = points.detach().to(dtype).unsqueeze(-1).unbind(1)
    corners = polygons.detach().to(dtype).T
    inside = points.new_zeros(len(points), len(polygons), dtype=torch.bool)
    on_edge = inside.clone()
    for first in range(0, 8, 2):
        x0, y0 = corners[first - 2] - x, corners[first - 1] - y
        x1, y1 = corners[first] - x, corners[first + 1] - y
        cross = x0 * y1 - x1 * y0
        on_edge |= (cross == 0) & (x0 * x1 + y0 * y1 <= 0)
        # A ray from the point towards +x crosses an odd number of edges if the point is inside.
        inside ^= ((y0 > 0) != (y1 > 0)) & ((cross > 0) == (y1 > 0))
    return (inside & ~on_edge).float()
