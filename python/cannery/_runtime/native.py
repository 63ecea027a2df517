"""Calls into the CPU backend and the host tiling. The other side is framework/common/packed_call.h."""

import ctypes
import struct
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import torch

from cannery._runtime.paths import BUILT
from cannery._spec.spec import ELEMENT_TYPES

_TYPE_CODES = {getattr(torch, name): element.code for name, element in ELEMENT_TYPES.items()}
_ERRORS = {1: ValueError, 2: MemoryError, 3: RuntimeError}


class _PackedPlan(ctypes.Structure):
    _fields_ = (
        ("tiling", ctypes.c_void_p),
        *((name, ctypes.c_uint64) for name in ("tiling_bytes", "blocks", "tiling_key", "workspace_bytes")),
    )


class Plan(NamedTuple):
    tiling: bytes
    blocks: int
    tiling_key: int
    workspace_bytes: int


@cache
def _words(count: int) -> Callable[..., bytes]:
    return struct.Struct(f"{count}q").pack


def pack_tensor(tensor: torch.Tensor | None) -> bytes:
    if tensor is None:
        return _words(1)(-1)
    shape = tensor.shape
    rank = len(shape)
    return _words(3 + rank)(_TYPE_CODES[tensor.dtype], tensor.data_ptr(), rank, *shape)


def pack_view(tensor: torch.Tensor | None) -> bytes:
    strides = () if tensor is None else tensor.stride()
    return pack_tensor(tensor) + _words(len(strides))(*strides)


@cache
def _library(name: str) -> ctypes.CDLL:
    library = ctypes.CDLL(str(BUILT / "lib" / f"libcannery_{name}.so"))
    library.cannery_last_error.restype = ctypes.c_char_p
    return library


class NativeOperator:
    """`arguments` are an operator's inputs and attributes, already checked and laid out."""

    def __init__(self, name: str, pack: Callable[..., bytes]) -> None:
        self._name = name
        self._pack = pack

    def plan(self, soc: str, arguments: Sequence[Any], outputs: Sequence[torch.Tensor]) -> Plan:
        library, plan = _library("host"), _PackedPlan()
        make_plan = getattr(library, f"cannery_plan_{self._name}")
        outcome = make_plan(self._pack(*arguments, *outputs), soc.encode(), ctypes.byref(plan))
        if outcome:
            raise self._error(library, outcome)
        tiling = ctypes.string_at(plan.tiling, plan.tiling_bytes)
        return Plan(tiling, plan.blocks, plan.tiling_key, plan.workspace_bytes)

    def _error(self, library: ctypes.CDLL, outcome: int) -> Exception:
        return _ERRORS[outcome](f"{self._name}: {library.cannery_last_error().decode()}")
