"""Checks of tensors that hold one value for each box, such as scores and labels."""

import torch
from torch import Tensor

from cannery._tensors import require_tensor


def require_per_box(name: str, values: Tensor, boxes_name: str, boxes: Tensor) -> None:
    if values.shape != boxes.shape[:-1]:
        raise ValueError(
            f"{name} must have shape {list(boxes.shape[:-1])}, one for each box, got {list(values.shape)}"
        )
    if values.device != boxes.device:
        raise ValueError(f"{name} must be on {boxes.device} like {boxes_name}, got {values.device}")


def checked_labels(name: str, labels: Tensor | None, boxes_name: str, boxes: Tensor) -> Tensor | None:
    """The labels as int64."""
    if labels is None:
        return None
    require_tensor(name, labels)
    require_per_box(name, labels, boxes_name, boxes)
    if labels.dtype.is_floating_point or labels.dtype.is_complex:
        raise TypeError(f"{name} must hold integers, got {labels.dtype}")
    return labels.to(torch.int64)
