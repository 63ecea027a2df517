import os
import subprocess
import sys
from pathlib import Path

import torch

import cannery

EXAMPLE = Path(__file__).parents[1] / "examples" / "distributed.py"


def test_two_processes_train_and_merge_to_the_single_process_result(tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run(
        [*launcher, EXAMPLE, "--save", tmp_path / "out.pt"], env=environment, check=True, timeout=300
    )

    merged = torch.load(tmp_path / "out.pt")
    detection_iou, _, truth_iou, truth_match = cannery.match_boxes(
        merged["detections"], merged["truth"], "xywhr"
    )
    assert truth_iou.median() > 0.9
    assert torch.equal(merged["truth_iou"], truth_iou)
    assert torch.equal(merged["truth_match"], truth_match)
    assert torch.equal(merged["counts"].long(), torch.histc(detection_iou, 20, 0, 1).long())
