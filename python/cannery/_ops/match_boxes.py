"""The best partner of each box, without the matrix of all pairs."""

from torch import Tensor

from cannery._arguments import require_choice
from cannery._boxes import MODES, checked_format, promoted_pair
from cannery._operator import Operator

__all__ = ["match_boxes"]

_OPERATOR = Operator("match_boxes")


def match_boxes(
    a: Tensor,
    b: Tensor,
    box_format: str | None = None,
    *,
    mode: str = "iou",
    clockwise: bool = True,
    degrees: bool = False,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """`max` over each axis of `boxes_overlap_bev(a, b, ...)`, in O(M + N) memory.

    Returns:
        a_best and a_index of shape [..., M], then b_best and b_index of shape [..., N]. Indices are int64 and
        point into the other list. Ties go to the lowest index, and NaN wins, as in `torch.max`. Where the
        other list is empty, best is 0 and index is -1. There is no gradient.
    """
    a, b = promoted_pair(a, b)
    found_format = checked_format("a", a, box_format, clockwise, degrees)
    require_choice("mode", mode, MODES)
    return _OPERATOR(a, b, found_format, mode, clockwise, degrees)
