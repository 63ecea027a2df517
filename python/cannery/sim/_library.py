"""framework/sim/api.h, through ctypes."""

import ctypes
import functools
import json
from collections.abc import Callable, Sequence
from ctypes import byref, c_char_p, c_int32, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from cannery._runtime.paths import BUILT

LIBRARY = BUILT / "lib" / "libcannery_sim.so"

_RUNNING, _BROKEN_RULE, _BAD_ARGUMENT, _NO_MEMORY = 1, 2, 3, 4


class Buffer(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("bytes", c_uint64))


class Options(ctypes.Structure):
    _fields_ = (
        ("soc", c_char_p),
        ("blocks", c_uint32),
        ("tiling_key", c_uint64),
        ("arithmetic", c_int32),
        ("collect", c_int32),
        ("profile", c_int32),
        ("timeline", c_int32),
        ("barrier_always", c_int32),
        ("scale", c_char_p),
        ("should_stop", c_void_p),
        ("context", c_void_p),
    )


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(LIBRARY))
    library.cannery_sim_error.restype = c_char_p
    return library


def _checked(status: int) -> int:
    if status in (_BAD_ARGUMENT, _NO_MEMORY):
        error = ValueError if status == _BAD_ARGUMENT else MemoryError
        raise error(_library().cannery_sim_error().decode())
    return status


def load(binary: Path, entry: str) -> c_void_p:
    kernel = c_void_p()
    _checked(_library().cannery_sim_load(bytes(binary), entry.encode(), byref(kernel)))
    return kernel


def run(
    kernel: c_void_p, buffers: Sequence[Buffer], options: Options, progress: Callable[[int, int], None] | None
) -> tuple[dict[str, Any], bool]:
    """The launch's report, and whether its last finding ended it."""
    library, launch, finished, report = _library(), c_void_p(), c_uint32(), c_char_p()
    array = (Buffer * len(buffers))(*buffers)
    try:
        _checked(library.cannery_sim_start(kernel, array, len(array), byref(options), byref(launch)))
        # Python sees Ctrl-C between the steps.
        status = _RUNNING
        while status == _RUNNING:
            status = _checked(library.cannery_sim_advance(launch, byref(finished)))
            if progress:
                progress(finished.value, options.blocks)
        _checked(library.cannery_sim_report(launch, byref(report)))
        return json.loads(report.value or b""), status == _BROKEN_RULE
    finally:
        library.cannery_sim_free(launch)
