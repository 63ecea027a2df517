"""`cannery.simulate`: CPU tensors go through the real tiling and AscendC kernel on the simulator."""

from __future__ import annotations

import inspect
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch

import cannery
from cannery._options import require_choice
from cannery._runtime.native import Plan
from cannery._runtime.paths import BUILT
from cannery._spec.spec import CHIPS, Spec, TypeRow, kernel_defines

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


class _ThreadState(threading.local):
    run: SimulatedRun | None = None


state = _ThreadState()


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
    with entered(run):
        yield run


def _require_launch_option(name: str) -> None:
    keywords = inspect.getfullargspec(cannery.sim.Kernel.launch).kwonlyargs
    allowed = [keyword for keyword in keywords if keyword not in Plan._fields]
    if name not in allowed:
        raise TypeError(f"simulate takes soc, {', '.join(allowed)}, got {name!r}")


_kernels: dict[tuple[str, ...], cannery.sim.Kernel] = {}


def operator_kernel(spec: Spec, soc: str, row: TypeRow) -> cannery.sim.Kernel:
    key = (spec.name, soc, *row.values())
    if key not in _kernels:
        source = BUILT / "op_kernel" / f"{spec.name}.cpp"
        _kernels[key] = cannery.sim.compile(source, spec.entry, soc=soc, defines=kernel_defines(row))
    return _kernels[key]


def launch_operator(
    run: SimulatedRun,
    spec: Spec,
    row: TypeRow,
    plan: Plan,
    inputs: Sequence[torch.Tensor | None],
    outputs: Sequence[torch.Tensor],
) -> None:
    for output, tensor in zip(spec.outputs, outputs, strict=True):
        if not output.zeroed:
            tensor.view(-1).view(torch.uint8).fill_(_POISON)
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
