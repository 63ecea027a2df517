"""scripts/build-cann, as far as it goes without a toolkit, and how an installed package is found."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.checkout import ROOT

SCRIPT = ROOT / "scripts" / "build-cann"
FILES = ["lib64/cmake/asc-config.cmake", "tools/opbuild/op_build", "include/register/op_def.h"]
PROGRAMS = ["bin/asc_opc", "bin/bisheng"]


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


def refusal(home, *arguments):
    folders = [Path(home) / "bin", Path(sys.executable).parent, os.defpath]
    environment = {"ASCEND_HOME_PATH": str(home), "PATH": os.pathsep.join(map(str, folders))}
    command = [SCRIPT, *(arguments or ["--soc", "ascend910b"])]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode != 0
    assert result.stdout == "", "it must stop before building"
    assert "Traceback" not in result.stderr
    return result.stderr


def test_without_a_toolkit_it_says_what_to_install():
    assert "ASCEND_HOME_PATH is not set: install the toolkit of CANN 9.1 or later" in refusal("")


def test_a_folder_that_is_no_toolkit_is_named(tmp_path):
    assert f"not a CANN toolkit: found no version in {tmp_path}" in refusal(tmp_path)


@pytest.mark.parametrize("version", ["7.6.0.1.220", "8.3.RC1", "8.5.0", "9.0.0"])
def test_an_old_toolkit_is_refused_with_both_versions(toolkit, version):
    write(toolkit / "compiler/version.info", f"Version={version}\n")
    assert f"says Version={version}, and cannery needs CANN 9.1 or later" in refusal(toolkit)


@pytest.mark.parametrize("version", ["9.1.0-beta.1", "9.10.0", "10.0.RC1"])
def test_everything_missing_from_a_recent_toolkit_is_listed_at_once(toolkit, version):
    write(toolkit / "compiler/version.info", f"Version={version}\n")
    (toolkit / "tools/opbuild/op_build").unlink()
    (toolkit / "bin/bisheng").unlink()
    assert refusal(toolkit).splitlines() == [
        f"build-cann: the toolkit lacks {toolkit}/tools/opbuild/op_build",
        f"build-cann: bisheng is not on PATH: source {toolkit}/set_env.sh",
    ]


def test_an_unknown_chip_is_refused_with_the_known_ones(toolkit):
    message = refusal(toolkit, "--soc", "Ascend910B1")
    assert "invalid choice: 'Ascend910B1'" in message
    assert "ascend910_93" in message
