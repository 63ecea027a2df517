"""The ATC parsers of a user's package, with a default of every attribute type."""

import numpy as np
import onnx
import pytest

from cannery._package import source_package_named
from support.atc import Atc, ParserError, make_node

SPEC = """
format_version = 1
summary = "A mask."
chips = ["ascend910b"]
inputs.x = { type = "float32" }
outputs.mask = { type = "bool", shape = "x", zeroed = ZEROED }
attributes.count = { type = "int", default = -3 }
attributes.strict = { type = "bool", default = true }
attributes.epsilon = { type = "float", default = 1.2345678e-9 }
attributes.mode = { type = "choice", choices = ["near", "far"], default = "far" }
attributes.sizes = { type = "int_list", default = [7, 7] }
attributes.steps = { type = "float_list", default = [0.1, 2] }
samples = [{ x = { shape = [9], low = 0, high = 1 } }]
"""
DEFAULTS = {
    "count": ("int", [-3]),
    "strict": ("bool", [True]),
    "epsilon": ("float", [np.float32(1.2345678e-9)]),
    "mode": ("choice", ["far"]),
    "sizes": ("int_list", [7, 7]),
    "steps": ("float_list", [np.float32(0.1), 2]),
}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    root = tmp_path_factory.mktemp("acme_ops")
    (root / "op_host").mkdir()
    (root / "op_host/mask.toml").write_text(SPEC.replace("ZEROED", "false"))
    (root / "op_host/sparse_mask.toml").write_text(SPEC.replace("ZEROED", "true"))
    return source_package_named("acme_ops", root)


@pytest.fixture(scope="module")
def atc(package):
    return Atc(package, package.root / "generated")


def test_absent_attributes_get_their_defaults(package, atc):
    assert atc.parse(make_node(package.specs["mask"])) == DEFAULTS


def test_zeros_and_empty_lists_are_not_taken_for_absent(package, atc):
    node = make_node(package.specs["mask"], count=0, strict=0)
    node.attribute.add(name="sizes", type=onnx.AttributeProto.INTS)
    node.attribute.add(name="steps", type=onnx.AttributeProto.STRINGS)
    assert atc.parse(node) == DEFAULTS | {
        "count": ("int", [0]),
        "strict": ("bool", [False]),
        "sizes": ("int_list", []),
        "steps": ("float_list", []),
    }


def test_lists_arrive_exactly(package, atc):
    sizes, steps = [0, -(1 << 63), (1 << 63) - 1], [-39.680001, 1e-42, float("inf")]
    node = make_node(package.specs["mask"], sizes=sizes, steps=[str(step) for step in steps])
    assert atc.parse(node) == DEFAULTS | {
        "sizes": ("int_list", sizes),
        "steps": ("float_list", list(np.float32(steps))),
    }


@pytest.mark.parametrize("wrong", [{"sizes": 7}, {"steps": [0.5]}, {"steps": ["1", "x"]}, {"epsilon": 0.5}])
def test_a_mistyped_attribute_does_not_become_its_default(package, atc, wrong):
    with pytest.raises(
        ParserError, match=f"AcmeOpsMask: the ONNX node needs the attribute {next(iter(wrong))}"
    ):
        atc.parse(make_node(package.specs["mask"], **wrong))


def test_an_operator_whose_caller_must_clear_its_output_is_refused(package, atc):
    with pytest.raises(ParserError, match="cannot run in a CANN graph, where nothing clears mask"):
        atc.parse(make_node(package.specs["sparse_mask"]))
