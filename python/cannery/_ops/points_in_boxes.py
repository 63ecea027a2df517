"""Which boxes hold which points."""

from torch import Tensor

from cannery._operator import Operator
from cannery._ops._points import run_on_points

__all__ = ["points_in_boxes"]

_OPERATOR = Operator("points_in_boxes")


def points_in_boxes(
    points: Tensor,
    boxes: Tensor,
    box_format: str | None = None,
    *,
    margin: float = 0.0,
    clockwise: bool = True,
    degrees: bool = False,
    z_origin: str = "center",
) -> Tensor:
    """Whether each box holds each point. Boxes that have a z are tested in 3-D, and others in 2-D.

    Args:
        points: [..., P, C], whose first columns are x, y and z. Further columns are ignored.
        boxes: [..., N, K]. The leading sizes broadcast. `box_format`, `clockwise`, `degrees` and `z_origin`
            are those of `boxes_overlap_3d`.
        margin: widens the footprint by this much on each side, or narrows it if negative.

    Returns:
        bool [..., P, N]. A point on a face is inside. A point or box that is not finite gives False.
    """
    return run_on_points(_OPERATOR, points, boxes, box_format, margin, clockwise, degrees, z_origin)
