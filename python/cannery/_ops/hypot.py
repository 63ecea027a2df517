from typing import Any

import torch
from torch import Tensor

from cannery._operator import Operator, in_onnx_export
from cannery._ops._memory_order import memory_order
from cannery._ops.hypot_grad import HYPOT_GRAD, save_inputs
from cannery._runtime.element_types import type_name
from cannery._tensors import MAX_NPU_RANK, can_broadcast, require_tensor

__all__ = ["hypot"]


def _backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
    return HYPOT_GRAD(*ctx.saved_tensors, grad)


_HYPOT = Operator("hypot", backward=_backward, setup_context=save_inputs)


def hypot(x: Tensor, y: Tensor) -> Tensor:
    """The length of (x, y), element by element, with no overflow or underflow on the way.

    Broadcasts and promotes as torch.hypot does. The result is within 2 ulp in float32 and 1 ulp in float16
    and bfloat16; infinity beats NaN. The gradient is (x, y) / hypot, and 0 at the origin. The result keeps
    the inputs' order of axes in memory, such as channels-last.
    """
    require_tensor("x", x)
    require_tensor("y", y)
    if x.dtype != y.dtype or x.device != y.device:
        dtype = _common_type(x, y)
        x, y = x.to(_device_beside(x, y), dtype), y.to(_device_beside(y, x), dtype)
    # Comparing symbolic sizes would constrain them, or fail where they depend on data.
    if torch.compiler.is_compiling():
        x, y = torch.broadcast_tensors(x, y)
    elif x.shape != y.shape:
        if not can_broadcast(x.shape, y.shape):
            raise ValueError(
                f"x and y must broadcast together, got shapes {list(x.shape)} and {list(y.shape)}"
            )
        x, y = torch.broadcast_tensors(x, y)
    order = memory_order(x, y)
    if order is None or in_onnx_export():
        return _of_any_rank(x, y)
    restored = [order.index(axis) for axis in range(len(order))]
    return _of_any_rank(x.permute(order), y.permute(order)).permute(restored)


def _of_any_rank(x: Tensor, y: Tensor) -> Tensor:
    if x.dim() > MAX_NPU_RANK:
        return _HYPOT(x.flatten(), y.flatten()).view(x.shape)
    return _HYPOT(x, y)


def _common_type(x: Tensor, y: Tensor) -> torch.dtype:
    """torch.result_type for real floats, in a form that torch.compile can trace."""
    if x.is_complex() or y.is_complex() or not (x.is_floating_point() or y.is_floating_point()):
        raise TypeError(
            "x and y must be real, and one of them a floating-point tensor, "
            f"got {type_name(x.dtype)} and {type_name(y.dtype)}"
        )
    for name, tensor in (("x", x), ("y", y)):
        if tensor.is_floating_point() and tensor.itemsize == 1:
            raise TypeError(f"{name} must have 16 bits or more, got {type_name(tensor.dtype)}")
    for tensor, other in ((x, y), (y, x)):
        if tensor.is_floating_point() and tensor.dim() > 0 and other.dim() == 0:
            return tensor.dtype
    return torch.promote_types(x.dtype, y.dtype)


def _device_beside(tensor: Tensor, other: Tensor) -> torch.device:
    """As in torch, a CPU tensor with no axes goes with a tensor on any device."""
    return other.device if tensor.dim() == 0 and tensor.is_cpu else tensor.device
