"""The public calls, exported with dynamic sizes, give their eager results on other inputs of other sizes."""

import onnx
import pytest
import torch
from onnx.reference import ReferenceEvaluator
from onnx.reference.op_run import OpRun

import cannery
from cannery._package import CANNERY
from support.checkout import ROOT
from support.onnx_export import each_exporter, export, ignore_exporter_warnings

pytestmark = ignore_exporter_warnings

CALLS = {
    "boxes_iou_bev": lambda a, b: cannery.boxes_iou_bev(a, b, clockwise=False) * 2,
    "boxes_iou_bev of halves": lambda a, b: cannery.boxes_iou_bev(a[:, :5].half(), b[:, :5], "xywhr"),
    "boxes_overlap_3d": lambda a, b: cannery.boxes_overlap_3d(a, a.flip(0), mode="iof", aligned=True),
    "giou, broadcast": lambda a, b: cannery.boxes_overlap_3d(torch.stack([a, 2 * a]), b, mode="giou"),
    "quadrilaterals": lambda a, b: cannery.boxes_iou_bev(
        torch.cat([a, a[:, 2:3]], 1), torch.cat([b, b[:, 2:3]], 1), "xyxyxyxy"
    ),
    "histc": lambda a, b: cannery.histc(a, 10, 1.0000001, 3.3333333),
    "histc over the data": lambda a, b: cannery.histc(a, 7),
    "histc between tensors": lambda a, b: cannery.histc(a, 7, b.min(), b.mean().round()),
    "hypot": lambda a, b: cannery.hypot(a[:, None, 0], b[:, 1].half()),
    "pair_sum": cannery.pair_sum,
    "pair_argmax": lambda a, b: cannery.pair_argmax(b, (9 * b).int(), a, a.int())[1],
    "match_boxes": lambda a, b: cannery.match_boxes(a, b)[3],
    "overlapping_pairs": lambda a, b: cannery.overlapping_pairs(a, b, threshold=0.2)[1],
    "voxelize": lambda a, b: cannery.voxelize(a, [0.5, 0.5, 4], [0, 0, 0, 4, 4, 4], 3, 9)[0],
    "roi_align_rotated": lambda a, b: cannery.roi_align_rotated(a[None, None], b[:, :6] * 0.2, 2),
    "points_in_boxes": lambda a, b: cannery.points_in_boxes(a, b, margin=0.1),
    "locate_points": lambda a, b: cannery.locate_points(a[:, :2], b[:, :5], "xywhr"),
    "nms_rotated": lambda a, b: cannery.nms_rotated(a, a[:, 2], 0.4),
    "nms_rotated with labels": lambda a, b: cannery.nms_rotated(
        a, a[:, 2], 0.3, labels=a[:, 5].long(), max_keep=9
    ),
    "nms_rotated_padded": lambda a, b: cannery.nms_rotated_padded(
        torch.stack([a, a.flip(0)]), a[:, 2:4].T, 0.4, 70, score_threshold=1.5
    )[0],
    "match_boxes with labels": lambda a, b: cannery.match_boxes(
        a, b, a_labels=a[:, 5].long(), b_labels=b[:, 5].long(), volume=True
    )[1],
}


def attribute_value(attribute, stored):
    convert = attribute.spelling.python
    return list(map(convert, stored)) if attribute.spelling.is_list else convert(stored)


def node_on_cpu(spec):
    """The custom node for ONNX's reference evaluator."""

    def run(self, *arrays, **attributes):
        tensors = [None if array is None else torch.tensor(array.copy()) for array in arrays]
        tensors += [None] * (len(spec.inputs) - len(tensors))
        values = [attribute_value(a, attributes.get(a.name, a.default)) for a in spec.attributes]
        results = getattr(torch.ops.cannery, spec.name)(*tensors, *values)
        return tuple(result.numpy() for result in (results if len(spec.outputs) > 1 else [results]))

    return type(spec.op_type, (OpRun,), {"op_domain": "cannery", "_run": run})


def boxes(count):
    return 0.5 + 4 * torch.rand(count, 7, generator=torch.Generator().manual_seed(count))


def evaluate(model):
    evaluator = ReferenceEvaluator(model, new_ops=[node_on_cpu(spec) for spec in CANNERY.specs.values()])
    return evaluator.run(None, {"a": boxes(60).numpy(), "b": boxes(23).numpy()})


@pytest.fixture(scope="module")
def exported_results(dynamo, tmp_path_factory):
    if dynamo:
        sizes = {"dynamic_shapes": {"tensors": ({0: torch.export.Dim.DYNAMIC},) * 2}}
    else:
        sizes = {"dynamic_axes": {"a": {0: "m"}, "b": {0: "n"}}, "opset_version": 15}
    model = export(
        lambda a, b: [call(a, b) for call in CALLS.values()],
        [boxes(12), boxes(5)],
        tmp_path_factory.mktemp("onnx"),
        input_names=["a", "b"],
        dynamo=dynamo,
        **sizes,
    )
    return dict(zip(CALLS, evaluate(model), strict=True))


@each_exporter
@pytest.mark.parametrize("name", CALLS)
def test_the_exported_graph_gives_the_eager_result(exported_results, name):
    expected = CALLS[name](boxes(60), boxes(23))
    assert expected.any()
    torch.testing.assert_close(torch.tensor(exported_results[name]), expected, rtol=0, atol=0)


def test_a_model_that_release_0_1_0_exported_gives_the_eager_results():
    model = onnx.parser.parse_model((ROOT / "tests/spec/released/calls.onnxtxt").read_text())
    calls = {name.replace(" ", "_"): call for name, call in CALLS.items()}
    for output, result in zip(model.graph.output, evaluate(model), strict=True):
        torch.testing.assert_close(
            torch.tensor(result), calls[output.name](boxes(60), boxes(23)), rtol=0, atol=0
        )
