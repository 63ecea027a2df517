"""The virtual NPU itself: it shows the mistakes that hardware might hide, and runs ordinary operators."""

import ctypes
import itertools
import os

import pytest
import torch
import torch_npu
from torch import nn

import cannery
from cannery._npu.launcher import device_soc

BOXES = torch.rand(5, 7, generator=torch.Generator().manual_seed(0)) + 1
VALUES = torch.randn(4, 6, generator=torch.Generator().manual_seed(0))


def test_it_has_two_devices_of_the_chip_asked_for():
    assert torch.npu.device_count() == 2
    assert device_soc(torch.device("npu:1")) == os.environ["CANNERY_VIRTUAL_NPU"]


def test_fresh_memory_is_poisoned():
    torch.npu.empty_cache()
    assert torch.empty(1 << 23, device="npu")[::4096].isnan().all()


def test_running_out_of_memory_is_torchs_error():
    with pytest.raises(RuntimeError, match="NPU out of memory"):
        torch.empty(1 << 46, dtype=torch.uint8, device="npu")


def test_a_missing_wait_shows():
    boxes, side = BOXES.npu(), torch.npu.Stream()
    with torch.npu.stream(side):  # Its memory comes from a fresh pool.
        iou = cannery.boxes_iou_bev(boxes, boxes)
    expected = cannery.boxes_iou_bev(BOXES, BOXES)
    assert not torch.allclose(iou.cpu(), expected, atol=1e-5)
    torch.npu.current_stream().wait_stream(side)
    assert torch.allclose(iou.cpu(), expected, atol=1e-5)


def test_an_input_overwritten_too_early_shows():
    boxes, side = BOXES.npu(), torch.npu.Stream()
    with torch.npu.stream(side):
        iou = cannery.boxes_iou_bev(boxes, boxes)
    boxes.zero_()
    side.synchronize()
    assert not iou.any()


def test_memory_freed_under_a_pending_launch_is_an_error_once():
    torch.npu.synchronize()
    runtime, address = ctypes.CDLL("libascendcl.so"), ctypes.c_void_p()
    assert runtime.aclrtMalloc(ctypes.byref(address), ctypes.c_size_t(BOXES.nbytes), 0) == 0
    storage = torch_npu._C._construct_storage_from_data_pointer(
        address.value, torch.device("npu:0"), BOXES.nbytes
    )
    boxes = torch.empty(0, device="npu").set_(storage, 0, BOXES.shape, BOXES.stride())
    cannery.boxes_iou_bev(boxes, boxes)
    assert runtime.aclrtFree(address) == 0
    with pytest.raises(RuntimeError, match="a is not in device memory, or has been freed"):
        torch.npu.synchronize()
    assert cannery.boxes_iou_bev(BOXES.npu(), BOXES.npu()).diagonal().min() > 0.99


def test_polling_ends_and_events_give_the_modelled_time():
    boxes, start, end = BOXES.npu(), torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    start.record()
    cannery.boxes_iou_bev(boxes, boxes)
    end.record()
    assert not end.query()
    while not end.query():
        pass
    with cannery.simulate() as run:
        cannery.boxes_iou_bev(BOXES, BOXES)
    assert start.elapsed_time(end) == pytest.approx(run.cycles / 1850e3, rel=1e-3)


TYPES = [
    torch.float32,
    torch.float16,
    torch.bfloat16,
    torch.int8,
    torch.int16,
    torch.int32,
    torch.int64,
    torch.bool,
]


def test_copies_convert_as_torch_does():
    for source_type, target_type in itertools.product(TYPES, repeat=2):
        source = (VALUES * 30).to(source_type)
        assert torch.equal(source.npu().T.to(target_type).cpu(), source.T.to(target_type))
    large = torch.tensor([2**62 + 1, -(2**40) - 3])
    assert torch.equal(large.npu().int().cpu(), large.int())


def assign(x):
    x = x.clone()
    x[:, 1], x[x > 1], x[[0, 1]] = 7, 0, 3
    return x


def gradients_of(make_layer, shape):
    def run(x):
        torch.manual_seed(0)
        layer = make_layer().to(x.device)
        y = layer(x.view(shape))
        (y[0] if isinstance(y, tuple) else y).sin().sum().backward()
        return [parameter.grad for parameter in layer.parameters()], list(layer.buffers())

    return run


ORDINARY = {
    "broadcast": lambda x: x[:, None].expand(4, 2, 6).contiguous() + 1,
    "assign": assign,
    "factory": lambda x: torch.arange(5, device=x.device),
    "sort": lambda x: tuple(x.sort(stable=True, descending=True)),
    "dynamic shape": lambda x: x.gt(0).nonzero(),
    "out": lambda x: torch.add(x, 1, out=x.new_empty(0)),
    "item": lambda x: x.sum().item(),
    "other device": lambda x: x.to("npu:1" if x.is_npu else "cpu"),
    "attention": gradients_of(lambda: nn.TransformerEncoderLayer(6, 2, 8, dropout=0), (1, 4, 6)),
    "batch norm": gradients_of(lambda: nn.BatchNorm1d(6), (4, 6)),
    "lstm": gradients_of(lambda: nn.LSTM(6, 3), (4, 1, 6)),
}
if torch.__version__ >= "2.9":
    ORDINARY["other device and layout"] = lambda x: x.T.to("npu:1" if x.is_npu else "cpu", torch.float16)


@pytest.mark.parametrize("function", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_operators_match_the_cpu(function):
    torch.testing.assert_close(
        function(VALUES.npu()), function(VALUES), rtol=1e-4, atol=1e-5, check_device=False
    )


@pytest.mark.parametrize("other", ["cpu", "npu:1"])
def test_ordinary_operators_refuse_mixed_devices(other):
    with pytest.raises(RuntimeError, match="same device"):
        VALUES.npu() + VALUES.to(other)


def test_a_seeded_generator_repeats_its_sequence():
    def draws():
        generator = torch.Generator("npu").manual_seed(1)
        return [torch.rand(3, device="npu", generator=generator).tolist() for _ in range(2)]

    first = draws()
    assert first == draws()
    assert first[0] != first[1]


def test_a_loss_for_which_torch_npu_has_its_own_derivative():
    logits, targets = torch.randn(6), torch.rand(6)
    on_npu = logits.npu().requires_grad_()
    torch.nn.functional.binary_cross_entropy_with_logits(on_npu, targets.npu(), reduction="sum").backward()
    torch.testing.assert_close(on_npu.grad.cpu(), logits.sigmoid() - targets)
