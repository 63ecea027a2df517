"""printf, assert, DumpTensor and gdb."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from cannery import sim
from support.sim_snippets import KERNELS, Snippets

snippets = Snippets("debugging")
A = np.arange(1024, dtype=np.float32)

PRINTED = {
    r"""printf("%d %i %u %x 100%%\n", -1, int64_t{1} << 40, uint8_t{200}, -1)""": (
        "-1 1099511627776 200 ffffffffffffffff 100%\n"
    ),
    r"""PRINTF("%f %f %5.1f %s", half(1.5f), bfloat16_t(-2), a.GetValue(3), "text")""": (
        "1.500000 -2.000000   3.0 text"
    ),
    r"""printf("core %d of %d", block_idx, block_num)""": "core 0 of 1",
    "Abs(d, a[8], 2); DumpTensor(d, 5, 3)": (
        "DumpTensor: desc=5, addr=0x2000, data_type=float32, position=UB, dump_size=3\n"
        "[8.000000, 9.000000, 0.000000]\n"
    ),
    "DumpTensor(LocalTensor<int16_t>(TPosition::VECIN, 65536, 8), 1, 3, ShapeInfo(ASCENDC_SHAPE(2, 2, 2)))": (
        "DumpTensor: desc=1, addr=0x10000, data_type=int16, position=UB, dump_size=3\n"
        "[[unwritten, unwritten],\n[unwritten, -]]\n"
    ),
    "DumpAccChkPoint(gm_a, 2, 4, 1)": "DumpTensor: desc=2, data_type=float32, position=GM, dump_size=1\n"
    "[4.000000]\n",
}


@pytest.mark.parametrize(("call", "text"), [(snippets.add(code), text) for code, text in PRINTED.items()])
def test_what_is_printed(call, text, capsys):
    call(A)
    assert re.sub(r" addr=\w+,(?=.*GM)", "", capsys.readouterr().out) == text


FAILING = {
    r"""printf("before\n"); ascendc_assert(a.GetValue(2) < 1, "got %f\n", a.GetValue(2))""": (
        r"scalar-fault\] assert\(a.GetValue\(2\) < 1\) failed: got 2.000000\n  core"
    ),
    r"""assert(GetBlockNum() == 1); printf("before\n"); assert(GetBlockNum() == 2)""": "== 2",
    r"""printf("before\n"); printf("%d %d", 1)""": "parameter.*%d has no value",
    r"""printf("before\n"); printf("%s", 1)""": "parameter.*%s has no value",
    r"""printf("before\n"); DumpTensor(a, 0, 1025)""": "ub-bounds",
}


@pytest.mark.parametrize(("call", "message"), [(snippets.add(code), text) for code, text in FAILING.items()])
def test_a_finding_has_its_line_and_follows_what_was_printed(call, message, capsys):
    with pytest.raises(sim.KernelError, match=message) as caught:
        call(A)
    assert (caught.value.line, capsys.readouterr().out) == (call.line, "before\n")


def test_a_file_with_the_c_library_and_host_code(capsys):
    kernel = sim.compile(KERNELS / "with_host_code.cpp", "scale<float, 3>", debug=True)
    x = np.float32([2])
    kernel.launch(x, 0.5)
    assert (x[0], capsys.readouterr().out) == (6.5, "plain\n6.000000\n")
    with pytest.raises(sim.KernelError, match=r"assert\(offset >= 0\) failed"):
        kernel.launch(x, -1)


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_shows_a_kernels_variables():
    source = KERNELS / "with_host_code.cpp"
    script = f"""import array, cannery
cannery.sim.compile({str(source)!r}, 'scale<float, 3>', debug=True).launch(array.array('f', [2]), 0.5)"""
    line = source.read_text().splitlines().index("  x[0] = scaled + offset;") + 1
    commands = [
        "set breakpoint pending on",
        f"break {source.name}:{line}",
        "run",
        "print scaled",
        "print offset",
    ]
    options = [word for command in commands for word in ("-ex", command)]
    done = subprocess.run(
        ["gdb", "-nx", "-batch", *options, "--args", sys.executable, "-c", script],
        capture_output=True,
        text=True,
    )
    assert re.findall(r"^\$\d = (.*)", done.stdout, re.MULTILINE) == ["6", "0.5"], done
