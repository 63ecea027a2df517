"""The best partner of each box, without the matrix of all pairs."""

from torch import Tensor

from cannery._operator import Operator
from cannery._ops._boxes import (
    MODES,
    SHAPE_FORMATS,
    Z_ORIGINS,
    broadcast_pair,
    checked_angles,
    checked_format,
    promoted_pair,
    result_type,
    run_on_batches,
)
from cannery._ops._labels import checked_labels
from cannery._ops._released import keep_released_overload
from cannery._options import checked_flag, require_choice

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
    a_labels: Tensor | None = None,
    b_labels: Tensor | None = None,
    volume: bool = False,
    z_origin: str = "center",
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """`max` over each axis of `boxes_overlap_bev(a, b, ...)`, in O(M + N) memory.

    Args:
        a_labels: [..., M] integers, given together with `b_labels` [..., N]. A pair of unequal labels counts
            as 0.
        volume: measure as `boxes_overlap_3d` does, with its `z_origin`.

    Returns:
        a_best and a_index of shape [..., M], then b_best and b_index of shape [..., N]. Indices are int64 and
        point into the other list. Ties go to the lowest index, and NaN wins, as in `torch.max`. Where the
        other list is empty, best is 0 and index is -1. There is no gradient.
    """
    given = a, b
    a, b = broadcast_pair(*promoted_pair(a, b))
    require_choice("mode", mode, MODES)
    require_choice("z_origin", z_origin, Z_ORIGINS)
    options = (mode, *checked_angles(clockwise, degrees), checked_flag("volume", volume), z_origin)
    attributes = (checked_format("a", a, box_format, SHAPE_FORMATS), *options)
    a_labels = checked_labels("a_labels", a_labels, "a", given[0])
    b_labels = checked_labels("b_labels", b_labels, "b", given[1])
    labels = [
        None if each is None else each.expand(boxes.shape[:-1])
        for each, boxes in ((a_labels, a), (b_labels, b))
    ]
    a_best, a_index, b_best, b_index = run_on_batches(_OPERATOR, a, b, *labels, *attributes)
    dtype = result_type(*given)
    return a_best.to(dtype), a_index, b_best.to(dtype), b_index


keep_released_overload(
    "match_boxes(Tensor a, Tensor b, str box_format, str mode, bool clockwise, bool degrees) "
    "-> (Tensor, Tensor, Tensor, Tensor)",
    lambda a, b, *attributes: _OPERATOR(a, b, None, None, *attributes),
)
