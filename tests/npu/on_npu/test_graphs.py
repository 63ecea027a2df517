"""torch.npu.NPUGraph: a replay computes from what the inputs then hold."""

import pytest
import torch
from torch.utils._pytree import tree_leaves

import cannery
from support.samples import Sample, each_operator, on_tensors


def captured(function, *arguments):
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        results = function(*arguments)
    return graph, results


@each_operator
def test_every_operator_replays(spec):
    sample = Sample(spec)
    static = on_tensors(torch.zeros_like, sample.on("npu"))
    graph, result = captured(sample.op, *static)
    graph.replay()
    for target, source in zip(static, sample.arguments, strict=True):
        if isinstance(target, torch.Tensor):
            target.copy_(source)
    for _ in range(2):  # An output that is added to must be cleared by each replay.
        graph.replay()
        sample.check(result)


def gradient_of(function):
    def run(a, b):
        a = a.detach().requires_grad_()
        return torch.autograd.grad(function(a, b).sum(), a)

    return run


def indices(boxes):
    return (boxes[:, 0] * 10).long()


# Each takes two sets of boxes, and goes through the public call with the torch operators around it.
CALLS = {
    "boxes_overlap_bev": cannery.boxes_overlap_bev,
    "boxes_overlap_3d": cannery.boxes_overlap_3d,
    "boxes_iou_bev": lambda a, b: cannery.boxes_iou_bev(a.half(), b.half()),
    "boxes_iou_3d": gradient_of(cannery.boxes_iou_3d),
    "match_boxes": cannery.match_boxes,
    "nms_rotated_padded": lambda a, b: cannery.nms_rotated_padded(
        torch.stack([a, b]), b[:, :2].T, 0.3, 8, labels=indices(a).expand(2, -1) % 2, score_threshold=1.2
    ),
    "roi_align_rotated": lambda a, b: cannery.roi_align_rotated(a[None, None], b[:, :6] * 0.2, 2),
    "points_in_boxes": cannery.points_in_boxes,
    "locate_points": cannery.locate_points,
    "histc": lambda a, b: (
        cannery.histc(a, 9, 1, 2),
        cannery.histc(a, 5, b[0, 0] - 1, b[0, 0] + 1),
        cannery.histc(indices(a), 4),
    ),
    "hypot": gradient_of(lambda a, b: cannery.hypot(a.T, b[:, 0])),
    "pair_sum": cannery.pair_sum,
    "pair_max": cannery.pair_max,
    "pair_min": cannery.pair_min,
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_public_call_replays_on_new_values(call):
    static = [torch.ones(6, 7).npu() for _ in range(2)]
    graph, results = captured(call, *static)
    for _ in range(2):
        boxes = [torch.rand(6, 7) + 1 for _ in static]
        for target, source in zip(static, boxes, strict=True):
            target.copy_(source)
        graph.replay()
        for got, wanted in zip(tree_leaves(results), tree_leaves(call(*boxes)), strict=True):
            torch.testing.assert_close(got.cpu(), wanted, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda boxes: cannery.nms_rotated(boxes, boxes[:, 0], 0.5), "nms_rotated .*how many boxes"),
        (lambda boxes: cannery.overlapping_pairs(boxes, boxes), "overlapping_pairs .*how many pairs"),
        (
            lambda points: cannery.voxelize(points, [1] * 3, [0] * 3 + [4] * 3, 2, 9),
            "voxelize .*how many voxels",
        ),
        (lambda boxes: cannery.histc(boxes, 10), "histc .*give min and max"),
    ],
)
def test_a_call_that_makes_the_host_wait_says_why_and_leaves_the_capture_usable(call, reason):
    boxes = torch.rand(6, 7).npu() + 1

    def attempt():
        with pytest.raises(RuntimeError, match=f"cannot capture.*{reason}"):
            call(boxes)
        return cannery.boxes_iou_bev(boxes, boxes)

    graph, iou = captured(attempt)
    graph.replay()
    assert iou.diagonal().min() > 0.99
    call(boxes)


def test_a_capture_takes_in_a_side_stream():
    x, side = torch.full([8], 3.0).npu(), torch.npu.Stream()

    def fork_and_join():
        side.wait_stream(torch.npu.current_stream())
        with torch.npu.stream(side):
            total = cannery.pair_sum(x, x)
        torch.npu.current_stream().wait_stream(side)
        return total

    graph, total = captured(fork_and_join)
    x.fill_(5)
    graph.replay()
    assert total.tolist() == [10] * 8
