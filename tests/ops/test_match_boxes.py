"""Matching equals `max` over the matrix, which the overlap tests hold against exact geometry."""

import math

import numpy as np
import pytest
import torch

import cannery
from reference.box_families import FORMATS, all_family_pairs, crowds_and_strays
from reference.box_oracle import exact_overlap, iou_tolerance
from reference.quad_families import scattered_quads
from reference.quad_oracle import exact_quad_overlap
from reference.workloads import anchors, cars, tracks
from support.real_labels import needs_real_labels
from support.resources import using_threads, with_peak_growth

pytestmark = pytest.mark.backends("cpu", "ascend910b")


def assert_equals_max(backend, a, b, box_format="xywhr", mode="iou", **options):
    matrix = backend(cannery.boxes_overlap_bev, a, b, box_format, mode=mode, **options)
    found = backend(cannery.match_boxes, a, b, box_format, mode=mode, **options)
    torch.testing.assert_close(found, (*matrix.max(-1), *matrix.max(-2)), rtol=0, atol=0, equal_nan=True)


@pytest.mark.backends("cpu", "ascend910b", "ascend910b-perturbed")
def test_against_exact_geometry(backend):
    a, b = crowds_and_strays(150), crowds_and_strays(120, seed=1)
    exact = exact_overlap(a, b, "xywhr", mode="iou")
    a_best, a_index, b_best, b_index = backend(cannery.match_boxes, a, b, "xywhr")
    for best, index, axis in ((a_best, a_index, 1), (b_best, b_index, 0)):
        np.testing.assert_allclose(best, exact.max(axis), rtol=0, atol=4e-6)
        np.testing.assert_array_equal(index, exact.argmax(axis))


@pytest.mark.parametrize("size", [1, 15, 16, 17, 47, 49, 64, 65, 255, 257, 513, 1024, 1025, 5000])
def test_sizes_around_every_boundary(backend, size):
    for other in (1, 21):
        assert_equals_max(backend, crowds_and_strays(size), crowds_and_strays(other, seed=1))
        assert_equals_max(backend, crowds_and_strays(other), crowds_and_strays(size, seed=1))


@pytest.mark.parametrize("mode", ["overlap", "iou", "iof"])
@pytest.mark.parametrize("box_format", FORMATS)
def test_every_format_and_mode(backend, box_format, mode):
    a, b = crowds_and_strays(170, 0, box_format), crowds_and_strays(30, 1, box_format)
    assert_equals_max(backend, a, b, box_format, mode, clockwise=mode == "iou", degrees=mode == "iof")


@pytest.mark.backends("cpu", "ascend910b", "ascend950", "ascend310p")
@pytest.mark.parametrize(("m", "n"), [(600, 1100), (3000, 40), (40, 3000)])
def test_ties_across_tiles_go_to_the_lowest_index(backend, m, n):
    generator = torch.Generator().manual_seed(0)
    kinds = crowds_and_strays(160)[80:]
    a, b = (kinds[torch.randint(len(kinds), [count], generator=generator)] for count in (m, n))
    assert_equals_max(backend, a, b)


@pytest.mark.parametrize(("m", "n"), [(150, 1100), (1100, 40)])
@pytest.mark.parametrize("spoiled", ["a", "b", "ab"])
def test_the_first_nan_wins(backend, m, n, spoiled):
    boxes = {"a": crowds_and_strays(m), "b": crowds_and_strays(n, seed=1)}
    for name in spoiled:
        boxes[name][[-30, -9, -1], [0, 4, 2]] = torch.tensor([-math.nan, math.inf, math.nan])
    assert_equals_max(backend, *boxes.values())


