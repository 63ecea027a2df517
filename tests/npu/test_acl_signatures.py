"""The virtual runtime against the ACL headers that torch_npu ships."""

import re
import subprocess

from support.checkout import ROOT

CHECK = """
#include <acl/acl.h>
#include <acl/acl_op_compiler.h>
#include "framework/virtual_npu/core_limit.cpp"
#include "framework/virtual_npu/device.cpp"
#include "framework/virtual_npu/error.cpp"
#include "framework/virtual_npu/graph.cpp"
#include "framework/virtual_npu/memory.cpp"
#include "framework/virtual_npu/stream.cpp"
"""


def test_signatures_and_constants_are_the_real_ones(torch_npu_dir):
    ours = (ROOT / "framework/aclnn/include/acl/acl.h").read_text()
    constants = re.findall(r"(ACL_\w+) = (-?\d+)", ours)
    assert len(constants) > 30
    source = CHECK + "".join(f"static_assert({name} == {value});\n" for name, value in constants)
    includes = [
        torch_npu_dir / "torch_npu/include/third_party/acl/inc",
        ROOT,
        ROOT / "framework/aclnn/include",
    ]
    command = ["g++", "-std=c++17", "-fsyntax-only", "-w", *(f"-I{path}" for path in includes), "-xc++", "-"]
    compiled = subprocess.run(command, input=source, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr
