"""The box that holds each point, without the matrix of all pairs."""

from torch import Tensor

from cannery._operator import Operator
from cannery._ops._points import run_on_points

__all__ = ["locate_points"]

_OPERATOR = Operator("locate_points")


def locate_points(
    points: Tensor,
    boxes: Tensor,
    box_format: str | None = None,
    *,
    margin: float = 0.0,
    clockwise: bool = True,
    degrees: bool = False,
    z_origin: str = "center",
) -> Tensor:
    """The first True of each row of `points_in_boxes`, which has the same arguments, in O(P + N) memory.

    Returns:
        int64 [..., P]: the lowest index of a box that holds the point, or -1 if none does.
    """
    return run_on_points(_OPERATOR, points, boxes, box_format, margin, clockwise, degrees, z_origin)