@pytest.mark.parametrize(("m", "n"), [(900, 200), (2500, 20), (20, 2500)])
@pytest.mark.parametrize("spoiled", [False, True])
def test_ties_and_nan_where_every_pair_overlaps(backend, m, n, spoiled):
    generator = torch.Generator().manual_seed(0)
    a, b = (cars(150, 1)[torch.randint(150, [count], generator=generator)] for count in (m, n))
    if spoiled:
        longer = a if m > n else b
        longer[[len(longer) // 2, -1], 0] = -math.nan
    assert_equals_max(backend, a, b)


@pytest.mark.parametrize("mode", ["overlap", "iou", "iof"])
@pytest.mark.parametrize("box_format", ["xywhr", "xyxyr"])
def test_finite_boxes_of_every_magnitude(backend, box_format, mode):
    """The kernel looks for NaN among the boxes alone, so finite ones must never make any."""
    generator = torch.Generator().manual_seed(0)
    boxes = cars(300, 1)
    stretch = 10 ** (76 * torch.rand(200, 3, generator=generator, dtype=torch.float64) - 38)
    boxes[:200, :2] *= stretch[:, :2].float() * torch.randn(200, 2, generator=generator).sign()
    boxes[:200, 2:4] = torch.stack([stretch[:, 2], (1e37 / stretch[:, 2]).clamp(max=1e38)], 1).float()
    boxes = boxes[cannery.boxes_iou_bev(boxes, boxes, box_format, aligned=True).isfinite()]
    assert len(boxes) > 200
    assert backend(cannery.match_boxes, boxes, boxes, box_format, mode=mode)[0].isfinite().all()
    assert_equals_max(backend, boxes, boxes, box_format, mode)


def assert_equals_max_within_labels(backend, a, b, kinds):
    generator = torch.Generator().manual_seed(0)
    a_labels, b_labels = (kinds[torch.randint(len(kinds), x.shape[:-1], generator=generator)] for x in (a, b))
    matrix = backend(cannery.boxes_iou_bev, a, b, "xywhr")
    matrix = matrix.where(a_labels[..., None] == b_labels[..., None, :], 0)
    found = backend(cannery.match_boxes, a, b, "xywhr", a_labels=a_labels, b_labels=b_labels)
    torch.testing.assert_close(found, (*matrix.max(-1), *matrix.max(-2)), rtol=0, atol=0, equal_nan=True)


LABELLED = {
    "sparse and dense": lambda: (crowds_and_strays(500), crowds_and_strays(300, seed=1)),
    "dense": lambda: (cars(130, 2), cars(90, 2, seed=1)),
    "anchors": lambda: (anchors()[0][:6000], cars(20, 6)),
    "tiny batches": lambda: (cars(240, 4).view(60, 4, 5), cars(180, 4, seed=1).view(60, 3, 5)),
    "batches": lambda: (cars(200, 20).view(2, 100, 5), cars(90, 20, seed=1).view(2, 45, 5)),
    "one column": lambda: (cars(300, 5), cars(1, 5)),
}


@pytest.mark.backends("cpu", "ascend910b", "ascend950", "ascend310p")
@pytest.mark.parametrize("spoiled", [False, True], ids=["finite", "with NaN"])
@pytest.mark.parametrize("name", LABELLED)
def test_a_pair_of_unequal_labels_counts_as_0(backend, name, spoiled):
    """Even a box that is not finite meets only its own label. Some labels differ in one word alone."""
    a, b = LABELLED[name]()
    if spoiled:
        a.view(-1, 5)[[7, -2], 0], b.view(-1, 5)[-1, 4] = math.nan, math.inf
    kinds = torch.tensor([0, 1, 1 << 32, -1, -(2**63), 1 << 31, 0x7FC00000])
    assert_equals_max_within_labels(backend, a, b, kinds)


@pytest.mark.backends("cpu")
def test_labels_in_a_large_scene(backend):
    a, b = cars(2100, 60), cars(2200, 60, seed=1)
    b[1000] = math.nan
    assert_equals_max_within_labels(backend, a, b, torch.arange(4, dtype=torch.uint8))


@pytest.mark.parametrize(
    ("box_format", "z_origin"), [("xyzwhdr", "center"), ("xyzwhdr", "bottom"), ("xyzxyzr", "center")]
)
def test_volumes_against_exact_geometry(backend, box_format, z_origin):
    a, b = crowds_and_strays(150, 0, box_format), crowds_and_strays(120, 1, box_format)
    exact = exact_overlap(a, b, box_format, mode="iou", volume=True, z_origin=z_origin)
    found = backend(cannery.match_boxes, a, b, box_format, volume=True, z_origin=z_origin)
    for best, index, axis in ((*found[:2], 1), (*found[2:], 0)):
        np.testing.assert_allclose(best, exact.max(axis), rtol=0, atol=4e-6)
        np.testing.assert_array_equal(index, exact.argmax(axis))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"a_labels": torch.ones(3).long()}, ValueError, "a_labels and b_labels must be given together"),
        ({"b_labels": torch.ones(3).long()}, ValueError, r"b_labels must have shape \[2\], one for each box"),
        ({"a_labels": torch.ones(3)}, TypeError, "a_labels must hold integers, got torch.float32"),
        ({"volume": True}, ValueError, "box_format must be xyzxyzr or xyzwhdr for 3-D overlap, got xywhr"),
        ({"z_origin": "top"}, ValueError, "z_origin must be one of 'center', 'bottom', got 'top'"),
    ],
)
def test_refusals_of_labels_and_volumes(options, error, message):
    with pytest.raises(error, match=message):
        cannery.match_boxes(cars(3, 2), cars(2, 2), "xywhr", **options)


