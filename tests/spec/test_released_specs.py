"""The specs of release 0.1.0 still load, and what was exported with them still runs."""

import io
from pathlib import Path

import pytest
import torch

import cannery
from cannery._package import CANNERY
from cannery._spec.reader import read_specs

RELEASED = {spec.name: spec for spec in read_specs(Path(__file__).parent / "released", "cannery")}


def test_a_released_spec_keeps_its_meaning():
    assert len(RELEASED) == 9
    histc = RELEASED["histc"]
    assert (histc.onnx_name, histc.entry) == ("cannery::1::CanneryHistc", "cannery_histc")
    assert [(output.type, output.zeroed) for output in histc.outputs] == [("int32", True)]
    assert RELEASED["nms_rotated"].schema == (
        "nms_rotated(Tensor boxes, Tensor? labels, float iou_threshold, str box_format, int max_keep, "
        "bool clockwise, bool degrees) -> (Tensor, Tensor)"
    )


@pytest.mark.parametrize("name", RELEASED)
def test_whatever_an_operator_has_gained_may_be_left_out(name):
    """A node holds its tensors by position and its attributes by name."""
    old, new = RELEASED[name], CANNERY.specs[name]
    assert new.onnx_name == old.onnx_name
    assert [tensor.name for tensor in new.outputs] == [tensor.name for tensor in old.outputs]
    assert [(x.name, x.optional) for x in new.inputs[: len(old.inputs)]] == [
        (x.name, x.optional) for x in old.inputs
    ]
    assert all(tensor.optional for tensor in new.inputs[len(old.inputs) :])
    attributes = {attribute.name: attribute for attribute in new.attributes}
    for was in old.attributes:
        now = attributes.pop(was.name)
        assert now.type == was.type
        assert set(now.choices) >= set(was.choices)
    assert all(added.default is not None for added in attributes.values())
    for chip in old.chips:
        assert chip in new.chips
        rows = [{tensor.name: row[tensor.name] for tensor in old.tensors} for row in new.rows_on(chip)]
        assert all(row in rows for row in old.rows_on(chip))


@pytest.mark.parametrize("name", RELEASED)
def test_the_default_overload_keeps_its_arguments(name):
    """A program that torch.export has saved calls that overload, with the arguments by position."""
    assert str(getattr(torch.ops.cannery, name).default._schema) == f"cannery::{RELEASED[name].schema}"


def test_a_saved_program_with_the_released_arguments_gives_todays_results():
    class Released(torch.nn.Module):
        def forward(self, boxes, labels):
            keep, _ = torch.ops.cannery.nms_rotated.default(boxes, labels, 0.1, "xywhr", 4, False, True)
            return keep, torch.ops.cannery.match_boxes.default(boxes, boxes[:3], "xywhr", "iof", False, True)

    boxes, labels, file = 1 + 4 * torch.rand(30, 5), torch.arange(30) % 2, io.BytesIO()
    torch.export.save(torch.export.export(Released(), (boxes, labels)), file)
    file.seek(0)
    options = {"box_format": "xywhr", "clockwise": False, "degrees": True}
    expected = (
        cannery.nms_rotated(boxes, torch.zeros(30), 0.1, labels=labels, max_keep=4, **options),
        cannery.match_boxes(boxes, boxes[:3], mode="iof", **options),
    )
    torch.testing.assert_close(torch.export.load(file).module()(boxes, labels), expected, rtol=0, atol=0)
