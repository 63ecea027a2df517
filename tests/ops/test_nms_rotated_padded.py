"""Each row of padded NMS equals a plain greedy loop over exact IoU."""

import functools
import itertools
import math

import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend

import cannery
from reference.box_families import all_family_pairs
from reference.box_oracle import exact_overlap, greedy_nms, iou_tolerance
from reference.workloads import cars, clustered_detections, tracks
from support.real_labels import needs_real_labels
from support.resources import using_threads

pytestmark = pytest.mark.backends("cpu", "ascend910b")


@functools.cache
def pool():
    """Crowds, lone cars and padding, with their exact IoU."""
    padding = torch.tensor([0, math.nan]).repeat(20)[:, None].expand(-1, 5)
    boxes = torch.cat([clustered_detections(400)[0], cars(400, 70, seed=5), padding])
    return boxes, exact_overlap(boxes, boxes, "xywhr", mode="iou")


def drawn(*shape):
    """Places in the pool, and scores of which many are equal."""
    generator = torch.Generator().manual_seed(sum(shape))
    places = torch.randint(len(pool()[0]), shape, generator=generator)
    return places, torch.randint(200, shape, generator=generator) / 200


def assert_greedy(backend, places, scores, max_keep, labels=None, score_threshold=None):
    boxes, iou = pool()
    options = {"labels": labels, "score_threshold": score_threshold}
    indices, counts = backend(
        cannery.nms_rotated_padded, boxes[places], scores, 0.2, max_keep, "xywhr", **options
    )
    batch = places.shape[:-1]
    assert (indices.shape, counts.shape) == ((*batch, max_keep), batch)
    assert indices.dtype == counts.dtype == torch.int64
    assert backend.run is None or len(backend.run.launches) == (counts.numel() > 0)
    for image in itertools.product(*map(range, batch)):
        part = torch.arange(places.shape[-1])
        part = part if score_threshold is None else part[scores[image] > score_threshold]
        chosen = places[image][part].numpy()
        their_labels = None if labels is None else labels[image][part]
        kept = part[greedy_nms(iou[chosen][:, chosen], scores[image][part], 0.2, their_labels)][:max_keep]
        assert indices[image].tolist() == kept.tolist() + [-1] * (max_keep - len(kept))
        assert counts[image] == len(kept)


@pytest.mark.backends("cpu", "ascend910b", "ascend950", "ascend310p")
@pytest.mark.parametrize(
    ("shape", "max_keep"),
    [((300,), 400), ((3, 700), 83), ((2, 3, 1100), 1100), ((23, 270), 100), ((70, 130), 3), ((5, 1), 2)],
    ids=["no batch", "large teams", "two windows", "teams of two", "more images than cores", "one box"],
)
def test_batches_of_every_kind(backend, shape, max_keep):
    assert_greedy(backend, *drawn(*shape), max_keep)


@pytest.mark.parametrize(("shape", "max_keep"), [((0, 9), 4), ((3, 0), 4), ((3, 9), 0), ((1,) * 8 + (9,), 5)])
def test_empty_and_deep_batches(backend, shape, max_keep):
    assert_greedy(backend, *drawn(*shape), max_keep, score_threshold=0.1)


@pytest.mark.backends("cpu", "ascend910b", "ascend310p")
def test_images_that_end_at_different_times(backend):
    """One has no score above the threshold, one a few, and one only padding."""
    places, scores = drawn(8, 900)
    scores[0], scores[1, 20:], scores[3, ::3], places[2] = 0.25, 0, math.nan, len(pool()[0]) - 1
    assert_greedy(backend, places, scores, 500, labels=(places % 3 - 1) << 32, score_threshold=0.25)


@pytest.mark.parametrize("padding", [-1, -2], ids=["NaN", "zero"])
def test_long_padding_is_kept_in_order(backend, padding):
    """Padding that scores as high as the boxes, then padding alone, and boxes again after it."""
    places = drawn(12, 1500)[0]
    places[:, 300:1300] = len(pool()[0]) + padding
    assert_greedy(backend, places, -torch.arange(1500.0).expand(12, -1), 1400)


@pytest.mark.backends("cpu", "ascend910b", "ascend950-perturbed", "ascend310p")
def test_the_hard_families(backend):
    """Each pair is an image."""
    a, b = all_family_pairs(4)[:2]
    iou = exact_overlap(a, b, "xywhr", mode="iou", aligned=True)
    clear = abs(iou - 0.3) > iou_tolerance(a, b, "xywhr", aligned=True)
    counts = backend(
        cannery.nms_rotated_padded, torch.stack([a, b], 1), torch.ones(len(a), 2), 0.3, 2, "xywhr"
    )[1]
    assert counts[clear].tolist() == (2 - (iou > 0.3))[clear].tolist()


