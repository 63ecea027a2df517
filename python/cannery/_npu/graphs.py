"""Operators in graphs: NPUGraph, which replays launches, and the CANN graphs that torchair compiles."""

import importlib
from collections.abc import Callable
from typing import Any

import torch

from cannery._spec.spec import Spec

# torchair's name for each attribute type, where it differs from the OpDef's.
_TORCHAIR_TYPES = {"String": "Str"}


def refuse_capture(tensor: torch.Tensor, reason: str) -> None:
    """Call it before making the host wait for `tensor`'s stream. `reason` says why it must wait."""
    if tensor.device.type != "npu" or torch.compiler.is_compiling():
        return
    npu = torch.get_device_module("npu")
    with npu.device(tensor.device):
        if npu.is_current_stream_capturing():
            raise RuntimeError(f"an NPUGraph cannot capture a call that makes the host wait: {reason}")


def attach_converter(spec: Spec, overload: Any) -> None:
    """Without this, torchair would guess the op type from the name: `Hypot`, which is someone else's."""

    def convert(*arguments: Any) -> Any:
        if spec.graph_refusal:
            raise NotImplementedError(spec.graph_refusal)
        return _add_node(spec, arguments)

    _attach(overload, convert)


def refuse_conversion(overload: Any, reason: str) -> None:
    """For an operator that makes the host wait."""

    def refuse(*arguments: Any) -> Any:
        raise NotImplementedError(f"torchair cannot compile a call that makes the host wait: {reason}")

    _attach(overload, refuse)


def _attach(overload: Any, converter: Callable[..., Any]) -> None:
    """Does what torchair.register_fx_node_ge_converter does. Importing torchair is slow, and needs CANN."""
    vars(converter)["require_meta"] = False
    overload._ge_converter = converter


def _add_node(spec: Spec, arguments: tuple[Any, ...]) -> Any:
    ge = importlib.import_module("torchair.ge")
    values = {declared.name: value for declared, value in zip(spec.arguments, arguments, strict=True)}
    attributes = {}
    for attribute in spec.attributes:
        value, type_name = values[attribute.name], attribute.spelling.op_def
        if any(isinstance(item, ge.Tensor) for item in (value if attribute.spelling.is_list else [value])):
            raise NotImplementedError(
                f"{spec.name}: {attribute.name} must be a constant in a torchair graph; use dynamic=False"
            )
        attributes[attribute.name] = getattr(ge.attr, _TORCHAIR_TYPES.get(type_name, type_name))(value)
    return ge.custom_op(
        spec.op_type,
        inputs={tensor.name: values[tensor.name] for tensor in spec.inputs},
        outputs=[output.name for output in spec.outputs],
        attrs=attributes,
    )
