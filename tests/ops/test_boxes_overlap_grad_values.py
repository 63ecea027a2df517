"""The gradients of the overlap calls against differences of the exact geometry, and where it has kinks."""

import itertools
import math

import numpy as np
import pytest
import torch

from reference.box_families import FAMILIES, FORMATS, family_pairs, in_format, pairs_of
from reference.box_gradients import aligned_gradients, exact_gradients, found_gradients, pair_gradients
from reference.box_oracle import exact_overlap

MODES = ("overlap", "iou", "iof")
LAYOUTS = [(box_format, {}) for box_format in FORMATS] + [
    ("xyzxyzr", {"volume": True}),
    ("xyzwhdr", {"volume": True}),
    ("xyzwhdr", {"volume": True, "z_origin": "bottom"}),
]
SMOOTH = [
    "jittered",
    "crossing",
    "turned_90",
    "nested",
    "far",
    "normalised",
    "tiny",
    "huge",
    "many_turns",
    "negative_sides",
]
KINKED = sorted(set(FAMILIES) - {*SMOOTH, "thin", "zero_size"})

each_mode = pytest.mark.parametrize("mode", MODES)
each_layout = pytest.mark.parametrize(
    ("box_format", "options"), LAYOUTS, ids=["-".join([name, *options]) for name, options in LAYOUTS]
)


def natural_units(a, box_format, mode, volume=False, **_):
    """For each column, a gradient of the usual size for boxes as long as `a`."""
    axes = a.shape[1] // 2
    length = (a[:, axes] - (0 if "w" in box_format else a[:, 0])).abs().double().numpy()[:, None]
    return length ** ((2 + volume) * (mode == "overlap") - np.array([1] * 2 * axes + [0]))


@each_mode
@each_layout
def test_aligned_pairs_match_finite_differences(backend, box_format, options, mode):
    a, b = pairs_of(SMOOTH, 12, box_format)
    error = aligned_gradients(backend, a, b, box_format, mode=mode, **options) - pair_gradients(
        a, b, box_format, mode=mode, **options
    )
    assert np.abs(error / natural_units(a, box_format, mode, **options)).max() < 5e-5


@pytest.mark.backends("cpu")
@each_mode
@each_layout
def test_float64_matches_finite_differences(backend, box_format, options, mode):
    a, b = pairs_of(SMOOTH[:4], 12, box_format, torch.float64)
    found = aligned_gradients(backend, a, b, box_format, mode=mode, **options)
    np.testing.assert_allclose(
        found, pair_gradients(a, b, box_format, mode=mode, **options), rtol=0, atol=2e-8
    )


@pytest.mark.backends("cpu", "ascend910b", "ascend950-perturbed")
@pytest.mark.parametrize(
    ("spread", "m", "n"), [(2, 15, 31), (2, 9, 5), (30, 70, 90)], ids=["crowded", "few", "scattered"]
)
@each_layout
def test_pairwise_sums_match_finite_differences(backend, box_format, options, spread, m, n):
    rng = np.random.default_rng(m)
    for mode, (clockwise, degrees) in zip(MODES, [(False, True), (True, True), (False, False)], strict=True):
        turn = 720 if degrees else 4 * math.pi
        boxes = rng.uniform([-spread, -spread, 3, 1, -turn], [spread, spread, 5, 2, turn], (m + n, 5))
        a, b = in_format(boxes, box_format).split([m, n])
        grad = torch.tensor(rng.normal(size=(m, n)), dtype=torch.float32)
        settings = dict(options, mode=mode, clockwise=clockwise, degrees=degrees)
        found = found_gradients(backend, a, b, grad, box_format, **settings)
        for gradient, exact, scale in zip(
            found, *exact_gradients(a, b, grad, box_format, **settings), strict=True
        ):
            assert np.abs(exact).max() > 0.01
            assert np.all(np.abs(gradient.numpy() - exact) <= 1e-4 * scale.max(0))


