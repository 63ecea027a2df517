"""The drop-in calls take what the frameworks really pass, and return what those expect."""

import math

import numpy as np
import pytest
import shapely
import torch

from cannery.compat import detectron2, mmcv, mx_driving, pcdet, torchvision
from reference.box_oracle import exact_overlap, greedy_nms


def upright_crowd(count=120):
    low = torch.rand(count, 2) * 40
    return torch.cat([low, low + 4 + torch.rand(count, 2) * 8], dim=1), torch.rand(count)


def upright_iou(boxes):
    shapes = shapely.box(*boxes.double().numpy().T)
    shared = shapely.area(shapely.intersection(shapes[:, None].copy(), shapes))
    return shared / (shapely.area(shapes)[:, None] + shapely.area(shapes) - shared)


def as_quadrilaterals(boxes):
    return boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]]


def as_rotated(boxes):
    low, high = boxes.split(2, dim=1)
    return torch.cat([(low + high) / 2, high - low, torch.zeros(len(boxes), 1)], dim=1)


def as_box7(boxes):
    x, y, w, h, angle = as_rotated(boxes).unbind(1)
    return torch.stack([x, y, angle, w, h, angle + 1, angle], dim=1)


def test_a_score_after_the_box_is_ignored():
    scored, plain = torch.tensor([[10, 10, 8, 4, 0.3, 0.9]]), torch.tensor([[10.5, 10, 8, 4, 0.3]])
    assert mmcv.box_iou_rotated(scored, plain).item() == pytest.approx(0.82741, abs=1e-5)
    assert mmcv.box_iou_rotated(torch.tensor([]), plain).shape == (0, 1)
    assert mmcv.nms_rotated(torch.zeros(0, 4), torch.zeros(0), 0.5)[1] is None
    square = torch.tensor([[0, 0, 2, 0, 2, 2, 0, 2, 0.9]])
    assert mmcv.box_iou_quadri(square, square[:, :8] + 1).item() == pytest.approx(1 / 7)
    assert mmcv.nms_rotated(scored, torch.ones(1), 0.5)[0].shape == (1, 7)


@pytest.mark.parametrize(
    ("call", "columns"),
    [
        (mx_driving.box_iou_rotated, 5),
        (mx_driving.boxes_overlap_bev, 5),
        (mx_driving.boxes_iou_bev, 7),
        (mx_driving.box_iou_quadri, 8),
        (mmcv.diff_iou_rotated_2d, 5),
        (mmcv.diff_iou_rotated_3d, 7),
    ],
)
def test_halves_come_back_as_halves(call, columns):
    boxes = torch.rand(3, columns).half()
    assert call(boxes, boxes).dtype == torch.float16


@pytest.mark.parametrize("call", [mmcv.boxes_iou3d, pcdet.boxes_iou3d_gpu, pcdet.paired_boxes_iou3d_gpu])
def test_3d_iou_has_its_originals_gradient(call):
    """Footprints share 2 and heights 1.5, so IoU is 3 / 13, with a slope of 16 / 169 by shared volume."""
    a = torch.tensor([[0, 0, 0, 2, 2, 2, 0.0]], requires_grad=True)
    iou = call(a, torch.tensor([[1, 0, 0.5, 2, 2, 2, 0]]))
    iou.sum().backward()
    assert iou.item() == pytest.approx(3 / 13)
    torch.testing.assert_close(a.grad[0], torch.tensor([0, 0, 32, -12, -12, 16 - 12, 0]) / 169)


@pytest.mark.parametrize("offset", [0, 1])
def test_upright_nms(offset):
    boxes, scores = upright_crowd()
    expected = greedy_nms(upright_iou(boxes + torch.tensor([0, 0, offset, offset])), scores, 0.3)
    dets, keep = mmcv.nms(boxes, scores, 0.3, offset)
    assert keep.tolist() == expected
    assert torch.equal(dets, torch.cat([boxes, scores[:, None]], dim=1)[expected])
    dets, keep = mmcv.nms(boxes.numpy(), scores.numpy(), iou_thr=0.3, offset=offset, score_threshold=0.5)
    assert (type(dets), keep.tolist()) == (np.ndarray, [i for i in expected if scores[i] > 0.5])
    assert mmcv.nms(boxes, scores, 0.3, offset, max_num=7)[1].tolist() == expected[:7]
    assert mmcv.nms(boxes[:0], scores[:0], 0.3)[0].shape == (0, 5)


