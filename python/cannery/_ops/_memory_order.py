"""The order in which torch's element-wise operators lay out the axes of a result."""

import torch
from torch import Tensor

from cannery._runtime.torch_internals import is_known


def memory_order(x: Tensor, y: Tensor) -> list[int] | None:
    """The axes of two tensors of one shape, outermost first, or None if that is their given order.

    `x` decides for each two axes, and `y` decides where `x` is broadcast along one of them.
    """
    if x.dim() < 2 or (_is_plain_and_contiguous(x) and _is_plain_and_contiguous(y)):
        return None
    order = list(range(x.dim()))
    # An insertion sort from the innermost axis outwards. It passes over axes that have no order.
    for start in range(x.dim() - 2, -1, -1):
        moving = start
        for other in range(start + 1, x.dim()):
            is_inside = _lies_inside(x, y, order[moving], order[other])
            if is_inside is None:
                continue
            if not is_inside:
                break
            order[moving], order[other] = order[other], order[moving]
            moving = other
    return None if order == list(range(x.dim())) else order


def _is_plain_and_contiguous(tensor: Tensor) -> bool:
    """Asking a traced tensor would constrain its sizes, or fail where they depend on data."""
    return not torch.compiler.is_compiling() and type(tensor) is Tensor and tensor.is_contiguous()


def _lies_inside(x: Tensor, y: Tensor, axis: int, other: int) -> bool | None:
    """Whether `axis` has the smaller stride or, on a tie, the smaller size. None if neither tensor tells."""
    for tensor in (x, y):
        stride, other_stride = tensor.stride(axis), tensor.stride(other)
        if is_known(stride == 0) or is_known(other_stride == 0):
            continue
        if is_known(stride < other_stride):
            return True
        if is_known(stride > other_stride):
            return False
        if is_known(stride == other_stride) and is_known(x.shape[axis] < x.shape[other]):
            return True
    return None
