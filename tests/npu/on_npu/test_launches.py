"""What the launcher owes every operator, whichever task queue torch_npu uses."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch.utils._pytree import tree_leaves, tree_map

import cannery
from cannery._package import CANNERY
from cannery._spec.spec import RandomTensor
from support.samples import Sample, each_operator, on_tensors


def with_offset(tensor):
    padded = torch.cat([tensor.new_zeros(3), tensor.flatten()]).npu()
    return padded[3:].view(tensor.shape)


def with_spaced_rows(tensor):
    padded = torch.cat([tensor, tensor], dim=-1).npu() if tensor.dim() else tensor.npu()
    return padded[..., tensor.shape[-1] :] if tensor.dim() else padded


def with_spaced_elements(tensor):
    return torch.stack([torch.zeros_like(tensor), tensor], dim=-1).npu()[..., 1]


@each_operator
@pytest.mark.parametrize("view", [with_offset, with_spaced_rows, with_spaced_elements])
def test_views(spec, view):
    sample = Sample(spec)
    sample.check(sample.op(*on_tensors(view, sample.arguments)))


@each_operator
def test_a_side_stream(spec):
    sample, side = Sample(spec), torch.npu.Stream()
    pinned = on_tensors(torch.Tensor.pin_memory, sample.arguments)
    with torch.npu.stream(side):
        # These copies are still pending, so a launch on any other stream would miss them.
        result = sample.op(*on_tensors(lambda tensor: tensor.npu(non_blocking=True), pinned))
    torch.npu.current_stream().synchronize()
    torch.npu.current_stream().wait_stream(side)
    sample.check(result)


@each_operator
def test_the_second_device_while_the_first_is_current(spec):
    sample = Sample(spec)
    result = sample.op(*sample.on("npu:1"))
    assert {output.device.index for output in tree_leaves(result)} == {1}
    assert torch.npu.current_device() == 0
    sample.check(result)


@pytest.mark.parametrize("other", ["cpu", "npu:1"])
@pytest.mark.parametrize(
    "name",
    [
        n
        for n, s in CANNERY.specs.items()
        if sum(isinstance(v, RandomTensor) for v in s.samples[0].values()) > 1
    ],
)
def test_tensors_on_different_devices_are_refused(name, other):
    sample = Sample(CANNERY.specs[name])
    first, *rest = sample.on("npu:0")
    with pytest.raises(
        ValueError, match=f"one device, got {sample.spec.inputs[0].name} on {other}, .* on npu:0"
    ):
        sample.op(first.to(other), *rest)


@each_operator
def test_a_refused_call_disturbs_neither_earlier_nor_later_ones(spec):
    sample = Sample(spec)
    first, *rest = sample.on("npu")
    wrong_type = first.bool()
    too_deep = on_tensors(lambda tensor: tensor[(None,) * 9], [first, *rest])
    earlier = sample.op(first, *rest)
    with pytest.raises(TypeError, match=f"{spec.inputs[0].name} must be .* on ascend.*, got bool"):
        sample.op(wrong_type, *rest)
    with pytest.raises(ValueError):  # By the spec's checks, or else by the first phase.
        sample.op(*too_deep)
    later = sample.op(first, *rest)
    sample.check(earlier)
    sample.check(later)


@pytest.mark.parametrize(
    "name", [n for n, s in CANNERY.specs.items() if any(a.choices for a in s.attributes)]
)
def test_an_unknown_choice_is_refused_as_on_the_cpu(name):
    sample = Sample(CANNERY.specs[name])
    messages = []
    for arguments in (sample.arguments, sample.on("npu")):
        with pytest.raises(ValueError, match="got 'other'") as refusal:
            sample.op(*["other" if isinstance(value, str) else value for value in arguments])
        messages.append(str(refusal.value))
    assert messages[0] == messages[1]


def test_an_output_is_cleared_whatever_size_it_had_before():
    x = torch.rand(5000)
    for bins in (10, 3000, 100):
        assert torch.equal(cannery.histc(x.npu(), bins, 0, 1).cpu(), torch.histc(x, bins, 0, 1).int())


def test_a_long_queue_of_launches_on_recycled_memory():
    """Each input is dropped before its kernel has run."""
    boxes = (torch.rand(200, 2, 7, generator=torch.Generator().manual_seed(0)) + 0.5).pin_memory()
    results = []
    for pair in boxes:
        on_npu = pair.npu(non_blocking=True)
        results.append(cannery.boxes_iou_bev(on_npu, on_npu))
    torch.testing.assert_close(
        torch.stack(results).cpu(), cannery.boxes_iou_bev(boxes, boxes), rtol=0, atol=1e-5
    )


def test_memory_is_released_after_the_launch():
    def settled_bytes(limit):
        torch.npu.synchronize()
        deadline = time.monotonic() + 10  # Another thread frees what a launch kept alive.
        while torch.npu.memory_allocated() > limit and time.monotonic() < deadline:
            time.sleep(0.01)
        return torch.npu.memory_allocated()

    boxes = torch.rand(200, 7).npu()
    before = torch.npu.memory_allocated()
    cannery.boxes_iou_bev(boxes, boxes)
    assert settled_bytes(before) <= before


def test_threads_with_their_own_streams_and_devices():
    samples = [Sample(spec) for spec in CANNERY.specs.values()]

    def work(index):
        with torch.npu.stream(torch.npu.Stream(index % 2)):
            return tree_map(torch.Tensor.cpu, samples[index].op(*samples[index].on(f"npu:{index % 2}")))

    with ThreadPoolExecutor(4) as pool:
        for sample, result in zip(samples, pool.map(work, range(len(samples))), strict=True):
            sample.check(result)


def test_more_axes_than_cann_allows_are_refused():
    x = torch.full([1] * 7 + [2], 3.0).npu()
    assert torch.ops.cannery.hypot(x, x * 0).flatten().tolist() == [3, 3]
    with pytest.raises(ValueError, match="hypot: x must have at most 8 axes on an NPU, got 9"):
        torch.ops.cannery.hypot(x[None], x[None])
