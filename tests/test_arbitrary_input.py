"""Arbitrary bit patterns give a right answer, on every backend."""

import numpy as np
import pytest
import torch

import cannery
from cannery.testing._arbitrary import spoiled
from reference.box_oracle import exact_overlap, greedy_nms, iou_tolerance
from reference.float_samples import any_bits
from reference.histc_oracle import exact_counts, torch_counts
from reference.point_oracle import excess, wrong_pairs
from reference.quad_oracle import exact_quad_overlap, quad_tolerance
from reference.roi_oracle import exact_roi_align, random_rois
from reference.voxel_oracle import Cloud, exact_voxels
from support.arbitrary_arguments import ROUNDS, Draw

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


def draws(backend):
    return [Draw(f"{backend.name} {index}", [torch.float32]) for index in range(6 * ROUNDS)]


def assert_identical(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("mode", ["giou", "diou"])
def test_penalised_iou_on_arbitrary_bits(backend, mode):
    generator = torch.Generator().manual_seed(0)
    a, b = wild_boxes(90, generator), wild_boxes(70, generator)
    values = backend(cannery.boxes_overlap_bev, a, b, "xywhr", mode=mode)
    assert values[~a.isfinite().all(1)].isnan().all()
    assert not (values.abs() > 1).any()
    rows, columns = (within_the_promise(x) & (x[:, :2].abs() < 1e9).all(1) for x in (a, b))
    errors = values[rows][:, columns].numpy() - exact_overlap(a[rows], b[columns], "xywhr", mode=mode)
    assert np.all(np.abs(errors) <= 2 * iou_tolerance(a[rows], b[columns], "xywhr"))


def test_arbitrary_quadrilaterals_do_not_disturb_the_others(backend):
    generator = torch.Generator().manual_seed(0)
    square = torch.tensor([0, 0, 4, 0, 4, 4, 0, 4])
    tame = square + 2 * torch.rand(120, 8, generator=generator) + torch.arange(120)[:, None] / 4
    wild = spoiled(tame, 0.1, generator)
    iou, rows = backend(cannery.boxes_iou_bev, wild, wild, "xyxyxyxy"), (wild == tame).all(1)
    errors = iou[rows][:, rows].numpy() - exact_quad_overlap(tame[rows], tame[rows], mode="iou")
    assert np.all(np.abs(errors) <= quad_tolerance(tame[rows], tame[rows]))
    assert iou[~wild.isfinite().all(1)].isnan().all()
    assert not ((iou < 0) | (iou > 1)).any()


@pytest.mark.parametrize("box_format", ["xyxy", "xyxyr", "xyzwhdr", "xyxyxyxy"])
def test_matches_pairs_and_nms_follow_the_matrix(backend, box_format):
    volume = "z" in box_format
    matrix_of = cannery.boxes_iou_3d if volume else cannery.boxes_iou_bev
    for draw in draws(backend):
        m, n, threshold = draw.m + 1, draw.n + 1, draw.threshold()
        a, b = draw.boxes(box_format, m), draw.boxes(box_format, n)
        iou = backend(matrix_of, a, b, box_format)
        assert not ((iou < 0) | (iou > 1)).any()

        pairs = backend(cannery.overlapping_pairs, a, b, box_format, threshold=threshold, volume=volume)
        assert_identical(pairs, (*torch.where(iou > threshold), iou[iou > threshold]))

        labels = {"a_labels": draw.labels(m), "b_labels": draw.labels(n)}
        by_label = torch.where(labels["a_labels"][:, None] == labels["b_labels"], iou, 0)
        matches = backend(cannery.match_boxes, a, b, box_format, volume=volume, **labels)
        assert_identical(matches, (*by_label.max(1), *by_label.max(0)))

        scores, options = draw.scores(m), {"labels": labels["a_labels"], "score_threshold": 0.25}
        (rows,) = torch.where(scores > 0.25)
        among_them = backend(cannery.boxes_iou_bev, a[rows], a[rows], box_format).numpy()
        kept = rows[greedy_nms(among_them, scores[rows], np.float32(threshold), options["labels"][rows])]
        indices, count = backend(cannery.nms_rotated_padded, a, scores, threshold, m, box_format, **options)
        assert (indices.tolist(), count) == (kept.tolist() + [-1] * (m - len(kept)), len(kept))


def test_point_calls_on_arbitrary_values(backend):
    for draw in draws(backend):
        points, boxes = draw.points(9 * draw.m, 3), draw.boxes("xywhr", draw.n + 1)
        inside = backend(cannery.points_in_boxes, points, boxes, "xywhr")
        promised = within_the_promise(boxes)
        assert wrong_pairs(inside[:, promised], excess(points, boxes[promised], "xywhr")) == 0
        assert not inside[:, ~boxes.isfinite().all(1)].any()
        first = torch.where(inside.any(1), inside.int().argmax(1), -1)
        assert_identical(backend(cannery.locate_points, points, boxes, "xywhr"), first)


def test_voxelize_on_arbitrary_values(backend):
    for draw in draws(backend):
        points = draw.points(9 * draw.m, draw.pick(3, 4, 11))
        # An NPU skips a point that is below the grid by less than 1e-44 cells.
        cloud = Cloud(
            points.masked_fill(points.abs() < 1e-43, 0), *draw.grid(), draw.pick(1, 5), draw.pick(7, 999)
        )
        assert_identical(backend(cannery.voxelize, *cloud), exact_voxels(cloud))


def test_arbitrary_rois_do_not_disturb_the_others(backend):
    generator = torch.Generator().manual_seed(0)
    features, tame = (
        torch.rand(2, 5, 12, 12, generator=generator, requires_grad=True),
        random_rois(80, 2, 12, 6),
    )
    wild = spoiled(tame, 0.2, generator)
    pooled, rows = (
        backend(cannery.roi_align_rotated, features, wild, 2, sampling_ratio=2),
        (wild == tame).all(1),
    )
    exact = exact_roi_align(features, tame[rows], (2, 2), sampling_ratio=2).float()
    torch.testing.assert_close(pooled[rows], exact)
    assert pooled[~wild.isfinite().all(1)].isnan().all()
    assert not ((pooled < 0) | (pooled > 1)).any()
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), features) for each in (pooled[rows], exact)))
