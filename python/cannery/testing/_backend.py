"""The places where an operator test can run."""

import contextlib
from collections.abc import Callable
from typing import Any

import pytest
import torch

import cannery
from cannery._npu.launcher import device_soc
from cannery._runtime.torch_internals import on_tensors

PERTURBED = "-perturbed"


class Backend:
    """`cpu`, `npu`, or a simulated chip such as `ascend910b` or `ascend950-perturbed`.

    `backend(function, *args, **kwargs)` takes and returns CPU tensors, and gradients flow through it.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.soc = None if name in ("cpu", "npu") else name.removesuffix(PERTURBED)
        self.is_cpu = name == "cpu"
        self.run: cannery.SimulatedRun | None = None

    @property
    def chip(self) -> str | None:
        """Simulated or real; None on the CPU."""
        return device_soc(torch.device("npu")) if self.name == "npu" else self.soc

    def __call__(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if self.name == "npu":
            args, kwargs = on_tensors(_to_npu, (args, kwargs))
        with self._context() as self.run:
            result = function(*args, **kwargs)
        return on_tensors(torch.Tensor.cpu, result)

    def _context(self) -> contextlib.AbstractContextManager[Any]:
        if self.soc is None:
            return contextlib.nullcontext()
        options = {"arithmetic": "perturbed"} if self.name.endswith(PERTURBED) else {}
        return cannery.simulate(self.soc, **options)


def _to_npu(tensor: torch.Tensor) -> torch.Tensor:
    """A copy with the same strides and offset."""
    if tensor.dtype == torch.float64:
        raise TypeError("torch_npu would turn float64 into float32")
    if tensor.dtype == torch.bfloat16 and device_soc(torch.device("npu")) == "ascend310p":
        pytest.skip("ascend310p has no bfloat16")
    if tensor.requires_grad or tensor.numel() == 0:
        return tensor.to("npu")
    storage = tensor.new_empty(0).set_(tensor.untyped_storage())
    return storage.to("npu").as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())