@pytest.mark.backends("cpu", "ascend910b", "ascend310p")
@pytest.mark.parametrize(("m", "n", "side"), [(70, 60, 2), (300, 200, 40), (900, 12, 30), (40, 2, 3)])
def test_quadrilaterals_against_exact_geometry(backend, m, n, side):
    a, b = scattered_quads(m, side), scattered_quads(n, side, seed=1)
    a = a[a[:, 0].argsort()]
    a_labels, b_labels = torch.arange(m) % 2, torch.arange(n) % 2
    exact = exact_quad_overlap(a, b, mode="iou") * (a_labels[:, None] == b_labels).numpy()
    found = backend(cannery.match_boxes, a, b, "xyxyxyxy", a_labels=a_labels, b_labels=b_labels)
    for best, index, axis in ((*found[:2], 1), (*found[2:], 0)):
        np.testing.assert_allclose(best, exact.max(axis), rtol=0, atol=1e-5)
        np.testing.assert_array_equal(index, exact.argmax(axis))
    a[5], b[-1, 2] = 0, math.nan
    assert_equals_max(backend, a, b, "xyxyxyxy")


@pytest.mark.parametrize("box_format", ["xyzxyzr", "xyxyxyxy"])
def test_the_widest_shapes_with_labels_fit_the_largest_block(backend, box_format):
    solid = box_format == "xyzxyzr"
    a = crowds_and_strays(45_000, 0, box_format) if solid else scattered_quads(45_000, 300)
    labels = {"a_labels": torch.arange(len(a)) % 2, "b_labels": torch.arange(40) % 2}
    b_index = backend(cannery.match_boxes, a, a[-40:], box_format, volume=solid, **labels)[3]
    assert b_index.tolist() == list(range(len(a) - 40, len(a)))


@pytest.mark.backends("cpu", "ascend910b", "ascend950-perturbed", "ascend310p")
def test_the_hard_families(backend):
    a, b = all_family_pairs(8)[:2]
    a_best, a_index = backend(cannery.match_boxes, a, b, "xywhr")[:2]
    exact, tolerance = exact_overlap(a, b, "xywhr", mode="iou"), iou_tolerance(a, b, "xywhr")
    rows = np.arange(len(a))
    assert (abs(a_best.numpy() - exact[rows, a_index]) <= tolerance[rows, a_index]).all()
    assert (a_best.numpy()[:, None] >= exact - tolerance).all()


@pytest.mark.backends("cpu", "ascend910b", "ascend950-perturbed", "ascend310p")
@needs_real_labels
def test_real_boxes_by_volume_and_label(backend):
    frames = tracks()[::150]
    for a, b in frames:
        a_labels, b_labels = a[:, 3] > 2, b[:, 3] > 2
        exact = (
            exact_overlap(a, b, "xyzwhdr", mode="iou", volume=True) * (a_labels[:, None] == b_labels).numpy()
        )
        found = backend(cannery.match_boxes, a, b, a_labels=a_labels, b_labels=b_labels, volume=True)
        np.testing.assert_allclose(found[0], exact.max(1), rtol=0, atol=1e-5)
        np.testing.assert_array_equal(found[1], exact.argmax(1))


