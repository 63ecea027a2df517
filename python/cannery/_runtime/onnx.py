"""Writes an operator call as one custom ONNX node, for both of torch.onnx.export's exporters."""

from collections.abc import Sequence
from typing import Any

import torch

from cannery._spec.spec import ONNX_VERSION, Attribute, Spec


def add_node(spec: Spec, arguments: Sequence[Any], like: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    """For the default exporter. The results have the shapes, types and device of `like`."""
    results = torch.onnx.ops.symbolic_multi_out(
        f"{spec.onnx_domain}::{spec.op_type}",
        arguments[: len(spec.inputs)],
        dict(_attributes(spec, arguments)),
        dtypes=[tensor.dtype for tensor in like],
        shapes=[tensor.shape for tensor in like],
        version=ONNX_VERSION,
    )
    return [result.to(tensor.device) for result, tensor in zip(results, like, strict=True)]


def register_symbolic(spec: Spec) -> None:
    """For the TorchScript exporter (dynamo=False)."""

    def symbolic(graph: Any, *arguments: Any) -> Any:
        constants = [_constant(value) for value in graph.original_node.inputs()]
        attributes = {
            f"{attribute.name}_{'s' if _is_text(attribute) else 'i'}": value
            for attribute, value in zip(spec.attributes, _attributes(spec, constants).values(), strict=True)
        }
        inputs, count = arguments[: len(spec.inputs)], len(spec.outputs)
        results = graph.op(f"{spec.onnx_domain}::{spec.op_type}", *inputs, outputs=count, **attributes)
        for result, traced in zip(
            results if count > 1 else [results], graph.original_node.outputs(), strict=True
        ):
            # The traced sizes would be wrong for dynamic axes, so only type and rank are kept.
            result.setType(traced.type().with_sizes([None] * traced.type().dim()))
        return results

    torch.onnx.register_custom_op_symbolic(spec.torch_name, symbolic, opset_version=9)


def _constant(value: Any) -> Any:
    """The Python value of a traced argument, or None for a tensor."""
    node = value.node()
    return (
        [item.toIValue() for item in node.inputs()]
        if node.kind() == "prim::ListConstruct"
        else value.toIValue()
    )


def _is_text(attribute: Attribute) -> bool:
    """Floats go as text too, because ATC cuts a float attribute to six digits. A bool goes as an int."""
    return attribute.spelling.python in (str, float)


def _attributes(spec: Spec, arguments: Sequence[Any]) -> dict[str, Any]:
    def spelled(attribute: Attribute, item: Any) -> int | str:
        return str(attribute.spelling.python(item)) if _is_text(attribute) else int(item)

    return {
        attribute.name: [spelled(attribute, item) for item in value]
        if attribute.spelling.is_list
        else spelled(attribute, value)
        for attribute, value in zip(spec.attributes, arguments[len(spec.inputs) :], strict=True)
    }
