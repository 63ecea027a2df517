"""The drop-in calls. A wrong direction or unit is silent, so each is held to boxes where it matters."""

import inspect
import math

import numpy as np
import pytest
import shapely
import torch

from cannery.compat import bevfusion, detectron2, mmcv, mx_driving, pcdet
from reference.box_oracle import exact_overlap, greedy_nms

pytestmark = pytest.mark.backends("cpu", "ascend910b")

# mmcv's tests/test_ops/test_box_iou_rotated.py expects these values of these xywhr boxes, to 1e-4.
A = torch.tensor([[1, 1, 3, 4, 0.5], [2, 2, 3, 4, 0.6], [7, 7, 8, 8, 0.4]])
B = torch.tensor([[0, 2, 2, 5, 0.3], [2, 1, 3, 3, 0.5], [5, 5, 6, 7, 0.4]])
IOU = torch.tensor([[0.3708, 0.4351, 0], [0.1104, 0.4487, 0.0424], [0, 0, 0.3622]])
IOF = torch.tensor([[0.4959, 0.5306, 0], [0.1823, 0.5420, 0.1832], [0, 0, 0.4404]])
OVERLAP = IOF * (A[:, 2] * A[:, 3])[:, None]


def spelled(boxes, layout, sign=1, degrees=False):
    """The same shapes on the plane, written in another convention."""
    centre, sides, angle = boxes.split(2, dim=-1)
    angle = sign * (angle.rad2deg() if degrees else angle)
    z, height = torch.zeros_like(angle), torch.ones_like(angle)
    columns = {
        "xywhr": [centre, sides],
        "xyxyr": [centre - sides / 2, centre + sides / 2],
        "box7": [centre, z, sides, height],
    }
    return torch.cat([*columns[layout], angle], dim=-1)


def batched(call, **options):
    return lambda a, b: call(a[None], b[None], **options)[0]


def into_output(a, b):
    output = a.new_empty(len(a), len(b))
    bevfusion.iou3d_cuda.boxes_overlap_bev_gpu(a, b, output)
    return output


def general(*options):
    return lambda a, b: mx_driving.BoxesOverlapBev.apply(a, b, *options, 1e-5)


OVERLAP_CALLS = {
    "mx_driving.boxes_overlap_bev-5": (mx_driving.boxes_overlap_bev, ("xyxyr", -1), OVERLAP),
    "mx_driving.boxes_overlap_bev-7": (mx_driving.boxes_overlap_bev, ("box7",), OVERLAP),
    "mx_driving.boxes_iou_bev": (mx_driving.boxes_iou_bev, ("box7",), IOU),
    "mx_driving.apply-iof": (general("xyxyr", "degree", True, "iof", False), ("xyxyr", 1, True), IOF),
    "mx_driving.apply-aligned": (general("xywhr", "radian", False, "iou", True), ("xywhr", -1), IOU.diag()),
    "mx_driving.box_iou_rotated": (mx_driving.box_iou_rotated, ("xywhr",), IOU),
    "mx_driving.diff_iou_rotated_2d": (batched(mx_driving.diff_iou_rotated_2d), ("xywhr",), IOU.diag()),
    "mx_driving.npu_rotated_iou": (batched(mx_driving.npu_rotated_iou), ("xywhr", 1, True), IOU),
    "mx_driving.npu_rotated_iou-options": (
        batched(mx_driving.npu_rotated_iou, trans=True, mode=1, is_cross=False),
        ("xyxyr", 1, True),
        IOF.diag(),
    ),
    "mx_driving.npu_rotated_overlaps": (
        batched(mx_driving.npu_rotated_overlaps),
        ("xywhr", 1, True),
        OVERLAP,
    ),
    "mmcv.box_iou_rotated": (mmcv.box_iou_rotated, ("xywhr",), IOU),
    "mmcv.box_iou_rotated-options": (
        lambda a, b: mmcv.box_iou_rotated(a, b, "iof", True, False),
        ("xywhr", -1),
        IOF.diag(),
    ),
    "mmcv.boxes_overlap_bev": (mmcv.boxes_overlap_bev, ("box7",), OVERLAP),
    "mmcv.boxes_iou3d": (mmcv.boxes_iou3d, ("box7",), IOU),
    "mmcv.diff_iou_rotated_3d": (batched(mmcv.diff_iou_rotated_3d), ("box7",), IOU.diag()),
    "pcdet.boxes_iou_bev": (pcdet.boxes_iou_bev, ("box7",), IOU),
    "pcdet.boxes_iou3d_gpu": (pcdet.boxes_iou3d_gpu, ("box7",), IOU),
    "pcdet.boxes_aligned_iou3d_gpu": (pcdet.boxes_aligned_iou3d_gpu, ("box7",), IOU.diag()[:, None]),
    "pcdet.paired_boxes_iou3d_gpu": (pcdet.paired_boxes_iou3d_gpu, ("box7",), IOU.diag()),
    "bevfusion.boxes_iou_bev": (bevfusion.boxes_iou_bev, ("xyxyr", -1), IOU),
    "bevfusion.boxes_overlap_bev_gpu": (into_output, ("xyxyr", -1), OVERLAP),
    "detectron2.pairwise_iou_rotated": (detectron2.pairwise_iou_rotated, ("xywhr", -1, True), IOU),
}


