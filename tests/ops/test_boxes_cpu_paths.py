"""The special paths of the CPU's box loops: tiny batches, padding, patches and slices."""

import math

import pytest
import torch

import cannery
from reference.box_families import FORMATS, in_format
from reference.box_oracle import exact_overlap
from reference.workloads import anchors, cars
from support.resources import using_threads, with_peak_growth

each_type = pytest.mark.parametrize("dtype", [torch.float32, torch.float64])


def assert_same(got, expected):
    torch.testing.assert_close(got, expected, rtol=0, atol=0, equal_nan=True)


def pair_by_pair(a, b, box_format="xywhr", call=cannery.boxes_iou_bev):
    """The matrix from the aligned call, which neither culls nor packs."""
    pairs = torch.broadcast_tensors(a[..., :, None, :], b[..., None, :, :])
    return call(*(boxes.contiguous() for boxes in pairs), box_format, aligned=True)


def assert_matches(a, b, matrix, box_format="xywhr"):
    assert_same(cannery.match_boxes(a, b, box_format), (*matrix.max(-1), *matrix.max(-2)))


def spoil(boxes, share):
    boxes.view(-1, boxes.shape[-1])[torch.rand(boxes[..., 0].numel()) < share, -1] = math.nan


@each_type
@pytest.mark.parametrize("batches", [1, 2, 257])
def test_tiny_batches_of_every_proportion(batches, dtype):
    sizes = (1, 2, 3, 7, 8, 15, 16, 17, 33, 85, 128, 256, 257)
    for m, n in ((m, n) for m in sizes for n in sizes if m * n < 300):
        a, b = (cars(batches * k, 6, seed).view(batches, k, 5).to(dtype) for seed, k in enumerate((m, n)))
        spoil(b, 0.002)
        expected = pair_by_pair(a, b)
        assert_same(cannery.boxes_iou_bev(a, b, "xywhr"), expected)
        assert_matches(a, b, expected)


@pytest.mark.parametrize("box_format", FORMATS)
def test_tiny_batches_against_exact_geometry_on_several_threads(box_format):
    a, b = (in_format(cars(9000 * k, 4, k), box_format, k).view(9000, k, -1) for k in (5, 6))
    volume = "z" in box_format
    call = cannery.boxes_iou_3d if volume else cannery.boxes_iou_bev
    with using_threads(3):
        found = call(a, b, box_format)
    assert_same(found, pair_by_pair(a, b, box_format, call))
    exact = exact_overlap(a[-1], b[-1], box_format, mode="iou", volume=volume)
    assert abs(found[-1].numpy() - exact).max() < 4e-6


@pytest.mark.parametrize("side", [3, 80])
@pytest.mark.parametrize(("m", "n"), [(1300, 30), (30, 1300), (600, 600)])
def test_each_batch_has_padding_of_its_own(m, n, side):
    a, b = cars(4 * m, side).view(4, m, 5), cars(4 * n, side, seed=1).view(4, n, 5)
    a[1, m // 2 :] = b[2, n - 3 :] = math.nan
    a[3, 9, 2] = b[3, 7, 0] = math.inf
    expected = pair_by_pair(a, b)
    with using_threads(2):
        assert_same(cannery.boxes_iou_bev(a, b, "xywhr"), expected)
        assert_matches(a, b, expected)


@each_type
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("odd", ["ties", "huge", "nan in a", "nan in both", "all nan"])
def test_matching_in_patches_equals_the_matrix(odd, threads, dtype):
    kinds = in_format(cars(1500, 150), "xyxyr").to(dtype)
    a, b = (kinds[torch.randint(len(kinds), [count])] for count in (2048, 2305))
    if odd == "huge":
        b[77, :4] = torch.tensor([-500, -500, 500, 500])
    if "nan" in odd:
        spoil(a, 1 if odd == "all nan" else 0.01)
    if odd == "nan in both":
        spoil(b, 0.01)
    with using_threads(threads):
        assert_matches(a, b, cannery.boxes_iou_bev(a, b, "xyxyr"), "xyxyr")


def test_batches_of_patches():
    a = anchors()[0][: 2 * 2100].view(2, 2100, 5)
    b = a.flip(0, 1)[:, torch.randperm(2100)]
    assert_matches(a, b, cannery.boxes_iou_bev(a, b, "xywhr"))


def test_half_a_million_shuffled_boxes_find_their_copies():
    """Testing all pairs would take over a minute."""
    a, order = cars(500_000, 2000), torch.randperm(500_000)
    _, a_index, _, b_index = cannery.match_boxes(a, a[order], "xywhr")
    assert torch.equal(b_index, order)
    assert torch.equal(a_index, order.argsort())


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_expanded_aligned_boxes_take_little_more_memory_than_their_result(dtype):
    a, b = cars(1000, 3).to(dtype), cars(1000, 3, seed=1).to(dtype)
    views = a.expand(10_000, -1, -1), b.expand(10_000, -1, -1)
    found, growth = with_peak_growth(lambda: cannery.boxes_iou_bev(*views, "xywhr", aligned=True))
    assert growth < 2 * found.nbytes / 2**20
    assert torch.equal(found, cannery.boxes_iou_bev(a, b, "xywhr", aligned=True).expand_as(found))


def test_large_strided_aligned_boxes_keep_their_values_gradients_and_errors():
    a, b = torch.rand(2, 3, 100_001, 9).add(0.5)[..., :7].unbind()
    expected = cannery.boxes_iou_3d(a.contiguous(), b.contiguous(), aligned=True)
    assert torch.equal(cannery.boxes_iou_3d(a, b, aligned=True), expected)
    assert cannery.boxes_iou_3d(a.requires_grad_(), b, aligned=True).requires_grad
    with pytest.raises(ValueError, match=r"5 columns.*\[3, 100001, 7\]"):
        cannery.boxes_iou_bev(b, b, "xywhr", aligned=True)
