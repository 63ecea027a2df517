"""The pairs of boxes that overlap, without the matrix of all pairs."""

from typing import Any

import torch
from torch import Tensor

from cannery._npu.graphs import refuse_capture
from cannery._operator import Operator
from cannery._ops._boxes import (
    MODES,
    SHAPE_FORMATS,
    Z_ORIGINS,
    checked_angles,
    checked_format,
    promoted_pair,
    result_type,
)
from cannery._ops._plane_order import argsort, pays_to_order, plane_order
from cannery._options import checked_flag, checked_float, require_choice
from cannery._runtime.torch_internals import leading_part, refuse_vmap, size_from

__all__ = ["overlapping_pairs"]

Pairs = tuple[Tensor, Tensor, Tensor]

_OPERATOR = Operator("overlapping_pairs")
_ENTRIES_PER_ROOM = 16  # As in op_host/overlapping_pairs.toml.


def overlapping_pairs(
    a: Tensor,
    b: Tensor,
    box_format: str | None = None,
    *,
    mode: str = "iou",
    threshold: float = 0.0,
    volume: bool = False,
    clockwise: bool = True,
    degrees: bool = False,
    z_origin: str = "center",
) -> Pairs:
    """The entries of `boxes_overlap_bev(a, b, ...)` above `threshold`, in O(M + N + pairs) memory.

    Args:
        a, b: boxes of shapes [M, K] and [N, K].
        mode: "iou", "iof" or "overlap".
        threshold: 0 or more. A box with a NaN or infinite value is in no pair.
        volume: measure as `boxes_overlap_3d` does.

    Returns:
        a_index and b_index (int64) and the values, with one element for each pair, by rising a_index and then
        b_index. There is no gradient. On the meta device, there are as many pairs as there can be.
    """
    given = a, b
    a, b = promoted_pair(a, b)
    for name, boxes in (("a", a), ("b", b)):
        if boxes.dim() != 2:
            raise ValueError(f"{name} must have shape [boxes, columns], got {list(boxes.shape)}")
    found_format = checked_format("a", a, box_format, SHAPE_FORMATS)
    require_choice("mode", mode, MODES)
    require_choice("z_origin", z_origin, Z_ORIGINS)
    threshold, volume = checked_float("threshold", threshold), checked_flag("volume", volume)
    attributes = (found_format, mode, threshold, *checked_angles(clockwise, degrees), volume, z_origin)

    refuse_capture(a, "overlapping_pairs must learn how many pairs there are, to size its results")
    refuse_vmap("overlapping_pairs", a, b)
    find = _find_in_plane_order if pays_to_order(a, b) else _find
    a_index, b_index, values = find(a.detach(), b.detach(), attributes)
    return a_index, b_index, values.to(result_type(*given))


def _find(a: Tensor, b: Tensor, attributes: tuple[Any, ...]) -> tuple[Tensor, ...]:
    def run(entries: Any) -> Any:
        size = (entries + _ENTRIES_PER_ROOM - 1) // _ENTRIES_PER_ROOM
        room = a.new_empty(size_from(size) if isinstance(size, Tensor) else size, dtype=torch.uint8)
        return _OPERATOR(a, b, room, *attributes)

    if torch.compiler.is_compiling() or torch.jit.is_tracing() or type(a) is not Tensor:
        # A graph cannot branch on the count, so it always counts first.
        count = run(0)[3]
        lists = run(count)[:3]
        return tuple(leading_part(each, count) for each in lists)

    most = len(a) * len(b)
    if a.is_meta:
        return tuple(each[:most] for each in run(most)[:3])
    # This is room enough for most scenes and anchors. More would cost time, as the operator pads the rest.
    shorter, longer = sorted((len(a), len(b)))
    *lists, count = run(min(most, 8 * shorter + longer // 2 + (1 << 15)))
    pairs, entries = int(count), len(lists[0])
    if pairs > entries:
        del lists
        lists, entries = run(pairs)[:3], pairs
    # A view would keep all the room alive.
    return tuple(each[:pairs] if 2 * pairs >= entries else each[:pairs].clone() for each in lists)


def _find_in_plane_order(a: Tensor, b: Tensor, attributes: tuple[Any, ...]) -> Pairs:
    a_order, b_order = plane_order(a), plane_order(b)
    a_index, b_index, values = _find(a.index_select(0, a_order), b.index_select(0, b_order), attributes)
    a_index, b_index = a_order.index_select(0, a_index), b_order.index_select(0, b_index)
    by_b = argsort(b_index)
    order = by_b.index_select(0, argsort(a_index.index_select(0, by_b)))
    return a_index.index_select(0, order), b_index.index_select(0, order), values.index_select(0, order)
