"""Operator packages on the virtual NPU. Its executor calls back here for kernels, compiled on first use."""

import ctypes
import os
import signal
from functools import cache
from typing import Any

import torch

from cannery._npu.environment import virtual_release
from cannery._package import Package, package_of
from cannery._runtime.element_types import row_on_chip
from cannery._runtime.opp_path import vendor_folder
from cannery._runtime.simulate import operator_kernel
from cannery._spec.spec import ELEMENT_TYPES, Spec

_TYPES_BY_CODE = {element.code: getattr(torch, name) for name, element in ELEMENT_TYPES.items()}

_specs_by_op_type: dict[str, Spec] = {}


class _Answer(ctypes.Structure):
    """As in framework/virtual_npu/kernel_resolver.h."""

    _fields_ = (
        ("kernel", ctypes.c_void_p),
        ("zeroed_outputs", ctypes.c_uint64),
        ("manual_sync", ctypes.c_bool),
        ("passes_strides", ctypes.c_bool),
        ("stops_on_interrupt", ctypes.c_bool),
        ("was_interrupted", ctypes.c_bool),
        ("vendor_folder", ctypes.c_char * 4096),
        ("op_host_library", ctypes.c_char * 4096),
        ("failure", ctypes.c_char * 8192),
    )


def _fill(answer: _Answer, spec: Spec, soc: str, type_codes: list[int]) -> None:
    package = package_of(spec)
    answer.vendor_folder = os.fsencode(vendor_folder(package))
    answer.op_host_library = os.fsencode(package.library("host"))
    answer.zeroed_outputs = sum(output.zeroed << index for index, output in enumerate(spec.outputs))
    answer.manual_sync = not spec.auto_sync
    answer.passes_strides = virtual_release().passes_strides
    # A program with its own handler may want to finish its step.
    answer.stops_on_interrupt = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    row = row_on_chip(spec, soc, [_TYPES_BY_CODE.get(code) for code in type_codes])
    answer.kernel = operator_kernel(spec, soc, row)._handle


@ctypes.CFUNCTYPE(
    None, ctypes.c_char_p, ctypes.c_char_p, ctypes.POINTER(ctypes.c_int32), ctypes.POINTER(_Answer)
)
def _resolve(op_type: bytes, soc: bytes, type_codes: Any, answer: Any) -> None:
    try:
        spec = _specs_by_op_type[op_type.decode()]
        _fill(answer.contents, spec, soc.decode(), type_codes[: len(spec.inputs)])
    except BaseException as error:  # ctypes would print it and carry on.
        answer.contents.was_interrupted = isinstance(error, KeyboardInterrupt)
        answer.contents.failure = f"{type(error).__name__}: {error}".encode()[: _Answer.failure.size - 1]


@cache
def _connect() -> None:
    # Global, because the packages' entry points link to nothing and call the executor in it.
    ctypes.CDLL("libascendcl.so", ctypes.RTLD_GLOBAL).cannery_set_kernel_resolver(_resolve)


def install(package: Package) -> None:
    _connect()
    _specs_by_op_type.update({spec.op_type: spec for spec in package.specs.values()})
