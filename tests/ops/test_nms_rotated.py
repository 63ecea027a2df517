"""NMS equals a plain greedy loop over exact IoU."""

import functools
import math

import pytest
import torch

import cannery
from reference.box_families import FORMATS, in_format
from reference.box_oracle import exact_overlap, greedy_nms
from reference.quad_families import scattered_quads
from reference.quad_oracle import exact_quad_overlap
from reference.workloads import cars, clustered_detections, scattered_detections
from support.resources import using_threads, with_peak_growth

pytestmark = pytest.mark.backends("cpu", "ascend910b")


def random_integers(high, count):
    return torch.randint(high, [count], generator=torch.Generator().manual_seed(count))


def assert_greedy(
    backend, boxes, scores, threshold, box_format="xywhr", labels=None, iou=None, **conventions
):
    iou = exact_overlap(boxes, boxes, box_format, mode="iou", **conventions) if iou is None else iou
    kept = backend(cannery.nms_rotated, boxes, scores, threshold, box_format, labels=labels, **conventions)
    assert kept.dtype == torch.int64
    assert kept.tolist() == greedy_nms(iou, scores, threshold, labels)
    return kept


@functools.cache
def street():
    """Crowds and lone cars, with their scores and exact IoU."""
    boxes = torch.cat([clustered_detections(700)[0], cars(600, 100, seed=5)])[
        random_integers(1 << 30, 1300).argsort()
    ]
    return boxes, scattered_detections(len(boxes))[1], exact_overlap(boxes, boxes, "xywhr", mode="iou")


@pytest.mark.backends("cpu", "ascend910b", "ascend950-perturbed", "ascend310p")
@pytest.mark.parametrize("threshold", [0.01, 0.5, 0.8])
def test_a_street(backend, threshold):
    boxes, scores, iou = street()
    assert 100 < len(assert_greedy(backend, boxes, scores, threshold, iou=iou)) < len(boxes)


@pytest.mark.parametrize("count", [0, 1, 2, 8, 17, 63, 64, 65, 128, 129, 256, 257, 513, 639, 640, 641, 1025])
def test_sizes_around_every_boundary(backend, count):
    boxes, scores, iou = street()
    assert_greedy(backend, boxes[:count], scores[:count], 0.2, iou=iou[:count, :count])


@pytest.mark.parametrize("labelled", [False, True])
def test_more_kept_boxes_than_a_core_measures_at_once(backend, labelled):
    """Four copies of the street, far apart, and then twins of the first and last, which must be dropped."""
    boxes, scores, iou = street()
    labels = random_integers(2, len(boxes)) if labelled else None
    places = [0, 1, 2, 3, 0, 3]
    copies = torch.cat([boxes + torch.tensor([128.0 * place, 0, 0, 0, 0]) for place in places])
    ranks = torch.cat([scores.argsort().argsort() - copy * len(boxes) for copy in range(len(places))])
    all_labels = labels.repeat(len(places)) if labelled else None
    kept = backend(cannery.nms_rotated, copies, ranks, 0.9, "xywhr", labels=all_labels)
    expected = greedy_nms(iou, scores, 0.9, labels)
    assert len(kept) > 8 * 512
    assert kept.tolist() == [box + copy * len(boxes) for copy in range(4) for box in expected]


@pytest.mark.backends("cpu", "ascend910b")
@pytest.mark.parametrize(("side", "threshold"), [(3, 0.6), (25, 0.5), (45, 0.7)])
def test_scenes_too_dense_to_cull_at_once(backend, side, threshold):
    """A batch makes the teams small, and so their blocks large."""
    boxes, scores = cars(1400, side), scattered_detections(1400)[1]
    expected = greedy_nms(cannery.boxes_iou_bev(boxes, boxes, "xywhr").numpy(), scores, threshold)
    batch = (tensor.expand(4, *tensor.shape) for tensor in (boxes, scores))
    indices, counts = backend(cannery.nms_rotated_padded, *batch, threshold, len(expected) + 1, "xywhr")
    assert indices.tolist() == [[*expected, -1]] * 4
    assert counts.tolist() == [len(expected)] * 4


