"""Turns the arguments of a launch into the bytes that the kernel sees."""

import ctypes
import numbers
import struct
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from cannery.sim import _library

# The letters of cannery_sim_parameters that the struct module does not have.
_POINTER, _STRUCT, _BFLOAT16 = "P", "x", "E"


class Reachable(NamedTuple):
    """Among the arguments: GM that is no parameter's, but that the kernel finds through a pointer."""

    memory: Any


def owners_of(kernel: ctypes.c_void_p, arguments: Sequence[Any]) -> list[Any]:
    """What holds each argument's bytes during the launch."""
    # The kernel gets a copy of bytes, which must not change.
    owners = [bytearray(argument) if isinstance(argument, bytes) else argument for argument in arguments]
    if any(map(_is_number, owners)):
        letters = _library.parameters(kernel)
        if len(letters) != len(owners):
            raise ValueError(f"the kernel takes {len(letters)} arguments, got {len(owners)}")
        for position, letter in enumerate(letters):
            if _is_number(owners[position]) and letter != _POINTER:
                owners[position] = bytearray(_packed(position, letter, owners[position]))
    return owners


def _is_number(argument: object) -> bool:
    numpy = sys.modules.get("numpy")
    return isinstance(argument, numbers.Real) or bool(numpy and isinstance(argument, numpy.bool_))


def _packed(position: int, letter: str, number: Any) -> bytes:
    if letter == _STRUCT:
        raise TypeError(f"argument {position} is a struct, so it must be bytes or an array, got {number!r}")
    if letter in "bBhHiIqQ" and not isinstance(number, numbers.Integral):
        raise TypeError(f"argument {position} must be an integer, got {number!r}")
    try:
        if letter != _BFLOAT16:
            return struct.pack(f"<{letter}", number)
        (bits,) = struct.unpack("<I", struct.pack("<f", number))
        return struct.pack("<H", (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)  # Ties round to even.
    except (struct.error, OverflowError):
        raise ValueError(
            f"argument {position} does not fit the type of its parameter, got {number!r}"
        ) from None


def buffer_of(position: int, argument: Any) -> _library.Buffer:
    if argument is None:
        return _library.Buffer(None, 0)
    if _is_number(argument):
        raise TypeError(
            f"argument {position} must be a tensor, an array, bytes or None, got {type(argument).__name__}"
        )
    torch = sys.modules.get("torch")
    if torch and isinstance(argument, torch.Tensor):
        if argument.device.type != "cpu" or not argument.is_contiguous():
            got = f"strides {argument.stride()} on {argument.device}"
            raise ValueError(f"argument {position} must be contiguous and on the CPU, got {got}")
        return _library.Buffer(argument.data_ptr(), argument.nbytes)
    try:
        view = memoryview(argument)
    except TypeError:
        got = type(argument).__name__
        raise TypeError(f"argument {position} must be a tensor, an array, bytes or None, got {got}") from None
    if view.readonly or not view.c_contiguous:
        raise ValueError(
            f"argument {position} must be contiguous and writable, got a read-only or strided array"
        )
    return _library.Buffer(ctypes.addressof((ctypes.c_char * view.nbytes).from_buffer(view)), view.nbytes)
