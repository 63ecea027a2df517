"""Writes an operator call as one custom ONNX node, for both of torch.onnx.export's exporters."""

from collections.abc import Sequence
from typing import Any

import torch

from cannery._spec.spec import ONNX_VERSION, Spec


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
        constants = [value.toIValue() for value in graph.original_node.inputs()]
        attributes = {
            f"{name}_{'s' if isinstance(value, str) else 'i'}": value
            for name, value in _attributes(spec, constants).items()
        }
        inputs, count = arguments[: len(spec.inputs)], len(spec.outputs)
        results = graph.op(f"{spec.onnx_domain}::{spec.op_type}", *inputs, outputs=count, **attributes)
        for result, traced in zip(
            results if count > 1 else [results], graph.original_node.outputs(), strict=True
        ):
            # The traced sizes would be wrong for dynamic axes, so only type and rank are kept.
            result.setType(traced.type().with_sizes([None] * traced.type().dim()))
        return results

    torch.onnx.register_custom_op_symbolic(f"cannery::{spec.name}", symbolic, opset_version=9)


def _attributes(spec: Spec, arguments: Sequence[Any]) -> dict[str, int | str]:
    """ONNX has no bool. Floats go as text, because ATC cuts a float attribute to six digits."""
    values = zip(spec.attributes, arguments[len(spec.inputs) :], strict=True)
    typed = {attribute.name: attribute.spelling.python(value) for attribute, value in values}
    return {name: int(value) if isinstance(value, int) else str(value) for name, value in typed.items()}
