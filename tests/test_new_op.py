import re
import shutil
import sys

import pytest

from cannery._cli import main
from support.checkout import QUICK_BUILD, ROOT, copy_checkout, run

# A group is started first, so the long build does not end up running alone.
pytestmark = pytest.mark.xdist_group("new-op")

NAME = "scaled_square"
# The six files that release 0.1.0 wrote for this name are in tests/released_operator.
RELEASED = "squared_difference"
ON_THE_CPU = f"""
import torch, cannery
try:
    cannery.{NAME}(torch.ones(1), torch.ones(1))
except NotImplementedError as error:
    print(error)
"""


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(copy_checkout(tmp_path))
    return tmp_path


def changes(checkout):
    return run("git", "status", "--short", cwd=checkout).splitlines()


@pytest.mark.by_hand  # The test of a user's package takes the same route in CI.
def test_a_new_operator_and_a_released_one_run_everywhere_with_no_other_edit(checkout, torch_npu_dir):
    assert main(["new-op", NAME]) == 0
    assert len(changes(checkout)) == 6
    assert all(line.startswith("?? ") and NAME in line for line in changes(checkout))
    written = [line.removeprefix("?? ") for line in changes(checkout)]
    python = [name for name in written if name.endswith(".py")]
    run("ruff", "check", *python, cwd=checkout)
    run("ruff", "format", "--check", *python, cwd=checkout)
    run(
        "clang-format",
        "--dry-run",
        "--Werror",
        *(n for n in written if n.endswith((".h", ".cpp"))),
        cwd=checkout,
    )

    released = list((ROOT / "tests/released_operator").rglob("*.txt"))
    assert len(released) == 6
    for path in released:
        shutil.copy(path, checkout / path.relative_to(ROOT / "tests/released_operator").with_suffix(""))

    def in_checkout(*command):
        return run(*command, cwd=checkout, PYTHONPATH=str(checkout / "python"), **QUICK_BUILD)

    in_checkout("scripts/build")
    assert "cannery.simulate" in in_checkout(sys.executable, "-c", ON_THE_CPU)
    tests = (
        sys.executable,
        "-m",
        "pytest",
        "-k",
        f"{NAME} or {RELEASED}",
        f"tests/ops/test_{NAME}.py",
        f"tests/ops/test_{RELEASED}.py",
        "tests/test_every_operator.py",
    )
    assert int(re.search(r"(\d+) passed", in_checkout(*tests, "tests/cann/test_onnx_nodes.py"))[1]) > 50
    on_npu = (sys.executable, "-m", "cannery", "npu", "--torch-npu", torch_npu_dir, "--")
    assert "14 passed" in in_checkout(*on_npu, *tests, "--backend=npu")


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
