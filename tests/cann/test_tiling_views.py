"""aclnn hands a C caller's views to tiling as they are, where torch's callers get a copy made first."""

import pytest
import torch

from cannery._ops.boxes_overlap_grad import OVERLAP_GRADIENT
from cannery._ops.hypot import _HYPOT
from cannery._runtime.simulate import plan_operator

DEEP = torch.ones([3] * 6)[(slice(2),) * 6]


def plan_hypot(x):
    return plan_operator(_HYPOT.spec, "ascend910b", [x, x.contiguous()], [torch.empty(x.shape)])


@pytest.mark.parametrize(
    "view",
    [torch.ones(4, 200)[:, ::2], torch.ones(100, 100).T, torch.ones(100, 5)[:, :1], DEEP],
    ids=["spaced", "transposed", "one column", "six axes"],
)
def test_a_view_that_kernels_cannot_read_is_refused(view):
    with pytest.raises(ValueError, match="x must be contiguous, or a view of at most 5 axes"):
        plan_hypot(view)


def test_a_transposed_gradient_is_refused():
    boxes = torch.ones(9, 7)
    attributes = ["xyzwhdr", "iou", False, True, False, False, "center"]
    with pytest.raises(ValueError, match="grad must be contiguous, or a view"):
        plan_operator(
            OVERLAP_GRADIENT.spec, "ascend910b", [boxes, boxes, torch.ones(9, 9).T, *attributes], [boxes] * 2
        )


@pytest.mark.parametrize("x", [torch.ones([2] * 8), torch.ones(1, 100).T], ids=["eight axes", "idle stride"])
def test_contiguous_tensors_are_planned_like_flat_ones(x):
    assert plan_hypot(x).blocks == plan_hypot(x.flatten()).blocks