def test_a_box_that_is_inside_out_drops_nothing():
    boxes = torch.tensor([[4, 4, 0, 0], [0, 0, 4, 4.0]])
    assert mmcv.nms(boxes, torch.tensor([0.9, 0.8]), 0.5)[1].tolist() == [0, 1]


def test_the_other_forms_of_nms():
    boxes, scores = upright_crowd()
    expected = greedy_nms(upright_iou(boxes), scores, 0.3)
    turned = torch.cat([boxes, torch.ones(len(boxes), 1)], dim=1)
    assert mmcv.nms_quadri(as_quadrilaterals(boxes), scores, 0.3)[1].tolist() == expected
    assert mmcv.nms_normal_bev(turned, scores, 0.3).tolist() == expected
    iou = exact_overlap(turned, turned, "xyxyr", mode="iou")
    assert mmcv.nms_bev(turned, scores, 0.3, post_max_size=40).tolist() == greedy_nms(iou, scores, 0.3)[:40]
    np.testing.assert_allclose(mmcv.boxes_iou_bev(turned, turned), iou, atol=1e-5)

    order, keep = scores.argsort(descending=True), torch.empty(len(boxes), dtype=torch.int64)
    count = pcdet.iou3d_nms_cuda.nms_gpu(as_box7(boxes)[order], keep, 0.3)
    assert order[keep[:count]].tolist() == expected
    assert pcdet.nms_gpu(as_box7(boxes), scores, 0.3, NMS_POST_MAXSIZE=5)[0].tolist() == expected[:5]
    assert pcdet.nms_gpu(as_box7(boxes), scores, 0.3, post_max_size=5)[0].tolist() == expected


@pytest.mark.parametrize(
    ("kind", "written"),
    [("nms", torch.clone), ("nms_rotated", as_rotated), (mmcv.nms_quadri, as_quadrilaterals)],
)
def test_batched_nms(kind, written):
    boxes, scores = upright_crowd()
    labels = torch.arange(len(boxes)) % 3 * 10**7  # Moved so far apart, float32 boxes would collapse.
    config = {"type": kind, "iou_threshold": 0.3, "split_thr": 10}
    dets, keep = mmcv.batched_nms(written(boxes), scores, labels, config)
    assert keep.tolist() == greedy_nms(upright_iou(boxes), scores, 0.3, labels)
    assert torch.equal(dets, torch.cat([written(boxes), scores[:, None]], dim=1)[keep])
    keep = mmcv.batched_nms(written(boxes), scores, labels, config | {"class_agnostic": True, "max_num": 9})[
        1
    ]
    assert keep.tolist() == greedy_nms(upright_iou(boxes), scores, 0.3)[:9]
    assert (
        mmcv.batched_nms(boxes, scores, labels, None)[1].tolist() == scores.argsort(descending=True).tolist()
    )


def test_each_library_places_points_in_its_own_way():
    boxes = torch.tensor([[[0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 4, 2, 2, 0], [9, 0, 0, 4, 1, 2, math.pi / 4]]])
    above, below, on_a_side, just_outside = [1, 0, 1.5], [1, 0, -0.5], [2, 0, 0.5], [2.005, 0, 0.5]
    points = torch.tensor([[above, below, on_a_side, just_outside, [10, 1, 0], [10, -1, 0], [0, 0, 0]]])
    from_the_bottom, from_the_centre = [1, -1, -1, -1, 2, -1, 1], [-1, 1, 1, -1, 2, -1, 0]
    for located, expected in (
        (mmcv.points_in_boxes_part(points, boxes), from_the_bottom),
        (pcdet.points_in_boxes_gpu(points, boxes), from_the_centre),
        (mx_driving.npu_points_in_box(boxes, points), from_the_centre),
    ):
        assert (located.tolist(), located.dtype) == ([expected], torch.int32)
    every = (torch.tensor(from_the_bottom)[:, None] == torch.arange(3)).int()[None]
    torch.testing.assert_close(mmcv.points_in_boxes_all(points, boxes), every)
    torch.testing.assert_close(mx_driving.points_in_boxes_all(boxes, points), every)
    widened = pcdet.points_in_boxes_cpu(points[0].numpy(), boxes[0].numpy())
    assert (widened[1].tolist(), widened.dtype) == ([0, 1, 1, 1, 0, 0, 1], np.int32)


