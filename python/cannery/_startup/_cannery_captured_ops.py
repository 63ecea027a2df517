"""Ordinary torch operators in an NPUGraph on the virtual NPU.

As on hardware, capturing one only allocates its results. Each replay computes them from what the captured
addresses then hold.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import torch
import torch_npu
from torch._ops import OpOverload
from torch.utils._pytree import tree_leaves, tree_map

_Task = ctypes.CFUNCTYPE(ctypes.c_void_p)

# Tasks and their messages. The runtime holds only their addresses.
_kept: list[object] = []


def capture(op: OpOverload, device: torch.device, args: Any, kwargs: Any) -> Any:
    originals = {}

    def to_meta(value: Any) -> Any:
        if isinstance(value, torch.Tensor) and not value.is_cpu:
            stand_in = torch.empty_strided(value.shape, value.stride(), dtype=value.dtype, device="meta")
            originals[id(stand_in)] = value
            return stand_in
        if isinstance(value, torch.Generator):
            return None
        return torch.device("meta") if isinstance(value, torch.device) else value

    def allocate(result: Any) -> Any:
        if not isinstance(result, torch.Tensor):
            return result
        if id(result) not in originals:
            return torch.empty(result.shape, dtype=result.dtype, device=device)
        original = originals[id(result)]
        return original if original.shape == result.shape else original.resize_(result.shape)

    meta_args, meta_kwargs = tree_map(to_meta, (args, kwargs))
    try:
        results = tree_map(allocate, op(*meta_args, **meta_kwargs))
    except NotImplementedError as error:
        raise RuntimeError(
            f"a graph cannot capture {op}: its result's size may depend on the data"
        ) from error

    host_args, host_kwargs, host_results = tree_map(_on_host, (args, kwargs, results))

    def replay() -> None:
        with torch.no_grad():
            computed = tree_leaves(op(*host_args, **host_kwargs))
            for target, value in zip(tree_leaves(host_results), computed, strict=True):
                if isinstance(target, torch.Tensor):
                    target.copy_(value)

    _enqueue(device, replay)
    return results


def _on_host(value: Any) -> Any:
    """A tensor becomes a CPU tensor at the same address, which does not keep that memory allocated."""
    if isinstance(value, torch.Generator):
        return None
    if not isinstance(value, torch.Tensor):
        return torch.device("cpu") if isinstance(value, torch.device) else value
    if value.is_cpu:
        return value.detach().clone()
    storage = value.untyped_storage()
    alias = torch._C._construct_storage_from_data_pointer(
        storage.data_ptr(), torch.device("cpu"), storage.nbytes()
    )
    empty = torch.empty(0, dtype=value.dtype, device="cpu")
    return empty.set_(alias, value.storage_offset(), value.shape, value.stride())


def _enqueue(device: torch.device, function: Callable[[], None]) -> None:
    def task() -> int | None:
        try:
            function()
        except BaseException as error:  # ctypes would print it and carry on.
            message = ctypes.create_string_buffer(f"{type(error).__name__}: {error}".encode())
            _kept.append(message)
            return ctypes.addressof(message)
        return None

    _kept.append(callback := _Task(task))
    # Asking for the handle empties torch_npu's queue, so the task takes its place behind earlier launches.
    stream = ctypes.c_void_p(torch_npu.npu.current_stream(device).npu_stream)
    if status := ctypes.CDLL("libascendcl.so").cannery_defer_host_task(stream, callback):
        raise RuntimeError(f"a graph cannot capture an operator on {device} (ACL error {status})")
