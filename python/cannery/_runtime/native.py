"""Calls into the CPU backend and the host tiling. The other side is framework/common/packed_call.h."""

import ctypes
import platform
import struct
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import torch

from cannery._runtime.paths import BUILT
from cannery._spec.spec import ELEMENT_TYPES

_TYPE_CODES = {getattr(torch, name): element.code for name, element in ELEMENT_TYPES.items()}
_ERRORS = {1: ValueError, 2: MemoryError, 3: RuntimeError}
_X86_LIBRARIES = {"AVX512": "avx512", "AVX2": "avx2"}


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


def instruction_set() -> str:
    """The CPU backend follows torch's choice, so ATEN_CPU_CAPABILITY steers both."""
    if platform.machine() != "x86_64":
        return "baseline"
    return _X86_LIBRARIES.get(torch.backends.cpu.get_cpu_capability(), "baseline")


@cache
def _library(name: str) -> ctypes.CDLL:
    library = ctypes.CDLL(str(BUILT / "lib" / f"libcannery_{name}.so"))
    library.cannery_last_error.restype = ctypes.c_char_p
    return library


def _cpu_library() -> ctypes.CDLL:
    return _library(f"cpu_{instruction_set()}")


@cache
def has_cpu_path(name: str) -> bool:
    return hasattr(_cpu_library(), f"cannery_run_{name}")


class NativeOperator:
    """`arguments` are an operator's inputs and attributes, already checked and laid out."""

    def __init__(self, name: str, pack: Callable[..., bytes]) -> None:
        self._name = name
        self._pack = pack

    @cached_property
    def _run(self) -> Any:
        return getattr(_cpu_library(), f"cannery_run_{self._name}")

    def run(self, arguments: Sequence[Any], outputs: Sequence[torch.Tensor]) -> None:
        outcome = self._run(self._pack(*arguments, *outputs), torch.get_num_threads())
        if outcome:
            raise self._error(_cpu_library(), outcome)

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
