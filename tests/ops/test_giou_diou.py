"""GIoU and DIoU, and their gradients, against exact geometry."""

import math

import numpy as np
import pytest
import shapely
import torch

from reference.box_families import FAMILIES, all_family_pairs, extreme_boxes, in_format, pairs_of
from reference.box_gradients import (
    aligned_gradients,
    exact_gradients,
    found_gradients,
    overlap,
    pair_gradients,
)
from reference.box_oracle import exact_overlap, iou_tolerance
from reference.quad_families import corners_of
from reference.workloads import cars, tracks, with_heights
from support.real_labels import needs_real_labels

pytestmark = pytest.mark.parametrize("mode", ["giou", "diou"])

CHIPS = ("cpu", "ascend910b", "ascend910b-perturbed", "ascend950", "ascend310p")
LAYOUTS = {
    "xywhr": ("xywhr", {}),
    "xyxyr": ("xyxyr", {"clockwise": False}),
    "footprints": ("xyzwhdr", {"degrees": True}),
    "volumes": ("xyzwhdr", {"volume": True}),
    "bottoms": ("xyzwhdr", {"volume": True, "z_origin": "bottom"}),
    "corner volumes": ("xyzxyzr", {"volume": True}),
}
SMOOTH = ["jittered", "crossing", "nested", "far", "tiny", "huge", "many_turns", "negative_sides"]

each_layout = pytest.mark.parametrize(("box_format", "options"), LAYOUTS.values(), ids=list(LAYOUTS))


def assert_accurate(backend, a, b, box_format, mode, aligned=False, **options):
    found = backend(overlap, a, b, box_format, mode=mode, aligned=aligned, **options)
    error = np.abs(found.numpy() - exact_overlap(a, b, box_format, mode=mode, aligned=aligned, **options))
    np.testing.assert_array_less(error, 2 * iou_tolerance(a, b, box_format, aligned=aligned))
    return found


def scattered(count, box_format, seed, dtype=torch.float32):
    return in_format(cars(count, 20, seed), box_format, seed, dtype)


def test_the_oracle_agrees_with_shapely(mode):
    a, b = cars(200, 6).double(), cars(200, 6, seed=1).double()
    first, second = shapely.polygons(corners_of(a)), shapely.polygons(corners_of(b))
    union = shapely.union(first, second)
    iou = shapely.area(shapely.intersection(first, second)) / shapely.area(union)
    if mode == "giou":
        penalty = 1 - shapely.area(union) / shapely.area(shapely.convex_hull(union))
    else:
        low, high = np.split(shapely.bounds(union), 2, axis=1)
        penalty = (a - b)[:, :2].square().sum(1).numpy() / ((high - low) ** 2).sum(1)
    np.testing.assert_allclose(exact_overlap(a, b, "xywhr", mode=mode, aligned=True), iou - penalty, 0, 1e-12)


def test_values_worked_out_by_hand(backend, mode):
    # Unit cubes whose centres are 3 apart along x and 1 along z.
    a, b = torch.tensor([[0.0, 0, 0, 1, 1, 1, 0]]), torch.tensor([[3.0, 0, 1, 1, 1, 1, 0]])
    found = [backend(overlap, a, b, "xyzwhdr", mode=mode, volume=volume).item() for volume in (False, True)]
    assert found == pytest.approx({"giou": [-2 / 4, -6 / 8], "diou": [-9 / 17, -10 / 21]}[mode], abs=1e-6)


@pytest.mark.backends(*CHIPS)
@each_layout
def test_hard_families_are_within_the_promise(backend, box_format, options, mode):
    a, b = pairs_of([name for name in FAMILIES if name != "zero_size"], 16, box_format)
    a, b = torch.cat([a, scattered(99, box_format, 0)]), torch.cat([b, scattered(99, box_format, 1)])
    assert_accurate(backend, a, b, box_format, mode, aligned=True, **options)


@pytest.mark.backends("cpu", "ascend910b", "ascend950", "ascend310p")
@pytest.mark.parametrize(("batches", "rows", "columns"), [(1, 33, 65), (1, 260, 5), (1, 3, 1030), (9, 5, 7)])
def test_every_path_gives_a_pair_the_same_bits(backend, batches, rows, columns, mode):
    a = scattered(batches * rows, "xyzwhdr", 0).view(batches, rows, 7)
    b = scattered(batches * columns, "xyzwhdr", 1).view(batches, columns, 7)
    matrix = assert_accurate(backend, a, b, "xyzwhdr", mode, volume=True)
    pairs = torch.broadcast_tensors(a[:, :, None], b[:, None])
    assert torch.equal(matrix, backend(overlap, *pairs, "xyzwhdr", mode=mode, aligned=True, volume=True))


