"""Views that the kernels read in place where CANN passes strides. Run once for each version of CANN."""

import os

import pytest
import torch

import cannery
from cannery._npu.environment import virtual_release
from cannery._runtime.opp_path import virtual_soc


def test_the_gradient_of_a_sum_is_one_number_expanded():
    gradients = []
    boxes = torch.rand(6, 7) + 1
    for device in ("cpu", "npu"):
        a = boxes.to(device, copy=True).requires_grad_()
        cannery.boxes_iou_bev(a, boxes.flip(0).to(device) + 0.1).sum().backward()
        gradients.append(a.grad.cpu())
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-4)


def test_views_of_one_shape_with_other_strides():
    values = torch.randn(4, 300)
    views = [lambda x: x[:, :100], lambda x: x.view(-1, 150)[:4, 50:], lambda x: x[0, :100].expand(4, 100)]
    for view in views:
        actual = cannery.hypot(view(values.npu()), views[0](values.npu()))
        torch.testing.assert_close(actual.cpu(), torch.hypot(view(values), views[0](values)))


@pytest.mark.skipif(not virtual_soc(), reason="the virtual NPU knows its version")
def test_a_view_is_copied_only_where_it_must_be():
    assert torch.npu.utils.get_cann_version() == os.environ["CANNERY_VIRTUAL_CANN"]
    x = torch.randn(4, 300).npu()[:, :100]
    before = torch.npu.memory_stats()["allocation.all.allocated"]
    cannery.hypot(x, x)
    copies = torch.npu.memory_stats()["allocation.all.allocated"] - before - 1
    assert copies == (0 if virtual_release().passes_strides else 2)
