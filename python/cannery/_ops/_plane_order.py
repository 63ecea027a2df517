"""Orders long lists of boxes so that neighbours in a list are neighbours in the plane.

A kernel can then skip most chunks of a list by their bounds. The CPU backend orders lists by itself.
"""

import math

import torch
from torch import Tensor

from cannery._operator import in_onnx_export
from cannery._ops._sorting import stable_sort
from cannery._runtime.simulate import is_simulating
from cannery._runtime.torch_internals import is_known

_CHUNK = 256  # kChunkShapes in op_kernel/overlapping_pairs_tiling.h
_MIN_BOXES, _MIN_PAIRS, _MAX_BOXES = 4096, 1 << 28, 1 << 24


def pays_to_order(a: Tensor, b: Tensor) -> bool:
    """Sizes that are symbolic count as short. So do lists that the kernel is going to refuse."""
    if (a.is_cpu and not is_simulating()) or in_onnx_export() or torch.jit.is_tracing():
        return False
    m, n = a.shape[0], b.shape[0]
    sizes = (m >= _MIN_BOXES, n >= _MIN_BOXES, m * n >= _MIN_PAIRS, m <= _MAX_BOXES, n <= _MAX_BOXES)
    return all(is_known(holds) for holds in (*sizes, a.shape[1] >= 2, b.shape[1] >= 2))


def argsort(keys: Tensor) -> Tensor:
    """The stable order of keys that float32 holds exactly. The NPU's vector cores sort only floats."""
    return stable_sort(keys.float())[1]


def plane_order(boxes: Tensor) -> Tensor:
    """Cuts the boxes into strips across x, and goes up one strip and down the next.

    The first two columns of any format are a point at the box. Only ranks count, so outliers do no harm.
    """
    count = boxes.shape[0]
    strip_length = _CHUNK * round(math.sqrt(count / _CHUNK))
    by_x = argsort(boxes[:, 0])
    strips = torch.arange(count, device=boxes.device) // strip_length
    by_y = argsort(boxes[:, 1].index_select(0, by_x) * (1 - 2 * (strips % 2)))
    return by_x.index_select(0, by_y.index_select(0, argsort(strips.index_select(0, by_y))))
