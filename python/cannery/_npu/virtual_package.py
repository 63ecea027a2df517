"""The virtual NPU's operator package. Its first phase calls back here for kernels, compiled on first use."""

import ctypes
from pathlib import Path
from typing import Any

import torch

from cannery._npu.environment import VIRTUAL_CANN
from cannery._runtime.element_types import row_on_chip
from cannery._runtime.simulate import operator_kernel
from cannery._runtime.specs import specs
from cannery._spec.spec import ELEMENT_TYPES

_TYPES_BY_CODE = {element.code: getattr(torch, name) for name, element in ELEMENT_TYPES.items()}


class _Answer(ctypes.Structure):
    """As in framework/virtual_npu/custom_operator.cpp."""

    _fields_ = (("kernel", ctypes.c_void_p), ("failure", ctypes.c_char * 8192))


@ctypes.CFUNCTYPE(
    None, ctypes.c_char_p, ctypes.c_char_p, ctypes.POINTER(ctypes.c_int32), ctypes.POINTER(_Answer)
)
def _resolve(name: bytes, soc: bytes, type_codes: Any, answer: Any) -> None:
    try:
        spec = specs()[name.decode()]
        types = [_TYPES_BY_CODE.get(code) for code in type_codes[: len(spec.inputs)]]
        row = row_on_chip(spec, soc.decode(), types)
        answer.contents.kernel = operator_kernel(spec, soc.decode(), row)._handle
    except BaseException as error:  # ctypes would print it and carry on.
        answer.contents.failure = f"{type(error).__name__}: {error}".encode()[: _Answer.failure.size - 1]


def prepared_library() -> Path:
    library = VIRTUAL_CANN / "opp" / "libcust_opapi.so"
    ctypes.CDLL(str(library)).cannery_set_kernel_resolver(_resolve)
    return library
