"""Kernels that ship to real NPUs compile unmodified and give right answers on the simulator.

Each test also pins the rules that its kernel breaks; docs/vendor-kernels.md explains them.
"""

import contextlib

import numpy as np
import pytest
import torch

import cannery
from benchmarks.tests import wheel_boxes, wheel_elementwise
from cannery.compat import mx_driving
from reference import workloads
from reference.box_oracle import exact_overlap, greedy_nms

A, B = workloads.cars(20, 4), workloads.cars(70, 4, seed=1)
SOLID_A, SOLID_B = workloads.with_heights(A), workloads.with_heights(B)
X, Y = (workloads.normal_values(100_000, seed) for seed in (0, 1))


@contextlib.contextmanager
def breaking(*rules):
    with cannery.simulate() as run:
        yield
    assert all(launch.completed for launch in run.launches)
    assert {finding.rule for launch in run.launches for finding in launch.findings} == set(rules)


def assert_near(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-4)


def test_boxes_overlap_bev_v1():
    with breaking("pipe-hazard", "operand-overlap"):
        iou, overlap = (wheel_boxes.vector_overlap(SOLID_A, SOLID_B, mode) for mode in ("iou", "overlap"))
    assert_near(iou, exact_overlap(A, B, "xywhr", mode="iou"))
    assert_near(mx_driving.boxes_iou_bev(SOLID_A, SOLID_B), iou)
    assert_near(mx_driving.boxes_overlap_bev(SOLID_A, SOLID_B), overlap)


def test_boxes_overlap_bev():
    a, b = (
        torch.cat([box[:, :2] - box[:, 2:4] / 2, box[:, :2] + box[:, 2:4] / 2, box[:, 4:]], 1)
        for box in (A, B)
    )
    with breaking():
        iof = wheel_boxes.scalar_overlap(A, B[:20], "xywhr", "iof", aligned=True)
        as_for_five_columns = wheel_boxes.scalar_overlap(a, b, "xyxyr", "overlap", clockwise=False)
    assert_near(iof, exact_overlap(A, B[:20], "xywhr", mode="iof", aligned=True))
    assert_near(as_for_five_columns, exact_overlap(a, b, "xyxyr", clockwise=False))
    assert_near(mx_driving.boxes_overlap_bev(a, b), as_for_five_columns)


def test_boxes_overlap_bev_shows_its_known_fault():
    box = torch.tensor([[300.0, 0, 4, 2, 0]])
    with breaking():
        assert wheel_boxes.scalar_overlap(box, box, "xywhr", "iou") == 0


def test_box_iou():
    with breaking():
        iou = wheel_boxes.rotated_iou(A, B)
    assert_near(iou, exact_overlap(A, B, "xywhr", mode="iou"))
    assert_near(mx_driving.box_iou_rotated(A, B), iou)


@pytest.mark.parametrize("kernel", ["nms3d", "nms3d_normal"])
def test_nms_with_gather_nms3d_mask(kernel):
    boxes, scores = SOLID_B, X[:70]
    with breaking("gm-bounds", "unwritten-ub", "flag-reused"):
        keep = wheel_boxes.nms(boxes, scores, 0.4, kernel)
    compared = boxes * torch.tensor([1, 1, 1, 1, 1, 1, kernel == "nms3d"])
    assert keep.tolist() == greedy_nms(exact_overlap(compared, compared, "xyzwhdr", mode="iou"), scores, 0.4)
    assert torch.equal(getattr(mx_driving, kernel)(boxes, scores, 0.4), keep)


def test_gather_nms3d_mask_pads_past_its_buffer_for_a_multiple_of_16_boxes():
    with breaking("gm-bounds", "ub-bounds", "unwritten-ub", "flag-reused"):
        wheel_boxes.nms(SOLID_B[:64], X[:64], 0.4, "nms3d_normal")


def test_hypot():
    with breaking():
        torch.testing.assert_close(wheel_elementwise.hypot(X, Y), torch.hypot(X, Y))


def test_hypot_grad():
    length, grad = torch.hypot(X, Y), X.flip(0)
    with breaking():
        grads = wheel_elementwise.hypot_grad(X, Y, length, grad)
    torch.testing.assert_close(grads, (grad * X / length, grad * Y / length))


def test_add_relu():
    with breaking():
        assert torch.equal(wheel_elementwise.add_relu(X, Y), (X + Y).relu())
