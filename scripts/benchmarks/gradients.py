"""Forward plus backward of the IoU, and how far its gradients are from exact ones, for both tables."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

import cannery
from benchmarks.box_errors import spread_rows
from reference import workloads
from reference.box_gradients import exact_gradients

WORKLOADS = {name: workloads.PAIRWISE[name] for name in ("dense", "scene", "anchors")} | {
    "aligned": workloads.aligned
}
GRADIENT_TOLERANCE = 1e-4
TARGET = 1 / 4  # of the forward call alone
CHECKED_OVERLAPS = 1500

Gradients = tuple[Tensor, ...]


def training_step(
    a: Tensor, b: Tensor, aligned: bool
) -> tuple[Callable[[], Gradients], Callable[[Gradients], float]]:
    """The call, and the error of its result as a share of the largest sum of absolute terms."""
    iou = cannery.boxes_iou_bev(a, b, "xywhr", aligned=aligned)
    grad = torch.randn(iou.shape, generator=torch.Generator().manual_seed(0))
    leaves = a.detach().requires_grad_(), b.detach().requires_grad_()

    def call() -> Gradients:
        return torch.autograd.grad(cannery.boxes_iou_bev(*leaves, "xywhr", aligned=aligned), leaves, grad)

    some = spread_rows(int(iou.count_nonzero()), CHECKED_OVERLAPS)
    parts = (
        [(a[some], b[some], grad[some])] * 2
        if aligned
        else [(a[some], b, grad[some]), (a, b[some], grad[:, some])]
    )
    references = [exact_gradients(*part, "xywhr", mode="iou", aligned=aligned) for part in parts]

    def error(found: Gradients) -> float:
        return np.max(
            [
                np.abs(found[side][some].numpy() - exact[side]).max() / scale[side].max()
                for side, (exact, scale) in enumerate(references)
            ]
        )

    return call, error