@pytest.mark.backends("cpu", "ascend910b", "ascend950-perturbed", "ascend310p")
@needs_real_labels
def test_real_boxes(backend):
    """Each image is a frame with the next one, padded with NaN."""
    frames = [torch.cat(pair) for pair in tracks()[::80]]
    boxes = torch.nn.utils.rnn.pad_sequence(frames, batch_first=True, padding_value=math.nan)
    indices, counts = backend(cannery.nms_rotated_padded, boxes, boxes[..., 3], 0.4, 200, score_threshold=0)
    for frame, row, count in zip(frames, indices, counts, strict=True):
        iou = exact_overlap(frame, frame, "xyzwhdr", mode="iou")
        assert row[:count].tolist() == greedy_nms(iou, frame[:, 3], 0.4)
    assert counts.sum() < 0.9 * sum(map(len, frames))


@pytest.mark.parametrize("dtype", [torch.float16, torch.int32])
def test_scores_of_other_types(backend, dtype):
    places, scores = drawn(2, 60)
    assert_greedy(backend, places, (scores * 200 - 100).to(dtype), 30, score_threshold=-20.5)


def test_without_a_score_threshold_nan_scores_come_first(backend):
    places, scores = drawn(2, 60)
    scores[:, [7, 30]], scores[:, 9] = math.nan, -math.inf
    assert_greedy(backend, places, scores, 60)
    assert_greedy(backend, places, scores, 60, score_threshold=-math.inf)


@pytest.mark.backends("cpu")
def test_cpu_on_several_threads(backend):
    with using_threads(3):
        assert_greedy(backend, *drawn(40, 150), 70)


def test_vmap_makes_one_launch(backend):
    places, scores = drawn(4, 50)
    boxes, labels = pool()[0][places], places[0] % 2

    def call(boxes, scores, labels):
        return cannery.nms_rotated_padded(boxes, scores, 0.2, 60, "xywhr", labels=labels, score_threshold=0.3)

    mapped = backend(torch.vmap(call, (1, 0, None)), boxes.transpose(0, 1), scores, labels)
    assert backend.run is None or len(backend.run.launches) == 1
    torch.testing.assert_close(mapped, call(boxes, scores, labels.expand(4, -1)))


def test_vmap_of_nms_rotated_names_the_call_that_it_can_map():
    places, scores = drawn(4, 50)
    with pytest.raises(NotImplementedError, match="call nms_rotated_padded instead"):
        torch.vmap(lambda *tensors: cannery.nms_rotated(*tensors, 0.2, "xywhr"))(pool()[0][places], scores)


@pytest.mark.skipif(torch.__version__ < "2.10", reason="an older torch.compile fixes the limits")
def test_varying_limits_compile_once():
    places, scores = drawn(3, 50)
    boxes = pool()[0][places]

    def both(boxes, scores, threshold, max_keep, least):
        padded = cannery.nms_rotated_padded(
            boxes, scores, threshold, max_keep, "xywhr", score_threshold=least
        )
        return *padded, cannery.nms_rotated(boxes[0], scores[0], threshold, "xywhr", max_keep=max_keep)

    torch.compiler.reset()
    counter = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(both, fullgraph=True, dynamic=True, backend=counter)
    for step in range(12):
        limits = 0.03 + step / 20, 8 + 7 * step, 0.41 - step / 30
        torch.testing.assert_close(compiled(boxes, scores, *limits), both(boxes, scores, *limits))
    assert counter.frame_count == 1


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"boxes": torch.ones(7)}, ValueError, r"boxes must have shape \[..., boxes, columns\], got \[7\]"),
        (
            {"scores": torch.ones(4)},
            ValueError,
            r"scores must have shape \[2, 4\], one for each box, got \[4\]",
        ),
        ({"labels": torch.ones(2, 4)}, TypeError, "labels must hold integers, got torch.float32"),
        ({"max_keep": None}, TypeError, "max_keep must be an integer, got NoneType"),
        ({"max_keep": -1}, ValueError, "max_keep must be 0 or more, got -1"),
        ({"max_keep": 10**30}, ValueError, r"max_keep may be at most 2\^30"),
        ({"score_threshold": "0"}, TypeError, "score_threshold must be a number or None, got str"),
        ({"iou_threshold": -1}, ValueError, "iou_threshold must be 0 or more, got -1"),
    ],
)
def test_refusals(change, error, message):
    arguments = {
        "boxes": torch.ones(2, 4, 7),
        "scores": torch.ones(2, 4),
        "iou_threshold": 0.5,
        "max_keep": 3,
    }
    with pytest.raises(error, match=message):
        cannery.nms_rotated_padded(**arguments | change)


@pytest.mark.parametrize(("score_threshold", "count"), [(-1, 3), (100, 1), (256, 0), (2**70, 0)])
def test_a_threshold_outside_the_type_of_the_scores(score_threshold, count):
    boxes, scores = torch.rand(3, 7), torch.tensor([0, 200, 9], dtype=torch.uint8)
    assert cannery.nms_rotated_padded(boxes, scores, 1.0, 3, score_threshold=score_threshold)[1] == count
