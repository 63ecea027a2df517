"""What the public box calls refuse, and that they compile whole."""

import pytest
import torch

import cannery
from reference.workloads import cars, with_heights

FLAT, SOLID = cars(4, 5), with_heights(cars(4, 5))
SCORES = torch.arange(4.0)
BEV_CALLS = (cannery.boxes_overlap_bev, cannery.boxes_iou_bev, cannery.match_boxes)
VOLUME_CALLS = (cannery.boxes_overlap_3d, cannery.boxes_iou_3d)

pytestmark = pytest.mark.backends("cpu", "ascend910b")


def assert_refused(backend, call, arguments, error, message):
    with pytest.raises(error, match=message):
        backend(call, **arguments)
    assert backend.run is None or not backend.run.launches


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"a": SOLID.numpy()}, TypeError, "a must be a torch.Tensor, got ndarray"),
        ({"b": None}, TypeError, "b must be a torch.Tensor, got NoneType"),
        ({"b": SOLID > 0}, TypeError, "b must hold floats or integers, got torch.bool"),
        ({"a": SOLID[0]}, ValueError, r"a must have shape \[..., boxes, columns\], got \[7\]"),
        ({"b": SOLID[0, 0]}, ValueError, r"b must have shape \[..., boxes, columns\], got \[\]"),
        ({"a": SOLID[:, :6]}, ValueError, r"a must have .*7 columns.*, got shape \[4, 6\]"),
        ({"b": FLAT}, ValueError, r"b must have 7 columns for xyzwhdr, got shape \[4, 5\]"),
        ({"box_format": "xywhr"}, ValueError, r"a must have 5 columns for xywhr, got shape \[4, 7\]"),
        (
            {"box_format": "cxcywh"},
            ValueError,
            "box_format must be one of 'xyxyr', .*'xyzwhdr', .*got 'cxcywh'",
        ),
        (
            {"a": SOLID.expand(2, 4, 7), "b": SOLID.expand(3, 4, 7)},
            ValueError,
            r"leading sizes that broadcast, got shapes \[2, 4, 7\] and \[3, 4, 7\]",
        ),
        ({"a": torch.zeros(4, 9)}, ValueError, r"a must have 7 columns.* pass a\[..., :7\]"),
        ({"b": torch.zeros(4, 9)}, ValueError, r"b must have 7 columns.* pass b\[..., :7\]"),
        ({"clockwise": "no"}, TypeError, "clockwise must be True or False, got 'no'"),
        ({"degrees": None}, TypeError, "degrees must be True or False, got None"),
    ],
)
def test_refusals_of_every_call_on_two_lists(backend, change, error, message):
    for call in BEV_CALLS + VOLUME_CALLS:
        assert_refused(backend, call, {"a": SOLID, "b": SOLID} | change, error, message)


