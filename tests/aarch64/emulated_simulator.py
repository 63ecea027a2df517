"""A pytest plugin that compiles every kernel for aarch64 and runs every launch under qemu."""

import ctypes
import os
import struct
import subprocess
from pathlib import Path

from cannery.sim import _library

BUILD = Path(os.environ["CANNERY_AARCH64_BUILD"])


def run(kernel, buffers, options, progress):
    command = ["qemu-aarch64", BUILD / "run_launch", *kernel, options.soc, options.scale, options.allow]
    contents = [
        struct.pack("Q", buffer.bytes) + ctypes.string_at(buffer.data, buffer.bytes) for buffer in buffers
    ]
    output = subprocess.run(
        command, input=b"".join([bytes(options), *contents]), stdout=subprocess.PIPE, check=True
    ).stdout
    for buffer in buffers:
        ctypes.memmove(buffer.data, output, buffer.bytes)
        output = output[buffer.bytes :]
    status, output, parts = int(output[:1]), output[1:], []
    while output:
        end = 8 + struct.unpack_from("Q", output)[0]
        parts.append(output[8:end])
        output = output[end:]
    error, printed, *tables = parts
    if status == _library._BAD_ARGUMENT:
        raise ValueError(error.decode())
    print(printed.decode(), end="")
    return _library.report_of(tables), status == _library._BROKEN_RULE


def parameters(kernel):
    return subprocess.check_output(["qemu-aarch64", BUILD / "run_launch", *kernel], text=True)


def pytest_configure():
    os.environ["CXX"] = "aarch64-linux-gnu-g++"
    _library.LIBRARY = BUILD / "built" / "lib" / "libcannery_sim.so"
    _library.load = lambda binary, entry: (binary, entry)
    _library.parameters = parameters
    _library.run = run
