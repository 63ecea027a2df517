"""Finds an operator's CPU code, and hands it to the binding in framework/binding."""

import ctypes
import importlib
import platform
from functools import cache
from typing import Any, Protocol

import torch

from cannery._package import package_of
from cannery._spec.spec import ELEMENT_TYPES, Spec

_TYPE_CODES = {getattr(torch, name): element.code for name, element in ELEMENT_TYPES.items()}
_X86_LIBRARIES = {"AVX512": "avx512", "AVX2": "avx2"}


class CpuOperator(Protocol):
    """Both take the inputs and attributes. They return the outputs, or None if the spec forbids the call."""

    def run(self, arguments: tuple[Any, ...], /) -> Any: ...

    def run_if_plain(self, arguments: tuple[Any, ...], /) -> Any:
        """Also returns None if a tensor needs torch's dispatcher."""


def instruction_set() -> str:
    """The CPU backend follows torch's choice, so ATEN_CPU_CAPABILITY steers both."""
    if platform.machine() != "x86_64":
        return "baseline"
    return _X86_LIBRARIES.get(torch.backends.cpu.get_cpu_capability(), "baseline")


_open_library = cache(ctypes.CDLL)


def _entry_address(spec: Spec) -> int | None:
    package = package_of(spec)
    if not any(package.built.glob(f"lib/{package.library('cpu_*').name}")):
        return None
    path = package.library(f"cpu_{instruction_set()}")
    if not path.exists():
        raise FileNotFoundError(
            f"{package.name} was built without the instruction set that torch chose, {instruction_set()}. "
            "Build it again with CANNERY_CPU_ISAS empty, or set ATEN_CPU_CAPABILITY to one that it has"
        )
    entry = getattr(_open_library(str(path)), f"cannery_run_{spec.name}", None)
    return None if entry is None else ctypes.cast(entry, ctypes.c_void_p).value


def has_cpu_path(spec: Spec) -> bool:
    return _entry_address(spec) is not None


def cpu_operator(spec: Spec) -> CpuOperator | None:
    """None if the operator has no CPU path."""
    address = _entry_address(spec)
    if address is None:
        return None
    binding = importlib.import_module("cannery._built.binding")
    operator = binding.CpuOperator(spec.name, address, _TYPE_CODES)
    for tensor in spec.inputs:
        operator.declare_input(tensor.optional, tensor.strided_from)
    for attribute in spec.attributes:
        indices = {choice: index for index, choice in enumerate(attribute.choices)}
        operator.declare_attribute(binding.AttributeKind[attribute.type], indices)
    for row in spec.cpu_rows:
        operator.declare_type_row([ELEMENT_TYPES[row[tensor.name]].code for tensor in spec.inputs])
    return operator
