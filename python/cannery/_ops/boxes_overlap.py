"""Overlap and IoU of rotated boxes, as footprints (bird's-eye view) or as volumes."""

from typing import Any

import torch
from torch import Tensor

from cannery._operator import Operator
from cannery._ops._box_views import are_large_views, in_slices
from cannery._ops._boxes import (
    MODES,
    QUADRILATERALS,
    SHAPE_FORMATS,
    Z_ORIGINS,
    broadcast_pair,
    checked_angles,
    checked_format,
    promoted_pair,
    result_type,
    run_on_batches,
)
from cannery._ops.boxes_overlap_grad import OVERLAP_GRADIENT
from cannery._options import checked_flag, require_choice
from cannery._tensors import require_real

__all__ = ["boxes_iou_3d", "boxes_iou_bev", "boxes_overlap_3d", "boxes_overlap_bev"]

_MODES = (*MODES, "giou", "diou")


def _save_inputs(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:2])
    ctx.attributes = inputs[2:]
    ctx.aligned = output.dim() < inputs[0].dim()


def _backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    if ctx.aligned and grad.dim() > 1:
        grad = grad.contiguous()  # Small, and far quicker to read as one row.
    # Detached boxes skip the dispatcher.
    boxes = ctx.saved_tensors if torch.is_grad_enabled() else map(Tensor.detach, ctx.saved_tensors)
    return *OVERLAP_GRADIENT(*boxes, grad, *ctx.attributes), *[None] * len(ctx.attributes)


_OPERATOR = Operator("boxes_overlap", backward=_backward, setup_context=_save_inputs)


def _overlap(
    a: Tensor,
    b: Tensor,
    box_format: str | None,
    mode: str,
    aligned: bool,
    clockwise: bool,
    degrees: bool,
    volume: bool = False,
    z_origin: str = "center",
) -> Tensor:
    guessed_format = "xyzwhdr" if box_format is None else box_format
    if aligned is True and are_large_views(a, b, guessed_format):
        return in_slices(_overlap, a, b, (box_format, mode, aligned, clockwise, degrees, volume, z_origin))
    result = _OPERATOR._run_if_plain(
        (a, b, guessed_format, mode, aligned, clockwise, degrees, volume, z_origin)
    )
    if result is not None:
        return result
    require_real("a", a)
    require_real("b", b)
    if volume and box_format is None and (a.dim() == 0 or a.shape[-1] < 7):
        raise ValueError(f"a must have 7 columns for 3-D overlap, got shape {list(a.shape)}")
    found_format = checked_format("a", a, box_format, SHAPE_FORMATS)
    require_choice("mode", mode, _MODES)
    require_choice("z_origin", z_origin, Z_ORIGINS)
    aligned = checked_flag("aligned", aligned)
    attributes = (found_format, mode, aligned, *checked_angles(clockwise, degrees), volume, z_origin)
    if found_format == QUADRILATERALS:
        a, b = a.detach(), b.detach()
    dtype = result_type(a, b)
    a, b = broadcast_pair(*promoted_pair(a, b))
    if aligned and are_large_views(a, b, found_format):
        result = in_slices(_OPERATOR, a, b, attributes)
    else:
        result = run_on_batches(_OPERATOR, a, b, *attributes)
    return result if result.dtype == dtype else result.to(dtype)


def boxes_overlap_bev(
    a: Tensor,
    b: Tensor,
    box_format: str | None = None,
    *,
    mode: str = "overlap",
    aligned: bool = False,
    clockwise: bool = True,
    degrees: bool = False,
) -> Tensor:
    """The area that the footprint of each box of `a` shares with that of each box of `b`.

    Args:
        a, b: boxes of shapes [..., M, K] and [..., N, K], whose leading sizes broadcast.
        box_format: "xywhr" or "cxcywhr" (cx, cy, w, h, angle), "xyxyr" (x1, y1, x2, y2, angle), "xyxy"
            (upright), "xyzwhdr" (cx, cy, cz, dx, dy, dz, angle) or "xyzxyzr". Boxes turn about their centre.
            "xyxyxyxy" is the four corners of a quadrilateral, and has no gradient. None means "xyzwhdr".
        mode: "overlap" for the area, "iou" for the area over the union, "iof" for the area over that of `a`.
            "giou" and "diou" are the IoU less a penalty, for the empty part of the convex hull or for the
            distance between the centres. They lie in [-1, 1], and their gradients pull boxes together.
        aligned: pair only a[..., i, :] with b[..., i, :].
        clockwise: True means corner = centre + R(+angle) * local, as in mmcv; False means R(-angle).
        degrees: angles are in degrees rather than radians.

    Returns:
        [..., M, N], or [..., M] if aligned; float64 if either input is, else float32. A box of zero area
        shares nothing, and one with a NaN or infinite value gives NaN. Gradients flow to both `a` and `b`.
    """
    return _overlap(a, b, box_format, mode, aligned, clockwise, degrees)


def boxes_iou_bev(
    a: Tensor,
    b: Tensor,
    box_format: str | None = None,
    *,
    aligned: bool = False,
    clockwise: bool = True,
    degrees: bool = False,
) -> Tensor:
    """The IoU of footprints: `boxes_overlap_bev` with mode="iou"."""
    return _overlap(a, b, box_format, "iou", aligned, clockwise, degrees)


def boxes_overlap_3d(
    a: Tensor,
    b: Tensor,
    box_format: str | None = None,
    *,
    mode: str = "overlap",
    aligned: bool = False,
    clockwise: bool = True,
    degrees: bool = False,
    z_origin: str = "center",
) -> Tensor:
    """As `boxes_overlap_bev`, but of volumes, so boxes have 7 columns.

    `z_origin` says whether the third column of "xyzwhdr" is a box's "center" or its "bottom".
    """
    return _overlap(a, b, box_format, mode, aligned, clockwise, degrees, True, z_origin)


def boxes_iou_3d(
    a: Tensor,
    b: Tensor,
    box_format: str | None = None,
    *,
    aligned: bool = False,
    clockwise: bool = True,
    degrees: bool = False,
    z_origin: str = "center",
) -> Tensor:
    """The IoU of volumes: `boxes_overlap_3d` with mode="iou"."""
    return _overlap(a, b, box_format, "iou", aligned, clockwise, degrees, True, z_origin)