@needs_real_labels
def test_real_boxes(backend, mode):
    frames = tracks()[::90]
    for a, b in frames:
        assert_accurate(backend, a, b, "xyzwhdr", mode, volume=True)


def test_boxes_of_no_size(backend, mode):
    point, far_point, segment = [1, 2, 0, 0, 17], [4, 6, 0, 0, 0], [1, 2, 2, 0, 0]
    in_line, beside, square = [5, 2, 0, 2, 90], [1, 3, 2, 0, 0], [1, 2, 2, 2, 0]
    a = torch.tensor([point, point, segment, segment, segment, point], dtype=torch.float32)
    b = torch.tensor([point, far_point, segment, in_line, beside, square], dtype=torch.float32)
    expected = {"giou": [0, 0, 0, 0, -1, 0], "diou": [0, -1, 0, -16 / 36, -1 / 5, 0]}[mode]
    found = backend(overlap, a, b, "xywhr", mode=mode, aligned=True, degrees=True)
    np.testing.assert_allclose(found, expected, 0, 1e-6)
    assert np.isfinite(aligned_gradients(backend, a, b, "xywhr", mode=mode, degrees=True)).all()


@pytest.mark.parametrize("volume", [False, True])
def test_any_finite_values_give_a_result_in_range(backend, volume, mode):
    boxes = extreme_boxes(70, 7)
    boxes[:9, :3] *= 1e25
    found = backend(overlap, boxes, boxes, "xyzwhdr", mode=mode, volume=volume)
    assert (found.abs() <= 1).all()


def test_padding_gives_nan_and_can_be_masked_out(backend, mode):
    a, b = scattered(20, "xyzwhdr", 0), scattered(30, "xyzwhdr", 1)
    padded = b.clone()
    padded[23:].diagonal().copy_(torch.tensor([math.nan, math.inf] * 4)[:7])
    options = {"mode": mode, "volume": True}
    found = backend(overlap, a, padded, "xyzwhdr", **options)
    assert found[:, 23:].isnan().all()
    assert torch.equal(found[:, :23], backend(overlap, a, b, "xyzwhdr", **options)[:, :23])
    masked = (torch.arange(30) < 23).float().expand(20, 30)
    gradients = [found_gradients(backend, a, each, masked, "xyzwhdr", **options) for each in (padded, b)]
    torch.testing.assert_close(*gradients, rtol=0, atol=0)
    assert found_gradients(backend, a, padded, masked + 1, "xyzwhdr", **options)[0].isnan().all()


