"""RoIAlign with its backward pass, and how far that is from the exact one."""

from collections.abc import Callable

import torch
from torch import Tensor

from reference.roi_oracle import exact_roi_align

BINS, SAMPLING_RATIO = (7, 7), 2
# A float32 coordinate near 128 is 1e-5 off, and neighbouring features differ by several units.
TOLERANCE = 2e-4
_CHECKED_CHANNELS = slice(None, None, 85)

Pooling = Callable[[Tensor, Tensor], Tensor]


def both_passes(pool: Pooling, features: Tensor, rois: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
    features = features.detach().requires_grad_()
    pooled = pool(features, rois)
    return pooled.detach(), torch.autograd.grad(pooled, features, grad.to(pooled.dtype))[0]


def roi_error(features: Tensor, rois: Tensor, grad: Tensor) -> Callable[[tuple[Tensor, Tensor]], float]:
    """The worst absolute error of both passes, in a few channels."""
    exact = both_passes(
        lambda maps, regions: exact_roi_align(maps, regions, BINS, sampling_ratio=SAMPLING_RATIO),
        features[:, _CHECKED_CHANNELS].double(),
        rois,
        grad[:, _CHECKED_CHANNELS],
    )
    return lambda result: max(
        float((found[:, _CHECKED_CHANNELS] - wanted).abs().max())
        for found, wanted in zip(result, exact, strict=True)
    )
