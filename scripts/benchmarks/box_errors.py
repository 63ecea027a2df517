"""How far a box call's result is from exact geometry, for both benchmark tables."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from reference.box_oracle import exact_overlap, greedy_nms

CAR_TOLERANCE = 4e-6  # 3e-6 + 3e-7 * aspect
CHECKED_PAIRS = 100_000  # the oracle is slow, so it checks evenly spread rows of a larger result


def iou_error(a: Tensor, b: Tensor, box_format: str = "xywhr", **options: bool) -> Callable[[Any], float]:
    aligned = options.get("aligned", False)
    rows = slice(None, None, max(1, len(a) * (1 if aligned else len(b)) // CHECKED_PAIRS) | 1)
    exact = exact_overlap(a[rows], b[rows] if aligned else b, box_format, mode="iou", **options)
    return lambda iou: np.abs(np.asarray(iou)[rows] - exact).max()


def nms_error(boxes: Tensor, scores: Tensor, threshold: float) -> Callable[[Any], float]:
    """The number of boxes wrongly kept or dropped."""
    iou = np.concatenate(
        [exact_overlap(part, boxes, "xywhr", mode="iou") for part in torch.split(boxes, 128)]
    )
    expected = set(greedy_nms(iou, scores, threshold))
    return lambda kept: len(expected ^ set(kept.tolist()))


def match_error(a: Tensor, b: Tensor, iou: Tensor) -> Callable[[Any], float]:
    """Against `max` over the same backend's matrix `iou`, and that against exact geometry."""
    expected, matrix_error = (*iou.max(1), *iou.max(0)), iou_error(a, b)(iou)

    def error(found: tuple[Tensor, ...]) -> float:
        differences = [(got - wanted).abs().max().item() for got, wanted in zip(found, expected, strict=True)]
        return np.max([matrix_error, *differences])

    return error
