"""hypot lays out its result as torch.hypot does, and reads permuted tensors where they lie."""

import random

import pytest
import torch
from torch._subclasses import FakeTensorMode

import cannery
from cannery._runtime.torch_internals import DYNAMO_TRACES_KNOWN_CONDITIONS


def strides(tensor):
    """The stride of an axis of length 1 means nothing."""
    return [stride for stride, size in zip(tensor.stride(), tensor.shape, strict=True) if size > 1]


def permuted(rng, shape):
    """A tensor that broadcasts to `shape`, with its axes in a random order in memory."""
    sizes = [1 if rng.random() < 0.2 else size for size in shape]
    order = rng.sample(range(len(shape)), len(shape))
    values = torch.rand([sizes[axis] for axis in order], generator=torch.Generator().manual_seed(0))
    return values.permute([order.index(axis) for axis in range(len(shape))])


def channels_last(*shape):
    return torch.rand(shape).contiguous(memory_format=torch.channels_last)


def hypot_and_its_layout(x, y):
    """An older torch_npu makes a tensor contiguous on its way to the CPU."""
    result = cannery.hypot(x, y)
    return result, torch.empty_strided(result.shape, result.stride())


@pytest.mark.backends("cpu", "ascend910b")
def test_random_orders_give_the_values_and_strides_of_torch(backend):
    rng = random.Random(0)
    for _ in range(200 if backend.is_cpu else 20):
        shape = [rng.randint(2, 4) for _ in range(rng.randint(2, 5))]
        x, y = permuted(rng, shape), permuted(rng, shape)
        (result, layout), expected = backend(hypot_and_its_layout, x, y), torch.hypot(x, y)
        torch.testing.assert_close(result, expected)
        assert strides(layout) == strides(expected), (x.shape, x.stride(), y.shape, y.stride())
        with FakeTensorMode() as mode:
            assert cannery.hypot(mode.from_tensor(x), mode.from_tensor(y)).stride() == layout.stride()


def test_channels_last_is_not_copied_forwards_or_backwards():
    x, y, grad = (channels_last(2, 3, 4, 5) for _ in range(3))
    x.requires_grad_()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        (x_grad,) = torch.autograd.grad(cannery.hypot(x, y), x, grad)
    assert "aten::clone" not in {event.name for event in profile.events()}
    torch.testing.assert_close(x_grad, grad * x / torch.hypot(x, y))
    assert x_grad.stride() == x.stride()


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_compiled_call_keeps_the_order(dynamic):
    x, y = channels_last(2, 3, 4, 5), channels_last(2, 3, 4, 5)
    compiled = torch.compile(cannery.hypot, backend="aot_eager", fullgraph=True, dynamic=dynamic)
    torch.testing.assert_close(compiled(x, y), torch.hypot(x, y), check_stride=DYNAMO_TRACES_KNOWN_CONDITIONS)
