"""Registers a spec as torch.ops.cannery.<name>, with a kernel for every place that it can run."""

import contextlib
import functools
import importlib
from collections.abc import Callable, Sequence
from typing import Any

import torch

from cannery._runtime import simulate as _simulate
from cannery._runtime.autograd import Differentiated, in_forward_mode
from cannery._runtime.element_types import match_row, output_types, row_on_chip
from cannery._runtime.native import NativeOperator, has_cpu_path
from cannery._runtime.specs import specs

_MAX_VIEW_RANK = 5  # kMaxViewRank in op_host/common/tensor.h

# Any further key marks a tensor whose memory does not simply hold its values: negated, batched, all zeros.
_PLAIN_CPU_KEYS = functools.reduce(
    torch._C.DispatchKeySet.add,
    [getattr(torch._C.DispatchKey, key) for key in ("ADInplaceOrView", "AutogradCPU", "AutocastCPU")],
    torch._C.DispatchKeySet(torch._C.DispatchKey.CPU),
).raw_repr()

_LIBRARY = torch.library.Library("cannery", "DEF")


def in_onnx_export() -> bool:
    """Asks torch.onnx only while tracing, which spares ordinary calls its import."""
    return (torch.compiler.is_exporting() or torch.jit.is_tracing()) and torch.onnx.is_in_onnx_export()


class Operator:
    """Call it with the spec's inputs, then its attributes, in order.

    `backward` and `setup_context` are those of torch.library.register_autograd. Without them, results
    require no gradient.
    """

    def __init__(
        self,
        name: str,
        backward: Callable[..., Any] | None = None,
        setup_context: Callable[..., None] | None = None,
    ) -> None:
        self.spec = specs()[name]
        self._input_count = len(self.spec.inputs)
        generated = importlib.import_module(f"cannery._built.operators.{name}")
        self._allocate = generated.check_and_allocate
        self._native = NativeOperator(name, generated.pack)
        self._cpu_output_types: dict[tuple[torch.dtype | None, ...], tuple[torch.dtype, ...]] = {}

        _LIBRARY.define(self.spec.schema, tags=(torch.Tag.pt2_compliant_tag,))
        self._overload = getattr(torch.ops.cannery, name).default
        _LIBRARY.impl(name, self._on_cpu, "CPU")
        # The launcher registers itself for PrivateUse1, which then takes precedence over this.
        _LIBRARY.impl(name, self._on_other_device, "CompositeExplicitAutograd")
        torch.library.register_fake(self._overload, self._on_meta, lib=_LIBRARY)
        self._dispatch = Differentiated(self._overload, _LIBRARY, backward, setup_context)

    def __call__(self, *arguments: Any) -> Any:
        if torch.compiler.is_compiling() or _needs_dispatcher(arguments[: self._input_count]):
            return self._as_onnx_node(arguments) if in_onnx_export() else self._dispatch(*arguments)
        return self._on_cpu(*arguments)

    def _as_onnx_node(self, arguments: Sequence[Any]) -> Any:
        from cannery._runtime import onnx as _onnx

        if torch.jit.is_tracing():
            _onnx.register_symbolic(self.spec)
            return self._overload(*arguments)
        like = self._allocate_symbolic(arguments)
        return _unwrapped(_onnx.add_node(self.spec, arguments, like))

    def _on_meta(self, *arguments: Any) -> Any:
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
        fake_mode = torch._guards.detect_fake_mode(arguments)
        if fake_mode is None or fake_mode.shape_env is None:
            return self._allocate(types, *arguments)
        from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

        with fake_mode.shape_env.suppress_guards(), contextlib.suppress(GuardOnDataDependentSymNode):
            self._allocate(types, *arguments)
        return self._allocate(types, *arguments, _checks=False)

    def _on_cpu(self, *arguments: Any) -> Any:
        run = _simulate.state.run
        if run is not None:
            return self._on_simulator(run, arguments)
        if not has_cpu_path(self.spec.name):
            raise NotImplementedError(
                f"{self.spec.name} has no CPU path; call it inside `with cannery.simulate():` or on an NPU"
            )
        outputs = self._allocate(self._types_on_cpu(arguments), *arguments)
        if any(map(torch.Tensor.numel, outputs)):
            self._native.run(self._laid_out(arguments), outputs)
        return _unwrapped(outputs)

    def _on_simulator(self, run: _simulate.SimulatedRun, arguments: Sequence[Any]) -> Any:
        row = row_on_chip(self.spec, run.soc, self._input_types(arguments))
        outputs = self._allocate(output_types(self.spec, row), *arguments)
        if any(map(torch.Tensor.numel, outputs)):
            arguments = self._laid_out(arguments)
            plan = self._native.plan(run.soc, arguments, outputs)
            _simulate.launch_operator(run, self.spec, row, plan, arguments[: self._input_count], outputs)
        return _unwrapped(outputs)

    def _on_other_device(self, *arguments: Any) -> Any:
        for tensor, value in zip(self.spec.inputs, arguments, strict=False):
            if value is not None and value.device.type not in ("cpu", "npu"):
                raise ValueError(f"{self.spec.name}: {tensor.name} must be on cpu or npu, got {value.device}")
        from cannery._npu.launcher import load_launcher

        load_launcher()
        return self._overload(*arguments)

    def _input_types(self, arguments: Sequence[Any]) -> tuple[torch.dtype | None, ...]:
        return tuple([None if tensor is None else tensor.dtype for tensor in arguments[: self._input_count]])

    def _types_on_cpu(self, arguments: Sequence[Any]) -> tuple[torch.dtype, ...]:
        given = self._input_types(arguments)
        if given not in self._cpu_output_types:
            row = match_row(self.spec, self.spec.cpu_rows, given, "the CPU")
            self._cpu_output_types[given] = output_types(self.spec, row)
        return self._cpu_output_types[given]

    def _laid_out(self, arguments: Sequence[Any]) -> list[Any]:
        laid_out = list(arguments)
        for index, declared in enumerate(self.spec.inputs):
            tensor = arguments[index]
            if not (
                tensor is None or tensor.is_contiguous() or _pays_in_place(tensor, declared.strided_from)
            ):
                laid_out[index] = tensor.contiguous()
        return laid_out


def _needs_dispatcher(tensors: Sequence[Any]) -> bool:
    """False where it would only pass the call to the CPU kernel, at several times a small call's own cost."""
    for tensor in tensors:
        if tensor is None:
            continue
        if type(tensor) is not torch.Tensor or tensor.requires_grad:
            return True
        if torch._C._dispatch_keys(tensor).raw_repr() & ~_PLAIN_CPU_KEYS:
            return True
    return bool(
        torch._C._is_torch_function_mode_enabled()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
        or in_forward_mode()
        or torch._C._is_tracing()
        or torch.autograd.profiler._is_profiler_enabled
    )


def _pays_in_place(view: torch.Tensor, shortest_row: int) -> bool:
    return 0 < shortest_row <= view.shape[-1] and view.dim() <= _MAX_VIEW_RANK and view.stride(-1) <= 1


def _unwrapped(outputs: list[torch.Tensor]) -> Any:
    return outputs[0] if len(outputs) == 1 else tuple(outputs)
