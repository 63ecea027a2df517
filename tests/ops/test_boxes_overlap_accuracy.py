"""The overlap calls against exact geometry."""

import math

import numpy as np
import pytest
import torch

import cannery
from reference.box_families import (
    FORMATS,
    REPORTED_CASES,
    all_family_pairs,
    barely_apart,
    extreme_boxes,
    family_pairs,
    in_format,
)
from reference.box_gradients import overlap
from reference.box_oracle import exact_overlap, iou_tolerance, relative_gap
from reference.workloads import LABEL_FILES, LABEL_FOLDER, cars, consecutive_frames
from support.real_labels import needs_real_labels

SOLID_FORMATS = ("xyzxyzr", "xyzwhdr")
plain_arithmetic = pytest.mark.backends("cpu", "ascend910b")


def assert_accurate(backend, a, b, box_format, names=None, mode="iou", **options):
    """An overlap is held to the tolerance as a share of the union; IoF is as a share of the size of `a`."""
    exact, iou = (exact_overlap(a, b, box_format, mode=each, **options) for each in (mode, "iou"))
    tolerance = iou_tolerance(a, b, box_format, aligned=options.get("aligned", False))
    if mode != "iou":
        sizes = [exact_overlap(x, x, box_format, **options | {"aligned": True}) for x in (a, b)]
        a_size, b_size = sizes if options.get("aligned") else (sizes[0][..., None], sizes[1][..., None, :])
        union = (a_size + b_size) / (1 + iou)
        tolerance = tolerance * (union if mode == "overlap" else union / np.where(a_size > 0, a_size, np.inf))
    error = np.abs(backend(overlap, a, b, box_format, mode=mode, **options).numpy() - exact)
    wrong = ~(error <= tolerance)
    assert not wrong.any(), (
        f"off by {error[wrong].max()} in {set(names[wrong]) if names is not None else wrong.sum()}"
    )


def test_cases_that_other_libraries_got_wrong(backend):
    a, b = (torch.tensor([case[key] for case in REPORTED_CASES]) for key in "ab")
    a, b = torch.cat([a, b]), torch.cat([b, a])
    exact = np.tile([case["iou"] for case in REPORTED_CASES], 2)
    aligned = backend(cannery.boxes_iou_bev, a, b, "xywhr", aligned=True)
    pairwise = backend(cannery.boxes_iou_bev, a, b, "xywhr").diagonal()
    for iou in (aligned, pairwise):
        assert (np.abs(iou.numpy() - exact) <= iou_tolerance(a, b, "xywhr", aligned=True)).all()


@pytest.mark.parametrize("box_format", FORMATS)
def test_every_family(backend, box_format):
    a, b, names = all_family_pairs(150, box_format)
    assert_accurate(backend, a, b, box_format, names, aligned=True)


@plain_arithmetic
@pytest.mark.parametrize("box_format", FORMATS)
def test_every_family_pairwise(backend, box_format):
    a, b, _ = all_family_pairs(4, box_format)
    assert_accurate(backend, a, b, box_format)


@pytest.mark.parametrize(
    ("box_format", "z_origin"), [("xyzwhdr", "center"), ("xyzwhdr", "bottom"), ("xyzxyzr", "center")]
)
def test_every_family_in_3d(backend, box_format, z_origin):
    a, b, names = all_family_pairs(50, box_format)
    assert_accurate(backend, a, b, box_format, names, aligned=True, volume=True, z_origin=z_origin)


@plain_arithmetic
@pytest.mark.parametrize("box_format", SOLID_FORMATS)
@pytest.mark.parametrize("z_origin", ["center", "bottom"])
def test_heights_far_from_the_origin_and_negative(backend, box_format, z_origin):
    a, b = family_pairs("crossing", 24, box_format)
    for boxes in (a, b):
        boxes[:, [2, 5] if box_format == "xyzxyzr" else [2]] += 1e5
        boxes[::2, [2, 5]] = (
            boxes[::2, [5, 2]] if box_format == "xyzxyzr" else boxes[::2, [2, 5]] * torch.tensor([1, -1])
        )
    assert_accurate(backend, a, b, box_format, volume=True, z_origin=z_origin)


@plain_arithmetic
@pytest.mark.parametrize("mode", ["overlap", "iou", "iof"])
@pytest.mark.parametrize(
    ("box_format", "volume"), [(f, False) for f in FORMATS] + [(f, True) for f in SOLID_FORMATS]
)
def test_every_mode_direction_and_unit(backend, box_format, volume, mode):
    a, b = family_pairs("crossing", 12, box_format)
    for clockwise, degrees, aligned in [(False, False, False), (True, True, True), (False, True, False)]:
        unit = torch.tensor([1] * (a.shape[1] - 1) + [60 if degrees else 1])
        options = {"clockwise": clockwise, "degrees": degrees, "aligned": aligned, "volume": volume}
        assert_accurate(backend, a * unit, b * unit, box_format, mode=mode, **options)


def test_large_angles_in_degrees(backend):
    a, b = family_pairs("many_turns", 500)
    a[:, 4], b[:, 4] = a[:, 4].rad2deg(), b[:, 4].rad2deg()
    assert_accurate(backend, a, b, "xywhr", aligned=True, degrees=True)


@plain_arithmetic
def test_direction_is_that_of_mmcv(backend):
    """A bar turned by +45 degrees passes through (1, 1); turned by -45 it misses it."""
    bar, spot = torch.tensor([[0, 0, 6, 1, math.pi / 4]]), torch.tensor([[1, 1, 0.5, 0.5, 0]])
    assert backend(cannery.boxes_overlap_bev, bar, spot, "xywhr").item() == pytest.approx(0.25)
    assert backend(cannery.boxes_overlap_bev, bar, spot, "xywhr", clockwise=False).item() == 0


