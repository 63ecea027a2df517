"""RoIAlign for rotated regions of interest."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from cannery._operator import Operator
from cannery._ops.roi_align_rotated_grad import ROI_ALIGN_GRADIENT
from cannery._options import checked_flag, checked_float, checked_int64
from cannery._runtime.torch_internals import is_known
from cannery._tensors import require_real, require_tensor

__all__ = ["roi_align_rotated"]


def _save_rois(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    features, rois, _, _, *ctx.options = inputs
    ctx.map_sizes = features.shape[:3]
    ctx.save_for_backward(rois)


def _backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    (rois,) = ctx.saved_tensors
    pixels = rois.new_empty(ctx.map_sizes, dtype=torch.uint8)
    return ROI_ALIGN_GRADIENT(grad, rois, pixels, *ctx.options), *[None] * 7


_OPERATOR = Operator("roi_align_rotated", backward=_backward, setup_context=_save_rois)


def roi_align_rotated(
    features: Tensor,
    rois: Tensor,
    output_size: int | Sequence[int],
    spatial_scale: float = 1.0,
    *,
    sampling_ratio: int = 0,
    aligned: bool = True,
    clockwise: bool = True,
) -> Tensor:
    """Cuts each rotated region into a grid of bins, and averages bilinear samples of the features in each.

    Args:
        features: [B, C, H, W], in any layout. Channels-last is fastest.
        rois: [K, 6], as image, cx, cy, w, h and an angle in radians.
        output_size: the bins down and across, or one number for both.
        spatial_scale: turns the RoIs' unit into pixels of the features.
        sampling_ratio: samples along each side of a bin. 0 takes about one for each pixel.
        aligned: a pixel's value lies at its centre. False puts it at its corner, and makes RoIs at least one
            pixel large.
        clockwise: as in `boxes_overlap_bev`.

    Returns:
        [K, C, rows, columns] in the features' type, channels-last if they are. The gradient flows to
        `features`. A RoI whose image does not exist, or with a value that is not finite, gives NaN.
    """
    require_tensor("features", features)
    require_real("rois", rois)
    if not features.is_floating_point():
        raise TypeError(f"features must hold floats, got {features.dtype}")
    if features.dim() != 4:
        raise ValueError(f"features must have shape [B, C, H, W], got {list(features.shape)}")
    options = (
        *_checked_bins(output_size),
        checked_float("spatial_scale", spatial_scale),
        checked_int64("sampling_ratio", sampling_ratio),
        checked_flag("aligned", aligned),
        checked_flag("clockwise", clockwise),
    )
    dtype = torch.float64 if features.dtype == torch.float64 else torch.float32
    bins = _OPERATOR(features.permute(0, 2, 3, 1).to(dtype), rois.detach().to(dtype), *options)
    pooled = bins.to(features.dtype).permute(0, 3, 1, 2)
    return pooled if is_known(features.stride(1) == 1) else pooled.contiguous()


def _checked_bins(output_size: Any) -> tuple[int, int]:
    sizes = output_size if isinstance(output_size, (list, tuple)) else (output_size, output_size)
    if len(sizes) != 2:
        raise ValueError(f"output_size must be an int or two of them, got {output_size!r}")
    rows, columns = (checked_int64("output_size", size, "an int or two of them") for size in sizes)
    return rows, columns
