"""The whole route: the real torch_npu, the launcher, aclnn, tiling and kernels."""

import re
import signal

import pytest

from cannery._cann_versions import RELEASES
from cannery._package import CANNERY
from cannery._spec.spec import CHIPS

ARBITRARY = ("tests/test_arbitrary_calls.py", "tests/test_arbitrary_input.py")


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
    files = [f"tests/npu/on_npu/test_{name}.py" for name in ("launches", "core_limits")]
    assert "skipped" not in virtual_pytest(*files, TASK_QUEUE_ENABLE=queue)


@pytest.mark.parametrize("cann", list(RELEASES)[:-1])
def test_views_on_the_older_versions_of_cann(virtual_pytest, cann):
    assert "skipped" not in virtual_pytest("tests/npu/on_npu/test_views.py", cann=cann)


@pytest.mark.slow
def test_the_operator_tests_cases(virtual_pytest):
    virtual_pytest("--backend=npu", "tests/ops", "tests/test_every_operator.py", *ARBITRARY)


@pytest.mark.by_hand  # CI runs these chips on the simulator, and the virtual NPU as the first one.
@pytest.mark.parametrize("soc", CHIPS[1:])
def test_the_other_chips(virtual_pytest, soc):
    assert "skipped" not in virtual_pytest("tests/npu/on_npu/test_chip.py", soc=soc, cann=list(RELEASES)[-1])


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
from cannery._runtime import opp_path
boxes = torch.rand(4, 7).npu()
del os.environ["CANNERY_VIRTUAL_NPU"]
folder = pathlib.Path(os.environ["PACKAGE"])
opp_path.vendor_folder = lambda package: folder

def attempt():
    try:
        cannery.boxes_iou_bev(boxes, boxes)
    except RuntimeError as error:
        print(error)

attempt()
library = folder / "op_api/lib/libcust_opapi.so"
library.parent.mkdir(parents=True)
library.symlink_to(os.environ["ASCEND_HOME_PATH"] + "/runtime/libopapi.so")
attempt()
"""


def test_a_missing_or_stale_operator_package_says_what_to_run(virtual_python, tmp_path):
    missing, stale = virtual_python("-c", WITHOUT_PACKAGE, PACKAGE=str(tmp_path)).stdout.splitlines()
    assert re.search("no NPU kernels.*cannery build-cann", missing)
    assert re.search(f"aclnn{next(iter(CANNERY.specs.values())).op_type}.*cannery build-cann", stale)


IMPORTED_LATE = """
import torch
x = torch.full([2], 3.0).npu()
{before_the_import}
import cannery
print(cannery.pair_sum(x, x).tolist())
"""


def test_an_import_after_the_first_operator_gets_an_error_that_says_so(virtual_python):
    process = virtual_python("-c", IMPORTED_LATE.format(before_the_import="x + 1"), status=1)
    assert re.search(
        "RuntimeError: pair_reduce: cannery was imported too late.*ASCEND_CUSTOM_OPP_PATH", process.stderr
    )


def test_an_import_after_mere_copies_is_in_time(virtual_python):
    assert virtual_python("-c", IMPORTED_LATE.format(before_the_import="")).stdout == "[6.0, 6.0]\n"


INTERRUPTED = """
import os, signal, subprocess, time, torch, cannery

def queue_long_work():
    return [cannery.boxes_iou_bev(crowd, crowd) for _ in range(10)]

signal.signal(signal.SIGINT, signal.default_int_handler)
crowd, x = torch.rand(3000, 7).npu() + 1, torch.full([2], 3.0).npu()
results = queue_long_work()
# From another process, because torch holds the GIL while it waits.
subprocess.Popen(["sh", "-c", f"sleep 0.5; kill -INT {os.getpid()}"])
start = time.process_time()
try:
    results[0].cpu()
except KeyboardInterrupt:
    print("answered in time:", time.process_time() - start < 1.5)
try:
    torch.npu.synchronize()
except RuntimeError as error:
    print("reported:", "Ctrl-C abandoned" in str(error))
print("goes on:", cannery.pair_sum(x, x).tolist())

signal.signal(signal.SIGINT, lambda *_: None)
total = cannery.pair_sum(x, x)
signal.raise_signal(signal.SIGINT)
print("own handler:", total.tolist())

signal.signal(signal.SIGINT, signal.default_int_handler)
queue_long_work()
signal.raise_signal(signal.SIGINT)
"""


def test_ctrl_c_abandons_launches(virtual_python):
    process = virtual_python("-c", INTERRUPTED, status=-signal.SIGINT)
    assert process.stdout.splitlines()[:4] == [
        "answered in time: True",
        "reported: True",
        "goes on: [6.0, 6.0]",
        "own handler: [6.0, 6.0]",
    ]
    assert "Ctrl-C abandoned" in process.stderr  # The exit did not run what was pending.
