"""torch's stable sort, in a form that every exporter takes."""

import torch
from torch import Tensor

from cannery._operator import in_onnx_export


def stable_sort(keys: Tensor, descending: bool = False) -> tuple[Tensor, Tensor]:
    """The sorted keys and their indices, along the last axis."""
    if in_onnx_export():
        # No exporter knows the stable sort. The plain one becomes TopK, which ONNX defines as stable.
        return torch.sort(keys, descending=descending)
    return torch.sort(keys, descending=descending, stable=True)
