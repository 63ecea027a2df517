"""`cannery build-cann` and scripts/build-cann, as far as they go without a toolkit."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from cannery._generator.render import render
from cannery._package import source_package
from support.checkout import ROOT

SCRIPT = ROOT / "scripts" / "build-cann"
FILES = ["lib64/cmake/asc-config.cmake", "tools/opbuild/op_build", "include/register/op_def.h"]
FILES += ["lib64/cmake/ASCConfig.cmake", "lib64/libnnopbase.so"]
PROGRAMS = ["bin/asc_opc", "bin/bisheng"]
SPEC = """
format_version = 1
summary = "A copy."
inputs.x = { type = "float32" }
outputs.out = { type = "float32", shape = "x" }
samples = [{ x = { shape = [9], low = 0, high = 1 } }]
"""


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture
def toolkit(tmp_path):
    """Empty files in a toolkit's places."""
    write(tmp_path / "compiler/version.info", "Version=9.1.0\nversion_dir=cann\n")
    for name in FILES + PROGRAMS:
        write(tmp_path / name)
    return tmp_path


def environment(home):
    folders = [Path(home) / "bin", Path(sys.executable).parent, os.defpath]
    return os.environ | {"ASCEND_HOME_PATH": str(home), "PATH": os.pathsep.join(map(str, folders))}


def refusal(home, *arguments):
    command = [SCRIPT, *(arguments or ["--soc", "ascend910b"])]
    result = subprocess.run(command, env=environment(home), capture_output=True, text=True)
    assert result.returncode != 0
    assert result.stdout == "", "it must stop before building"
    assert "Traceback" not in result.stderr
    return result.stderr


def test_without_a_toolkit_it_says_what_to_install():
    assert "ASCEND_HOME_PATH is not set: install the toolkit of CANN 8.5 or later" in refusal("")


def test_a_folder_that_is_no_toolkit_is_named(tmp_path):
    assert f"not a CANN toolkit: found no version in {tmp_path}" in refusal(tmp_path)


@pytest.mark.parametrize("version", ["7.6.0.1.220", "8.0.0", "8.3.RC1"])
def test_an_old_toolkit_is_refused_with_both_versions(toolkit, version):
    write(toolkit / "compiler/version.info", f"Version={version}\n")
    assert f"says Version={version}, and cannery needs CANN 8.5 or later" in refusal(toolkit)


@pytest.mark.parametrize("version", ["8.5.0-beta.1", "9.0.0", "9.1.0-beta.1", "9.10.0", "10.0.RC1"])
def test_everything_missing_from_a_recent_toolkit_is_listed_at_once(toolkit, version):
    write(toolkit / "compiler/version.info", f"Version={version}\n")
    (toolkit / "tools/opbuild/op_build").unlink()
    (toolkit / "bin/bisheng").unlink()
    assert refusal(toolkit).splitlines() == [
        f"cannery build-cann: the toolkit lacks {toolkit}/tools/opbuild/op_build",
        f"bisheng is not on PATH: source {toolkit}/set_env.sh",
    ]


def test_an_unknown_chip_is_refused_with_the_known_ones(toolkit):
    message = refusal(toolkit, "--soc", "Ascend910B1")
    assert "invalid choice: 'Ascend910B1'" in message
    assert "ascend910_93" in message


def test_a_chip_that_the_toolkit_lacks_is_refused(toolkit):
    write(toolkit / "compiler/version.info", "Version=8.5.0\n")
    message = refusal(toolkit, "--soc", "ascend910b", "ascend950")
    assert "ascend950 needs CANN 9.0 or later, and this is 8.5.0" in message


@pytest.fixture
def acme_ops(tmp_path):
    """A user's package, whose operator `wide` is for more chips than `narrow`."""
    root = tmp_path / "acme"
    (root / "python/acme_ops/_ops").mkdir(parents=True)
    write(root / "op_host/wide.toml", SPEC + 'chips = ["ascend910b", "ascend310p"]')
    write(root / "op_host/narrow.toml", SPEC + 'chips = ["ascend910b"]\nauto_sync = false')
    return root


def configure(home, folder, *socs):
    """Runs `cannery build-cann` in `folder`, up to a CMake that shows its arguments and fails."""
    write(home / "bin/cmake", '#!/bin/sh\nprintf "%s\\n" "$@"\nexit 1\n')
    command = [sys.executable, "-m", "cannery", "build-cann", "--soc", *socs]
    result = subprocess.run(command, cwd=folder, env=environment(home), capture_output=True, text=True)
    assert result.returncode == 2
    return result


@pytest.mark.parametrize(
    ("version", "executor", "defines", "parsers"),
    [
        ("8.5.0", "", "ASCEND950=ASCEND910_95;CANNERY_CANN_DROPS_STRIDES", False),
        ("9.0.0", "", "CANNERY_CANN_DROPS_STRIDES", True),
        ("9.1.0-beta.3", "", "CANNERY_CANN_DROPS_STRIDES", True),
        ("9.1.0", "NnopbaseSupportTensorV2", "", True),
    ],
)
def test_the_package_around_the_folder_is_fitted_to_the_toolkit(
    toolkit, acme_ops, version, executor, defines, parsers
):
    write(toolkit / "compiler/version.info", f"Version={version}\n")
    write(toolkit / "lib64/libnnopbase.so", executor)
    lines = configure(toolkit, acme_ops / "op_host", "ascend910b", "ascend310p").stdout.splitlines()
    settings = {f"-DPACKAGE_ROOT={acme_ops}", f"-DHOST_DEFINES={defines}", f"-DBUILD_ONNX_PARSERS={parsers}"}
    assert {"-DPACKAGE=acme_ops", *settings} <= set(lines)
    assert (Path(lines[lines.index("-S") + 1]) / "CMakeLists.txt").is_file()
    assert "Left out for ascend310p, which their specs do not list: narrow" in lines
    assert ("Left out: the ONNX parsers for ATC, which need CANN 9.0 or later" in lines) != parsers


def test_a_chip_that_no_operator_lists_is_refused(toolkit, acme_ops):
    assert "lists ascend910_93 among its chips" in configure(toolkit, acme_ops, "ascend910_93").stderr


def test_automatic_sync_is_off_only_where_the_spec_says_so(acme_ops, tmp_path):
    render(source_package(acme_ops), tmp_path / "generated")
    lines = (tmp_path / "generated/cann/kernels.cmake").read_text().splitlines()
    assert [line for line in lines if "auto-sync" in line] == [
        "npu_op_kernel_options(package_kernels AcmeOpsNarrow OPTIONS --cce-auto-sync=off)"
    ]
