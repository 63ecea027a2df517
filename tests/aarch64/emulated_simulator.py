"""A pytest plugin that compiles every kernel for aarch64 and runs every launch under qemu."""

import ctypes
import json
import os
import struct
import subprocess
from pathlib import Path

from cannery.sim import _library, _toolchain

BUILD = Path(os.environ["CANNERY_AARCH64_BUILD"])


def run(kernel, buffers, options, progress):
    command = ["qemu-aarch64", BUILD / "run_launch", *kernel, options.soc, options.scale]
    contents = [
        struct.pack("Q", buffer.bytes) + ctypes.string_at(buffer.data, buffer.bytes) for buffer in buffers
    ]
    output = subprocess.run(
        command, input=b"".join([bytes(options), *contents]), stdout=subprocess.PIPE, check=True
    ).stdout
    for buffer in buffers:
        ctypes.memmove(buffer.data, output, buffer.bytes)
        output = output[buffer.bytes :]
    status, text = int(output[:1]), output[1:].decode()
    if status == _library._BAD_ARGUMENT:
        raise ValueError(text)
    return json.loads(text), status == _library._BROKEN_RULE


def pytest_configure():
    _toolchain.COMPILER = "aarch64-linux-gnu-g++"
    _toolchain.LIBRARY = BUILD / "built" / "lib" / "libcannery_sim.so"
    _library.load = lambda binary, entry: (binary, entry)
    _library.run = run