@pytest.mark.backends("cpu", "ascend910b-perturbed")
@each_layout
def test_aligned_gradients_match_finite_differences(backend, box_format, options, mode):
    a, b = pairs_of(SMOOTH, 4, box_format)
    a, b = torch.cat([a, scattered(30, box_format, 0)]), torch.cat([b, scattered(30, box_format, 1)])
    options = options | {"mode": mode}
    error = aligned_gradients(backend, a, b, box_format, **options) - pair_gradients(
        a, b, box_format, **options
    )
    length = (a[:, a.shape[1] // 2] - (0 if "w" in box_format else a[:, 0])).abs().numpy()
    error[..., :-1] *= length[:, None]
    assert np.abs(error).max() < 5e-5


def test_float64_is_computed_as_such(mode):
    a, b = (in_format(cars(40, 5, seed), "xyzwhdr", seed, torch.float64) for seed in (0, 1))
    options = {"mode": mode, "volume": True}
    exact = exact_overlap(a, b, "xyzwhdr", **options)
    np.testing.assert_allclose(overlap(a, b, "xyzwhdr", **options), exact, 0, 1e-12)
    found = aligned_gradients(lambda call, *tensors: call(*tensors), a, b, "xyzwhdr", **options)
    np.testing.assert_allclose(found, pair_gradients(a, b, "xyzwhdr", **options), 0, 2e-8)


@pytest.mark.backends("cpu", "ascend910b", "ascend950")
@pytest.mark.parametrize(("batches", "rows", "columns"), [(1, 17, 66), (3, 4, 5)])
def test_pairwise_gradients_match_finite_differences(backend, batches, rows, columns, mode):
    a = scattered(batches * rows, "xyzwhdr", 0).view(batches, rows, 7)
    b = scattered(batches * columns, "xyzwhdr", 1).view(batches, columns, 7)
    grad = torch.randn(batches, rows, columns, generator=torch.Generator().manual_seed(0))
    grad *= grad.abs() > 1.2  # The oracle is slow, and skips the zeros.
    exact, _ = exact_gradients(a, b, grad, "xyzwhdr", mode=mode, volume=True)
    found = found_gradients(backend, a, b, grad, "xyzwhdr", mode=mode, volume=True)
    for ours, theirs in zip(found, exact, strict=True):
        np.testing.assert_allclose(ours, theirs, 0, 2e-5)


@each_layout
def test_gradients_are_finite_at_every_kink_and_zero_for_identical_boxes(backend, box_format, options, mode):
    a, b, family = all_family_pairs(8, box_format)
    b[family == "identical"] = a[family == "identical"]  # Their heights too.
    gradients = aligned_gradients(backend, a, b, box_format, mode=mode, **options)
    assert np.isfinite(gradients).all()
    assert np.abs(gradients[:, family == "identical"]).max() < 1e-6


def test_upright_boxes_agree_with_plain_torch(backend, mode):
    """Whole numbers make many edges level, where `minimum` and `maximum` split the gradient evenly."""
    generator = torch.Generator().manual_seed(0)
    low, sides = (torch.randint(1, 5, (2, 200, 2), generator=generator).float() for _ in range(2))
    a, b = torch.cat([low, low + sides], -1)
    a[100:] += 0.25
    a, b = a.requires_grad_(), b.requires_grad_()
    inner = torch.minimum(a[:, 2:], b[:, 2:]) - torch.maximum(a[:, :2], b[:, :2])
    outer = torch.maximum(a[:, 2:], b[:, 2:]) - torch.minimum(a[:, :2], b[:, :2])
    shared = inner.relu().prod(1)
    union = (a[:, 2:] - a[:, :2]).prod(1) + (b[:, 2:] - b[:, :2]).prod(1) - shared
    if mode == "diou":
        penalty = ((a - b)[:, :2] + (a - b)[:, 2:]).square().sum(1) / 4 / outer.square().sum(1)
    else:
        # The hull lacks a triangle in each corner of `outer` that neither box reaches.
        reach_x, reach_y = torch.stack([b[:, :2] - a[:, :2], a[:, 2:] - b[:, 2:]], -1).unbind(1)
        penalty = 1 - union / (
            outer.prod(1) - (-reach_x[:, :, None] * reach_y[:, None]).relu().sum((1, 2)) / 2
        )
    expected = shared / union - penalty
    torch.testing.assert_close(backend(overlap, a, b, "xyxy", mode=mode, aligned=True), expected)
    # Plain torch has no such rule for the product under `relu`.
    compared = slice(None) if mode == "diou" else slice(100, None)
    gradients = torch.stack(torch.autograd.grad(expected.sum(), (a, b)))
    found = aligned_gradients(backend, a, b, "xyxy", mode=mode)
    np.testing.assert_allclose(found[:, compared], gradients[:, compared], 0, 2e-6)


@pytest.mark.parametrize("volume", [False, True])
def test_descent_brings_boxes_together_that_start_apart(volume, mode):
    truth, start = with_heights(cars(200, 1)), with_heights(cars(200, 1, seed=1), seed=3)
    direction = torch.linspace(0, 2 * math.pi, 200)
    start[:, :2] += 9 * torch.stack([direction.cos(), direction.sin()], 1)
    assert not overlap(start, truth, "xyzwhdr", aligned=True, volume=volume).any()
    guess, steps = start.requires_grad_(), 500
    optimizer = torch.optim.Adam([guess], lr=0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for _ in range(steps):
        optimizer.zero_grad()
        (1 - overlap(guess, truth, "xyzwhdr", mode=mode, aligned=True, volume=volume)).sum().backward()
        optimizer.step()
        schedule.step()
    assert overlap(guess, truth, "xyzwhdr", mode="iou", aligned=True, volume=volume).median() > 0.95