def mirrored(boxes):
    return torch.cat([boxes[:, :-1], -boxes[:, -1:]], dim=1)


@pytest.mark.parametrize("name", OVERLAP_CALLS)
def test_overlap_calls_follow_their_library(backend, name):
    call, convention, expected = OVERLAP_CALLS[name]
    a, b = spelled(A, *convention).requires_grad_(), spelled(B, *convention)
    result = backend(call, a, b)
    torch.testing.assert_close(result, expected, atol=1e-4, rtol=3e-4)
    assert result.requires_grad == ("diff_iou" in name or "iou3d" in name)
    assert (backend(call, mirrored(a), mirrored(b)) - expected).abs().max() > 0.01
    assert backend(call, a[:0], b[:0]).numel() == 0


def test_rotated_overlaps_gives_the_value_that_torch_npu_tests(backend):
    a = torch.tensor([[[35.745582580566406, 48.66326141357422, 12, 13, 66]]])
    b = torch.tensor([[[38.72185516357422, 37.3918342590332, 10, 12, -177]]])
    assert backend(mx_driving.npu_rotated_overlaps, a, b, False).item() == pytest.approx(10.289731, abs=5e-5)
    assert backend(mx_driving.npu_rotated_overlaps, a.half(), b.half(), False).dtype == torch.float16


def test_detectron2_turns_counter_clockwise_on_screen(backend):
    """Its tests hold that these two lie side by side. Turned the other way, they lie in line."""
    a, b = torch.tensor([[3, 3, 8, 2, -45.0]]), torch.tensor([[6, 0, 8, 2, -45.0]])
    assert backend(detectron2.pairwise_iou_rotated, a, b) == 0
    assert backend(detectron2.pairwise_iou_rotated, mirrored(a), mirrored(b)) > 0.3


@pytest.mark.parametrize("call", [mmcv.boxes_iou3d, pcdet.boxes_iou3d_gpu])
def test_z_is_the_centre(backend, call):
    a, b = torch.tensor([[0, 0, 0, 2, 2, 2, 0.0]]), torch.tensor([[0, 0, 2, 2, 2, 4, 0.0]])
    assert backend(call, a, b).item() == pytest.approx(4 / 20)


def test_pcdet_takes_numpy_arrays_as_they_come():
    a, b = (spelled(boxes, "box7").numpy() for boxes in (A, B))
    np.testing.assert_allclose(pcdet.boxes_bev_iou_cpu(a[::-1], b.astype(">f8")), IOU.flip(0), atol=1e-4)
    assert isinstance(pcdet.boxes_bev_iou_cpu(torch.from_numpy(a), torch.from_numpy(b)), torch.Tensor)


@pytest.mark.parametrize(
    ("criterion", "expected"), [(-1, IOU), (0, OVERLAP / (B[:, 2] * B[:, 3])), (1, IOF), (2, OVERLAP)]
)
def test_the_kitti_evaluator_criteria(criterion, expected):
    a, b = (spelled(boxes, "xywhr", -1).double().numpy() for boxes in (A, B))
    result = pcdet.rotate_iou_gpu_eval(a, b, criterion)
    assert result.dtype == np.float32
    np.testing.assert_allclose(result, expected, atol=1e-4, rtol=3e-4)


