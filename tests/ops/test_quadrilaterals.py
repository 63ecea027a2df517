"""The overlap of quadrilaterals, against shapely."""

import numpy as np
import pytest
import shapely
import torch

import cannery
from reference.box_families import barely_apart, extreme_boxes
from reference.quad_families import ALL_FAMILIES, APART, as_rows, corners_of, quad_pairs, scattered_quads
from reference.quad_oracle import exact_quad_overlap, quad_tolerance
from reference.workloads import tracks
from support.real_labels import needs_real_labels

CHIPS = ("cpu", "ascend910b", "ascend910b-perturbed", "ascend950", "ascend310p")


def measure(backend, a, b, mode="iou", aligned=False):
    return backend(cannery.boxes_overlap_bev, a, b, "xyxyxyxy", mode=mode, aligned=aligned)


def pairs_of(families, count, dtype=torch.float32):
    pairs = [quad_pairs(name, count, seed, dtype) for seed, name in enumerate(families)]
    return (torch.cat(rows) for rows in zip(*pairs, strict=True))


def assert_accurate(iou, a, b, aligned=False):
    error = np.abs(iou.numpy() - exact_quad_overlap(a, b, mode="iou", aligned=aligned))
    np.testing.assert_array_less(error, quad_tolerance(a, b, aligned=aligned))


@pytest.mark.backends(*CHIPS)
def test_hard_families_are_within_the_promise(backend):
    a, b = pairs_of(ALL_FAMILIES, 60)
    assert_accurate(measure(backend, a, b, aligned=True), a, b, aligned=True)


def test_float64_is_computed_as_such():
    a, b = pairs_of(["stars", "darts", "triangles", "jittered"], 50, torch.float64)
    for mode in ("overlap", "iou", "iof"):
        result = cannery.boxes_overlap_bev(a, b, "xyxyxyxy", mode=mode, aligned=True)
        np.testing.assert_allclose(result, exact_quad_overlap(a, b, mode=mode, aligned=True), 0, 1e-12)


@pytest.mark.backends(*CHIPS)
def test_quadrilaterals_apart_give_exactly_zero(backend):
    a, b = pairs_of(APART, 1000)
    apart = exact_quad_overlap(a, b, aligned=True) == 0
    assert apart.mean() > 0.8
    both_ways = measure(
        backend, torch.cat([a[apart], b[apart]]), torch.cat([b[apart], a[apart]]), aligned=True
    )
    assert not both_ways.any()


def test_the_smallest_gap_that_is_promised_to_give_zero(backend):
    a, b = (as_rows(corners_of(boxes)) for boxes in barely_apart(1500, 3e-7, 1e-6))
    corners = torch.stack([a, b]).view(2, -1, 4, 2).double()
    longest = (corners[:, :, 2:] - corners[:, :, :2]).norm(dim=-1).amax((0, 2))
    apart = shapely.distance(*shapely.polygons(corners.numpy())) > 3e-7 * longest.numpy()
    assert apart.mean() > 0.8
    assert not measure(backend, a, b, aligned=True)[apart].any()
    assert not measure(backend, b, a, aligned=True)[apart].any()


def test_a_reported_pair_that_is_apart(backend):
    a, b = torch.tensor([[0, 1, 3, 0, 4, 3, 1, 4]]), torch.tensor([[-2, -2, 1, -3, 2, 0, -1, 1]])
    assert measure(backend, a, b).item() == measure(backend, b, a).item() == 0


@pytest.mark.backends("cpu", "ascend910b", "ascend950", "ascend310p")
@pytest.mark.parametrize(
    ("batches", "rows", "columns", "side"),
    [(1, 17, 65, 3), (1, 70, 5, 3), (1, 130, 257, 60), (1, 1030, 9, 40), (9, 5, 7, 3)],
)
def test_every_path_gives_a_pair_the_same_bits(backend, batches, rows, columns, side):
    a = scattered_quads(batches * rows, side).view(batches, rows, 8)
    b = scattered_quads(batches * columns, side, seed=1).view(batches, columns, 8)
    iou = measure(backend, a, b)
    assert_accurate(iou, a, b)
    assert torch.equal(
        iou, measure(backend, *torch.broadcast_tensors(a[:, :, None], b[:, None]), aligned=True)
    )


@pytest.mark.parametrize("mode", ["overlap", "iof"])
def test_the_other_modes(backend, mode):
    a, b = scattered_quads(20, 3), scattered_quads(30, 3, seed=1)
    np.testing.assert_allclose(measure(backend, a, b, mode), exact_quad_overlap(a, b, mode=mode), 0, 1e-5)


def test_a_small_object_is_found_in_a_whole_image(backend):
    image = torch.tensor([[0, 0, 20000, 0, 20000, 20000, 0, 20000]], dtype=torch.float32)
    places = torch.randint(100, 19000, (50, 2), generator=torch.Generator().manual_seed(0))
    objects = places.repeat(1, 4).float() + torch.tensor([0, 0, 9, 2, 7, 10, -2, 8])
    np.testing.assert_allclose(measure(backend, objects, image, "iof"), 1, 0, 1e-6)
    np.testing.assert_allclose(measure(backend, image, objects, "overlap"), 76, 1e-3)


def test_odd_quadrilaterals(backend):
    square, line, point = [0, 0, 2, 0, 2, 2, 0, 2], [0, 0, 1, 1, 2, 2, 1, 1], [1] * 8
    rows = torch.tensor([square, line, point] + [square] * 16, dtype=torch.float32)
    for column in range(8):
        rows[3 + column, column], rows[11 + column, column] = torch.nan, -torch.inf
    expected = torch.full((19, 19), torch.nan)
    expected[:3, :3] = torch.diag(torch.tensor([1.0, 0, 0]))
    torch.testing.assert_close(measure(backend, rows, rows), expected, rtol=1e-6, atol=0, equal_nan=True)


def test_the_loops_of_a_crossed_quadrilateral_count_against_each_other(backend):
    # The loops meet at (1, 0), and have the areas 1 and 9.
    crossed = torch.tensor([[0.0, -1, 4, 3, 4, -3, 0, 1]])
    around_all, around_small = [-1, -4, 5, -4, 5, 4, -1, 4], [-1, -4, 1, -4, 1, 4, -1, 4]
    others = torch.tensor([around_all, around_small], dtype=torch.float32)
    np.testing.assert_allclose(measure(backend, crossed, others, "overlap"), [[8, 1]], 1e-6)
    np.testing.assert_allclose(measure(backend, others, crossed, "overlap"), [[8], [1]], 1e-6)


def test_any_finite_values_give_a_ratio(backend):
    rows = extreme_boxes(90, 9)[:, :8]
    for mode in ("iou", "iof"):
        ratio = measure(backend, rows, rows, mode)
        assert ((ratio >= 0) & (ratio <= 1)).all()


@needs_real_labels
def test_real_boxes_as_corners(backend):
    frames = tracks()[::60]
    for frame in frames:
        a, b = (as_rows(corners_of(boxes[:, [0, 1, 3, 4, 6]])) for boxes in frame)
        assert_accurate(measure(backend, a, b), a, b)


def test_there_is_no_gradient():
    rows = scattered_quads(3, 2).requires_grad_()
    assert not cannery.boxes_iou_bev(rows, rows, "xyxyxyxy").requires_grad
