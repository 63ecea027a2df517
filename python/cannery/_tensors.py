"""Checks of tensor arguments, which come before the checks of a spec."""

from collections.abc import Sequence

import torch

MAX_NPU_RANK = 8


def require_tensor(name: str, value: object) -> None:
    if not isinstance(value, torch.Tensor):
        raise TypeError(f"{name} must be a torch.Tensor, got {type(value).__name__}")
    if value.layout != torch.strided:
        raise TypeError(f"{name} must be a dense tensor, got layout {value.layout}")
    if value.is_nested or value.is_quantized:
        kind = "nested" if value.is_nested else "quantized"
        raise TypeError(f"{name} must be a dense tensor, got a {kind} one")


def require_real(name: str, value: torch.Tensor) -> None:
    require_tensor(name, value)
    if value.dtype == torch.bool or value.dtype.is_complex:
        raise TypeError(f"{name} must hold floats or integers, got {value.dtype}")


def can_broadcast(first: Sequence[int], second: Sequence[int]) -> bool:
    # torch 2.7 cannot compile `all` over symbolic sizes.
    for axis in range(-min(len(first), len(second)), 0):
        if first[axis] != second[axis] and first[axis] != 1 and second[axis] != 1:
            return False
    return True
