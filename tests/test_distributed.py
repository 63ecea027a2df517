import os
import subprocess
import sys
from pathlib import Path

import torch

import cannery

EXAMPLE = Path(__file__).parents[1] / "examples" / "distributed.py"
# A gloo thread that outlives the example aborts the exit only now and then, so look for the thread itself.
RUN_EXAMPLE = f"""
import contextlib, gc, pathlib, runpy, time

def gloo_is_running():
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return any("gloo" in name.read_text() for name in pathlib.Path("/proc/self/task").glob("*/comm"))
    return True  # A thread ended while being read: look again.

gc.disable()  # The group's end must not depend on when a collection happens.
runpy.run_path({str(EXAMPLE)!r}, run_name="__main__")
deadline = time.monotonic() + 10  # Linux still lists a thread for a moment after it is joined.
while gloo_is_running():
    assert time.monotonic() < deadline, "gloo's threads outlive the example"
    time.sleep(0.01)
"""


def test_two_processes_train_and_merge_to_the_single_process_result(tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    worker = ["--no-python", sys.executable, "-c", RUN_EXAMPLE, "--save", tmp_path / "out.pt"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([*launcher, *worker], env=environment, check=True, timeout=300)

    merged = torch.load(tmp_path / "out.pt")
    detection_iou, _, truth_iou, truth_match = cannery.match_boxes(
        merged["detections"], merged["truth"], "xywhr"
    )
    assert truth_iou.median() > 0.9
    assert torch.equal(merged["truth_iou"], truth_iou)
    assert torch.equal(merged["truth_match"], truth_match)
    assert torch.equal(merged["counts"].long(), torch.histc(detection_iou, 20, 0, 1).long())
