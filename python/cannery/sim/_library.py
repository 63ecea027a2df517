"""framework/sim/api.h, through ctypes."""

import ctypes
import functools
import os
import struct
import sys
from collections.abc import Callable, Sequence
from ctypes import byref, c_char_p, c_double, c_int32, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

from cannery._paths import BUILT

LIBRARY = BUILT / "lib" / "libcannery_sim.so"

_RUNNING, _BROKEN_RULE, _BAD_ARGUMENT, _NO_MEMORY = 1, 2, 3, 4
_TABLES = 7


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
        ("manual_sync", c_int32),
        ("reachable", c_uint32),
        ("allow", c_char_p),
        ("timeout", c_double),
    )


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(LIBRARY))
    for function in (library.cannery_sim_error, library.cannery_sim_parameters, library.cannery_sim_printed):
        function.restype = c_char_p
    return library


def _checked(status: int) -> int:
    if status in (_BAD_ARGUMENT, _NO_MEMORY):
        error = ValueError if status == _BAD_ARGUMENT else MemoryError
        raise error(os.fsdecode(_library().cannery_sim_error()))
    return status


def load(binary: Path, entry: str) -> c_void_p:
    kernel = c_void_p()
    _checked(_library().cannery_sim_load(bytes(binary), entry.encode(), byref(kernel)))
    return kernel


def parameters(kernel: c_void_p) -> str:
    """A letter for each parameter, as api.h lists them."""
    return _library().cannery_sim_parameters(kernel).decode()


def run(
    kernel: c_void_p, buffers: Sequence[Buffer], options: Options, progress: Callable[[int, int], None] | None
) -> tuple[dict[str, Any], bool]:
    """The launch's report, and whether its last finding ended it."""
    library, launch, finished = _library(), c_void_p(), c_uint32()
    array = (Buffer * len(buffers))(*buffers)
    try:
        _checked(library.cannery_sim_start(kernel, array, len(array), byref(options), byref(launch)))
        # Python sees Ctrl-C between the steps.
        status = _RUNNING
        while status == _RUNNING:
            status = _checked(library.cannery_sim_advance(launch, byref(finished)))
            if printed := library.cannery_sim_printed(launch):
                sys.stdout.write(printed.decode(errors="replace"))
            if progress:
                progress(finished.value, options.blocks)
        tables = (Buffer * _TABLES)()
        _checked(library.cannery_sim_report(launch, tables))
        return report_of(
            [ctypes.string_at(table.data, table.bytes) for table in tables]
        ), status == _BROKEN_RULE
    finally:
        library.cannery_sim_free(launch)


def report_of(tables: Sequence[bytes]) -> dict[str, Any]:
    """Joins the tables of cannery_sim_report."""
    texts = os.fsdecode(tables[0]).split("\0")
    ((cycles, megahertz, calls, code_bytes, fetch_cycles, *busy),), cores, findings, sites, frames, events = (
        struct.iter_unpack(f"{width}q", table)
        for width, table in zip((9, 1, 6, 6, 3, 5), tables[1:], strict=True)
    )
    stacks: dict[int, list[tuple[str, int]]] = {}
    for site, file, line in frames:
        stacks.setdefault(site, []).append((texts[file], line))
    return {
        "cycles": cycles,
        "megahertz": megahertz,
        "calls": calls,
        "code_bytes": code_bytes,
        "fetch_cycles": fetch_cycles,
        "busy": busy,
        "core_cycles": [end for (end,) in cores],
        "findings": [
            {
                "rule": texts[rule],
                "text": texts[text],
                "remedy": texts[remedy],
                "core": core,
                "count": count,
                "stack": stacks.get(site, []),
            }
            for rule, text, remedy, core, count, site in findings
        ],
        "sites": [
            {"call": texts[call], "count": count, "cycles": by_pipe, "stack": stacks.get(site, [])}
            for site, (call, count, *by_pipe) in enumerate(sites)
        ],
        "events": list(events),
    }
