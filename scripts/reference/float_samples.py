"""Floats from the whole range of a type, and errors counted in its last place."""

import numpy as np
import torch
from torch import Tensor

_BITS = {2: torch.int16, 4: torch.int32, 8: torch.int64}


def bits_of(tensor: Tensor) -> Tensor:
    return tensor.contiguous().view(_BITS[tensor.element_size()])


def any_bits(shape: int | tuple[int, ...], dtype: torch.dtype, generator: torch.Generator) -> Tensor:
    """Every bit pattern is equally likely: all exponents, subnormals and NaN."""
    words = torch.empty(shape, dtype=torch.int64).random_(-(2**63), None, generator=generator)
    return words.to(_BITS[dtype.itemsize]).view(dtype)


def any_finite(count: int, dtype: torch.dtype, generator: torch.Generator) -> Tensor:
    return any_bits(count, dtype, generator).nan_to_num(0, 0, 0)


def extended(tensor: Tensor) -> np.ndarray:
    """With more range and precision than float64."""
    return tensor.detach().double().numpy().astype(np.longdouble)


def ulp_errors(got: Tensor, exact: np.ndarray) -> np.ndarray:
    """Infinity counts as the number after the largest, and so does whatever is past that."""
    info = torch.finfo(got.dtype)
    beyond = np.longdouble(2) ** np.frexp(info.max)[1]
    exact = np.clip(exact, -beyond, beyond)
    exponent = np.frexp(np.clip(np.abs(exact), info.smallest_normal, info.max))[1] - 1
    return np.abs(np.clip(extended(got), -beyond, beyond) - exact) / np.ldexp(
        np.longdouble(info.eps), exponent
    )
