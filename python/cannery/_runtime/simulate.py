"""`cannery.simulate`: CPU tensors go through the real tiling and AscendC kernel on the simulator."""

from __future__ import annotations

import inspect
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch

import cannery
from cannery._chips import cores_of_part
from cannery._options import require_choice
from cannery._package import package_of
from cannery._runtime.element_types import type_name
from cannery._runtime.torch_internals import next_node_number, running_node_number
from cannery._spec.spec import CHIPS, ELEMENT_TYPES, Spec, TypeRow, kernel_defines
from cannery.sim import _host

__all__ = ["SimulatedRun", "simulate"]

# All ones: NaN in every float type, -1 in every integer.
_POISON = 0xFF


class SimulatedRun:
    """The launches made in one `simulate` block, and by the backward passes of its calls."""

    def __init__(self, soc: str, launch_options: dict[str, Any]) -> None:
        self.soc = soc
        self.launches: list[cannery.sim.Launch] = []
        self._launch_options = launch_options

    @property
    def cycles(self) -> int:
        """The summed modelled duration of the launches."""
        return sum(launch.cycles for launch in self.launches)


class _EndedBlock:
    """Recognises the autograd nodes that were made in a `simulate` block, without keeping its launches."""

    def __init__(self, run: SimulatedRun, node_numbers: range) -> None:
        self.node_numbers = node_numbers
        self._run = weakref.ref(run)
        self._settings = (run.soc, run._launch_options)

    @property
    def run(self) -> SimulatedRun:
        return self._run() or SimulatedRun(*self._settings)


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.run: SimulatedRun | None = None
        self.ended_blocks: list[_EndedBlock] = []


state = _ThreadState()


def current_run() -> SimulatedRun | None:
    """The block that this thread is in, or else the one whose backward pass it is computing.

    Checkpoints and compiled graphs call operators from backward nodes of their own, which know no block.
    """
    if state.run is not None or not state.ended_blocks:
        return state.run
    number = running_node_number()
    if number is None:
        return None
    # An inner block ends before the one around it, and so is found first.
    return next((block.run for block in state.ended_blocks if number in block.node_numbers), None)


def is_simulating() -> bool:
    """Whether calls on CPU tensors go to the simulator."""
    # torch.compile cannot trace `current_run`, which asks autograd for the running node.
    return (state.run if torch.compiler.is_dynamo_compiling() else current_run()) is not None


@contextmanager
def entered(run: SimulatedRun | None) -> Iterator[None]:
    outer, state.run = state.run, run
    try:
        yield
    finally:
        state.run = outer


@contextmanager
def simulate(soc: str = "ascend910b", **launch_options: Any) -> Iterator[SimulatedRun]:
    """Runs this thread's calls on CPU tensors on a simulated `soc`, with all checks on.

    `launch_options` are those of `cannery.sim.Kernel.launch`, but for what the tiling decides.
    """
    require_choice("soc", soc, CHIPS)
    for name in launch_options:
        _require_launch_option(name)
    run = SimulatedRun(soc, launch_options)
    first_node = next_node_number()
    try:
        with entered(run):
            yield run
    finally:
        if node_numbers := range(first_node, next_node_number()):
            state.ended_blocks.append(_EndedBlock(run, node_numbers))


def _require_launch_option(name: str) -> None:
    keywords = inspect.getfullargspec(cannery.sim.Kernel.launch).kwonlyargs
    allowed = [keyword for keyword in keywords if keyword not in ("blocks", "tiling_key")]
    if name not in allowed:
        raise TypeError(f"simulate takes soc, {', '.join(allowed)}, got {name!r}")


_kernels: dict[tuple[str, ...], cannery.sim.Kernel] = {}


def operator_kernel(spec: Spec, soc: str, row: TypeRow) -> cannery.sim.Kernel:
    key = (spec.full_name, soc, *row.values())
    if key not in _kernels:
        source = package_of(spec).built / "op_kernel" / f"{spec.name}.cpp"
        defines = kernel_defines(row)
        if spec.independent_repeats:
            defines["NO_OVERLAP_IN_MULTI_REPEAT"] = "1"
        _kernels[key] = cannery.sim.compile(
            source, spec.entry, soc=soc, defines=defines, auto_sync=spec.auto_sync
        )
    return _kernels[key]


def plan_operator(
    spec: Spec, soc: str, arguments: Sequence[Any], outputs: Sequence[torch.Tensor], cores: int = 0
) -> _host.Plan:
    """What the operator's tiling decides. `arguments` are its inputs and attributes, already laid out."""
    inputs = [_described(tensor) for tensor in arguments[: len(spec.inputs)]]
    values = arguments[len(spec.inputs) :]
    attributes = {attribute.name: value for attribute, value in zip(spec.attributes, values, strict=True)}
    request = _host.Request(
        spec.op_type, soc, inputs, [_described(tensor) for tensor in outputs], attributes, cores=cores
    )
    try:
        return _host.open_library(package_of(spec).library("host")).plan(request)
    except ValueError as refusal:
        raise ValueError(f"{spec.name}: {refusal}") from None


def _described(tensor: torch.Tensor | None) -> list[_host.TensorInfo]:
    if tensor is None:
        return []
    return [_host.TensorInfo(ELEMENT_TYPES[type_name(tensor.dtype)].code, tensor.shape, tensor.stride())]


def launch_operator(
    run: SimulatedRun, spec: Spec, row: TypeRow, arguments: Sequence[Any], outputs: Sequence[torch.Tensor]
) -> None:
    plan = plan_operator(spec, run.soc, arguments, outputs, cores_of_part(run._launch_options.get("part")))
    inputs = arguments[: len(spec.inputs)]
    for output, tensor in zip(spec.outputs, outputs, strict=True):
        tensor.view(-1).view(torch.uint8).fill_(0 if output.zeroed else _POISON)
    workspace = torch.full((plan.workspace_bytes,), _POISON, dtype=torch.uint8, device="cpu")
    buffers = [None if tensor is None else _memory_of(tensor) for tensor in (*inputs, *outputs)]
    kernel = operator_kernel(spec, run.soc, row)
    launch_in(run, kernel, *buffers, workspace, plan.tiling, blocks=plan.blocks, tiling_key=plan.tiling_key)


def launch_in(
    run: SimulatedRun, kernel: cannery.sim.Kernel, *args: Any, **options: Any
) -> cannery.sim.Launch:
    run.launches.append(kernel.launch(*args, **(run._launch_options | options)))
    return run.launches[-1]


def _memory_of(tensor: torch.Tensor) -> torch.Tensor:
    """From a view's first element to its last."""
    last = sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True))
    return tensor.as_strided((last + 1 if tensor.numel() else 0,), (1,))
