"""torch.compile with torchair, up to the graph that it would hand to CANN.

torchair's Python runs unchanged. Its extension modules link to CANN's graph engine, so a mock stands in.
"""

import importlib
import sys
from dataclasses import replace
from unittest import mock

import pytest
import torch

import cannery
from cannery._npu.graphs import attach_converter
from cannery._package import CANNERY
from cannery._spec.spec import Attribute
from support.samples import Sample, each_operator


class Converted(BaseException):
    """Carries the graph out of torchair, past its own handlers."""


@pytest.fixture(scope="module")
def convert():
    engine = mock.MagicMock()
    engine.get_registered_ir_def.return_value = ("SUCCESS", [], [], [])
    engine.TorchNpuGraphBase = type("Base", (), {"__init__": lambda self, name: None})
    engine.check_cann_compat.return_value = ""
    for root in ("torchair", "torch_npu.dynamo.torchair"):
        for module in ("_torchair", "_npu_graph_executor"):
            sys.modules[f"{root}.core.{module}"] = engine
    importlib.import_module("torch._dynamo")
    torchair = importlib.import_module("torchair")
    concrete = importlib.import_module("torchair._ge_concrete_graph.fx2ge_converter").GeConcreteGraph

    def stop(self, *arguments, **options):
        raise Converted(self.graph)

    def run(function, *arguments):
        """The nodes of the graph, by op type."""
        torch._dynamo.reset()
        compiled = torch.compile(function, backend=torchair.get_npu_backend(), fullgraph=True, dynamic=False)
        with mock.patch.object(concrete, "__call__", stop), pytest.raises(Converted) as end:
            compiled(*arguments)
        return {node.type: node for node in end.value.args[0].op}

    return run


def attribute_value(attribute, proto):
    fields = {"int": "i", "float": "f", "bool": "b", "choice": "s"}
    if attribute.spelling.is_list:
        return tuple(getattr(proto.list, fields[attribute.type.removesuffix("_list")]))
    value = getattr(proto, fields[attribute.type])
    return value.decode() if attribute.choices else value


@each_operator
def test_an_operator_becomes_its_own_node(spec, convert):
    sample = Sample(spec)
    node = convert(lambda *arguments: sample.op(*arguments), *sample.on("npu"))[spec.op_type]
    inputs, attributes = sample.arguments[: len(spec.inputs)], sample.arguments[len(spec.inputs) :]
    assert [desc.name for desc in node.input_desc] == [tensor.name for tensor in spec.inputs]
    assert [bool(source) for source in node.input] == [value is not None for value in inputs]
    assert [desc.name for desc in node.output_desc] == [output.name for output in spec.outputs]
    for attribute, value in zip(spec.attributes, attributes, strict=True):
        assert attribute_value(attribute, node.attr[attribute.name]) == pytest.approx(value)


def variant_of_hypot(name, **changes):
    """An operator of another package, with a fake kernel alone."""
    spec = replace(CANNERY.specs["hypot"], package="acme", name=name, **changes)
    torch.library.define(spec.torch_name, spec.schema.removeprefix(name))
    torch.library.register_fake(spec.torch_name, lambda x, *_: torch.empty_like(x))
    overload = getattr(torch.ops.acme, name).default
    attach_converter(spec, overload)
    return overload


def test_lists_become_list_attributes(convert):
    attributes = (Attribute("sizes", "int_list", ()), Attribute("scales", "float_list", ()))
    op = variant_of_hypot("listed", attributes=attributes)
    node = convert(lambda x: op(x, x, [3, 2**40], [0.5]), torch.ones(4).npu())["AcmeListed"]
    assert (node.attr["sizes"].list.i, node.attr["scales"].list.f) == ([3, 2**40], [0.5])


def test_an_output_that_the_caller_must_clear_is_refused(convert):
    op = variant_of_hypot("summed", outputs=(replace(CANNERY.specs["hypot"].outputs[0], zeroed=True),))
    with pytest.raises(Exception, match=r"acme\.summed cannot run in a CANN graph"):
        convert(lambda x: op(x, x), torch.ones(4).npu())


def test_public_calls_convert_with_the_operators_around_them(convert):
    def loss(a, b):
        return cannery.boxes_iou_bev(a.half(), b.half()).float() + cannery.hypot(a[:, 0], b[:, 0])

    nodes = convert(loss, torch.rand(4, 7).npu(), torch.rand(4, 7).npu())
    assert {"CanneryBoxesOverlap", "CanneryHypot", "Add"} <= set(nodes)


def test_a_call_that_makes_the_host_wait_says_why(convert):
    with pytest.raises(Exception, match=r"torchair cannot compile.*give min and max"):
        convert(lambda x: cannery.histc(x, 10), torch.rand(9).npu())
