from typing import Any

from torch import Tensor

from cannery._operator import Operator
from cannery._ops.pair_reduce import pair_gradients
from cannery._tensors import require_tensor

__all__ = ["pair_argmax", "pair_argmin"]


def _setup_context(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    a, _, b, _, ctx.reduction = inputs
    ctx.save_for_backward(a, b)


def _backward(ctx: Any, grad: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
    a, b = ctx.saved_tensors
    a_grad, b_grad = pair_gradients(a, b, grad, ctx.reduction)
    return a_grad, None, b_grad, None, None


_PAIR_ARG_REDUCE = Operator("pair_arg_reduce", backward=_backward, setup_context=_setup_context)


def _merge(a: Tensor, a_index: Tensor, b: Tensor, b_index: Tensor, reduction: str) -> tuple[Tensor, Tensor]:
    for name, value in (("a", a), ("a_index", a_index), ("b", b), ("b_index", b_index)):
        require_tensor(name, value)
    return _PAIR_ARG_REDUCE(a, a_index, b, b_index, reduction)


def pair_argmax(a: Tensor, a_index: Tensor, b: Tensor, b_index: Tensor) -> tuple[Tensor, Tensor]:
    """The values of pair_max(a, b), and the index that came with each.

    Indices are int16, int32 or int64, shaped like their values. Since `a` wins a tie, a tree that merges
    earlier shards as `a` finds the first occurrence.
    """
    return _merge(a, a_index, b, b_index, "max")


def pair_argmin(a: Tensor, a_index: Tensor, b: Tensor, b_index: Tensor) -> tuple[Tensor, Tensor]:
    """The values of pair_min(a, b), and the index that came with each, as for pair_argmax."""
    return _merge(a, a_index, b, b_index, "min")
