"""A pytest plugin that runs every call of the CPU backend under qemu, in its aarch64 build."""

import os
import struct
import subprocess
import tempfile
from pathlib import Path

import torch

from cannery._operator import Operator
from cannery._runtime.element_types import type_name
from cannery._runtime.simulate import _memory_of
from cannery._spec.spec import ELEMENT_TYPES

RUNNER = Path(os.environ["CANNERY_AARCH64_BUILD"], "run_operator")
ADDRESS = 1 << 40
# By the Outcome of framework/cpu/common/invocation.h, whose structs are packed below.
ERRORS = {2: ValueError, 3: MemoryError}


def bytes_of(tensor):
    return _memory_of(tensor.detach()).view(torch.uint8).numpy()


class CallFile:
    """Each method appends to the file, and returns an address in the emulated process or a struct."""

    def __init__(self, file):
        self.file = file
        self.append(bytes(64))

    def append(self, data):
        address = ADDRESS + self.file.tell()
        self.file.write(data)
        self.file.write(bytes(-self.file.tell() % 64))
        return address

    def array(self, code, values):
        return self.append(struct.pack(f"{len(values)}{code}", *values))

    def tensor(self, tensor):
        if tensor is None:
            return struct.pack("PiiPP", 0, -1, 0, 0, 0)
        data, code = self.append(bytes_of(tensor)), ELEMENT_TYPES[type_name(tensor.dtype)].code
        shape, strides = self.array("q", tensor.shape), self.array("q", tensor.stride())
        return struct.pack("PiiPP", data, code, tensor.dim(), shape, strides)

    def attribute(self, declared, value):
        if not declared.spelling.is_list:
            value = [declared.choices.index(value) if declared.choices else value]
        address = self.array("d" if declared.spelling.python is float else "q", value)
        return struct.pack("PPq", address, address, len(value))


class EmulatedOperator:
    def __init__(self, operator):
        self.operator, self.spec = operator, operator.spec

    def run_if_plain(self, arguments):
        return None

    def run(self, arguments):
        outputs = self.operator._allocate(self.operator._types_on_cpu(arguments), *arguments)
        if any(map(torch.Tensor.numel, outputs)):
            with tempfile.NamedTemporaryFile() as file:
                self.run_in(file, self.operator._laid_out(arguments), outputs)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def run_in(self, file, arguments, outputs):
        call, count = CallFile(file), len(self.spec.inputs)
        inputs = call.append(b"".join(map(call.tensor, arguments[:count])))
        attributes = call.append(b"".join(map(call.attribute, self.spec.attributes, arguments[count:])))
        addresses = [call.append(bytes_of(output)) for output in outputs]
        header = struct.pack("PPP", inputs, attributes, call.array("P", addresses))
        file.flush()
        os.pwrite(file.fileno(), header, 0)
        command = [RUNNER, f"cannery_run_{self.spec.name}", file.name, ADDRESS, torch.get_num_threads()]
        done = subprocess.run(["qemu-aarch64", *map(str, command)], stderr=subprocess.PIPE, text=True)
        if done.returncode:
            raise ERRORS.get(done.returncode, RuntimeError)(f"{self.spec.name}: {done.stderr}")
        for output, address in zip(outputs, addresses, strict=True):
            os.preadv(file.fileno(), [bytes_of(output)], address - ADDRESS)


def pytest_configure():
    Operator._cpu = property(EmulatedOperator)
