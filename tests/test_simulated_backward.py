"""The backward pass of a simulated call is simulated, whoever makes the call for it."""

import pytest
import torch
from torch.utils.checkpoint import checkpoint

import cannery


def scaled_hypot(x):
    return cannery.hypot(x, x.detach() + 1).square()


# Each with the launches of its backward pass: the gradient, after the forward call where that is repeated.
WRAPPERS = {
    "plain": (scaled_hypot, 1),
    "reentrant checkpoint": (lambda x: checkpoint(scaled_hypot, x, use_reentrant=True), 2),
    "checkpoint": (lambda x: checkpoint(scaled_hypot, x, use_reentrant=False), 2),
    "compiled": (lambda x: torch.compile(scaled_hypot, backend="aot_eager", fullgraph=True)(x), 1),
}


@pytest.mark.parametrize(("call", "launches"), WRAPPERS.values(), ids=WRAPPERS)
def test_backward_after_the_block(call, launches):
    x, before, after = (torch.full([8], 3.0, requires_grad=True) for _ in range(3))
    on_cpu = call(before).sum()
    with cannery.simulate() as run:
        simulated = call(x).sum()
    (on_cpu + call(after).sum()).backward()
    assert len(run.launches) == 1
    simulated.backward()
    assert len(run.launches) == 1 + launches
    torch.testing.assert_close(x.grad, 2 * x.detach())


def test_an_inner_block_keeps_its_own_backward_pass():
    call, launches = WRAPPERS["reentrant checkpoint"]
    with cannery.simulate() as outer, cannery.simulate() as inner:
        loss = call(torch.ones(8, requires_grad=True)).sum()
    loss.backward()
    assert (len(outer.launches), len(inner.launches)) == (0, 1 + launches)


@pytest.mark.parametrize("use_reentrant", [True, False])
def test_a_checkpoint_repeats_a_call_on_integer_boxes_in_the_type_of_the_chip(use_reentrant):
    """On the CPU such boxes are measured in float64, which the simulator would refuse."""
    truth, guess = torch.tensor([[1, 0, 4, 2, 0]]), torch.tensor([[0.0, 0, 4, 2, 0]], requires_grad=True)
    with cannery.simulate() as run:
        overlap = checkpoint(cannery.boxes_overlap_bev, guess, truth, "xywhr", use_reentrant=use_reentrant)
    overlap.sum().backward()
    assert len(run.launches) >= 2
    assert guess.grad[0, 0].item() == pytest.approx(2)
