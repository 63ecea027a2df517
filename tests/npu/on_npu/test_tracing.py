"""Autograd, opcheck and torch.compile with `npu` tensors."""

import torch

import cannery
from support.samples import Sample, each_operator, on_tensors

# torch has no test_autograd_registration for this device.
OPCHECK_TESTS = ("test_schema", "test_faketensor", "test_aot_dispatch_dynamic")


@each_operator
def test_opcheck(spec):
    sample, has_gradient = Sample(spec), not spec.name.endswith("_grad")
    arguments = on_tensors(
        lambda x: x.requires_grad_(has_gradient and x.is_floating_point()), sample.on("npu")
    )
    outcomes = torch.library.opcheck(sample.op, tuple(arguments), test_utils=OPCHECK_TESTS)
    assert outcomes == dict.fromkeys(OPCHECK_TESTS, "SUCCESS")


@each_operator
def test_compile(spec):
    sample = Sample(spec)
    torch._dynamo.reset()
    compiled = torch.compile(
        lambda *args: sample.op(*args), fullgraph=True, dynamic=True, backend="aot_eager"
    )
    sample.check(compiled(*sample.on("npu")))


def train(device, compiled):
    torch.manual_seed(0)
    head = torch.nn.Sequential(
        torch.nn.Conv2d(2, 4, 3, bias=False),
        torch.nn.BatchNorm2d(4),
        torch.nn.SiLU(),
        torch.nn.Flatten(),
        torch.nn.Linear(16, 7),
    ).to(device)
    images, truth = torch.randn(6, 2, 4, 4).to(device), (torch.rand(6, 7) + 2).to(device)
    optimizer = torch.optim.SGD(head.parameters(), lr=0.05, momentum=0.9)

    def loss_of(boxes):
        distance = cannery.hypot(boxes[:, 0] - truth[:, 0], boxes[:, 1] - truth[:, 1])
        return (1 - cannery.boxes_iou_3d(boxes, truth, aligned=True) + 0.1 * distance).mean()

    loss_of = torch.compile(loss_of, fullgraph=True, backend="aot_eager") if compiled else loss_of
    losses = []
    for _ in range(3):
        optimizer.zero_grad()
        loss = loss_of(head(images) + 2.5)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses, dict(head.state_dict())


def test_training_steps_match_the_cpu():
    expected = train("cpu", compiled=False)
    assert expected[0][-1] < expected[0][0]
    for compiled in (False, True):
        torch.testing.assert_close(train("npu", compiled), expected, rtol=1e-4, atol=1e-4, check_device=False)
