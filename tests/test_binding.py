"""The compiled binding: what it hands back, what it keeps alive, and how it stops."""

import os
import signal
import sys
import threading
import time

import pytest
import torch

import cannery
from reference.workloads import cars


def test_results_own_ordinary_memory():
    result = cannery.hypot(torch.full((3,), 3.0), torch.full((3,), 4.0))
    assert result.resize_(1000)[:3].tolist() == [5, 5, 5]


def test_a_call_keeps_nothing_alive():
    boxes = cars(20, 10)[::2]

    def owners():
        return sys.getrefcount(boxes), boxes._use_count()

    before = owners()
    for _ in range(10):
        cannery.boxes_iou_bev(boxes, boxes, "xywhr")
        with pytest.raises(ValueError, match="7 columns"):
            cannery.boxes_iou_bev(boxes, boxes, "xyzwhdr")
    assert owners() == before


def test_a_plain_call_stays_out_of_the_dispatcher():
    boxes, entered = cars(10, 10), []
    cannery.boxes_iou_bev(boxes, boxes, "xywhr")
    sys.setprofile(lambda frame, event, _: event == "call" and entered.append(frame.f_code.co_filename))
    try:
        cannery.boxes_iou_bev(boxes[::2], boxes, "xywhr")
    finally:
        sys.setprofile(None)
    assert entered
    assert not [file for file in entered if file.endswith(os.path.join("torch", "_ops.py"))]


LONG_CALLS = {
    "match_boxes": lambda boxes: cannery.match_boxes(boxes, boxes, "xywhr"),
    "overlapping_pairs": lambda boxes: cannery.overlapping_pairs(boxes, boxes, "xywhr", threshold=0.99),
    "locate_points": lambda boxes: cannery.locate_points(boxes.repeat(9, 1), boxes, "xywhr", margin=-0.999),
    "nms_rotated": lambda boxes: cannery.nms_rotated(boxes, boxes[:, 0], 0.999, "xywhr"),
    "nms_rotated_padded": lambda boxes: cannery.nms_rotated_padded(
        boxes.expand(2, -1, -1), boxes[:, 0].expand(2, -1), 0.999, len(boxes), "xywhr"
    ),
}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_ctrl_c_stops_a_long_call(call, threads):
    """Left alone, each of these takes several seconds."""
    boxes, usual_threads = cars(60_000, 2), torch.get_num_threads()
    torch.set_num_threads(threads)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.process_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            call(boxes)
    finally:
        torch.set_num_threads(usual_threads)
    assert time.process_time() - start < 0.7 * threads