def test_labels_broadcast_with_their_boxes(backend):
    a, b = cars(30, 6), cars(24, 6, seed=1).view(3, 8, 5)
    a_labels, b_labels = torch.arange(30) % 3, torch.arange(24).view(3, 8) % 3
    found = backend(cannery.match_boxes, a, b, "xywhr", a_labels=a_labels, b_labels=b_labels)
    matrix = backend(cannery.boxes_iou_bev, a, b, "xywhr") * (a_labels[:, None] == b_labels[:, None])
    torch.testing.assert_close(found, (*matrix.max(-1), *matrix.max(-2)), rtol=0, atol=0)


def test_boxes_that_meet_nothing_get_index_0(backend):
    assert_equals_max(backend, cars(70, 10), cars(70, 10) + torch.tensor([100, 0, 0, 0, 0]))


@pytest.mark.backends("cpu", "ascend910b", "ascend950", "ascend310p")
@pytest.mark.parametrize(
    ("batch", "m", "n"), [([60], 3, 4), ([50], 9, 11), ([2, 2], 300, 9), ([2], 20, 1030), ([3], 2051, 5)]
)
def test_batches(backend, batch, m, n):
    a, b = (crowds_and_strays(math.prod(batch) * count, count).view(*batch, count, 5) for count in (m, n))
    assert_equals_max(backend, a, b)


@pytest.mark.parametrize(
    ("batch", "m", "n"), [([], 3, 0), ([], 0, 3000), ([], 0, 0), ([2], 3, 0), ([0], 3, 2)]
)
def test_with_nothing_to_match_best_is_0_and_index_is_minus_1(backend, batch, m, n):
    found = backend(cannery.match_boxes, torch.ones(*batch, m, 7), torch.ones(*batch, n, 7))
    expected = [torch.full([*batch, count], value) for count in (m, n) for value in (0.0, -1)]
    torch.testing.assert_close(list(found), expected)


def test_half_precision_and_gradients_are_left_behind(backend):
    a, b = cars(20, 6).half().requires_grad_(), cars(9, 6, seed=1)
    found = backend(cannery.match_boxes, a, b, "xywhr")
    assert not any(tensor.requires_grad for tensor in found)
    torch.testing.assert_close(
        found, backend(cannery.match_boxes, a.detach().float(), b, "xywhr"), rtol=0, atol=0
    )


@pytest.mark.backends("cpu")
@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_cpu_on_any_number_of_threads(backend, threads, dtype):
    kinds = crowds_and_strays(400).to(dtype)
    with using_threads(threads):
        assert_equals_max(backend, kinds.repeat(2, 1), kinds.repeat(3, 1))
        assert_equals_max(backend, *(boxes.to(dtype) for boxes in anchors()))


def test_two_million_boxes_against_a_thousand_in_little_memory():
    a, b = cars(2_000_000, 1000), cars(1000, 1000, seed=1)
    (a_best, a_index, b_best, b_index), growth = with_peak_growth(lambda: cannery.match_boxes(a, b, "xywhr"))
    assert growth < 64
    assert torch.equal(b_best, cannery.boxes_iou_bev(a[b_index], b, "xywhr", aligned=True))
    assert torch.equal(b_index[:3], cannery.boxes_iou_bev(a, b[:3], "xywhr").argmax(0))
    last_rows = cannery.boxes_iou_bev(a[-2000:], b, "xywhr").max(1)
    assert torch.equal(a_best[-2000:], last_rows.values)
    assert torch.equal(a_index[-2000:], last_rows.indices)


def test_more_than_2_to_the_32_pairs():
    row = torch.tensor([0, 0, 1, 1, 0.0]).repeat(70_000, 1)
    row[:, 0] = 2 * torch.arange(len(row))
    _, a_index, _, b_index = cannery.match_boxes(row, row.flip(0), "xywhr")
    assert torch.equal(a_index, torch.arange(len(row)).flip(0))
    assert torch.equal(b_index, a_index)
