"""A pytest plugin that runs every call of the CPU backend under qemu, in its aarch64 build."""

import os
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import torch

from cannery._runtime import native as _native
from cannery._runtime.simulate import _memory_of

RUNNER = Path(os.environ["CANNERY_AARCH64_BUILD"], "run_operator")
ADDRESS = 1 << 40
CALL_BYTES = 4096


def bytes_of(tensor):
    return _memory_of(tensor.detach()).view(torch.uint8).numpy()


def run(self, arguments, outputs):
    with tempfile.NamedTemporaryFile() as file:
        file.write(bytes(CALL_BYTES))

        def moved(value):
            if not isinstance(value, torch.Tensor):
                return value
            offset = file.tell()
            file.write(bytes_of(value))
            file.write(bytes(-file.tell() % 64))
            place = {"offset": offset, "data_ptr": lambda: ADDRESS + offset}
            return SimpleNamespace(dtype=value.dtype, shape=value.shape, stride=value.stride, **place)

        stand_ins = [moved(value) for value in (*arguments, *outputs)]
        file.seek(0)
        file.write(self._pack(*stand_ins))
        file.flush()
        command = [RUNNER, f"cannery_run_{self._name}", file.name, ADDRESS, torch.get_num_threads()]
        done = subprocess.run(["qemu-aarch64", *map(str, command)], stderr=subprocess.PIPE, text=True)
        if done.returncode:
            raise _native._ERRORS.get(done.returncode, RuntimeError)(f"{self._name}: {done.stderr}")
        for output, stand_in in zip(outputs, stand_ins[len(arguments) :], strict=True):
            os.preadv(file.fileno(), [bytes_of(output)], stand_in.offset)


def pytest_configure():
    _native.NativeOperator.run = run
