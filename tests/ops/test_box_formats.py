"""Formats that mean the same boxes, leading sizes that broadcast, and integers far from the origin."""

import numpy as np
import pytest
import torch

import cannery
from reference.box_families import crowds_and_strays, in_format
from reference.box_oracle import exact_overlap
from reference.workloads import cars, with_heights

pytestmark = pytest.mark.backends("cpu", "ascend910b")


def iou_and_gradients(backend, a, b, *arguments, **options):
    a, b = a.clone().requires_grad_(), b.clone().requires_grad_()
    iou = backend(cannery.boxes_iou_bev, a, b, *arguments, **options)
    weights = torch.linspace(-1, 2, iou.numel()).view_as(iou)
    return iou, *torch.autograd.grad(iou, (a, b), weights)


def test_cxcywhr_is_xywhr(backend):
    a, b = cars(9, 4), cars(11, 4, seed=1)
    iou = backend(cannery.boxes_iou_bev, a, b, "cxcywhr")
    np.testing.assert_allclose(iou, exact_overlap(a, b, "xywhr", mode="iou"), 0, 4e-6)


@pytest.mark.parametrize(("rows", "columns", "aligned"), [(3, 5, False), (210, 131, False), (77, 77, True)])
def test_xyxy_is_xyxyr_at_angle_zero(backend, rows, columns, aligned):
    a, b = crowds_and_strays(rows, 0, "xyxyr"), crowds_and_strays(columns, 1, "xyxyr")
    a[:, 4] = b[:, 4] = 0
    iou, *gradients = iou_and_gradients(backend, a[:, :4], b[:, :4], "xyxy", aligned=aligned, degrees=True)
    np.testing.assert_allclose(
        iou.detach(), exact_overlap(a, b, "xyxyr", mode="iou", aligned=aligned), 0, 4e-6
    )
    _, *expected = iou_and_gradients(backend, a, b, "xyxyr", aligned=aligned)
    torch.testing.assert_close(gradients, [each[:, :4] for each in expected])


def test_matching_and_nms_take_xyxy(backend):
    turned = in_format(cars(40, 12) * torch.tensor([1, 1, 1, 1, 0]), "xyxyr")
    upright, scores = turned[:, :4], torch.arange(40.0)
    matches = backend(cannery.match_boxes, upright[:9], upright[9:], "xyxy")
    torch.testing.assert_close(matches, backend(cannery.match_boxes, turned[:9], turned[9:], "xyxyr"))
    kept = backend(cannery.nms_rotated, upright, scores, 0.2, "xyxy")
    assert torch.equal(kept, backend(cannery.nms_rotated, turned, scores, 0.2, "xyxyr"))


@pytest.mark.parametrize(
    ("columns", "hint"),
    [(4, "'xyxy'"), (8, r"pass a\[..., :7\]; .* box_format='xyxyxyxy'"), (9, r"pass a\[..., :7\]$")],
)
def test_columns_without_a_format_get_a_hint(columns, hint):
    with pytest.raises(ValueError, match=hint):
        cannery.boxes_iou_bev(torch.zeros(2, columns), torch.zeros(2, columns))


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize(("a_leading", "b_leading"), [((3,), ()), ((2, 1), (3,)), ((1,), (0,))])
def test_leading_sizes_broadcast(backend, a_leading, b_leading, aligned):
    a, b = (
        with_heights(cars(6 * torch.Size(leading).numel(), 4, seed)).view(*leading, 6, 7)
        for seed, leading in enumerate([a_leading, b_leading])
    )
    iou, a_grad, b_grad = iou_and_gradients(backend, a, b, aligned=aligned)
    copies = torch.broadcast_tensors(a, b)
    expected, a_copies_grad, b_copies_grad = iou_and_gradients(backend, *copies, aligned=aligned)
    assert torch.equal(iou, expected)
    torch.testing.assert_close(a_grad, a_copies_grad.sum_to_size(a.shape))
    torch.testing.assert_close(b_grad, b_copies_grad.sum_to_size(b.shape))
    torch.testing.assert_close(backend(cannery.match_boxes, a, b), backend(cannery.match_boxes, *copies))


def test_broadcasting_and_integers_compile_whole():
    compiled = torch.compile(cannery.boxes_iou_bev, fullgraph=True, dynamic=True, backend="eager")
    a, b = with_heights(cars(24, 4)).view(4, 1, 6, 7), with_heights(cars(15, 4)).view(3, 5, 7).int()
    assert torch.equal(compiled(a, b), cannery.boxes_iou_bev(a, b))
    with cannery.simulate():
        assert torch.equal(compiled(a, b), cannery.boxes_iou_bev(a, b))


@pytest.mark.parametrize(("dtype", "origin"), [(torch.int32, 500_000_000), (torch.int64, 2**52)])
def test_integers_far_from_the_origin_are_exact_on_the_cpu(dtype, origin):
    boxes = torch.tensor([[origin + 10, 0, 40, 20, 0], [origin + 30, 0, 40, 20, 0]], dtype=dtype)
    third = torch.tensor([1 / 3])
    torch.testing.assert_close(cannery.boxes_iou_bev(boxes[:1], boxes[1:], "xywhr")[0], third)
    torch.testing.assert_close(cannery.match_boxes(boxes[:1], boxes[1:], "xywhr")[0], third)
    torch.testing.assert_close(cannery.overlapping_pairs(boxes[:1], boxes[1:], "xywhr")[2], third)
    points = torch.tensor([[origin + x, 0] for x in (-11, -10, 31, 50, 51)], dtype=dtype)
    assert cannery.locate_points(points, boxes, "xywhr").tolist() == [-1, 0, 1, 1, -1]
    assert cannery.points_in_boxes(points, boxes, "xywhr").sum(1).tolist() == [0, 1, 1, 1, 0]
    assert cannery.nms_rotated_padded(boxes, torch.tensor([2, 1]), 0.33, 2, "xywhr")[0].tolist() == [0, -1]
    for threshold, kept in ((0.33, [0]), (0.34, [0, 1])):
        assert cannery.nms_rotated(boxes, torch.tensor([2, 1]), threshold, "xywhr").tolist() == kept


def test_integers_that_float32_holds_are_exact_everywhere(backend):
    boxes = torch.tensor([[2**24 - 21, 0, 40, 20, 0], [2**24 - 1, 0, 40, 20, 0]])
    iou = backend(cannery.boxes_iou_bev, boxes[:1], boxes[1:], "xywhr")
    torch.testing.assert_close(iou, torch.tensor([[1 / 3]]))