def test_the_operator_pads_its_result_with_minus_1(backend):
    boxes = cars(3, 1000).repeat(700, 1)
    keep, count = backend(torch.ops.cannery.nms_rotated, boxes, None, None, 0.5, "xywhr", -1, True, False)
    assert keep.tolist() == [0, 1, 2] + [-1] * 2097
    assert count.tolist() == [3]


@pytest.mark.parametrize("box_format", FORMATS)
def test_every_format_direction_and_unit(backend, box_format):
    boxes, scores = in_format(cars(100, 15), box_format), scattered_detections(100)[1]
    assert_greedy(backend, boxes, scores, 0.2, box_format, clockwise=False)
    boxes[:, -1] *= 60
    assert_greedy(backend, boxes, scores, 0.2, box_format, degrees=True)


def test_upright_boxes(backend):
    boxes, scores = cars(200, 25), scattered_detections(200)[1]
    boxes[:, 4] = 0
    corners = torch.cat([boxes[:, :2] - boxes[:, 2:4] / 2, boxes[:, :2] + boxes[:, 2:4] / 2], 1)
    assert_greedy(backend, corners, scores, 0.2, "xyxy", iou=exact_overlap(boxes, boxes, "xywhr", mode="iou"))


@pytest.mark.backends("cpu", "ascend910b", "ascend310p")
@pytest.mark.parametrize("side", [3, 40], ids=["dense", "sparse"])
def test_quadrilaterals(backend, side):
    quads, scores = scattered_quads(100 + 15 * side, side), scattered_detections(100 + 15 * side)[1]
    iou = exact_quad_overlap(quads, quads, mode="iou")
    quads[::50], quads[1::50, 3] = 0, math.nan
    iou[::50] = iou[1::50] = iou[:, ::50] = iou[:, 1::50] = 0
    for labels in (None, random_integers(2, len(quads))):
        assert len(assert_greedy(backend, quads, scores, 0.15, "xyxyxyxy", labels, iou)) < 0.9 * len(quads)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.int64])
def test_equal_scores_go_by_rising_index(backend, dtype):
    boxes, _, iou = street()
    assert_greedy(backend, boxes[:400], random_integers(3, 400).to(dtype), 0.3, iou=iou)


def test_duplicates_are_dropped_unless_the_threshold_is_1(backend):
    boxes, scores = cars(30, 200)[random_integers(30, 300)], torch.ones(300)
    assert len(assert_greedy(backend, boxes, scores, 0.99)) == 30
    assert backend(cannery.nms_rotated, boxes, scores, 1, "xywhr").tolist() == list(range(300))


def test_an_iou_equal_to_the_threshold_keeps_the_box(backend):
    boxes, scores = torch.tensor([[0, 0, 4, 2, 0.3], [1, 0, 4, 2, 0.1], [50, 0, 4, 2, 0]]), torch.ones(3)
    iou = backend(cannery.boxes_iou_bev, boxes, boxes, "xywhr")[0, 1]
    just_below = iou.nextafter(torch.tensor(0.0))
    for threshold, expected in ((iou.item(), [0, 1, 2]), (just_below.item(), [0, 2]), (0, [0, 2])):
        assert backend(cannery.nms_rotated, boxes, scores, threshold, "xywhr").tolist() == expected


def test_a_dropped_box_drops_no_other(backend):
    """In a chain, each decision hangs on the one before."""
    boxes = torch.tensor([0, 0, 3, 1, 0.0]).repeat(1100, 1)
    boxes[:, 0] = torch.arange(len(boxes))
    kept = backend(cannery.nms_rotated, boxes, -boxes[:, 0], 0.4, "xywhr")
    assert kept.tolist() == list(range(0, len(boxes), 2))


