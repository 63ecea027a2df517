from typing import Any

import torch
from torch import Tensor

import cannery
from cannery._operator import Operator

__all__: list[str] = []


def save_inputs(ctx: Any, inputs: tuple[Tensor, ...], output: Any) -> None:
    ctx.save_for_backward(*inputs)


def _backward(ctx: Any, x_weight: Tensor, y_weight: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The direction of (x, y) turns at 1 / hypot for a step across it, and not at all for one along it."""
    x, y, grad = ctx.saved_tensors
    cos, sin = HYPOT_GRAD(x, y, torch.ones_like(x))
    length = cannery.hypot(x, y)
    turn = grad * (x_weight * sin - y_weight * cos) / torch.where(length == 0, 1, length)
    return turn * sin, -turn * cos, x_weight * cos + y_weight * sin


HYPOT_GRAD: Operator = Operator("hypot_grad", backward=_backward, setup_context=save_inputs)
