"""Registers a spec as torch.ops.<package>.<name>, with a kernel for every place that it can run."""

import importlib
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from operator import attrgetter
from typing import Any

import torch

from cannery._npu.graphs import attach_converter
from cannery._package import installed_package
from cannery._runtime import simulate as _simulate
from cannery._runtime.autograd import Differentiated
from cannery._runtime.cpu import CpuOperator, cpu_operator
from cannery._runtime.element_types import match_row, output_types, row_on_chip
from cannery._runtime.torch_internals import (
    calls_are_intercepted,
    refuse_exporter_without_custom_nodes,
    without_size_guards,
)

_MAX_VIEW_RANK = 5  # kMaxViewRank in op_host/common/tensor.h


@cache
def _torch_library(package: str) -> torch.library.Library:
    return torch.library.Library(package, "DEF")


def in_onnx_export() -> bool:
    """Asks torch.onnx only while tracing, which spares ordinary calls its import."""
    return (torch.compiler.is_exporting() or torch.jit.is_tracing()) and torch.onnx.is_in_onnx_export()


class Operator:
    """An operator of an installed package. Call it with the spec's inputs, then its attributes, in order.

    `backward` and `setup_context` are those of torch.library.register_autograd. Without them, results
    require no gradient.
    """

    def __init__(
        self,
        name: str,
        backward: Callable[..., Any] | None = None,
        setup_context: Callable[..., None] | None = None,
        *,
        package: str = "cannery",
    ) -> None:
        self.spec = installed_package(package).specs[name]
        self._input_count, self._argument_count = len(self.spec.inputs), len(self.spec.arguments)
        generated = importlib.import_module(f"{package}._built.operators.{name}")
        self._allocate = generated.check_and_allocate

        library = _torch_library(package)
        library.define(self.spec.schema, tags=(torch.Tag.pt2_compliant_tag,))
        self._overload = attrgetter(f"{package}.{name}.{self.spec.torch_overload}")(torch.ops)
        library.impl(self.spec.overload_name, self._on_cpu, "CPU")
        # The launcher registers itself for PrivateUse1, which then takes precedence over this.
        library.impl(self.spec.overload_name, self._on_other_device, "CompositeExplicitAutograd")
        torch.library.register_fake(self._overload, self._on_meta, lib=library)
        attach_converter(self.spec, self._overload)
        self._differentiated = Differentiated(self._overload, library, backward, setup_context)

    def __call__(self, *arguments: Any) -> Any:
        if len(arguments) != self._argument_count:
            arguments = self.spec.with_defaults(arguments)
        outputs = self._run_if_plain(arguments)
        if outputs is not None:
            return outputs
        return self._as_onnx_node(arguments) if in_onnx_export() else self._differentiated(*arguments)

    def _run_if_plain(self, arguments: tuple[Any, ...]) -> Any:
        """Runs a valid call on plain CPU tensors without the dispatcher, which costs more than a small call.

        Returns None for any other call. So a wrapper may try this first, before it checks and converts.
        """
        if calls_are_intercepted() or _simulate.current_run() is not None or self._cpu is None:
            return None
        return self._cpu.run_if_plain(arguments)

    @cached_property
    def _cpu(self) -> CpuOperator | None:
        return cpu_operator(self.spec)

    def _as_onnx_node(self, arguments: Sequence[Any]) -> Any:
        from cannery._runtime import onnx as _onnx

        if torch.jit.is_tracing():
            _onnx.register_symbolic(self.spec)
            return self._overload(*arguments)
        like = self._allocate_symbolic(arguments)
        return _unwrapped(_onnx.add_node(self.spec, arguments, like))

    def _on_meta(self, *arguments: Any) -> Any:
        refuse_exporter_without_custom_nodes()
        devices = {
            tensor.name: value.device
            for tensor, value in zip(self.spec.inputs, arguments, strict=False)
            if value is not None
        }
        if len(set(devices.values())) > 1:
            found = ", ".join(f"{name} on {device}" for name, device in devices.items())
            raise ValueError(f"{self.spec.name}: all tensors must be on one device, got {found}")
        return _unwrapped(self._allocate_symbolic(arguments))

    def _allocate_symbolic(self, arguments: Sequence[Any]) -> list[torch.Tensor]:
        """The checks run again on the real tensors, so here they neither constrain sizes nor need them."""
        types = self._types_on_cpu(arguments)
        unguarded = without_size_guards(arguments)
        if unguarded is None:
            return self._allocate(types, *arguments)
        with unguarded:
            self._allocate(types, *arguments)
        return self._allocate(types, *arguments, _checks=False)

    def _on_cpu(self, *arguments: Any) -> Any:
        run = _simulate.current_run()
        if run is not None:
            return self._on_simulator(run, arguments)
        if self._cpu is None:
            raise NotImplementedError(
                f"{self.spec.name} has no CPU path; call it inside `with cannery.simulate():` or on an NPU"
            )
        outputs = self._cpu.run(arguments)
        if outputs is None:
            # The binding only declines. The same checks in Python raise the error that says why.
            self._allocate(self._types_on_cpu(arguments), *arguments)
            raise TypeError(f"{self.spec.name}: a tensor's values do not lie in its own memory")
        return outputs

    def _on_simulator(self, run: _simulate.SimulatedRun, arguments: Sequence[Any]) -> Any:
        row = row_on_chip(self.spec, run.soc, self._input_types(arguments))
        outputs = self._allocate(output_types(self.spec, row), *arguments)
        if any(map(torch.Tensor.numel, outputs)):
            _simulate.launch_operator(run, self.spec, row, self._laid_out(arguments), outputs)
        return _unwrapped(outputs)

    def _on_other_device(self, *arguments: Any) -> Any:
        for tensor, value in zip(self.spec.inputs, arguments, strict=False):
            if value is not None and value.device.type not in ("cpu", "npu"):
                raise ValueError(f"{self.spec.name}: {tensor.name} must be on cpu or npu, got {value.device}")
        from cannery._npu.launcher import load_launcher

        load_launcher(installed_package(self.spec.package))
        return self._overload(*arguments)

    def _input_types(self, arguments: Sequence[Any]) -> tuple[torch.dtype | None, ...]:
        return tuple([None if tensor is None else tensor.dtype for tensor in arguments[: self._input_count]])

    def _types_on_cpu(self, arguments: Sequence[Any]) -> tuple[torch.dtype, ...]:
        row = match_row(self.spec, self.spec.cpu_rows, self._input_types(arguments), "the CPU")
        return output_types(self.spec, row)

    def _laid_out(self, arguments: Sequence[Any]) -> list[Any]:
        laid_out = list(arguments)
        for index, declared in enumerate(self.spec.inputs):
            tensor = arguments[index]
            if not (
                tensor is None or tensor.is_contiguous() or _pays_in_place(tensor, declared.strided_from)
            ):
                laid_out[index] = tensor.contiguous()
        return laid_out


def _pays_in_place(view: torch.Tensor, shortest_row: int) -> bool:
    return 0 < shortest_row <= view.shape[-1] and view.dim() <= _MAX_VIEW_RANK and view.stride(-1) <= 1


def _unwrapped(outputs: list[torch.Tensor]) -> Any:
    return outputs[0] if len(outputs) == 1 else tuple(outputs)
