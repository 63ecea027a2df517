"""`cannery run`."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cannery.sim._project.source_tree import SourceTree

PROGRAM = Path(__file__).with_name("program.asc")


def run(*arguments):
    command = [sys.executable, "-m", "cannery", "run", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize(
    ("mistake", "status", "output"),
    [("none", 0, "1 7 1"), ("status", 5, "1 7 1"), ("no wait", 0, "1 1 1")],
)
def test_a_program_runs_with_its_arguments_and_status(mistake, status, output):
    done = run(PROGRAM, "-DTIMES=3", "--", mistake)
    assert (done.returncode, done.stdout) == (status, f"{output} on 48 cores\n"), done.stderr


def test_a_broken_rule_ends_the_program_with_the_kernels_line():
    done = run(PROGRAM, "-DTIMES=3", "--", "overrun")
    assert (done.returncode, done.stdout) == (1, "")
    assert "gm-bounds" in done.stderr
    assert "program.asc:21" in done.stderr


def test_a_collected_finding_fails_a_program_that_exits_with_0():
    done = run(PROGRAM, "-DTIMES=3", "--collect", "--", "overrun")
    assert (done.returncode, done.stdout) == (1, "1 7 7 on 48 cores\n")
    assert "gm-bounds" in done.stderr


def test_a_compile_error_names_its_line_whatever_the_file_is_called(tmp_path):
    done = run(shutil.copy(PROGRAM, tmp_path / "program.cpp"))
    assert done.returncode == 1
    first = next(line for line in done.stderr.splitlines() if " error: " in line)
    assert "program.cpp:43" in first
    assert "TIMES" in first


def test_another_cannery_within_the_project_hides_no_header(tmp_path):
    headers = tmp_path / "tools" / "cannery" / "_built" / "include"
    headers.mkdir(parents=True)
    (headers / "kernel_operator.h").write_text("#error the wrong header\n")
    program = Path(shutil.copy(PROGRAM, tmp_path))
    assert SourceTree(tmp_path).includes(program).files == [program]
