"""The arrays and tensors of a launch, as CANN's runtime lays them out for a kernel."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from cannery.sim._host import TensorInfo
from cannery.sim._project.element_types import BY_CODE, BY_NAME

# All ones: NaN in every float type, -1 in every integer.
_POISON = 0xFF
# For each output whose shape the kernel writes: its rank, and room for 8 sizes.
SHAPE_WORDS = 9


def is_torch(value: object) -> bool:
    torch = sys.modules.get("torch")
    return bool(torch and isinstance(value, torch.Tensor))


def checked(name: str, value: Any) -> Any:
    if not is_torch(value) and not isinstance(value, np.ndarray):
        raise TypeError(f"{name} must be a tensor or an array, got {type(value).__name__}")
    if is_torch(value) and value.device.type != "cpu":
        raise ValueError(f"{name} must be on the CPU, got {value.device}")
    if _type_name(value) not in BY_NAME:
        raise TypeError(f"{name} must be of a type that CANN has, got {value.dtype}")
    return value


def as_input(value: Any) -> Any:
    """Contiguous, as aclnn makes it. The kernel may write to an input, as it may on the device."""
    if is_torch(value):
        return value.detach().resolve_conj().resolve_neg().contiguous()
    return np.require(value, value.dtype.newbyteorder("="), ["C", "W", "A"])


def as_output(name: str, value: Any) -> Any:
    usable = as_input(value)
    if address_of(usable) != address_of(value):
        raise ValueError(f"the output {name} must be contiguous and writable")
    return usable


def address_of(value: Any) -> int:
    return int(value.data_ptr() if is_torch(value) else value.ctypes.data)


def described(value: Any) -> TensorInfo:
    return TensorInfo(BY_NAME[_type_name(value)].code, tuple(value.shape), (), address_of(value))


def poisoned_bytes(count: int) -> Any:
    return np.full(count, _POISON, np.uint8)


def allocated(name: str, info: TensorInfo, in_torch: bool) -> Any:
    """A new output. What the kernel does not write stays poison."""
    type_name = BY_CODE[info.code].name if info.code in BY_CODE else f"the type {info.code}"
    dtype: Any = getattr(sys.modules["torch"] if in_torch else np, type_name, None)
    if dtype is None or min(info.shape, default=0) < 0:
        raise ValueError(
            f"inference gives {name} {type_name} of shape {list(info.shape)}; pass outputs=[...]"
        )
    if not in_torch:
        return (
            poisoned_bytes(math.prod(info.shape) * np.dtype(dtype).itemsize).view(dtype).reshape(info.shape)
        )
    tensor = sys.modules["torch"].empty(tuple(info.shape), dtype=dtype, device="cpu")
    tensor.untyped_storage().fill_(_POISON)
    return tensor


def list_descriptor(tensors: Sequence[Any]) -> Any:
    """What a dynamic parameter points to: the offset of the addresses, each rank and shape, the addresses."""
    words = []
    for index, tensor in enumerate(tensors):
        words += [tensor.ndim | index << 32, *(tensor.shape or [0xFFFFFFFF])]
    return np.array([8 * (1 + len(words)), *words, *map(address_of, tensors)], np.uint64)


def with_written_shape(name: str, tensor: Any, words: Any) -> Any:
    """The part of an output that the kernel says it filled."""
    # The top bit of the rank says that the sizes have 64 bits.
    fields = words if int(words[0]) >> 31 & 1 else words.view(np.uint32)
    rank = int(fields[0]) & 0x7FFFFFFF
    shape = [int(size) for size in fields[1 : 1 + rank]]
    if rank >= SHAPE_WORDS or math.prod(shape) > math.prod(tensor.shape):
        raise ValueError(
            f"the kernel wrote no shape that fits the output {name} of shape {list(tensor.shape)}"
        )
    return tensor.reshape(-1)[: math.prod(shape)].reshape(shape)


def _type_name(value: Any) -> str:
    return str(value.dtype).removeprefix("torch.") if is_torch(value) else str(value.dtype.name)
