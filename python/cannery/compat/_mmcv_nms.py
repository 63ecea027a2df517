"""mmcv's forms of non-maximum suppression."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

import cannery
from cannery._ops._boxes import computed_type, result_type
from cannery._ops.nms_rotated import by_falling_score, checked_scores
from cannery._options import checked_float, checked_integer
from cannery._patch.routing import LeftToLibrary
from cannery._tensors import require_real
from cannery.compat import _arguments, _shared


@_arguments.former_names(iou_thr="iou_threshold")
def nms(
    boxes: Any,
    scores: Any,
    iou_threshold: float,
    offset: int = 0,
    score_threshold: float = 0,
    max_num: int = -1,
) -> tuple[Any, Any]:
    """xyxy boxes, as tensors or arrays. Returns the kept boxes with their scores, and their indices."""
    corners, scores = _arguments.as_tensor("boxes", boxes), _arguments.as_tensor("scores", scores)
    keep = _keep_upright(corners, scores, None, iou_threshold, offset, score_threshold, max_num)
    dets = _with_scores(corners, scores, keep)
    return (dets.numpy(), keep.numpy()) if isinstance(boxes, np.ndarray) else (dets, keep)


def nms_rotated(
    dets: Tensor, scores: Tensor, iou_threshold: float, labels: Tensor | None = None, clockwise: bool = True
) -> tuple[Tensor, Tensor | None]:
    """The kept boxes with their scores as a last column, and their indices; (dets, None) for no boxes."""
    keep = _keep_rotated(dets, scores, labels, iou_threshold, clockwise)
    return (_with_scores(dets, scores, keep), keep) if len(dets) else (dets, None)


def nms_quadri(
    dets: Tensor, scores: Tensor, iou_threshold: float, labels: Tensor | None = None
) -> tuple[Tensor, Tensor | None]:
    keep = _keep_quadrilaterals(dets, scores, labels, iou_threshold)
    return (_with_scores(dets, scores, keep), keep) if len(dets) else (dets, None)


def batched_nms(
    boxes: Tensor,
    scores: Tensor,
    idxs: Tensor,
    nms_cfg: Mapping[str, Any] | None,
    class_agnostic: bool = False,
) -> tuple[Tensor, Tensor]:
    """Tells classes apart by label. mmcv moves them apart instead, which costs precision."""
    if nms_cfg is None:
        keep = by_falling_score(checked_scores(scores, _arguments.first_columns("boxes", boxes, 4)))
        return _with_scores(boxes, scores, keep), keep
    if not isinstance(nms_cfg, Mapping):
        raise TypeError(f"nms_cfg must be a mapping or None, got {type(nms_cfg).__name__}")
    options = dict(nms_cfg)
    kind = options.pop("type", "nms")
    name = getattr(kind, "__name__", kind)
    if name not in _KINDS or getattr(kind, "__module__", __name__) not in (__name__, "mmcv.ops.nms"):
        raise LeftToLibrary(f"nms_cfg['type'] must be one of {', '.join(map(repr, _KINDS))}, got {kind!r}")
    labels = None if options.pop("class_agnostic", class_agnostic) else idxs
    options.pop("split_thr", None)
    keep = _KINDS[name](boxes, scores, labels, **options)
    return _with_scores(boxes, scores, keep), keep


def nms_bev(
    boxes: Tensor,
    scores: Tensor,
    thresh: float,
    pre_max_size: int | None = None,
    post_max_size: int | None = None,
) -> Tensor:
    """Boxes are xyxyr."""
    return _shared.nms_of_best(boxes, scores, thresh, "xyxyr", pre_max_size, max_keep=post_max_size)


def nms_normal_bev(boxes: Tensor, scores: Tensor, thresh: float) -> Tensor:
    """Boxes are xyxyr, and their angles are ignored."""
    return _keep_upright(_arguments.first_columns("boxes", boxes, 4), scores, None, thresh)


def nms3d(boxes: Tensor, scores: Tensor, iou_threshold: float) -> Tensor:
    return cannery.nms_rotated(boxes, scores, iou_threshold, "xyzwhdr")


def nms3d_normal(boxes: Tensor, scores: Tensor, iou_threshold: float) -> Tensor:
    """Headings are ignored."""
    return nms3d(_arguments.unturned(boxes, 7), scores, iou_threshold)


@_arguments.former_names(iou_thr="iou_threshold")
def _keep_upright(
    boxes: Tensor,
    scores: Tensor,
    labels: Tensor | None,
    iou_threshold: float,
    offset: int = 0,
    score_threshold: float = 0,
    max_num: int = -1,
) -> Tensor:
    _arguments.require_matrix("boxes", boxes, 4)
    if offset not in (0, 1):
        raise ValueError(f"offset must be 0 or 1, got {offset!r}")
    low, high = boxes.detach().to(computed_type(boxes)).split(2, dim=1)
    # A box that is inside out overlaps nothing.
    corners = torch.cat([low, torch.maximum(low, high + offset)], dim=1)
    least_score = checked_float("score_threshold", score_threshold)
    if not least_score > 0:
        return _keep(corners, scores, labels, iou_threshold, "xyxy", max_num)
    # A box drops only boxes of lower scores, so those below the threshold may as well go last.
    scores = checked_scores(scores, boxes)
    takes_part = scores > least_score
    keep = _keep(corners, torch.where(takes_part, scores, 0), labels, iou_threshold, "xyxy", max_num)
    return keep[takes_part[keep]]


def _keep_rotated(
    dets: Tensor,
    scores: Tensor,
    labels: Tensor | None,
    iou_threshold: float,
    clockwise: bool = True,
    max_num: int = -1,
) -> Tensor:
    boxes, clockwise = _arguments.first_columns("dets", dets, 5), _arguments.flag("clockwise", clockwise)
    return _keep(boxes, scores, labels, iou_threshold, "xywhr", max_num, clockwise=clockwise)


def _keep_quadrilaterals(
    dets: Tensor, scores: Tensor, labels: Tensor | None, iou_threshold: float, max_num: int = -1
) -> Tensor:
    return _keep(
        _arguments.first_columns("dets", dets, 8), scores, labels, iou_threshold, "xyxyxyxy", max_num
    )


_KINDS: dict[str, Callable[..., Tensor]] = {
    "nms": _keep_upright,
    "nms_rotated": _keep_rotated,
    "nms_quadri": _keep_quadrilaterals,
}


def _keep(
    boxes: Tensor,
    scores: Tensor,
    labels: Tensor | None,
    threshold: float,
    box_format: str,
    max_num: int,
    **options: bool,
) -> Tensor:
    require_real("scores", scores)
    if len(boxes) == 0:
        return boxes.new_empty(0, dtype=torch.int64)
    max_keep = max_num if checked_integer("max_num", max_num) > 0 else None
    labels = _arguments.integer_labels("labels", labels)
    return cannery.nms_rotated(
        boxes, scores, threshold, box_format, labels=labels, max_keep=max_keep, **options
    )


def _with_scores(boxes: Tensor, scores: Tensor, keep: Tensor) -> Tensor:
    dtype = boxes.dtype if boxes.dtype == scores.dtype else result_type(boxes, scores)
    return torch.cat([boxes.to(dtype)[keep], scores.to(dtype)[keep].reshape(-1, 1)], dim=1)
