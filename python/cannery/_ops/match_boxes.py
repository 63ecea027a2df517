"""The best partner of each box, without the matrix of all pairs."""

from torch import Tensor

from cannery._operator import Operator
from cannery._ops._boxes import (
    MODES,
    broadcast_pair,
    checked_angles,
    checked_format,
    needs_flat_batch,
    promoted_pair,
    result_type,
)
from cannery._options import require_choice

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
    given = a, b
    a, b = broadcast_pair(*promoted_pair(a, b))
    require_choice("mode", mode, MODES)
    attributes = (checked_format("a", a, box_format), mode, *checked_angles(clockwise, degrees))
    if needs_flat_batch(a, b):
        matches = _OPERATOR(a.flatten(0, -3), b.flatten(0, -3), *attributes)
        matches = tuple(values.unflatten(0, a.shape[:-2]) for values in matches)
    else:
        matches = _OPERATOR(a, b, *attributes)
    a_best, a_index, b_best, b_index = matches
    dtype = result_type(*given)
    return a_best.to(dtype), a_index, b_best.to(dtype), b_index
