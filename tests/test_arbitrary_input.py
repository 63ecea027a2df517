"""Arbitrary bit patterns give a right answer, on every backend."""

import numpy as np
import pytest
import torch

import cannery
from cannery.testing._arbitrary import spoiled
from reference.box_oracle import exact_overlap, greedy_nms, iou_tolerance
from reference.float_samples import any_bits
from reference.histc_oracle import exact_counts, torch_counts

pytestmark = pytest.mark.backends("cpu", "ascend910b", "ascend950")


def wild_boxes(count, generator):
    boxes = torch.rand(count, 5, generator=generator) * torch.tensor([20, 20, 4, 4, 6]) + 0.5
    return spoiled(boxes, 0.15, generator)


def within_the_promise(boxes):
    sides = boxes[:, 2:4].abs()
    return boxes.isfinite().all(1) & ((sides >= 1e-9) & (sides <= 1e9)).all(1) & (boxes[:, 4].abs() <= 1e3)


@pytest.mark.parametrize("seed", range(3))
def test_box_calls_on_arbitrary_bits(backend, seed):
    generator = torch.Generator().manual_seed(seed)
    a, b, scores = (
        wild_boxes(150, generator),
        wild_boxes(90, generator),
        any_bits(150, torch.float32, generator),
    )
    iou = backend(cannery.boxes_iou_bev, a, b, "xywhr")
    rows, columns = within_the_promise(a), within_the_promise(b)
    errors = iou[rows][:, columns].numpy() - exact_overlap(a[rows], b[columns], "xywhr", mode="iou")
    assert np.all(np.abs(errors) <= iou_tolerance(a[rows], b[columns], "xywhr"))
    assert iou[~a.isfinite().all(1)].isnan().all()
    assert not ((iou < 0) | (iou > 1)).any()

    matches = backend(cannery.match_boxes, a, b, "xywhr")
    torch.testing.assert_close(matches, (*iou.max(1), *iou.max(0)), rtol=0, atol=0, equal_nan=True)

    scores = scores.nan_to_num(0)
    kept = greedy_nms(backend(cannery.boxes_iou_bev, a, a, "xywhr").numpy(), scores, 0.1)
    assert backend(cannery.nms_rotated, a, scores, 0.1, "xywhr").tolist() == kept


@pytest.mark.parametrize("seed", range(3))
def test_histc_on_arbitrary_bits(backend, seed):
    generator, bins = torch.Generator().manual_seed(seed), 7 * 20**seed
    floats, integers = (any_bits(5000, dtype, generator) for dtype in (torch.float32, torch.int64))
    low, high = sorted(floats[floats.abs() < 1e30][:2].tolist())
    assert torch.equal(backend(cannery.histc, floats, bins, low, high), torch_counts(floats, bins, low, high))
    low, high = sorted(integers[:2].tolist())
    assert torch.equal(
        backend(cannery.histc, integers, bins, low, high), exact_counts(integers, bins, low, high)
    )