@pytest.mark.parametrize("box_format", FORMATS)
def test_float64_is_computed_in_float64(box_format):
    a, b, names = all_family_pairs(50, box_format, torch.float64)
    iou = cannery.boxes_iou_bev(a, b, box_format, aligned=True)
    error = np.abs(iou.numpy() - exact_overlap(a, b, box_format, mode="iou", aligned=True))
    assert iou.dtype == torch.float64
    assert error.max() <= 1e-12, names[error.argmax()]


def stacked(frames):
    """Frames as one batch, padded with boxes of zero size."""
    return torch.nn.utils.rnn.pad_sequence(list(frames), batch_first=True)


@plain_arithmetic
@pytest.mark.parametrize("volume", [False, True])
@pytest.mark.parametrize("file", LABEL_FILES)
@needs_real_labels
def test_each_labelled_frame_against_the_next(backend, file, volume):
    a, b = map(stacked, zip(*consecutive_frames(LABEL_FOLDER / file), strict=True))
    assert len(a) > 50
    assert_accurate(backend, a, b, "xyzwhdr", volume=volume)


def test_swapping_the_lists_transposes_the_result(backend):
    a, b, _ = all_family_pairs(4)
    difference = (
        backend(cannery.boxes_iou_bev, a, b, "xywhr") - backend(cannery.boxes_iou_bev, b, a, "xywhr").T
    )
    assert (difference.abs().numpy() <= 2 * iou_tolerance(a, b, "xywhr")).all()


def test_moving_both_boxes_changes_no_bit(backend):
    """On a grid of 1/64 the move itself is exact."""
    a, b = ((boxes * 64).round() / 64 for boxes in family_pairs("crossing", 40))
    move = torch.tensor([1e5, -7e4, 0, 0, 0])
    moved = backend(cannery.boxes_iou_bev, a + move, b + move, "xywhr")
    assert moved.count_nonzero() > 1000
    assert torch.equal(moved, backend(cannery.boxes_iou_bev, a, b, "xywhr"))


def test_turning_both_boxes_changes_nothing(backend):
    a, b = family_pairs("crossing", 40)
    turn = torch.tensor([[math.cos(1), math.sin(1)], [-math.sin(1), math.cos(1)]])
    turned = [torch.cat([x[:, :2] @ turn, x[:, 2:4], x[:, 4:] + 1], 1) for x in (a, b)]
    expected = backend(cannery.boxes_iou_bev, a, b, "xywhr")
    torch.testing.assert_close(backend(cannery.boxes_iou_bev, *turned, "xywhr"), expected, rtol=0, atol=8e-6)


@pytest.mark.parametrize("mode", ["iou", "iof"])
@pytest.mark.parametrize(("box_format", "volume"), [("xywhr", False), ("xyxyr", False), ("xyzwhdr", True)])
def test_ratios_of_any_finite_boxes_lie_in_0_to_1(backend, box_format, volume, mode):
    boxes = extreme_boxes(120, 7 if volume else 5)
    ratio = backend(overlap, boxes, boxes, box_format, volume=volume, mode=mode)
    assert ((ratio >= 0) & (ratio <= 1)).all()
    assert (ratio > 0.5).any()


def test_boxes_apart_give_exactly_zero(backend):
    """These are close enough that culling leaves most of them to the formula."""
    a, b = cars(3000, 7), cars(3000, 7, seed=1)
    grown = torch.tensor([1, 1, 1.001, 1.001, 1])
    apart = exact_overlap(a * grown, b * grown, "xywhr", aligned=True) == 0
    found = backend(cannery.boxes_overlap_bev, a, b, "xywhr", aligned=True)[apart]
    assert len(found) > 1000
    assert not found.view(torch.int32).any()


@pytest.mark.parametrize("mode", ["overlap", "iou", "iof"])
def test_a_box_of_zero_area_gives_exactly_zero(backend, mode):
    a, b = family_pairs("zero_size", 200)
    assert not backend(cannery.boxes_overlap_bev, a, b, "xywhr", mode=mode, aligned=True).any()


@plain_arithmetic
@pytest.mark.parametrize(
    ("box_format", "volume"), [(f, False) for f in FORMATS] + [(f, True) for f in SOLID_FORMATS]
)
def test_a_value_that_is_not_finite_spoils_only_its_own_pairs(backend, box_format, volume):
    a, b = family_pairs("jittered", 70, box_format)
    columns = a.shape[1]
    clean = backend(overlap, a, b, box_format, volume=volume, mode="iou")
    for index, value in enumerate([math.nan, math.inf, -math.inf] * columns):
        a[index, index // 3] = b[-1 - index, index // 3] = value
        if volume or columns == 5 or index // 3 not in (2, 5):
            clean[index] = clean[:, -1 - index] = math.nan
    for aligned, expected in [(False, clean), (True, clean.diagonal())]:
        found = backend(overlap, a, b, box_format, volume=volume, mode="iou", aligned=aligned)
        torch.testing.assert_close(found, expected, rtol=0, atol=1e-6 if aligned else 0, equal_nan=True)


@pytest.mark.parametrize("box_format", ["xywhr", "xyxyr"])
def test_the_smallest_gap_that_is_promised_to_give_zero(backend, box_format):
    a, b = (in_format(boxes, box_format) for boxes in barely_apart(4000, 3e-7, 1e-6))
    a, b = torch.cat([a, b]), torch.cat([b, a])
    apart = relative_gap(a, b, box_format) > 3e-7
    assert apart.mean() > 0.8
    assert not backend(cannery.boxes_overlap_bev, a, b, box_format, aligned=True)[apart].any()