def crowd():
    generator = torch.Generator().manual_seed(0)
    boxes = torch.rand(80, 5, generator=generator) * torch.tensor([12, 12, 3, 1, math.pi])
    return boxes + torch.tensor([0, 0, 3, 1, 0]), torch.rand(80, generator=generator)


def greedy(boxes, scores, labels=None):
    return greedy_nms(exact_overlap(boxes, boxes, "xywhr", mode="iou"), scores, 0.2, labels)


NMS_CALLS = {
    "mx_driving.nms3d": (mx_driving.nms3d, ("box7",)),
    "mx_driving.nms3d_normal": (mx_driving.nms3d_normal, ("box7",)),
    "mmcv.nms_rotated": (lambda *args: mmcv.nms_rotated(*args)[1], ("xywhr",)),
    "mmcv.nms_rotated-counter": (lambda *args: mmcv.nms_rotated(*args, clockwise=False)[1], ("xywhr", -1)),
    "pcdet.nms_gpu": (lambda *args: pcdet.nms_gpu(*args, NMS_TYPE="nms_gpu")[0], ("box7",)),
    "pcdet.nms_normal_gpu": (lambda *args: pcdet.nms_normal_gpu(*args)[0], ("box7",)),
    "bevfusion.nms_gpu": (bevfusion.nms_gpu, ("xyxyr", -1)),
    "bevfusion.nms_normal_gpu": (bevfusion.nms_normal_gpu, ("xyxyr", -1)),
    "detectron2.nms_rotated": (detectron2.nms_rotated, ("xywhr", -1, True)),
}


@pytest.mark.parametrize("name", NMS_CALLS)
def test_nms_calls_follow_their_library(backend, name):
    call, convention = NMS_CALLS[name]
    boxes, scores = crowd()
    expected = greedy(boxes * torch.tensor([1, 1, 1, 1, "normal" not in name]), scores)
    assert expected != greedy(mirrored(boxes), scores)
    keep = backend(call, spelled(boxes, *convention), scores, 0.2)
    assert (keep.tolist(), keep.dtype) == (expected, torch.int64)


def test_nms_limits_before_and_after(backend):
    boxes, scores = crowd()
    best = scores.argsort(descending=True)[:30]
    expected = best[greedy(boxes[best], scores[best])].tolist()
    keep, nothing = backend(pcdet.nms_gpu, spelled(boxes, "box7"), scores, 0.2, pre_maxsize=30)
    assert (keep.tolist(), nothing) == (expected, None)
    assert (
        backend(bevfusion.nms_gpu, spelled(boxes, "xyxyr", -1), scores, 0.2, 30, 5).tolist() == expected[:5]
    )


def test_nms_by_class_takes_float_labels(backend):
    boxes, scores = crowd()
    labels = (torch.arange(80) % 3).float()
    expected = greedy(boxes, scores, labels)
    dets, keep = backend(mmcv.nms_rotated, boxes, scores, 0.2, labels)
    assert keep.tolist() == expected
    assert torch.equal(dets, torch.cat([boxes, scores[:, None]], dim=1)[expected])
    in_degrees = spelled(boxes, "xywhr", -1, True)
    assert backend(detectron2.batched_nms_rotated, in_degrees, scores, labels, 0.2).tolist() == expected
    assert backend(mmcv.nms_rotated, boxes[:0], scores[:0], 0.2)[1] is None
    with pytest.raises(ValueError, match="labels must be whole numbers"):
        backend(mmcv.nms_rotated, boxes, scores, 0.2, labels / 2)


def test_mmcv_nms3d_keeps_what_its_own_test_expects(backend):
    random = np.random.RandomState(42)
    boxes, scores = (torch.from_numpy(random.rand(*shape)).float() for shape in ((555, 7), (555,)))
    assert len(backend(mmcv.nms3d_normal, boxes, scores, 0.3)) == 148


