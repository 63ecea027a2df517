"""Everything that differs between versions of torch, or that torch keeps private."""

import contextlib
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._C import (
    _are_functorch_transforms_active,
    _is_torch_function_mode_enabled,
    _is_tracing,
    _len_torch_dispatch_stack,
)
from torch.autograd import forward_ad, profiler
from torch.compiler import is_compiling, is_dynamo_compiling
from torch.utils import _pytree

OLDEST_TORCH = "2.7.1"

if torch.__version__ < OLDEST_TORCH:
    raise ImportError(f"cannery needs torch {OLDEST_TORCH} or later, and this is torch {torch.__version__}")

# Before 2.10, a compiled slice by a size that depends on data has to be told the size's range.
_SLICES_NEED_KNOWN_RANGE = torch.__version__ < "2.10"
DYNAMO_TRACES_KNOWN_CONDITIONS = torch.__version__ >= "2.10"
_EXPORTER_HAS_CUSTOM_NODES = torch.__version__ >= "2.8"


def leaves(values: Any) -> list[Any]:
    """Whatever nested tuples, lists and dicts hold."""
    return _pytree.tree_leaves(values)


def on_tensors(function: Callable[[torch.Tensor], Any], values: Any) -> Any:
    """The same nested tuples, lists and dicts, with `function` applied to each tensor."""
    return _pytree.tree_map_only(torch.Tensor, function, values)


def calls_are_intercepted() -> bool:
    """Whether a compiler, mode, transform, tracer or profiler has to see this thread's calls."""
    return (
        is_dynamo_compiling()
        or _is_torch_function_mode_enabled()
        or _len_torch_dispatch_stack() > 0
        or _are_functorch_transforms_active()
        or forward_ad._current_level >= 0
        or _is_tracing()
        or profiler._is_profiler_enabled
    )


def in_forward_mode() -> bool:
    return forward_ad._current_level >= 0


def in_func_grad() -> bool:
    """Whether torch.func.grad, or a transform built on it, is at work."""
    transforms = torch._C._functorch.get_interpreter_stack() or ()
    return any(transform.key() == torch._C._functorch.TransformType.Grad for transform in transforms)


def next_node_number() -> int:
    """Autograd numbers the nodes that each thread makes, in order."""
    return torch._C._autograd._get_sequence_nr()


def running_node_number() -> int | None:
    """None outside a backward pass."""
    node = torch._C._current_autograd_node()
    return None if node is None else node._sequence_nr()


def refuse_vmap(call: str, *tensors: torch.Tensor, remedy: str = "call it in a loop") -> None:
    if any(_is_mapped(tensor) for tensor in tensors):
        raise NotImplementedError(
            f"vmap cannot map {call}, whose result has a size that depends on the data; {remedy}"
        )


def _is_mapped(tensor: torch.Tensor) -> bool:
    """Whether torch.vmap is mapping over the tensor, perhaps beneath other transforms."""
    functorch = torch._C._functorch
    if not _are_functorch_transforms_active():
        return False
    if is_compiling():
        return bool(functorch.is_batchedtensor(tensor))
    while functorch.is_functorch_wrapped_tensor(tensor) and not functorch.is_batchedtensor(tensor):
        tensor = functorch.get_unwrapped(tensor)
    return bool(functorch.is_batchedtensor(tensor))


def without_size_guards(arguments: Sequence[Any]) -> contextlib.ExitStack | None:
    """A context in which comparing symbolic sizes does not constrain them.

    A comparison of a size that depends on data leaves the context quietly.
    The result is None if the arguments have no symbolic sizes.
    """
    fake_mode = torch._guards.detect_fake_mode(arguments)
    if fake_mode is None or fake_mode.shape_env is None:
        return None
    from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

    stack = contextlib.ExitStack()
    stack.enter_context(fake_mode.shape_env.suppress_guards())
    stack.enter_context(contextlib.suppress(GuardOnDataDependentSymNode))
    return stack


def is_known(condition: Any) -> bool:
    """Whether a condition on sizes or strides holds for all their values. Asking constrains none of them.

    An older torch.compile cannot ask, and gets False.
    """
    if is_dynamo_compiling():
        if not DYNAMO_TRACES_KNOWN_CONDITIONS:
            return False
    elif isinstance(condition, bool):
        return condition
    from torch.fx.experimental.symbolic_shapes import statically_known_true

    return bool(statically_known_true(condition))


def may_vary(number: float) -> bool:
    """Whether torch.compile is tracing the number as a symbol, which an operator's attribute would fix.

    An older torch.compile cannot ask, and gets False.
    """
    if not (DYNAMO_TRACES_KNOWN_CONDITIONS and is_dynamo_compiling()):
        return False
    if torch.compiler._is_exporting_flag:  # Traced by torch 2.10, is_exporting() is always true.
        return False
    from torch.fx.experimental.symbolic_shapes import has_static_value

    return not has_static_value(number)


def size_from(count: torch.Tensor) -> Any:
    """A one-element `count` as a size, in a form that every tracer takes. The host waits for it."""
    if torch.jit.is_tracing():
        return count[0]
    size = count.item()
    if _SLICES_NEED_KNOWN_RANGE and is_compiling():
        torch._check_is_size(size)
    torch._check(size >= 0)
    return size


def leading_part(values: torch.Tensor, count: torch.Tensor) -> torch.Tensor:
    """values[:count] for a one-element `count`, in a form that every tracer takes. The host waits for it."""
    if torch.jit.is_tracing():
        return values[: count[0]]
    if is_known(values.shape[0] == 0):  # torch.compile fails to slice such a tensor by a count.
        return values
    length = count.item()
    if _SLICES_NEED_KNOWN_RANGE and is_compiling():
        torch._check_is_size(length)
        torch._check(length <= values.shape[0])
    return values[:length]


def refuse_exporter_without_custom_nodes() -> None:
    """Before 2.8, torch.onnx.export(dynamo=True) has no custom nodes, and only the stack shows it at work."""
    if _EXPORTER_HAS_CUSTOM_NODES:
        return
    modules = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
    if "torch.onnx._internal.exporter._core" in modules:
        raise NotImplementedError(
            "exporting cannery's operators with dynamo=True needs torch 2.8 or later, and this is torch "
            f"{torch.__version__}; pass dynamo=False to torch.onnx.export"
        )
