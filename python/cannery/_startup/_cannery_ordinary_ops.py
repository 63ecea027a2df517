"""Ordinary torch operators on the virtual NPU, which has none of CANN's built-in kernels.

This is no submodule of cannery, so that `import torch` does not import cannery.
"""

import ctypes
from functools import partial
from typing import Any

import _cannery_captured_ops
import torch
import torch_npu
from torch._ops import OpOverload
from torch.utils._pytree import tree_leaves, tree_map

# These allocate, copy or look at metadata. torch_npu's own code for them runs on the virtual runtime.
_LEFT_TO_TORCH_NPU = {
    "_copy_from",
    "_copy_from_and_resize",
    "_local_scalar_dense",
    "_pin_memory",
    "_reshape_alias",
    "_to_copy",
    "clone",
    "contiguous",
    "copy_",
    "empty",
    "empty_like",
    "empty_strided",
    "is_pinned",
    "is_set_to",
    "new_empty_strided",
    "record_stream",
    "resize_",
    "resize_as_",
    "set_",
}
# Off the CPU, torch takes these apart into fused cells that only accelerators have.
_RECURRENT = {"gru", "gru_cell", "lstm", "lstm_cell"}
_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd

# Registrations last as long as their library.
_library = torch.library.Library("aten", "IMPL")
_runtime = ctypes.CDLL("libascendcl.so")

# Before torch 2.9, a kernel cannot call the one that it replaces, and replacing needs no permission.
_CAN_WRAP_KERNELS = hasattr(torch.library, "get_kernel")
_replace = partial(_library.impl, allow_override=True) if _CAN_WRAP_KERNELS else _library.impl


def compute_on_cpu() -> None:
    """Replaces every computing kernel that torch_npu has registered for an aten operator."""
    # Both are on by default on ascend310p, where torch_npu's copies would then need CANN's compiler.
    torch_npu.npu.set_compile_mode(jit_compile=False)
    torch_npu.npu.config.allow_internal_format = False
    for name in torch._C._dispatch_get_registrations_for_dispatch_key("PrivateUse1"):
        op = _aten_operator(name)
        if op is None or _only_handles_memory(op):
            continue
        if torch._C._dispatch_has_kernel_for_dispatch_key(name, _COMPOSITE):
            # torch_npu differentiates these with kernels of its own, which the CPU lacks.
            kernel = partial(_run_on_cpu, op) if op._opname in _RECURRENT else partial(op._op_dk, _COMPOSITE)
            for key in ("PrivateUse1", "AutogradPrivateUse1"):
                _replace(op, kernel, key)
        else:
            _replace(op, partial(_run_on_cpu, op), "PrivateUse1")
            if torch._C._dispatch_has_kernel_for_dispatch_key(name, "AutogradPrivateUse1"):
                # torch_npu's own derivative would call one of its kernels directly.
                _replace(op, partial(op._op_dk, torch._C.DispatchKey.AutogradCPU), "AutogradPrivateUse1")
    if _CAN_WRAP_KERNELS:
        copy = partial(_copy, torch.library.get_kernel("aten::copy_", "PrivateUse1"))
        _replace("copy_", copy, "PrivateUse1", with_keyset=True)


def _copy(real_copy: Any, keys: Any, target: torch.Tensor, source: torch.Tensor, *options: Any) -> Any:
    """Between two NPUs, torch_npu needs a built-in kernel for all but plain bytes."""
    if target.device != source.device and target.device.type == source.device.type:
        same_layout = (target.dtype, target.shape) == (source.dtype, source.shape)
        if not (same_layout and target.is_contiguous() and source.is_contiguous()):
            source = source.cpu()
    return real_copy.call_boxed(keys, target, source, *options)


def _aten_operator(qualified_name: str) -> OpOverload | None:
    """None for other namespaces, and for the names that torch_npu registers although torch lacks them."""
    namespace, _, name = qualified_name.partition("::")
    packet, _, overload = name.partition(".")
    overloads = getattr(torch.ops.aten, packet, None) if namespace == "aten" else None
    return getattr(overloads, overload or "default", None)


def _only_handles_memory(op: OpOverload) -> bool:
    return op.is_view or torch.Tag.inplace_view in op.tags or op._opname in _LEFT_TO_TORCH_NPU


def _run_on_cpu(op: OpOverload, *args: Any, **kwargs: Any) -> Any:
    device = _device_of(op, tree_leaves((args, kwargs)))
    _runtime.cannery_read_package_path()
    if torch_npu.npu.is_current_stream_capturing():
        return _cannery_captured_ops.capture(op, device, args, kwargs)
    host_args, host_kwargs = tree_map(_to_cpu, (args, kwargs))
    results = op(*host_args, **host_kwargs)

    originals = {}
    for index, parameter in enumerate(op._schema.arguments):
        if parameter.is_write or "running_" in parameter.name:  # Batch norm's schema hides its writes.
            given = args[index] if index < len(args) else kwargs.get(parameter.name)
            computed = host_args[index] if index < len(args) else host_kwargs.get(parameter.name)
            for original, copy in zip(tree_leaves(given), tree_leaves(computed), strict=True):
                if isinstance(original, torch.Tensor):
                    _write_back(original, copy)
                    originals[id(copy)] = original

    def to_device(result: Any) -> Any:
        if not isinstance(result, torch.Tensor):
            return result
        return originals[id(result)] if id(result) in originals else result.contiguous().to(device)

    return tree_map(to_device, results)


def _device_of(op: OpOverload, arguments: list[Any]) -> torch.device:
    """Refuses mixed devices as an NPU would. Scalars, indices and lengths may stay on the CPU."""
    named = [value for value in arguments if isinstance(value, torch.device)]
    devices = {
        value.device
        for value in arguments
        if isinstance(value, torch.Tensor)
        and (not value.is_cpu or (value.dim() and value.is_floating_point()))
    }
    if len(devices) > 1:
        found = " and ".join(sorted(map(str, devices)))
        raise RuntimeError(f"Expected all tensors of {op} to be on the same device, but found {found}")
    return next(iter(named or devices))


def _to_cpu(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return value.cpu()
    if isinstance(value, torch.device):
        return torch.device("cpu")
    if isinstance(value, torch.Generator) and value.device.type != "cpu":
        value.set_offset(value.get_offset() + 4)  # Offsets are multiples of 4.
        return torch.Generator().manual_seed(hash((value.initial_seed(), value.get_offset())))
    return value


def _write_back(original: torch.Tensor, copy: torch.Tensor) -> None:
    if original.shape != copy.shape:
        original.resize_(copy.shape)
    original.data.copy_(copy)  # Through `.data`, or autograd would count a second write.
