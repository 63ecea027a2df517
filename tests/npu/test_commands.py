"""`cannery npu`, `cannery build-launcher` and `cannery selftest`."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cannery._npu.environment import VIRTUAL_CANN
from cannery._npu.worker import Worker, WorkerError
from cannery._package import CANNERY

SELFTEST = ("-m", "cannery", "selftest")


def test_the_virtual_npu_is_not_active_unless_asked_for():
    program = (
        "import torch, cannery; print(hasattr(torch, 'npu'), 'ascendcl' in open('/proc/self/maps').read())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False False\n"


def test_the_command_keeps_its_arguments_status_and_sitecustomize(virtual_python, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("print('own sitecustomize')")
    program = "import sys; print(sys.argv[1:], 'torch' in sys.modules); sys.exit(3)"
    path = os.pathsep.join([str(tmp_path), *sys.path])
    process = virtual_python("-c", program, "--", "--soc", status=3, PYTHONPATH=path)
    # Once for `cannery npu` itself, once for the command.
    assert process.stdout.splitlines()[-2:] == ["own sitecustomize", "['--', '--soc'] False"]


def test_grandchildren_have_the_npu_even_if_torch_npu_is_imported_first(virtual_python):
    inner = "import torch_npu, torch; print((torch.ones(2).npu() + 1).tolist())"
    outer = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {inner!r}], check=True)"
    assert virtual_python("-c", outer).stdout == "[2.0, 2.0]\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "no command given"),
        (("--", "no-such-program"), "cannot run no-such-program"),
        (("--torch-npu", "tests", "--", "true"), "pip install --no-deps --target"),
        (("--cann", "8.3", "--", "true"), "8.5"),
        (("--cann", "8.5", "--soc", "ascend950", "--", "true"), "CANN 8.5 does not support ascend950"),
        (("--soc", "ascend1", "--", "true"), "ascend910b"),
    ],
)
def test_npu_refuses_bad_arguments(run_cannery, torch_npu_dir, arguments, message):
    process = run_cannery("npu", *arguments, CANNERY_TORCH_NPU_DIR=str(torch_npu_dir))
    assert process.returncode == 2
    assert message in process.stderr


def test_build_launcher_needs_no_runtime_and_then_no_compiler(run_cannery, torch_npu_dir, tmp_path):
    path = os.pathsep.join([*sys.path, str(torch_npu_dir)])
    built = run_cannery("build-launcher", PYTHONPATH=path)
    assert Path(built.stdout.strip()).is_file(), built.stderr
    assert run_cannery("build-launcher", PYTHONPATH=path, CXX="false").stdout == built.stdout
    failed = run_cannery("build-launcher", PYTHONPATH=path, CXX="false", CANNERY_CACHE_DIR=str(tmp_path))
    assert (failed.returncode, "did not compile" in failed.stderr) == (2, True)
    assert not list(tmp_path.rglob("*.so"))


def table_rows(report):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in report.splitlines() if "| " in line][
        1:
    ]


def test_selftest_reports_every_operator_and_type(virtual_python):
    report = virtual_python(*SELFTEST, "--device", "1").stdout
    rows = table_rows(report)
    assert [row[0] for row in rows] == [
        name for name, spec in CANNERY.specs.items() for _ in spec.rows_on("ascend910b")
    ]
    assert all(result == "ok" and float(npu) > 0 and float(cpu) > 0 for _, _, result, _, npu, cpu in rows)
    assert "npu:1, Ascend910B1" in report
    assert "modelled" in report
    assert report.endswith("Result: all passed\n")


WRONG_COPIES = """
import sys
if "--multiprocessing-fork" in sys.argv:
    import torch
    copy = torch.Tensor.to
    torch.Tensor.to = lambda x, *args, **kw: copy(x.flip(-1) if args == ("npu",) else x, *args, **kw)
"""


def test_selftest_reports_wrong_results(virtual_python, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WRONG_COPIES)
    path = os.pathsep.join([str(tmp_path), *sys.path])
    report = virtual_python(*SELFTEST, "boxes_overlap", status=1, PYTHONPATH=path).stdout
    assert table_rows(report)[0][:3] == ["boxes_overlap", "float32", "FAILED"]
    assert "Mismatched elements" in report


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((), "cannery npu -- cannery selftest"), (("iou",), "boxes_overlap"), (("--timeout", "0"), "positive")],
)
def test_selftest_refuses_to_start(run_cannery, arguments, message):
    process = run_cannery("selftest", *arguments)
    assert (process.returncode, process.stdout) == (2, "")
    assert message in process.stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ((int, "x"), "ValueError: invalid literal"),
        ((os._exit, 9), "status 9"),
        ((time.sleep, 60), "no answer"),
    ],
)
def test_the_worker_is_replaced_after_a_failure(call, message):
    with Worker() as worker:
        first = worker.call(os.getpid)
        assert worker.call(os.getpid) == first
        with pytest.raises(WorkerError, match=message):
            worker.call(*call, timeout=2)
        assert worker.call(os.getpid) not in (first, os.getpid())


def test_the_virtual_npu_has_no_empty_folder_for_a_wheel_to_drop():
    folders = [path for path in VIRTUAL_CANN.iterdir() if path.is_dir()]
    assert VIRTUAL_CANN / "opp" in folders
    assert all(any(folder.iterdir()) for folder in folders)