def test_thin_and_nearly_parallel_boxes_keep_two_digits(backend):
    a, b = family_pairs("thin", 200)
    exact = pair_gradients(a, b, "xywhr", mode="iou", step=1e-10)
    error = np.abs(aligned_gradients(backend, a, b, "xywhr", mode="iou") - exact)
    assert np.all(error <= 3e-3 * np.abs(exact).max((0, 2))[:, None] + 1e-4)


def test_negative_heights_count_by_their_length(backend):
    a, b = family_pairs("jittered", 30, "xyzwhdr")
    a[::2, 5] *= -1
    b[::3, 5] *= -1
    for box_format, z_origin in [("xyzwhdr", "center"), ("xyzwhdr", "bottom"), ("xyzxyzr", "center")]:
        options = {"mode": "iou", "volume": True, "z_origin": z_origin}
        found = aligned_gradients(backend, a, b, box_format, **options)
        np.testing.assert_allclose(found, pair_gradients(a, b, box_format, **options), rtol=0, atol=2e-5)


@pytest.mark.parametrize("family", KINKED)
def test_at_a_kink_the_gradient_lies_among_those_nearby(backend, family):
    a, b = family_pairs(family, 12)
    found = aligned_gradients(backend, a, b, "xywhr", mode="iou")
    assert np.isfinite(found).all()
    # Turns are so small that no two edges cross, which makes the angle's range too narrow to compare.
    moves = np.random.default_rng(0).normal(0, [1e-5, 1e-5, 2e-5, 2e-5, 1e-6], (60, 1, 5))
    moved = b.double().numpy() + moves
    nearby = pair_gradients(a.repeat(len(moves), 1), moved.reshape(-1, 5), "xywhr", mode="iou", step=1e-10)
    nearby = nearby.reshape(2, len(moves), -1, 5)
    assert np.all(found[..., :4] >= nearby.min(1)[..., :4] - 1e-2)
    assert np.all(found[..., :4] <= nearby.max(1)[..., :4] + 1e-2)


@each_mode
@each_layout
def test_a_shared_edge_gives_the_mean_of_both_sides(backend, box_format, options, mode):
    rng = np.random.default_rng(0)
    axes = 3 if "z" in box_format else 2
    low, sides = rng.integers(0, 2, (2, 60, axes)), rng.integers(2, 5, (2, 60, axes))
    first = low + sides / 2 if "w" in box_format else low
    if options.get("z_origin"):
        first[..., 2] = low[..., 2]
    columns = [first, sides if "w" in box_format else low + sides, np.zeros((2, 60, 1))]
    a, b = torch.tensor(np.concatenate(columns, -1), dtype=torch.float32)
    found = aligned_gradients(backend, a, b, box_format, mode=mode, **options)
    np.testing.assert_allclose(
        found, pair_gradients(a, b, box_format, mode=mode, **options), rtol=0, atol=3e-5
    )


@pytest.mark.backends("cpu", "ascend910b")
@each_layout
def test_identical_boxes_are_at_rest(backend, box_format, options):
    a, _ = pairs_of(["jittered", "tiny", "huge", "far"], 16, box_format)
    assert not aligned_gradients(backend, a, a, box_format, mode="iou", **options).any()


@each_mode
@pytest.mark.parametrize("aligned", [True, False])
def test_boxes_that_share_nothing_give_zero_whatever_comes_in(backend, mode, aligned):
    a = torch.tensor([[0, 0, 0, 4, 2, 2, 0.0]]).repeat(8, 1)
    b = torch.tensor(
        [
            [4, 0, 0, 4, 2, 2, 0],  # touching
            [0, 0, 2, 4, 2, 2, 0],  # standing on it
            [3, 2, 0, 4, 0.5, 2, -0.7],  # apart, though the bounds meet
            [1e30, -3e38, 0, 4, 2, 2, 1],
            [0, 0, 0, 0, 1, 1, 0.3],
            [0, 0, 0, 1, 1, 0, 0.3],
            [0, 0, 0, 0, 0, 0, 0],
            [0, 3e20, 0, 1e20, 1e-3, 1, 0.1],
        ]
    )
    options = {"mode": mode, "aligned": aligned, "volume": True}
    for value, (first, second) in itertools.product([1, math.inf, math.nan], [(a, b), (b, a)]):
        grad = torch.full([8] if aligned else [8, 8], float(value))
        assert not np.stack(found_gradients(backend, first, second, grad, "xyzwhdr", **options)).any()


