"""Aligned calls on large strided or expanded boxes, of which a contiguous copy would dwarf the result."""

import itertools
from collections.abc import Callable

import torch
from torch import Tensor
from torch.compiler import is_compiling

from cannery._ops._boxes import FORMAT_COLUMNS
from cannery._runtime.torch_internals import calls_are_intercepted

PAIRS_PER_SLICE = 1 << 18


def are_large_views(a: Tensor, b: Tensor, box_format: str) -> bool:
    """Whether `in_slices` suits these unchecked arguments.

    It saves nothing where a gradient is wanted, because that is as large as a copy.
    """
    return (
        not is_compiling()
        and type(a) is type(b) is Tensor
        and not (a.is_contiguous() and b.is_contiguous())
        and not calls_are_intercepted()
        and a.is_cpu
        and a.shape == b.shape
        and a.shape[:-1].numel() > PAIRS_PER_SLICE
        and isinstance(box_format, str)
        and FORMAT_COLUMNS.get(box_format) == a.shape[-1]
        and not (torch.is_grad_enabled() and (a.requires_grad or b.requires_grad))
    )


def in_slices(call: Callable[..., Tensor], a: Tensor, b: Tensor, options: tuple[object, ...]) -> Tensor:
    """Runs an aligned call on slices of the longest leading axis, so that one slice is copied at a time."""
    shape = a.shape[:-1]
    axis = shape.index(max(shape))
    length = max(1, PAIRS_PER_SLICE * shape[axis] // shape.numel())
    results = (
        call(*pair, *options) for pair in zip(a.split(length, axis), b.split(length, axis), strict=True)
    )
    first = next(results)
    out = first.new_empty(shape)
    for part, result in zip(out.split(length, axis), itertools.chain([first], results), strict=True):
        part.copy_(result)
    return out