def test_points_in_polygons_agree_with_shapely():
    """On a grid, many points lie on edges and many rays meet corners. Those on an edge are outside."""
    points = torch.cartesian_prod(torch.arange(9.0), torch.arange(9.0))
    corners = torch.randint(9, (200, 4, 2)).float()
    corners = corners[shapely.is_valid(shapely.polygons(corners.numpy()))]
    expected = shapely.contains_xy(shapely.polygons(corners.numpy()), *points.numpy().T[..., None])
    torch.testing.assert_close(
        mmcv.points_in_polygons(points, corners.flatten(1)), torch.tensor(expected).float()
    )


def test_torchvision_formats():
    """A box of 8 x 2, turned 90 degrees counter-clockwise on screen, against one half of itself."""
    pairs = {
        "cxcywhr": ([1, -4, 8, 2, 90], [1, -2, 2, 4, 0]),
        "xywhr": ([0, 0, 8, 2, 90], [0, -4, 2, 4, 0]),
        "xyxyxyxy": ([0, 0, 0, -8, 2, -8, 2, 0], [0, -4, 2, -4, 2, 0, 0, 0]),
        "xyxy": ([0, -8, 2, 0], [0, -4, 2, 0]),
        "xywh": ([0, -8, 2, 8], [0, -4, 2, 4]),
        "cxcywh": ([1, -4, 2, 8], [1, -2, 2, 4]),
    }
    for fmt, (a, b) in pairs.items():
        assert torchvision.box_iou(torch.tensor([a]), torch.tensor([b]), fmt).item() == pytest.approx(
            0.5, abs=1e-6
        )
    side_by_side = torch.tensor([[3, 3, 8, 2, -45.0], [6, 0, 8, 2, -45]])
    assert torchvision.box_iou(side_by_side, side_by_side, "cxcywhr")[0, 1] == 0


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_detectron2s_calls_can_be_scripted():
    boxes, scores = upright_crowd()
    rotated, labels, iou = as_rotated(boxes), torch.arange(len(boxes)) % 2, upright_iou(boxes)
    np.testing.assert_allclose(
        torch.jit.script(detectron2.pairwise_iou_rotated)(rotated, rotated), iou, atol=1e-5
    )
    assert torch.jit.script(detectron2.nms_rotated)(rotated, scores, 0.3).tolist() == greedy_nms(
        iou, scores, 0.3
    )
    keep = torch.jit.script(detectron2.batched_nms_rotated)(rotated, scores, labels, 0.3)
    assert keep.tolist() == greedy_nms(iou, scores, 0.3, labels)


def test_a_nan_score_passes_no_threshold_and_drops_nothing():
    boxes, scores = torch.tensor([[0, 0, 4, 4.0]] * 2), torch.tensor([math.nan, 0.8])
    assert mmcv.nms(boxes, scores, 0.5, score_threshold=0.1)[1].tolist() == [1]


def test_integers_far_from_the_origin_stay_exact():
    far = 500_000_010
    boxes = torch.tensor([[far, 0, far + 40, 20], [far + 20, 0, far + 60, 20]])
    assert [len(mmcv.nms(boxes, torch.ones(2), threshold)[1]) for threshold in (0.33, 0.34)] == [1, 2]
    sized = torch.tensor([[far, 0, 40, 20], [far + 20, 0, 40, 20]])
    torch.testing.assert_close(torchvision.box_iou(sized, sized, "xywh")[0, 1], torch.tensor(1 / 3))
    points = torch.tensor([[[far + offset, 0, 1] for offset in (-3, -1, 1, 3)]])
    box = torch.tensor([[[far, 0, 0, 4, 2, 2, 0]]])
    assert mmcv.points_in_boxes_part(points, box).tolist() == [[-1, 0, 0, -1]]
    square = torch.tensor([[far - 2, -1, far + 2, -1, far + 2, 1, far - 2, 1]])
    assert mmcv.points_in_polygons(points[0, :, :2], square).flatten().tolist() == [0, 1, 1, 0]