@pytest.mark.parametrize(
    "values",
    [
        torch.tensor([0, 1, 2], dtype=torch.uint8),
        torch.tensor([-1, 0, 1 << 32, (1 << 32) + 1, 1 << 31, 2**63 - 1, -(2**63)]),
        torch.arange(500, dtype=torch.int32),
    ],
    ids=["few", "wide", "many"],
)
def test_labels_keep_boxes_apart(backend, values):
    boxes, scores, iou = street()
    assert_greedy(
        backend, boxes, scores, 0.2, labels=values[random_integers(len(values), len(boxes))], iou=iou
    )


@pytest.mark.parametrize("max_keep", [0, 1, 7, 400, 10**30])
def test_max_keep_cuts_the_result_short(backend, max_keep):
    boxes, scores, iou = street()
    for labels in (None, random_integers(3, len(boxes))):
        kept = backend(cannery.nms_rotated, boxes, scores, 0.3, "xywhr", labels=labels, max_keep=max_keep)
        assert kept.tolist() == greedy_nms(iou, scores, 0.3, labels)[:max_keep]


def test_boxes_without_a_shape_are_kept_and_drop_nothing(backend):
    boxes, scores = (tensor[:400].clone() for tensor in street()[:2])
    spoiled = torch.arange(0, 400, 10)
    boxes[spoiled, spoiled // 10 % 5] = torch.tensor([math.nan, math.inf, -math.inf, math.nan]).repeat(10)
    boxes[spoiled + 1, 2] = 0
    boxes[spoiled + 2] = 0
    kept = assert_greedy(backend, boxes, scores, 0.1)
    assert torch.isin(torch.cat([spoiled, spoiled + 1, spoiled + 2]), kept).all()


def test_nan_scores_come_first(backend):
    boxes, scores, iou = street()
    scores = scores[:100].index_put([torch.tensor([70, 5, 9])], torch.tensor([math.nan, math.nan, math.inf]))
    assert assert_greedy(backend, boxes[:100], scores, 0.9, iou=iou)[:3].tolist() == [5, 70, 9]


def test_sizes_and_places_of_every_scale(backend):
    boxes, scores = (tensor[:400].clone() for tensor in street()[:2])
    boxes[:, :2] += 1e5
    boxes[::7, 2:4] *= 20
    boxes[3, 0] = -1e18
    assert_greedy(backend, boxes, scores, 0.002)


def test_views_and_half_precision(backend):
    table = torch.cat([cars(200, 30), scattered_detections(200)[1][:, None]], 1).half().requires_grad_()
    kept = backend(cannery.nms_rotated, table[:, :5], table[:, 5], 0.2, "xywhr")
    iou = exact_overlap(table[:, :5], table[:, :5], "xywhr", mode="iou")
    assert kept.tolist() == greedy_nms(iou, table[:, 5].detach(), 0.2)


@pytest.mark.backends("cpu")
@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_cpu_on_any_number_of_threads(backend, threads, dtype):
    """Five copies of the street, told apart by their labels."""
    boxes, scores, iou = street()
    labels = torch.arange(5).repeat_interleave(len(boxes))
    with using_threads(threads):
        kept = cannery.nms_rotated(
            boxes.to(dtype).repeat(5, 1), scores.repeat(5), 0.3, "xywhr", labels=labels
        )
    assert kept.tolist() == [
        box + copy * len(boxes) for box in greedy_nms(iou, scores, 0.3) for copy in range(5)
    ]


def test_200_000_boxes_in_little_memory():
    """In the greedy result, and in no other, just the dropped boxes overlap a kept one of higher score."""
    boxes, scores = cars(200_000, 700), random_integers(1 << 30, 200_000).argsort()
    kept, growth = with_peak_growth(lambda: cannery.nms_rotated(boxes, scores, 0.1, "xywhr"))
    assert growth < 64
    assert (scores[kept].diff() < 0).all()
    checked = torch.arange(0, len(boxes), 200)
    for part in checked.split(100):
        iou = cannery.boxes_iou_bev(boxes[kept], boxes[part], "xywhr")
        is_beaten = ((iou > 0.1) & (scores[kept, None] > scores[part])).any(0)
        assert torch.equal(is_beaten, ~torch.isin(part, kept))
