"""The flaw of InitValue, which the virtual NPU shares with CANN. It is why no generated OpDef uses it."""

import subprocess

from support.checkout import ROOT

KERNEL = """
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void idle(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {}
"""

CALLS = """
import ctypes, os, sys
from ctypes import byref, c_int64, c_size_t, c_void_p
from cannery import sim

library, source = sys.argv[1:]
os.environ["ASCEND_CUSTOM_OPP_PATH"] = library
acl, kernel = ctypes.CDLL("libascendcl.so", ctypes.RTLD_GLOBAL), sim.compile(source, "idle")
handle, call, stream = ctypes.cast(kernel._handle, c_void_p), ctypes.CDLL(library).call_idle, c_void_p()
assert acl.aclInit(None) == acl.aclrtCreateStream(byref(stream)) == 0
for size in (3, 5, 1):
    memory = c_void_p()
    assert acl.aclrtMalloc(byref(memory), c_size_t(20), 0) == 0
    assert call(library.encode(), handle, memory, c_int64(size), stream) == 0
    assert acl.aclrtSynchronizeStream(stream) == 0
    print(size, (ctypes.c_int32 * 5).from_address(memory.value)[:])
"""


def test_every_call_fills_as_much_as_the_first(virtual_python, tmp_path):
    library, source = tmp_path / "probe.so", tmp_path / "idle.cpp"
    source.write_text(KERNEL)
    includes = [ROOT, ROOT / "framework/aclnn/include", ROOT / "framework/cann_host/include"]
    flags = ["-std=c++17", "-shared", "-fPIC", "-fvisibility=hidden", *(f"-I{path}" for path in includes)]
    subprocess.run(["g++", *flags, ROOT / "tests/npu/init_value_probe.cpp", "-o", library], check=True)
    lines = virtual_python("-c", CALLS, library, source).stdout.splitlines()
    assert lines == [f"{size} [7, 7, 7, -1, -1]" for size in (3, 5, 1)]
