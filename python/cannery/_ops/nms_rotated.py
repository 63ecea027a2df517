"""Non-maximum suppression of rotated boxes."""

import math
import sys
from typing import Any

import torch
from torch import Tensor

from cannery._npu.graphs import refuse_capture
from cannery._operator import Operator
from cannery._ops._boxes import SHAPE_FORMATS, checked_angles, checked_format, computed_type
from cannery._ops._labels import checked_labels, require_per_box
from cannery._ops._released import keep_released_overload
from cannery._ops._sorting import stable_sort
from cannery._ops._varying_nms import nms_with_varying_limits
from cannery._options import checked_float, checked_integer, checked_number
from cannery._runtime.torch_internals import leading_part, may_vary, refuse_vmap
from cannery._tensors import MAX_NPU_RANK, require_real

__all__ = ["nms_rotated", "nms_rotated_padded"]

_OPERATOR = Operator("nms_rotated")
_NO_LIMIT = -1
_MAX_BOXES = 1 << 30


def nms_rotated(
    boxes: Tensor,
    scores: Tensor,
    iou_threshold: float,
    box_format: str | None = None,
    *,
    labels: Tensor | None = None,
    max_keep: int | None = None,
    clockwise: bool = True,
    degrees: bool = False,
) -> Tensor:
    """Goes through the boxes by falling score, and drops each that overlaps a kept one too much.

    Args:
        boxes: [N, K]. `box_format`, `clockwise` and `degrees` are those of `boxes_overlap_bev`.
        scores: [N]. Equal scores go by rising index; NaN comes first, as in `torch.sort`.
        iou_threshold: a box is dropped when the IoU of the footprints is greater than this. A box with a
            NaN or infinite value is kept and drops no other.
        labels: [N] integers. Boxes of different labels never drop each other.
        max_keep: stop after so many boxes.

    Returns:
        The int64 indices of the kept boxes, by falling score. On the meta device, as many as there can be.
    """
    require_real("boxes", boxes)
    options = (checked_format("boxes", boxes, box_format, SHAPE_FORMATS), *checked_angles(clockwise, degrees))
    if boxes.dim() != 2:
        batches = "; nms_rotated_padded takes a batch" if boxes.dim() > 2 else ""
        raise ValueError(f"boxes must have shape [boxes, columns], got {list(boxes.shape)}{batches}")
    scores, labels = checked_scores(scores, boxes), checked_labels("labels", labels, "boxes", boxes)
    threshold = checked_float("iou_threshold", iou_threshold)
    limit = _NO_LIMIT if max_keep is None else _checked_limit(max_keep, ", or None for no limit")

    refuse_capture(boxes, "nms_rotated must learn how many boxes it kept; call nms_rotated_padded instead")
    order = by_falling_score(scores)
    ranked_boxes = boxes.detach().to(computed_type(boxes)).index_select(0, order)
    ranked_labels = None if labels is None else labels.index_select(0, order)
    keep, count = _suppress(ranked_boxes, ranked_labels, None, threshold, limit, *options)
    refuse_vmap("nms_rotated", count, remedy="call nms_rotated_padded instead")
    if keep.is_meta:
        return keep
    return order.index_select(0, leading_part(keep, count))


