"""The overlap calls as part of a model that is trained."""

from functools import partial

import pytest
import torch

import cannery
from reference.box_families import FORMATS, family_pairs
from reference.box_gradients import overlap
from reference.box_oracle import exact_overlap


def leaves(count=6, box_format="xyzwhdr", dtype=torch.float32):
    return [boxes.requires_grad_() for boxes in family_pairs("crossing", count, box_format, dtype=dtype)]


def loss(a, b):
    return (1 - cannery.boxes_iou_3d(a, b, aligned=True)).mean() + cannery.boxes_overlap_bev(a, b).sum()


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize("mode", ["overlap", "iou", "iof"])
@pytest.mark.parametrize(
    ("box_format", "volume"), [(name, False) for name in FORMATS] + [(name, True) for name in FORMATS[2:]]
)
def test_gradcheck(box_format, volume, mode, aligned):
    call = partial(overlap, box_format=box_format, volume=volume, mode=mode, aligned=aligned)
    assert torch.autograd.gradcheck(call, leaves(3, box_format, torch.float64), atol=1e-7, rtol=1e-6)


@pytest.mark.backends("cpu", "ascend910b")
@pytest.mark.parametrize(
    ("box_format", "call"), [("xywhr", cannery.boxes_iou_bev), ("xyzwhdr", cannery.boxes_iou_3d)]
)
def test_descent_takes_jittered_cars_back(backend, box_format, call):
    truth, guess = family_pairs("jittered", 64, box_format)
    exact_iou = partial(
        exact_overlap, truth, box_format=box_format, mode="iou", aligned=True, volume="z" in box_format
    )
    assert torch.tensor(exact_iou(guess)).median() < 0.6

    guess.requires_grad_()
    optimizer = torch.optim.Adam([guess], lr=0.1, betas=(0.6, 0.9))
    for _ in range(80):
        optimizer.zero_grad()
        (1 - backend(call, guess, truth, box_format, aligned=True)).sum().backward()
        optimizer.step()
        optimizer.param_groups[0]["lr"] *= 0.94
    assert torch.tensor(exact_iou(guess)).median() > 0.99


@pytest.mark.backends("cpu", "ascend910b")
@pytest.mark.parametrize("dynamic", [False, True])
def test_compiled_forward_and_backward_equal_eager(backend, dynamic):
    def gradients(function, *boxes):
        return torch.autograd.grad(function(*boxes), boxes)

    torch._dynamo.reset()
    compiled = torch.compile(loss, fullgraph=True, dynamic=dynamic, backend="aot_eager")
    found = backend(gradients, compiled, *leaves())
    assert backend.run is None or len(backend.run.launches) == 4
    torch.testing.assert_close(found, backend(gradients, loss, *leaves()), rtol=0, atol=0)


def test_the_backward_of_a_simulated_call_is_simulated_after_the_block():
    a, b = leaves()
    with cannery.simulate("ascend950") as run:
        iou = cannery.boxes_iou_3d(a, b)
    found = torch.autograd.grad(iou.sum(), (a, b))
    assert [launch.entry for launch in run.launches] == [
        "cannery_boxes_overlap",
        "cannery_boxes_overlap_grad",
    ]
    torch.testing.assert_close(found, torch.autograd.grad(cannery.boxes_iou_3d(a, b).sum(), (a, b)))
    assert len(run.launches) == 2


@pytest.mark.backends("cpu", "ascend910b")
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_narrow_predictions_against_fixed_targets(backend, dtype):
    a, b = leaves(dtype=dtype)
    wide = a.detach().float().requires_grad_()
    for guess in (a, wide):
        backend(cannery.boxes_iou_3d, guess, b.detach().float()).sum().backward()
    assert a.grad.any()
    assert torch.equal(a.grad, wide.grad.to(dtype))


def test_one_tensor_as_both_inputs_gets_both_gradients():
    boxes, _ = leaves(dtype=torch.float64)
    assert torch.autograd.gradcheck(lambda x: cannery.boxes_iou_bev(x, x), boxes)


def test_the_result_may_be_changed_in_place():
    a, b = leaves()
    expected = torch.autograd.grad(cannery.boxes_iou_bev(a, b).triu(1).sum(), (a, b))
    torch.testing.assert_close(
        torch.autograd.grad(cannery.boxes_iou_bev(a, b).triu_(1).sum(), (a, b)), expected
    )


def test_a_second_derivative_is_refused():
    a, b = leaves()
    [gradient] = torch.autograd.grad(loss(a, b), a, create_graph=True)
    with pytest.raises(RuntimeError, match="no second derivative"):
        gradient.sum().backward()


def test_the_operator_refuses_a_gradient_of_another_shape():
    a, b = (boxes.detach() for boxes in leaves())
    attributes = "xyzwhdr", "iou", False, True, False, False, "center"
    assert cannery.boxes_iou_bev(a, b).shape == (6, 6)
    with pytest.raises(ValueError, match=r"grad must have the overlap's shape \[6, 6\], got \[6\]"):
        torch.ops.cannery.boxes_overlap_grad(a, b, torch.ones(6), *attributes)