@pytest.mark.parametrize("module", [mx_driving, mmcv])
def test_quadrilaterals_agree_with_shapely(backend, module):
    generator = torch.Generator().manual_seed(0)
    turns = (torch.arange(4) + torch.rand(40, 4, generator=generator)) * math.pi / 2
    corners = torch.view_as_real(torch.polar(1 + torch.rand(40, 4, generator=generator), turns))
    corners += 300 + 3 * torch.rand(40, 1, 2, generator=generator)
    corners[::2] = corners[::2].flip(1)
    corners[0] = torch.tensor([[300, 300], [302, 300], [302, 302], [300, 302]])
    shapes = shapely.polygons(corners.double().numpy())
    common, areas = shapely.area(shapely.intersection(shapes[:, None].copy(), shapes)), shapely.area(shapes)
    rows = corners.flatten(1)
    iou = backend(module.box_iou_quadri, rows, rows)
    np.testing.assert_allclose(iou, common / (areas[:, None] + areas - common), atol=3e-6)
    iof = backend(module.box_iou_quadri, rows, rows.roll(1, 0), "iof", True)
    np.testing.assert_allclose(iof, np.diag(np.roll(common, 1, 1)) / areas, atol=3e-6)
    assert backend(module.box_iou_quadri, rows[:0], rows).shape == (0, 40)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (general("xywh", "radian", True, "iou", False), "box_format must be one of"),
        (general("xywhr", "degrees", True, "iou", False), "r_unit must be one of"),
        (lambda a, b: mmcv.box_iou_rotated(a, b, "giou"), "mode must be one of"),
        (batched(mx_driving.npu_rotated_iou, mode=2), "mode must be 0"),
        (mmcv.box_iou_quadri, "bboxes1 must have rows of 8 columns"),
    ],
)
def test_what_the_peers_let_pass_is_refused(call, complaint):
    with pytest.raises(ValueError, match=complaint):
        call(A, B)


@pytest.mark.parametrize(
    ("call", "names"),
    [
        (mx_driving.box_iou_rotated, "boxes_a boxes_b mode aligned clockwise"),
        (mmcv.box_iou_rotated, "bboxes1 bboxes2 mode aligned clockwise"),
        (mmcv.nms_rotated, "dets scores iou_threshold labels clockwise"),
        (pcdet.nms_gpu, "boxes scores thresh pre_maxsize kwargs"),
        (bevfusion.nms_gpu, "boxes scores thresh pre_maxsize post_max_size"),
        (detectron2.batched_nms_rotated, "boxes scores idxs iou_threshold"),
    ],
)
def test_arguments_keep_the_peers_names(call, names):
    assert list(inspect.signature(call).parameters) == names.split()


def test_flags_may_be_0_or_1():
    expected = mmcv.box_iou_rotated(A, A.flip(0), aligned=True, clockwise=False)
    assert torch.equal(mmcv.box_iou_rotated(A, A.flip(0), aligned=1, clockwise=0), expected)
    general = mx_driving.BoxesOverlapBev.apply(A, A.flip(0), "xywhr", "radian", 0, "iou", 1, 0)
    assert torch.equal(general, expected.float())
    assert mx_driving.npu_rotated_iou(A[None], A[None], 0, 0, 0).shape == (1, len(A))


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: mmcv.nms_rotated(A.tolist(), A[:, 0], 0.5), "dets"),
        (lambda: mmcv.nms_rotated(A, A[:, 0], 0.5, labels=[0] * len(A)), "labels"),
        (lambda: mmcv.box_iou_rotated(A, A, aligned=2), "aligned"),
        (lambda: bevfusion.nms_normal_gpu(A.numpy(), A[:, 0], 0.5), "boxes"),
        (lambda: bevfusion.nms_gpu(A, A[:, 0].numpy(), 0.5, pre_maxsize=2), "scores"),
        (lambda: bevfusion.nms_gpu(A, A[:, 0], 0.5, pre_maxsize=2.0), "pre_maxsize"),
        (lambda: bevfusion.boxes_overlap_bev_gpu(A, A, None), "ans_overlap"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(call, name):
    with pytest.raises(TypeError, match=f"^{name} must be"):
        call()