def nms_rotated_padded(
    boxes: Tensor,
    scores: Tensor,
    iou_threshold: float,
    max_keep: int,
    box_format: str | None = None,
    *,
    labels: Tensor | None = None,
    score_threshold: float | None = None,
    clockwise: bool = True,
    degrees: bool = False,
) -> tuple[Tensor, Tensor]:
    """`nms_rotated` of each image of a batch, in one launch. Sizes are fixed, so the host never waits.

    Args:
        boxes: [..., N, K].
        scores: [..., N], as are `labels`.
        score_threshold: only boxes whose score is greater than this take part, which a NaN score is not.

    Returns:
        `indices` [..., max_keep], by falling score and filled up with -1, and their `counts` [...]. Both are
        int64.
    """
    require_real("boxes", boxes)
    options = (checked_format("boxes", boxes, box_format, SHAPE_FORMATS), *checked_angles(clockwise, degrees))
    if boxes.dim() < 2:
        raise ValueError(f"boxes must have shape [..., boxes, columns], got {list(boxes.shape)}")
    scores, labels = checked_scores(scores, boxes), checked_labels("labels", labels, "boxes", boxes)
    threshold, limit = checked_float("iou_threshold", iou_threshold), _checked_limit(max_keep)
    if limit > _MAX_BOXES:
        raise ValueError(f"max_keep may be at most 2^30, as it is the length of the result, got {max_keep}")

    batch = boxes.shape[:-2]
    if boxes.dim() > MAX_NPU_RANK:
        boxes, scores = boxes.flatten(0, -3), scores.flatten(0, -2)
        labels = None if labels is None else labels.flatten(0, -2)
    lengths = None
    if score_threshold is not None:
        takes_part = _exceeding(scores, score_threshold)
        lengths = takes_part.sum(-1, keepdim=True)
        if scores.is_floating_point():
            scores = torch.where(takes_part, scores, -math.inf)  # A NaN score would come first.

    order = by_falling_score(scores)
    ranked_boxes = _rows_in_order(boxes.detach().to(computed_type(boxes)), order)
    last_axis = order.dim() - 1  # Older evaluators of ONNX fail on -1 here.
    ranked_labels = None if labels is None else labels.gather(last_axis, order)
    keep, count = _suppress(ranked_boxes, ranked_labels, lengths, threshold, limit, *options)
    # torch 2.7 would export a length of padding that depends on the number of boxes as a constant.
    filled_up = _padded(keep, 0, limit)[..., :limit]
    # With -1 in front of the order, the -1 that fills up `keep` stands for itself.
    indices = _padded(order, 1, 0).gather(last_axis, filled_up + 1)
    return indices.reshape(*batch, limit), count.reshape(batch)


def checked_scores(scores: Tensor, boxes: Tensor) -> Tensor:
    """The scores in a type that torch can sort."""
    require_real("scores", scores)
    require_per_box("scores", scores, "boxes", boxes)
    is_float8 = scores.is_floating_point() and scores.dtype.itemsize == 1
    return scores.detach().float() if is_float8 else scores.detach()


def by_falling_score(scores: Tensor) -> Tensor:
    return stable_sort(scores, descending=True)[1]


def _exceeding(scores: Tensor, threshold: object) -> Tensor:
    """torch would wrap an integer that lies outside the type of the scores."""
    number = checked_number("score_threshold", threshold, "a number or None")
    if scores.is_floating_point() or isinstance(number, float) or abs(number) > sys.maxsize:
        return scores > checked_float("score_threshold", number)
    return scores.long() > number


def _rows_in_order(boxes: Tensor, order: Tensor) -> Tensor:
    """Selecting whole rows is several times faster than gathering their values."""
    *batch, count, _ = boxes.shape
    first_rows = torch.arange(math.prod(batch), device=boxes.device).reshape(*batch, 1) * count
    return boxes.flatten(0, -2).index_select(0, (order + first_rows).flatten()).reshape(boxes.shape)


def _padded(indices: Tensor, before: int, after: int) -> Tensor:
    return torch.nn.functional.pad(indices, (before, after), value=-1)


def _checked_limit(max_keep: object, other_choice: str = "") -> int:
    limit = checked_integer("max_keep", max_keep, "an integer or None" if other_choice else "an integer")
    if limit < 0:
        raise ValueError(f"max_keep must be 0 or more{other_choice}, got {limit}")
    return min(limit, sys.maxsize)


def _suppress(
    boxes: Tensor,
    labels: Tensor | None,
    lengths: Tensor | None,
    threshold: float,
    limit: int,
    box_format: str,
    clockwise: bool,
    degrees: bool,
) -> Any:
    run = nms_with_varying_limits if may_vary(threshold) or may_vary(limit) else _OPERATOR
    return run(boxes, labels, lengths, threshold, box_format, limit, clockwise, degrees)


def _run_mapped(info: Any, axes: tuple[int | None, ...], *arguments: Any) -> Any:
    """The mapped axis is one more leading axis, so vmap too makes one launch."""

    def leading(tensor: Tensor, axis: int | None) -> Tensor:
        return tensor.expand(info.batch_size, *tensor.shape) if axis is None else tensor.movedim(axis, 0)

    tensors = [
        None if each is None else leading(each, axis) for each, axis in zip(arguments[:3], axes, strict=False)
    ]
    return torch.ops.cannery.nms_rotated.v2(*tensors, *arguments[3:]), (0, 0)


torch.library.register_vmap("cannery::nms_rotated.v2", _run_mapped)

keep_released_overload(
    "nms_rotated(Tensor boxes, Tensor? labels, float iou_threshold, str box_format, int max_keep, "
    "bool clockwise, bool degrees) -> (Tensor, Tensor)",
    lambda boxes, labels, *attributes: _OPERATOR(boxes, labels, None, *attributes),
)
