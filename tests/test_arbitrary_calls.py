"""Whatever a public call is given, it answers as for plain copies, or refuses and says what is allowed."""

import inspect
import re

import pytest
import torch

import cannery
from cannery._runtime.torch_internals import leaves, on_tensors
from support.arbitrary_arguments import CPU_TYPES, NPU_TYPES, ROUNDS, Draw
from support.arbitrary_calls import DROP_INS, OWN_CALLS, arbitrary_call

# torch's and Python's own messages do not start with the name of an argument.
REFUSAL = re.compile(r"(\w+: )?(on an NPU, )?[\w\[\]', ]+ (must|needs?|may|takes) ")
# The tensors that compiled extensions fill.
TARGETS = ("ans_iou", "ans_overlap", "keep")


def bits(tensor):
    return tensor.clone(memory_format=torch.contiguous_format).flatten().cpu().view(torch.uint8)


def run(backend, function, arguments, with_gradients):
    """The results, the gradients, and the tensors that the call has filled."""

    def call(**given):
        floats = [value for value in given.values() if torch.is_tensor(value) and value.is_floating_point()]
        targets = [given[name] for name in TARGETS if name in given]
        inputs = [x for x in floats if not any(x is target for target in targets)]
        for tensor in inputs:
            tensor.requires_grad_(with_gradients)
        before = [bits(tensor.detach()) for tensor in inputs]
        results = leaves(function(**given))
        for result in results:
            if torch.is_tensor(result) and result.requires_grad:
                result.backward(result.detach().contiguous())
        assert all(torch.equal(bits(x.detach()), was) for x, was in zip(inputs, before, strict=True))
        return on_tensors(torch.Tensor.detach, (results, [x.grad for x in inputs], targets))

    return backend(call, **on_tensors(torch.Tensor.detach, arguments))


def check_one_call(backend, name, draw):
    function, arguments = arbitrary_call(name, draw)
    is_valid, with_gradients = draw.flag(), draw.flag()
    if not is_valid:
        parameter = draw.pick(*arguments)
        arguments[parameter] = draw.mistaken(arguments[parameter])
    copies = on_tensors(lambda x: x.clone(memory_format=torch.contiguous_format), arguments)
    try:
        results = run(backend, function, arguments, with_gradients)
    except (TypeError, ValueError) as error:
        if is_valid or not REFUSAL.match(str(error)):
            raise
        return
    expected = run(backend, function, copies, with_gradients)
    torch.testing.assert_close(results, expected, rtol=0, atol=0, equal_nan=True)


def check_calls(backend, name, count):
    for index in range(count * ROUNDS):
        try:
            check_one_call(
                backend,
                name,
                Draw(f"{name} {backend.name} {index}", CPU_TYPES if backend.is_cpu else NPU_TYPES),
            )
        except Exception as error:
            raise AssertionError(f"in call {index}") from error


@pytest.mark.backends("cpu", "ascend910b", "ascend950")
@pytest.mark.parametrize("name", OWN_CALLS)
def test_our_own_calls(backend, name):
    check_calls(backend, name, 100 if backend.is_cpu else 12)


@pytest.mark.backends("cpu", "ascend910b")
@pytest.mark.parametrize("name", DROP_INS)
def test_the_drop_in_calls(backend, name):
    check_calls(backend, name, 25 if backend.is_cpu else 2)


def test_no_drop_in_call_is_left_out():
    modules = [
        module for module in cannery.compat.__all__ if inspect.ismodule(getattr(cannery.compat, module))
    ]
    functions = {
        f"compat.{module}.{name}"
        for module in modules
        for name in getattr(cannery.compat, module).__all__
        if inspect.isfunction(getattr(getattr(cannery.compat, module), name))
    }
    assert len(functions) > 50
    assert functions <= set(DROP_INS)
