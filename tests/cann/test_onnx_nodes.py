"""Every spec's samples go through both exporters, and their nodes through the generated ATC parsers."""

import sys

import onnx
import pytest
import torch

import cannery
from cannery._operator import Operator
from cannery._package import CANNERY
from cannery._runtime.samples import reference_place, sample_arguments
from support.atc import Atc, ParserError, as_cann_attributes, make_node
from support.onnx_export import each_exporter, export, ignore_exporter_warnings
from support.samples import each_operator

pytestmark = ignore_exporter_warnings

_FORMAT = {"box_format": "xyzwhdr", "clockwise": 0, "degrees": 1}
_OVERLAP = {**_FORMAT, "mode": "iof", "aligned": 1, "volume": 1, "z_origin": "bottom"}
# The attributes of the nodes that cannery 0.1.0 exported.
RELEASED_NODES = {
    "boxes_overlap": _OVERLAP,
    "boxes_overlap_grad": _OVERLAP,
    "histc": {
        "bins": 9,
        "bounds": "real",
        "real_low": "2.5",
        "real_high": "111.3",
        "whole_low": 0,
        "whole_high": 0,
    },
    "hypot": {},
    "hypot_grad": {},
    "match_boxes": {**_FORMAT, "mode": "iou"},
    "nms_rotated": {**_FORMAT, "iou_threshold": "0.3", "max_keep": -1},
    "pair_arg_reduce": {"reduction": "max"},
    "pair_reduce": {"reduction": "sum"},
}


def operators():
    assert cannery.__all__  # Looking the calls up imports their modules.
    modules = [module for name, module in sys.modules.items() if name.startswith("cannery._ops.")]
    return {v.spec.name: v for module in modules for v in vars(module).values() if isinstance(v, Operator)}


def samples(spec):
    return list(sample_arguments(spec, spec.npu_rows[0]))


def sample_attributes(spec):
    names = [attribute.name for attribute in spec.attributes]
    return [dict(zip(names, sample[len(spec.inputs) :], strict=True)) for sample in samples(spec)]


@pytest.fixture(scope="module")
def model(dynamo, tmp_path_factory):
    """One graph with a node for each sample of each operator."""
    calls = [(operators()[name], sample) for name, spec in CANNERY.specs.items() for sample in samples(spec)]

    def call_all(*tensors):
        supply, results = iter(tensors), []
        for operator, sample in calls:
            with reference_place(operator.spec):
                results.append(operator(*[next(supply) if torch.is_tensor(x) else x for x in sample]))
        return results

    tensors = [value for _, sample in calls for value in sample if torch.is_tensor(value)]
    return export(call_all, tensors, tmp_path_factory.mktemp("onnx"), dynamo=dynamo)


def nodes_of(model, spec):
    nodes = [node for node in model.graph.node if (node.domain, node.op_type) == ("cannery", spec.op_type)]
    assert len(nodes) == len(spec.samples)
    return nodes


@pytest.fixture(scope="module")
def atc(tmp_path_factory):
    return Atc(CANNERY, tmp_path_factory.mktemp("parsers"))


@each_exporter
def test_the_domain_is_versioned(model):
    assert {opset.domain: opset.version for opset in model.opset_import}["cannery"] == 1


@each_exporter
@each_operator
def test_nodes_have_the_inputs_outputs_and_attributes_of_the_spec(model, spec):
    for node, sample in zip(nodes_of(model, spec), samples(spec), strict=True):
        assert {a.name for a in node.attribute} == {a.name for a in spec.attributes}
        assert len(node.output) == len(spec.outputs)
        given = [index for index, value in enumerate(sample) if torch.is_tensor(value)]
        assert [index for index, name in enumerate(node.input) if name] == given


@each_exporter
@each_operator
def test_the_parser_recovers_the_arguments_of_the_call(model, spec, atc):
    for node, passed in zip(nodes_of(model, spec), sample_attributes(spec), strict=True):
        assert atc.parse(node) == as_cann_attributes(spec, passed)


@pytest.mark.parametrize("dynamo", [True], scope="module")
@each_operator
def test_the_parser_names_a_missing_or_mistyped_attribute(model, spec, atc):
    given = {a.name: onnx.helper.get_attribute_value(a) for a in nodes_of(model, spec)[0].attribute}
    for spoiled in spec.attributes:
        others = {name: value for name, value in given.items() if name != spoiled.name}
        missing = [others] if spoiled.default is None else []
        for attributes in [*missing, {**others, spoiled.name: [1.5, 2.5]}]:
            with pytest.raises(ParserError, match=f"needs the attribute {spoiled.name},"):
                atc.parse(make_node(spec, **attributes))


@pytest.mark.parametrize("name", RELEASED_NODES)
def test_a_released_node_keeps_its_attributes_and_gets_the_defaults_of_newer_ones(name, atc):
    spec, released = CANNERY.specs[name], RELEASED_NODES[name]
    expected = {a.name: released.get(a.name, a.default) for a in spec.attributes}
    assert released.keys() <= expected.keys()
    assert atc.parse(make_node(spec, **released)) == as_cann_attributes(spec, expected)
