"""Launches keep to the limit on cores of the stream that they are on."""

import pytest
import torch

import cannery
from support.samples import Sample, each_operator


@pytest.fixture
def limited_stream():
    stream = torch.npu.Stream()
    torch.npu.set_stream_limit(stream, vector_num=3)
    yield stream
    torch.npu.reset_stream_limit(stream)


@each_operator
def test_an_operator_is_right_on_few_cores(spec, limited_stream):
    sample = Sample(spec)
    with torch.npu.stream(limited_stream):
        sample.check(sample.op(*sample.on("npu")))


def test_the_limit_slows_its_own_stream_and_no_other(limited_stream):
    x = torch.rand(1 << 18).npu()

    def milliseconds(stream):
        start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
        with torch.npu.stream(stream):
            start.record()
            cannery.hypot(x, x)
            end.record()
        end.synchronize()
        return start.elapsed_time(end)

    limited, free, limited_again = map(
        milliseconds, [limited_stream, torch.npu.current_stream(), limited_stream]
    )
    assert min(limited, limited_again) > 1.5 * free
