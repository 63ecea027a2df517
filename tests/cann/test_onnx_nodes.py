"""Every spec's samples go through both exporters, and their nodes through the generated ATC parsers."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch

import cannery
from cannery._generator.render import render
from cannery._operator import Operator
from cannery._package import CANNERY
from cannery._runtime.samples import reference_place, sample_arguments
from cannery._runtime.specs import specs
from support.checkout import ROOT
from support.onnx_export import each_exporter, export, ignore_exporter_warnings
from support.samples import each_operator

ATC = Path(__file__).parent / "atc"
pytestmark = ignore_exporter_warnings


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
    calls = [(operators()[name], sample) for name, spec in specs().items() for sample in samples(spec)]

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
def parse_node(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parsers")
    render(CANNERY, folder)
    parsers = [flag for source in folder.glob("onnx/*.cpp") for flag in ("-include", source)]
    program = folder / "parse_node"
    flags = ["-std=c++11", "-Wall", "-Wextra", "-Wshadow", "-Werror", f"-I{ATC}", f"-I{ROOT}"]
    subprocess.run(["g++", *flags, *parsers, ATC / "parse_node.cpp", "-o", program], check=True)
    return lambda origin, text: subprocess.run([program, origin, text], capture_output=True, text=True)


def as_atc_json(attributes):
    """Keys sorted, and zero fields left out, as ge's parser/parser/common/convert/pb2json.cc leaves them."""
    fields = [{"i": a.i, "name": a.name, "s": a.s.decode(), "type": a.type} for a in attributes]
    described = [{key: value for key, value in attribute.items() if value} for attribute in fields]
    return json.dumps({"attribute": described}, indent=2) if described else ""


def parsed_attributes(output):
    readers = {"int": int, "bool": "True".__eq__, "float": float.fromhex, "choice": str}
    lines = [line.split() for line in output.splitlines()[1:]]
    return {name: (kind, readers[kind](text)) for name, kind, text in lines}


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
def test_the_parser_recovers_the_arguments_of_the_call(model, spec, parse_node):
    for node, passed in zip(nodes_of(model, spec), sample_attributes(spec), strict=True):
        parsed = parse_node(f"{node.domain}::1::{node.op_type}", as_atc_json(node.attribute))
        assert (parsed.returncode, parsed.stdout.split()[0]) == (0, spec.op_type)
        assert parsed_attributes(parsed.stdout) == {
            a.name: (a.type, np.float32(passed[a.name]) if a.type == "float" else passed[a.name])
            for a in spec.attributes
        }


@pytest.mark.parametrize("dynamo", [True], scope="module")
@each_operator
def test_the_parser_names_a_missing_or_mistyped_attribute(model, spec, parse_node):
    attributes = list(nodes_of(model, spec)[0].attribute)
    for spoiled in attributes:
        others = [attribute for attribute in attributes if attribute is not spoiled]
        for wrong in ([], [onnx.helper.make_attribute(spoiled.name, [1, 2])]):
            parsed = parse_node(spec.onnx_name, as_atc_json(others + wrong))
            assert parsed.returncode == 1
            assert f"needs the attribute {spoiled.name}," in parsed.stderr
