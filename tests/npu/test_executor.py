"""The flaws that the virtual NPU shares with CANN's executor, as a caller in C meets them."""

import subprocess

import pytest

from support.checkout import ROOT

KERNEL = """
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void idle(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {}
"""

CALLS = """
import ast, ctypes, os, sys
from ctypes import byref, c_int64, c_size_t, c_void_p
from cannery import sim

library, source, calls = sys.argv[1:]
os.environ["ASCEND_CUSTOM_OPP_PATH"] = library
acl, kernel = ctypes.CDLL("libascendcl.so", ctypes.RTLD_GLOBAL), sim.compile(source, "idle")
handle, call, stream = ctypes.cast(kernel._handle, c_void_p), ctypes.CDLL(library).call_idle, c_void_p()
assert acl.aclInit(None) == acl.aclrtCreateStream(byref(stream)) == 0
for size, split in ast.literal_eval(calls):
    memory = c_void_p()
    assert acl.aclrtMalloc(byref(memory), c_size_t(20), 0) == 0
    status = call(library.encode(), handle, memory, c_int64(size), split, stream)
    assert acl.aclrtSynchronizeStream(stream) == 0
    print(status or (ctypes.c_int32 * 5).from_address(memory.value)[:], flush=True)
"""


@pytest.fixture(scope="module")
def printed_by(virtual_python, tmp_path_factory):
    """Takes the output's size and the first list's length for each call, and gives the lines printed."""
    folder = tmp_path_factory.mktemp("executor")
    library, source = folder / "probe.so", folder / "idle.cpp"
    source.write_text(KERNEL)
    includes = [ROOT, ROOT / "framework/aclnn/include", ROOT / "framework/cann_host/include"]
    flags = ["-std=c++17", "-shared", "-fPIC", "-fvisibility=hidden", *(f"-I{path}" for path in includes)]
    subprocess.run(["g++", *flags, ROOT / "tests/npu/executor_probe.cpp", "-o", library], check=True)
    return lambda *calls: virtual_python("-c", CALLS, library, source, list(calls)).stdout.splitlines()


def test_init_value_always_fills_as_much_as_in_the_first_call(printed_by):
    assert printed_by((3, 1), (5, 1), (1, 1))[1::2] == ["[7, 7, 7, -1, -1]"] * 3


def test_a_plan_is_reused_for_lists_that_differ_only_in_where_one_ends(printed_by):
    lines = printed_by((3, 1), (3, 1), (3, 2), (2, 2))
    tilings = [line for line in lines if line.startswith("tiling")]
    assert tilings == ["tiling with a first list of 1", "tiling with a first list of 2"]
    assert lines.index(tilings[1]) == 4


def test_an_empty_list_is_refused(printed_by):
    assert printed_by((3, 0)) == ["561103"]


LAUNCHERS_CHECK = """
#include <cstdio>
#include "framework/aclnn/limits.h"
int main() {
  cannery::aclnn::LimitChecker limits{{}, "pad"};
  std::vector<int64_t> sizes{1}, axes;
  try {
    limits.Attribute({"sizes", 0}, sizes);
    limits.Attribute({"axes", 1}, axes);
  } catch (const std::invalid_argument& refusal) {
    std::puts(refusal.what());
  }
}
"""


def test_the_launcher_names_an_empty_list(tmp_path):
    compiler = ["g++", "-std=c++17", f"-I{ROOT}", "-xc++", "-", "-o", tmp_path / "check"]
    subprocess.run(compiler, input=LAUNCHERS_CHECK, text=True, check=True)
    assert subprocess.check_output(tmp_path / "check").startswith(b"pad: axes must not be empty on an NPU")