@each_mode
@pytest.mark.parametrize("volume", [False, True])
def test_any_mix_of_sizes_gives_finite_and_bounded_gradients(backend, mode, volume):
    rng = np.random.default_rng(1)
    sides = 10.0 ** rng.choice([-9, -4, 0, 4, 9], (2, 3000, 3)) * rng.choice(
        [0, 1, 1, 1, 1, 0.7], (2, 3000, 3)
    )
    sides[1, ::3] = sides[0, ::3]
    centres = sides * rng.choice([0, 0, 0.5, -0.5, 0.3], sides.shape)
    angles = rng.choice([0, 0, 1e-20, 1e-8, -1e-4, 0.6, math.pi / 4, -math.pi / 4, math.pi / 2], (2, 3000, 1))
    a, b = torch.tensor(np.concatenate([centres, sides, angles], -1), dtype=torch.float32)
    found = aligned_gradients(backend, a, b, "xyzwhdr", mode=mode, volume=volume)
    assert np.isfinite(found).all()
    assert np.count_nonzero(found.any((0, 2))) > 500
    if mode == "iou":
        # No move changes IoU faster than by a few times the move over the shortest side.
        used = sides[..., : 2 + volume]
        accurate = np.all(used[..., :2].max(-1) <= 2e5 * used[..., :2].min(-1), 0)
        assert np.all((np.abs(found[..., :6]) * used.min((0, 2))[:, None])[:, accurate] < 4)


@each_mode
@pytest.mark.parametrize(
    ("spread", "m", "n"), [(0.02, 40, 50), (0.02, 6, 5), (1.5, 60, 120)], ids=["crowded", "few", "scattered"]
)
def test_a_box_that_is_not_finite_spoils_only_the_pairs_that_count(backend, mode, spread, m, n):
    a, b = family_pairs("jittered", max(m, n), "xyzwhdr")
    a, b = (boxes * torch.tensor([spread, spread, 1, 1, 1, 1, 1]) for boxes in (a[:m], b[:n]))
    grad = torch.ones(m, n)
    grad[1], grad[:, 2] = 0, 0
    options = {"mode": mode, "volume": True}
    clean = found_gradients(backend, a, b, grad, "xyzwhdr", **options)
    a[1, 3], b[2, 6] = math.nan, math.inf
    torch.testing.assert_close(found_gradients(backend, a, b, grad, "xyzwhdr", **options), clean)

    grad[1, 4] = 1
    a_grad, b_grad = found_gradients(backend, a, b, grad, "xyzwhdr", **options)
    clean[0][1], clean[1][4] = math.nan, math.nan
    torch.testing.assert_close((a_grad, b_grad), clean, equal_nan=True)


def test_columns_that_a_footprint_ignores_get_zero(backend):
    a, b = family_pairs("jittered", 20, "xyzwhdr")
    clean = aligned_gradients(backend, a, b, "xyzwhdr", mode="iou")
    a[:, 2], b[:, 5] = math.nan, math.inf
    np.testing.assert_array_equal(aligned_gradients(backend, a, b, "xyzwhdr", mode="iou"), clean)
    assert not clean[..., [2, 5]].any()


def test_the_oracle_knows_a_case_worked_by_hand():
    a, b = np.array([[0, 0, 4, 2, 0.0]]), np.array([[2, 1, 2, 1, 0.0]])
    assert exact_overlap(a, b, "xywhr", aligned=True) == 0.5
    expected = [[[0.5, 1, 0.25, 0.5, 1.125]], [[-0.5, -1, 0.25, 0.5, 0.375]]]
    np.testing.assert_allclose(pair_gradients(a, b, "xywhr"), expected, atol=1e-6)
