"""The generated shape inference, as CANN calls it for a graph with unknown sizes (-1) or ranks (-2)."""

import pytest

from cannery._package import CANNERY
from cannery._spec.spec import ELEMENT_TYPES
from cannery.sim import _host


def infer(name, *shapes, **attributes):
    spec = CANNERY.specs[name]
    row = spec.npu_rows[0]
    inputs = [[] for _ in spec.inputs]
    for tensors, declared, shape in zip(inputs, spec.inputs, shapes, strict=False):
        tensors.append(_host.TensorInfo(ELEMENT_TYPES[row[declared.name]].code, shape))
    outputs = [[_host.TensorInfo(0, ())] for _ in spec.outputs]
    attributes = {a.name: spec.samples[0][a.name] for a in spec.attributes} | attributes
    request = _host.Request(spec.op_type, spec.chips[0], inputs, outputs, attributes)
    return [list(tensor.shape) for (tensor,) in _host.open_library(CANNERY.library("host")).infer(request)]


@pytest.mark.parametrize(
    ("name", "shapes", "attributes", "expected"),
    [
        ("boxes_overlap", [[-1, 7], [9, 7]], {}, [[-1, 9]]),
        ("boxes_overlap", [[3, 4, -1], [3, -1, 7]], {}, [[3, 4, -1]]),
        ("boxes_overlap", [[-2], [9, 7]], {}, [[-2]]),
        ("nms_rotated", [[-1, 7]], {"max_keep": 5}, [[-1], [1]]),
        ("nms_rotated", [[9, -1]], {"max_keep": 5}, [[5], [1]]),
        ("nms_rotated", [[-1, 9, 7]], {"max_keep": 5}, [[-1, 5], [-1, 1]]),
        ("histc", [[-2]], {"bins": 12}, [[12]]),
        ("pair_reduce", [[4, -1], [4, 6]], {}, [[4, -1]]),
    ],
)
def test_only_what_depends_on_an_unknown_size_is_unknown(name, shapes, attributes, expected):
    assert infer(name, *shapes, **attributes) == expected


def test_known_sizes_are_checked_at_once():
    with pytest.raises(ValueError, match="a must have 7 columns"):
        infer("boxes_overlap", [4, 6], [9, 7])


def test_a_negative_size_does_not_pass_for_an_unknown_one():
    with pytest.raises(ValueError, match="counts must have no negative size, got -1"):
        infer("histc", [-1], bins=-1)
