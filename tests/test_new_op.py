"""What `cannery new-op` writes and refuses. tests/test_packages.py builds and runs such an operator."""

import pytest

from cannery._cli import main
from support.checkout import copy_checkout, run

NAME = "scaled_square"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(copy_checkout(tmp_path))
    return tmp_path


def changes(checkout):
    return run("git", "status", "--short", cwd=checkout).splitlines()


def test_a_new_operator_is_six_clean_files_and_no_other_edit(checkout):
    assert main(["new-op", NAME]) == 0
    assert len(changes(checkout)) == 6
    assert all(line.startswith("?? ") and NAME in line for line in changes(checkout))
    written = [line.removeprefix("?? ") for line in changes(checkout)]
    python = [name for name in written if name.endswith(".py")]
    run("ruff", "check", *python, cwd=checkout)
    run("ruff", "format", "--check", *python, cwd=checkout)
    native = [name for name in written if name.endswith((".h", ".cpp"))]
    run("clang-format", "--dry-run", "--Werror", *native, cwd=checkout)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("Square", "lower-case words"),
        ("square_3d", "lower-case words"),
        ("class", "reserved word"),
        ("hypot", "taken by op_host/hypot"),
        ("pair_sum", "taken by python/cannery/_ops/pair_reduce.py"),
        ("sim", "taken by python/cannery/sim"),
        ("toolkit", "taken by python/cannery/toolkit.py"),
        ("std", "reserved word"),
        ("elementwise", "taken by op_kernel/common/elementwise_tiling.h"),
    ],
)
def test_a_bad_or_taken_name_writes_nothing(checkout, capsys, name, complaint):
    assert main(["new-op", name]) == 2
    assert complaint in capsys.readouterr().err
    assert changes(checkout) == []


def test_outside_a_checkout(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["new-op", NAME]) == 2
    assert "inside a checkout" in capsys.readouterr().err
