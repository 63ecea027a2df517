"""`cannery check`."""

import re
import shutil
from pathlib import Path

import pytest

from cannery._cli import main
from cannery.sim import _compiler

HERE = Path(__file__).parent
KERNEL = '#include "kernel_operator.h"\n%s\n__global__ __aicore__ void k(GM_ADDR x) { %s }\n'


def check(capsys, *arguments):
    status = main(["check", *map(str, arguments)])
    return status, capsys.readouterr().out


def test_sound_projects_are_fine_and_are_remembered(capsys, monkeypatch):
    first = check(capsys, HERE / "msopgen", HERE / "repository")
    assert first[0] == 0
    assert first[1].endswith("3 kernel files: 3 fine\n5 host files: 5 fine\n")
    assert re.search(r"^\[8/8\] \S+: fine$", first[1], re.MULTILINE)
    monkeypatch.delattr(_compiler, "run")
    assert check(capsys, HERE / "msopgen", HERE / "repository") == first


def test_each_kind_of_verdict(capsys, tmp_path):
    cases = {
        "typo": (KERNEL % ("", "AscendC::GetBlockIndex();"), r"wrong: .*typo.cpp:3:.*GetBlockIndex"),
        "header": (KERNEL % ('#include "mine.h"', ""), r"wrong: .*mine.h: No such file"),
        "tiling": (KERNEL % ("", "GET_TILING_DATA(plan, x);"), "wrong: .*GET_TILING_DATA has no struct"),
        "missing": (KERNEL % ("", "AscendC::Hccl<> link;"), "not simulated: .*Hccl"),
        "library": (KERNEL % ('#include "hccl/hccl.h"', ""), "not simulated: the header hccl/hccl.h"),
        "cube": (KERNEL % ("", "AscendC::Mmad(x, x, x, {});"), "not a vector kernel: the cube"),
        "skipped": (
            KERNEL % ("#if __NPU_ARCH__ == 3510\nusing AscendC::MicroAPI::RegTensor;\n#endif", ""),
            "fine",
        ),
        "absent": (f"#if 0\n{KERNEL % ('', '')}#endif", "not checked: #if leaves no kernel for ascend910b"),
        "template": (KERNEL % ("template <class T>", "T::Typo();"), "not checked: .* arguments of k"),
        "loop": ('#include "loop.cpp"\n' * 2 + KERNEL % ("", ""), "wrong: .*nested depth"),
        "host": ("void Tile(gert::TilingContext* c) { c->SetBlocks(1); }", "wrong: .*SetBlocks"),
    }
    for name, (text, _) in cases.items():
        (tmp_path / f"{name}.cpp").write_text(text)
    status, output = check(capsys, tmp_path)
    assert status == 1
    for name, (_, verdict) in cases.items():
        assert re.search(rf"\] \S*/{name}.cpp: {verdict}", output), output


def test_a_changed_tiling_struct_is_seen_by_its_kernel(capsys, tmp_path):
    copy = shutil.copytree(HERE / "msopgen", tmp_path / "copy")
    assert check(capsys, copy, "--only", "kernel")[0] == 0
    header = copy / "op_host" / "scale_rows_tiling.h"
    header.write_text(header.read_text().replace("hasBias", "has_bias"))
    status, output = check(capsys, copy, "--only", "kernel")
    assert status == 1
    assert "no member named 'hasBias'" in output


def test_a_changed_header_in_angle_brackets_is_seen(capsys, tmp_path):
    (tmp_path / "k.cpp").write_text(KERNEL % ("#include <mine.h>", ""))
    for text, status in (("", 0), ("#error changed", 1)):
        (tmp_path / "mine.h").write_text(text)
        assert check(capsys, tmp_path)[0] == status


def test_a_compiler_that_is_killed_gives_no_verdict(capsys, tmp_path, monkeypatch):
    compiler = tmp_path / "dies"
    compiler.write_text("#!/bin/sh\nkill -KILL $$\n")
    compiler.chmod(0o755)
    monkeypatch.setenv("CXX", str(compiler))
    (tmp_path / "k.cpp").write_text(KERNEL % ("", ""))
    assert main(["check", str(tmp_path)]) == 2
    assert "the compiler was stopped by signal 9" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["gbk", "utf-8-sig", "utf-16"])
def test_a_project_saved_on_windows(capsys, tmp_path, encoding):
    copy = shutil.copytree(HERE / "msopgen", tmp_path / "copy")
    for path in copy.rglob("*.*"):
        path.write_text(f"{path.read_text()}// \u7b97\u5b50\n", encoding, newline="\r\n")
    status, output = check(capsys, copy, "--only", "kernel")
    assert status == (encoding == "utf-16")
    assert ("is not in UTF-8" if status else "1 kernel file: 1 fine") in output


def test_a_path_without_sources_is_an_error(capsys, tmp_path):
    assert main(["check", str(tmp_path)]) == main(["check", str(tmp_path / "absent")]) == 2
    assert "there is no kernel or host file" in capsys.readouterr().err
