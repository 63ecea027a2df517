import math
from typing import Any

import torch
from torch import Tensor

from cannery._operator import Operator
from cannery._tensors import require_tensor

__all__ = ["pair_max", "pair_min", "pair_prod", "pair_sum"]


def _cropped(tensor: Tensor, shape: torch.Size) -> Tensor:
    # Indexing makes an alias where nothing is cut, which batched gradients do not support.
    for axis, size in enumerate(shape):
        tensor = tensor.narrow(axis, 0, size)
    return tensor


def _fitted(tensor: Tensor, like: Tensor, fill: float) -> Tensor:
    """Cropped, or padded with `fill`, to the shape of `like`."""
    growth = [wanted - size for size, wanted in zip(tensor.shape, like.shape, strict=True)]
    return torch.constant_pad_nd(tensor, [edge for amount in growth[::-1] for edge in (0, amount)], fill)


def pair_gradients(a: Tensor, b: Tensor, grad: Tensor, reduction: str) -> tuple[Tensor, Tensor]:
    """For a product, max or min. A winner takes the whole gradient, also on a tie."""
    a_grad, b_grad = _cropped(grad, a.shape), _cropped(grad, b.shape)
    if reduction == "prod":
        return a_grad * _fitted(b, a, 1), b_grad * _fitted(a, b, 1)
    ahead = a >= _fitted(b, a, -math.inf) if reduction == "max" else a <= _fitted(b, a, math.inf)
    a_wins = ahead | a.isnan()
    return torch.where(a_wins, a_grad, 0), torch.where(_fitted(a_wins, b, False), 0, b_grad)


def _setup_context(ctx: Any, inputs: tuple[Tensor, Tensor, str], output: Tensor) -> None:
    a, b, ctx.reduction = inputs
    ctx.shapes = a.shape, b.shape
    if ctx.reduction != "sum":
        ctx.save_for_backward(a, b)


def _backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    if ctx.reduction == "sum":
        return *(_cropped(grad, shape) for shape in ctx.shapes), None
    a, b = ctx.saved_tensors
    return *pair_gradients(a, b, grad, ctx.reduction), None


_PAIR_REDUCE = Operator("pair_reduce", backward=_backward, setup_context=_setup_context)


def _merge(a: Tensor, b: Tensor, reduction: str) -> Tensor:
    require_tensor("a", a)
    require_tensor("b", b)
    return _PAIR_REDUCE(a, b, reduction)


def pair_sum(a: Tensor, b: Tensor) -> Tensor:
    """Merges two partial sums.

    `a` and `b` have one type and one rank (1 to 8), and differ in length along at most one axis. The result
    has the longer shape: combined where both have an element, copied where only one has. Integers wrap.
    """
    return _merge(a, b, "sum")


def pair_prod(a: Tensor, b: Tensor) -> Tensor:
    """Merges two partial products, shaped as for pair_sum. Integers wrap."""
    return _merge(a, b, "prod")


def pair_max(a: Tensor, b: Tensor) -> Tensor:
    """Merges two partial maxima, shaped as for pair_sum. NaN wins; on a tie, or two NaNs, `a` does."""
    return _merge(a, b, "max")


def pair_min(a: Tensor, b: Tensor) -> Tensor:
    """Merges two partial minima, shaped as for pair_sum. NaN wins; on a tie, or two NaNs, `a` does."""
    return _merge(a, b, "min")
