"""How an operator takes part in autograd and in the transforms of torch.func."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import torch
from torch.autograd import forward_ad

from cannery._runtime import simulate as _simulate
from cannery._runtime.torch_internals import in_forward_mode, in_func_grad


def refuse_second_derivative(ctx: Any, *gradients: torch.Tensor) -> NoReturn:
    """The `backward` of an operator that itself computes a gradient."""
    raise RuntimeError("cannery's operators have no second derivative")


class Differentiated:
    """Registers a torch.library op's gradient, and calls it so that no derivative is silently lost.

    By itself such an op drops forward-mode tangents, and torch.func.grad refuses it.
    """

    def __init__(
        self,
        overload: Any,
        library: torch.library.Library,
        backward: Callable[..., Any] | None,
        setup_context: Callable[..., None] | None,
    ) -> None:
        def remember(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
            ctx.simulated_run = _simulate.current_run()
            if backward is None:
                ctx.mark_non_differentiable(*(output if isinstance(output, tuple) else (output,)))
            elif setup_context is not None:
                setup_context(ctx, inputs, output)

        def differentiate(ctx: Any, *gradients: torch.Tensor) -> Any:
            assert backward is not None
            with _simulate.entered(ctx.simulated_run or _simulate.state.run):
                return backward(ctx, *gradients)

        class Transformable(torch.autograd.Function):
            generate_vmap_rule = True
            forward = staticmethod(lambda *arguments: overload(*arguments))
            setup_context = staticmethod(remember)
            backward = staticmethod(differentiate)
            jvp = staticmethod(lambda ctx, *grad_inputs: _refuse_forward_mode())

        torch.library.register_autograd(overload, differentiate, setup_context=remember, lib=library)
        self._overload = overload
        self._transformable = Transformable
        self._has_gradient = backward is not None

    def __call__(self, *arguments: Any) -> Any:
        if torch.compiler.is_compiling():
            if self._has_gradient and in_forward_mode() and _carry_tangents(arguments):
                _refuse_forward_mode()
        elif in_forward_mode() or in_func_grad():
            if self._has_gradient:
                return self._transformable.apply(*arguments)
            return self._overload(*(x.detach() if isinstance(x, torch.Tensor) else x for x in arguments))
        return self._overload(*arguments)


def _refuse_forward_mode() -> NoReturn:
    raise NotImplementedError(
        "cannery's operators have no forward-mode derivative; use backward(), torch.func.grad or jacrev"
    )


def _carry_tangents(arguments: Sequence[Any]) -> bool:
    tensors = [value for value in arguments if isinstance(value, torch.Tensor)]
    return any(forward_ad.unpack_dual(tensor).tangent is not None for tensor in tensors)
