"""The whole route: the real torch_npu, the launcher, aclnn, tiling and kernels."""

import re

import pytest

from cannery._runtime.specs import specs
from cannery._spec.spec import CHIPS


@pytest.fixture
def virtual_pytest(virtual_python):
    def run(*arguments, **options):
        process = virtual_python("-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments, **options)
        summary = process.stdout.splitlines()[-1]
        assert re.match(r"\d+ passed", summary)
        return summary

    return run


def test_the_launcher_and_the_virtual_npu(virtual_pytest):
    assert "skipped" not in virtual_pytest("tests/npu/on_npu", TASK_QUEUE_ENABLE="1")


@pytest.mark.parametrize("queue", ["0", "2"])
def test_launches_with_the_other_task_queues(virtual_pytest, queue):
    assert "skipped" not in virtual_pytest("tests/npu/on_npu/test_launches.py", TASK_QUEUE_ENABLE=queue)


def test_the_operator_tests_cases(virtual_pytest):
    virtual_pytest("--backend=npu", "tests/ops", "tests/test_every_operator.py")


@pytest.mark.parametrize("soc", CHIPS[1:])
def test_the_other_chips(virtual_pytest, soc):
    assert "skipped" not in virtual_pytest("tests/npu/on_npu/test_chip.py", soc=soc)


PENDING_AT_EXIT = """
import sys, threading, time, torch, cannery

# Keeps the thread that frees tensors in Python, where otherwise the exit catches it only now and then.
class SlowToFree:
    def __del__(self, main=threading.get_ident(), current=threading.get_ident, sleep=time.sleep):
        if current() != main:
            sleep(0.05)

boxes = torch.rand(4, 7).npu()
pinned, stream, event = torch.ones(4).pin_memory(), torch.npu.Stream(), torch.npu.Event()
with torch.npu.stream(stream):
    for _ in range(300):
        cannery.boxes_iou_bev(boxes, boxes).untyped_storage().rider = SlowToFree()
    event.record()
del boxes
sys.exit(7)
"""


def test_a_process_exits_cleanly_with_launches_pending(virtual_python):
    process = virtual_python("-c", PENDING_AT_EXIT, status=7)
    assert "rror" not in process.stderr


HELD_UP_WHILE_FREEING = """
import faulthandler, threading, torch, cannery

held_up, go_on = threading.Event(), threading.Event()

class StuckWhenFreed:
    def __del__(self):
        if threading.current_thread() is not threading.main_thread():
            held_up.set()
            go_on.wait()

x = torch.full([8], 3.0).npu()
cannery.hypot(x, x).cpu()
faulthandler.dump_traceback_later(120, exit=True)
while not held_up.is_set():
    cannery.hypot(x, x).untyped_storage().rider = StuckWhenFreed()
for _ in range(9000):  # torch_npu stalls once 8192 finished tasks wait to be destroyed.
    cannery.hypot(x, x)
print(cannery.pair_sum(x, x)[0].item())
go_on.set()
"""


def test_launches_go_on_while_freeing_a_tensor_waits_for_python(virtual_python):
    assert virtual_python("-c", HELD_UP_WHILE_FREEING).stdout == "6.0\n"


WITHOUT_PACKAGE = """
import os, pathlib, torch, cannery
from cannery._runtime import cann as _cann
boxes = torch.rand(4, 7).npu()
del os.environ["CANNERY_VIRTUAL_NPU"]
_cann.PACKAGE = pathlib.Path(os.environ["PACKAGE"])

def attempt():
    try:
        cannery.boxes_iou_bev(boxes, boxes)
    except RuntimeError as error:
        print(error)

attempt()
library = _cann.PACKAGE / "op_api/lib/libcust_opapi.so"
library.parent.mkdir(parents=True)
library.symlink_to(os.environ["ASCEND_HOME_PATH"] + "/runtime/libopapi.so")
attempt()
"""


def test_a_missing_or_stale_operator_package_says_what_to_run(virtual_python, tmp_path):
    missing, stale = virtual_python("-c", WITHOUT_PACKAGE, PACKAGE=str(tmp_path)).stdout.splitlines()
    assert re.search("no NPU kernels.*scripts/build-cann", missing)
    assert re.search(f"aclnn{next(iter(specs().values())).op_type}.*scripts/build-cann", stale)