@pytest.mark.parametrize(
    ("calls", "change", "error", "message"),
    [
        (BEV_CALLS, {"a": FLAT, "b": FLAT}, ValueError, "box_format must be given .*'xywhr'.* or 'xyxyr'"),
        (
            BEV_CALLS[2:],
            {"mode": "giou"},
            ValueError,
            "mode must be one of 'overlap', 'iou', 'iof', got 'giou'",
        ),
        (BEV_CALLS[:1], {"mode": "ciou"}, ValueError, "mode must be one of .*'giou', 'diou', got 'ciou'"),
        (
            BEV_CALLS[:1],
            {"a": torch.ones(4, 8), "b": torch.ones(4, 8), "box_format": "xyxyxyxy", "mode": "diou"},
            ValueError,
            "mode must be overlap, iou or iof for quadrilaterals, got diou",
        ),
        (BEV_CALLS[:2], {"aligned": 1}, TypeError, "aligned must be True or False, got 1"),
        (BEV_CALLS[:2], {"b": SOLID[:3], "aligned": True}, ValueError, r"aligned .* \[4, 7\] and \[3, 7\]"),
        (VOLUME_CALLS, {"a": FLAT, "b": FLAT}, ValueError, "a must have 7 columns for 3-D overlap"),
        (
            VOLUME_CALLS,
            {"a": FLAT, "b": FLAT, "box_format": "xywhr"},
            ValueError,
            "or xyzwhdr for 3-D .* xywhr",
        ),
        (
            VOLUME_CALLS,
            {"z_origin": "top"},
            ValueError,
            "z_origin must be one of 'center', 'bottom', got 'top'",
        ),
    ],
)
def test_refusals_of_options(backend, calls, change, error, message):
    for call in calls:
        assert_refused(backend, call, {"a": SOLID, "b": SOLID} | change, error, message)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"boxes": SOLID.tolist()}, TypeError, "boxes must be a torch.Tensor, got list"),
        ({"boxes": SOLID[None]}, ValueError, r"boxes must have shape \[boxes, columns\], got \[1, 4, 7\]"),
        ({"boxes": FLAT}, ValueError, "box_format must be given .*'xywhr'.* or 'xyxyr'"),
        (
            {"box_format": "xyxyr"},
            ValueError,
            r"5 columns for xyxyr, got shape \[4, 7\]; .* boxes\[..., :5\]",
        ),
        ({"scores": SCORES[:3]}, ValueError, r"scores must have shape \[4\], one for each box, got \[3\]"),
        ({"labels": SCORES.long()[:, None]}, ValueError, r"labels must have shape \[4\], .* got \[4, 1\]"),
        ({"labels": SCORES}, TypeError, "labels must hold integers, got torch.float32"),
        ({"iou_threshold": "0.5"}, TypeError, "iou_threshold must be a number, got str"),
        ({"iou_threshold": -0.5}, ValueError, "iou_threshold must be 0 or more, got -0.5"),
        ({"iou_threshold": float("nan")}, ValueError, "iou_threshold must be 0 or more, got nan"),
        ({"max_keep": -1}, ValueError, "max_keep must be 0 or more, or None for no limit, got -1"),
        ({"max_keep": 2.0}, TypeError, "max_keep must be an integer or None, got float"),
    ],
)
def test_refusals_of_nms(backend, change, error, message):
    arguments = {"boxes": SOLID, "scores": SCORES, "iou_threshold": 0.5} | change
    assert_refused(backend, cannery.nms_rotated, arguments, error, message)


def test_scores_on_another_device_are_refused():
    with pytest.raises(ValueError, match="scores must be on cpu like boxes, got meta"):
        cannery.nms_rotated(SOLID, SCORES.to("meta"), 0.5)


def test_float64_is_refused_on_a_chip():
    with cannery.simulate(), pytest.raises(TypeError, match="a must be float32 on ascend910b, got float64"):
        cannery.boxes_iou_bev(SOLID, SOLID.double())


def pipeline(detections, scores, labels, truth):
    kept = detections[cannery.nms_rotated(detections, scores, 0.3, labels=labels, max_keep=20)]
    return (
        cannery.nms_rotated(detections.half(), scores, 0.1),
        *cannery.match_boxes(kept, truth),
        cannery.boxes_iou_bev(kept, truth),
        cannery.boxes_iou_3d(detections, detections.flip(0), aligned=True),
        cannery.boxes_overlap_bev(detections, truth, "xyzxyzr", mode="iof", degrees=True),
        cannery.boxes_overlap_3d(detections, truth, z_origin="bottom", clockwise=False),
    )


@pytest.mark.parametrize("dynamic", [False, True])
def test_the_public_calls_compile_whole(dynamic):
    torch._dynamo.reset()
    compiled = torch.compile(pipeline, fullgraph=True, dynamic=dynamic, backend="aot_eager")
    for count in (50, 33) if dynamic else (50,):
        detections = with_heights(cars(count, 12))
        arguments = (
            detections,
            detections[:, 2].clone(),
            torch.arange(count) % 2,
            with_heights(cars(9, 12, seed=1)),
        )
        torch.testing.assert_close(compiled(*arguments), pipeline(*arguments), rtol=0, atol=0)
