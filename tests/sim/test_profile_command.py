"""`cannery profile` on an operator, a script and a kernel file."""

import json
import re
import struct
import sys

import numpy as np
import pytest

from cannery._cli import main
from support.sim_snippets import KERNELS


@pytest.fixture
def profile(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", sys.argv)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments, status=0):
        assert main(["profile", *map(str, arguments)]) == status
        return "".join(capsys.readouterr())

    return run


def cycles_in(output):
    return [int(figure.replace(",", "")) for figure in re.findall(r"([\d,]+) modelled cycles", output)]


def test_an_operator_with_other_shapes_and_attributes(profile, tmp_path):
    np.save("a.npy", np.ones((400, 7), np.float32))
    small = profile("boxes_overlap", "--timeline", "trace.json")
    large = profile("boxes_overlap", "a=a.npy", "b=400x7:1:3", "mode=iof", "volume=true")
    assert re.search(r"box_overlap\.h:\d+", small)
    assert cycles_in(large) > cycles_in(small)
    assert any(
        event["name"] == "Mul" for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    )


def test_every_launch_of_a_script(profile, tmp_path):
    script = "import sys, torch, cannery\nfor n in sys.argv[1:]: cannery.hypot(*torch.ones(2, int(n)))"
    (tmp_path / "script.py").write_text(script)
    small, large = cycles_in(profile("script.py", 10, 100_000))
    assert small < large


def test_files_as_numpy_saves_them_and_options_among_the_words(profile, tmp_path):
    np.save("x.npy", np.ones(50, ">f8"))
    assert cycles_in(profile("hypot", "--threshold", 5, "x=x.npy", "--sample", 0, "y=50"))
    (tmp_path / "empty.npy").touch()
    assert "empty.npy must be a .npy file" in profile("hypot", "x=empty.npy", status=2)


@pytest.mark.parametrize(
    ("part", "damage"),
    [
        (b"}", b" "),
        (b"'<f4'", b"[1,2]"),
        (b"'shape'", b"1234567"),
        (b"(50,), }" + 14 * b" ", b"(5000000000000000,), }"),
    ],
)
def test_a_damaged_npy_header_gets_a_message(profile, tmp_path, part, damage):
    np.save("x.npy", np.ones(50, np.float32))
    (tmp_path / "x.npy").write_bytes((tmp_path / "x.npy").read_bytes().replace(part, damage))
    assert "x.npy must be a .npy file" in profile("hypot", "x=x.npy", status=2)


def test_a_script_gets_its_options_and_keeps_its_traceback(profile, tmp_path):
    (tmp_path / "script.py").write_text("import sys\nraise ValueError(sys.argv[1:])")
    output = profile("script.py", "--", "--rate", 3, status=2)
    assert 'script.py", line 2' in output
    assert "['--rate', '3']" in output


def test_a_missing_compiler_is_named(profile, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "new.cpp").write_text("// The cache has no such kernel.")
    assert "compiles kernels with g++; install it" in profile("new.cpp", status=2)


def test_a_kernel_file_and_its_broken_rule(profile, tmp_path):
    np.save("x.npy", np.ones(4096, np.float32))
    (tmp_path / "tiling.bin").write_bytes(struct.pack("I", 1))
    command = (KERNELS / "add.cpp", "x.npy", "x.npy", 4 * 4096, "tiling.bin")
    usual = profile(*command, "--blocks", 2)
    assert "Add(sum" in usual
    assert cycles_in(profile(*command, "--blocks", 2, "--scale", "bandwidth=0.5")) > cycles_in(usual)
    assert "gm-bounds" in profile(*command, "--blocks", 3, status=1)


def test_a_macro_needs_no_value_and_a_files_only_kernel_no_name(profile, tmp_path):
    (tmp_path / "other.cpp").write_text(f'#ifdef WANTED\n#include "{KERNELS / "add.cpp"}"\n#endif\n')
    np.save("x.npy", np.ones(2048, np.float32))
    (tmp_path / "tiling.bin").write_bytes(struct.pack("I", 1))
    assert "Add(sum" in profile("other.cpp", "x.npy", "x.npy", 4 * 2048, "tiling.bin", "-D", "WANTED")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["iou"], "one of boxes_overlap"),
        (["hypot", "z=5"], "hypot takes x, y"),
        (["hypot", "x=five"], "a shape like 100x5"),
        (["hypot", "x=5:3:1"], "cannot make those tensors"),
        (["hypot", f"x={10**15}"], "cannot make those tensors"),
        (["histc", f"bins={10**20}"], "bins must be of type int"),
        (["missing.py"], "missing.py"),
        (["hypot", "--dtype", "int8"], "--dtype must be one of"),
        (["hypot", "--sample", "99"], "--sample must be 0 to"),
        (["boxes_overlap", "aligned=maybe"], "aligned must be"),
    ],
)
def test_bad_arguments(profile, arguments, message):
    assert message in profile(*arguments, status=2)
